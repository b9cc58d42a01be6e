#include "server/store/hasher.h"

#include <errno.h>
#include <sodium.h>
#include <unistd.h>

#include "common/lock.h"
#include "server/secret.h"

/* Less is not worth a thread, nor waking it. */
#define STEP_BYTES (1 << 20)
#define PAGE_BYTES 4096
#define READ_BYTES (128 << 10)

struct Hasher {
    crypto_generichash_state state; /* these three are the follower's while it runs */
    gint64 hashed;
    int fault;

    Descriptor fd;
    GThread *follower;
    GMutex lock;
    GCond grown;
    gint64 size;
    gboolean ended;
};

Hasher *hasher_new(void)
{
    Hasher *hasher = g_aligned_alloc0(1, sizeof(Hasher), G_ALIGNOF(Hasher));
    crypto_generichash_init(&hasher->state, NULL, 0, HASH_BYTES);
    return hasher;
}

/* Returns how much there is to hash; 0 at the end. */
static gint64 await_more(Hasher *hasher)
{
    HOLD_LOCK(&hasher->lock);
    while (hasher->size <= hasher->hashed && !hasher->ended)
        g_cond_wait(&hasher->grown, &hasher->lock);
    return MAX(hasher->size - hasher->hashed, 0);
}

static gpointer follow(gpointer data)
{
    Hasher *hasher = data;
    /* Some processors copy five times slower to a buffer that starts just past a page. */
    guchar *buffer = g_aligned_alloc(1, READ_BYTES, PAGE_BYTES);
    for (gint64 more; (more = await_more(hasher)) > 0;) {
        gssize got = pread(hasher->fd, buffer, (gsize)MIN(more, READ_BYTES), hasher->hashed);
        if (got <= 0) {
            hasher->fault = got < 0 ? errno : EIO;
            break;
        }
        crypto_generichash_update(&hasher->state, buffer, (gsize)got);
        hasher->hashed += got;
    }
    g_aligned_free(buffer);
    return NULL;
}

void hasher_follow(Hasher *hasher, Descriptor fd, gint64 size)
{
    HOLD_LOCK(&hasher->lock);
    gboolean has_step = hasher->size / STEP_BYTES != size / STEP_BYTES;
    hasher->size = size;
    if (!hasher->follower)
        hasher->fd = fd;
    if (has_step && !hasher->follower)
        hasher->follower = g_thread_try_new("hasher", follow, hasher, NULL);
    else if (has_step)
        g_cond_signal(&hasher->grown);
}

static void join_follower(Hasher *hasher, gboolean abandon)
{
    g_mutex_lock(&hasher->lock);
    hasher->ended = TRUE;
    if (abandon)
        hasher->size = 0;
    g_cond_signal(&hasher->grown);
    g_mutex_unlock(&hasher->lock);
    if (hasher->follower)
        g_thread_join(g_steal_pointer(&hasher->follower));
}

char *hasher_finish(Hasher *hasher)
{
    guchar hash[HASH_BYTES];
    join_follower(hasher, FALSE);
    /* A small file had no follower. */
    follow(hasher);
    crypto_generichash_final(&hasher->state, hash, sizeof hash);
    errno = hasher->fault;
    return hasher->fault ? NULL : hash_to_hex(hash);
}

void hasher_free(Hasher *hasher)
{
    join_follower(hasher, TRUE);
    g_aligned_free(hasher);
}
