/* Random names, and the one hash function. */
#pragma once

#include <glib.h>

#define HASH_BYTES 32

/* `length` random characters, 5 bits each, that are safe in a URL, a file name and a shell. */
char *secret_new(gsize length);
/* BLAKE2b, in hex. */
char *bytes_hash(const char *data, gsize size);
char *secret_hash(const char *text);
char *hash_to_hex(const guchar hash[HASH_BYTES]);
