#pragma once

#include "worker/source/index.h"

/*
 * guint: the `if`, `for` and `while` tokens, outermost first, whose conditions alone decide which lanes of a warp reach
 * the token `at`. Empty where all lanes do, and NULL where anything else has a say.
 */
GArray *lanes_branches(SourceIndex *index, const SourceFile *file, guint at);
