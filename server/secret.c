/* libsodium only hashes here, which needs no sodium_init. That would pick its AVX2 BLAKE2b, which on recent AMD
 * processors takes twice as long as the plain one. */
#include "server/secret.h"

#include <sodium.h>
#include <string.h>
#include <sys/random.h>

char *secret_new(gsize length)
{
    static const char alphabet[] = "0123456789abcdefghjkmnpqrstvwxyz";
    char *secret = g_malloc0(length + 1);
    if (getentropy(secret, length) != 0)
        g_error("the kernel gives no random bytes");
    for (gsize i = 0; i < length; i++)
        secret[i] = alphabet[(guchar)secret[i] % 32];
    return secret;
}

char *hash_to_hex(const guchar hash[HASH_BYTES])
{
    gsize size = 2 * HASH_BYTES + 1;
    return sodium_bin2hex(g_malloc(size), size, hash, HASH_BYTES);
}

char *bytes_hash(const char *data, gsize size)
{
    guchar hash[HASH_BYTES];
    crypto_generichash(hash, sizeof hash, (const guchar *)data, size, NULL, 0);
    return hash_to_hex(hash);
}

char *secret_hash(const char *text)
{
    return bytes_hash(text, strlen(text));
}
