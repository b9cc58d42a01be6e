/* Which header declares a name of the standard libraries, Thrust or the toolkit. */
#pragma once

#include "worker/model/evidence/message.h"

/* The header that a compiler misses by this message, as C++ names it; NULL where the name is none of theirs. */
char *header_wanted(const Message *message);
/* Likewise for a constant of OpenCV 2, which OpenCV 4 keeps in a header of its own. */
char *header_of_old_opencv(const Message *message);
