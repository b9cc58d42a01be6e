/* The BLAKE2b hash of content that is arriving. Hashing takes as long as receiving and writing together, so for a
 * large file it is done beside them. */
#pragma once

#include "common/files.h"

typedef struct Hasher Hasher;

Hasher *hasher_new(void);
/* The file now holds `size` bytes of the content. It stays open until the end. */
void hasher_follow(Hasher *hasher, Descriptor fd, gint64 size);
/* The hash in hex, or NULL with errno set if the file could not be read back. */
char *hasher_finish(Hasher *hasher);
void hasher_free(Hasher *hasher);
