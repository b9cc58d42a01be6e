#include "server/store/blobs.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "server/secret.h"
#include "server/store/hasher.h"

/* After so many bytes, a draft looks whether there is still room. */
#define STRIDE_BYTES (8 << 20)
/* Past this size one that writes through also starts their way to the disk, so that the last sync does not hold its
 * thread for long. */
#define MOST_UNSYNCED_BYTES (128 << 20)
/* Each sync of a file waits for the disk anew, so for more files than this the whole file system is synced once. */
#define MOST_SINGLE_SYNCS 64

struct Blobs {
    char *folder;
    char *incoming;
    gint64 reserve;
};

struct BlobDraft {
    Hasher *hasher;
    Blobs *blobs;
    gsize memory;
    GString *held; /* the content, until it outgrows `memory` */
    char *path;    /* from then on; NULL again once it is stored */
    BlockWriter file;
    gboolean writes_through;
    gint64 size;
    char *hash;
};

static gboolean empty_folder(const char *folder, GError **error)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, error);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_unlink(path);
    }
    return dir != NULL;
}

Blobs *blobs_open(const char *data_folder, gint64 reserve, GError **error)
{
    Blobs *blobs = g_new0(Blobs, 1);
    blobs->folder = g_build_filename(data_folder, BLOBS_FOLDER, NULL);
    blobs->incoming = g_build_filename(data_folder, "incoming", NULL);
    blobs->reserve = reserve;
    if (g_mkdir_with_parents(blobs->folder, 0700) != 0 || g_mkdir_with_parents(blobs->incoming, 0700) != 0)
        file_fail(error, "write in", data_folder);
    else if (empty_folder(blobs->incoming, error) && file_sync(data_folder, error))
        return blobs;
    blobs_close(blobs);
    return NULL;
}

void blobs_close(Blobs *blobs)
{
    g_free(blobs->folder);
    g_free(blobs->incoming);
    g_free(blobs);
}

gint64 blobs_room(const Blobs *blobs)
{
    struct statvfs disk;
    if (statvfs(blobs->folder, &disk) != 0 || disk.f_blocks == 0)
        return G_MAXINT64;
    gint64 reserve = MIN(blobs->reserve, (gint64)(disk.f_blocks / 20 * disk.f_frsize));
    return (gint64)MIN(disk.f_bavail * disk.f_frsize, G_MAXINT64) - reserve;
}

gboolean blobs_check_room(const Blobs *blobs, gint64 size, GError **error)
{
    if (blobs_room(blobs) >= size)
        return TRUE;
    g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_NOSPC, "the data folder's disk has no room");
    return FALSE;
}

/* A small blob that first came as a file may since have moved into its row. */
static gboolean file_is_unlisted(Db *db, const char *hash)
{
    return db_int(db, "SELECT NOT EXISTS (SELECT 1 FROM blobs WHERE hash = ? AND data IS NULL)", DB_TEXT(hash)) != 0;
}

/* Inside a transaction, so that nobody stores the same content between the look and the unlink. */
static gboolean unlink_unlisted(const Blobs *blobs, Store *store, const char *hash, GError **error)
{
    g_autoptr(Transaction) tx = store_begin(store);
    g_autofree char *path = g_build_filename(blobs->folder, hash, NULL);
    if (file_is_unlisted(tx, hash))
        g_unlink(path);
    return db_commit(tx, error);
}

gboolean blobs_sweep(Blobs *blobs, Store *store, GError **error)
{
    g_auto(Descriptor) lock = folder_lock(blobs->folder, LOCK_EX | LOCK_NB);
    if (lock < 0)
        return TRUE; /* a backup is reading them; a later sweep will do */
    g_autoptr(GPtrArray) files = strings_new();
    g_autoptr(Transaction) tx = store_begin(store);
    g_autoptr(Row) row = db_query(tx, "DELETE FROM blobs WHERE hash IN (SELECT hash FROM loose_blobs)"
                                      " AND NOT EXISTS (SELECT 1 FROM uploads WHERE uploads.hash = blobs.hash)"
                                      " AND NOT EXISTS (SELECT 1 FROM logs WHERE logs.hash = blobs.hash)"
                                      " RETURNING hash, data IS NULL");
    while (row_next(row))
        if (row_int(row, 1))
            strings_add(files, row_text(row, 0));
    db_run(tx, "DELETE FROM loose_blobs WHERE 1");
    if (!db_commit(tx, error))
        return FALSE;
    EACH (const char, hash, files)
        if (!unlink_unlisted(blobs, store, hash, error))
            return FALSE;
    return TRUE;
}

gboolean blobs_remove_strays(Blobs *blobs, Store *store, GError **error)
{
    Db *db = store_reader(store);
    g_autoptr(GDir) dir = g_dir_open(blobs->folder, 0, error);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        if (!file_is_unlisted(db, name))
            continue;
        g_auto(Descriptor) lock = folder_lock(blobs->folder, LOCK_EX | LOCK_NB);
        if (lock >= 0 && !unlink_unlisted(blobs, store, name, error))
            return FALSE;
    }
    return dir && db_check(db, error);
}

Descriptor blob_open(const Blobs *blobs, Db *db, const char *hash, gint64 *size, GError **error)
{
    g_autoptr(Row) row = db_query(db, "SELECT size, data FROM blobs WHERE hash = ?", DB_TEXT(hash));
    gboolean listed = row_next(row);
    g_autoptr(GBytes) bytes = listed ? row_bytes(row, 1) : NULL;
    g_autofree char *path = g_build_filename(blobs->folder, hash, NULL);
    *size = listed ? row_int(row, 0) : 0;
    Descriptor fd = bytes ? file_open_bytes(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes))
                          : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        file_fail(error, "read", path);
    return fd;
}

BlobDraft *blob_draft_new(Blobs *blobs, gsize memory)
{
    BlobDraft *draft = g_new0(BlobDraft, 1);
    draft->hasher = hasher_new();
    draft->blobs = blobs;
    draft->memory = memory;
    draft->held = g_string_new("");
    draft->file.fd = -1;
    return draft;
}

void blob_draft_write_through(BlobDraft *draft)
{
    draft->writes_through = TRUE;
}

static gboolean spill(BlobDraft *draft, GError **error)
{
    g_autoptr(GString) held = g_steal_pointer(&draft->held);
    draft->path = g_build_filename(draft->blobs->incoming, "XXXXXX", NULL);
    draft->file.fd = g_mkstemp_full(draft->path, O_RDWR | O_CLOEXEC, 0600);
    if (draft->file.fd < 0)
        g_clear_pointer(&draft->path, g_free);
    if (draft->file.fd < 0 || !block_writer_add(&draft->file, held->str, held->len))
        return file_fail(error, "write in", draft->blobs->incoming);
    return blobs_check_room(draft->blobs, 0, error);
}

gboolean blob_draft_write(BlobDraft *draft, const char *data, gsize size, GError **error)
{
    gint64 before = draft->size;
    draft->size += (gint64)size;
    if (draft->held && draft->held->len + size <= draft->memory) {
        g_string_append_len(draft->held, data, (gssize)size);
        return TRUE;
    }
    if (draft->held && !spill(draft, error))
        return FALSE;
    if (!block_writer_add(&draft->file, data, size))
        return file_fail(error, "write", draft->path);
    hasher_follow(draft->hasher, draft->file.fd, draft->file.written);
    if (before / STRIDE_BYTES == draft->size / STRIDE_BYTES)
        return TRUE;
    if (draft->writes_through && draft->size > MOST_UNSYNCED_BYTES)
        sync_file_range(draft->file.fd, 0, 0, SYNC_FILE_RANGE_WRITE);
    return blobs_check_room(draft->blobs, 0, error);
}

gint64 blob_draft_size(const BlobDraft *draft)
{
    return draft->size;
}

const char *blob_draft_finish(BlobDraft *draft, GError **error)
{
    if (draft->hash)
        return draft->hash;
    if (!draft->held && !block_writer_flush(&draft->file)) {
        file_fail(error, "write", draft->path);
        return NULL;
    }
    block_writer_clear(&draft->file);
    if (!draft->held)
        hasher_follow(draft->hasher, draft->file.fd, draft->file.written);
    draft->hash = draft->held ? bytes_hash(draft->held->str, draft->held->len) : hasher_finish(draft->hasher);
    if (!draft->hash)
        file_fail(error, "read", draft->path);
    if (draft->file.fd >= 0)
        descriptor_close(g_steal_fd(&draft->file.fd));
    return draft->hash;
}

gboolean blob_draft_store(BlobDraft *draft, Transaction *tx, GError **error)
{
    const char *hash = blob_draft_finish(draft, error);
    if (!hash)
        return FALSE;
    DbValue content = draft->held ? DB_BLOB(draft->held->str, draft->size) : DB_TEXT(NULL);
    db_run(tx,
           "INSERT INTO blobs (hash, size, data) VALUES (?, ?, ?)"
           " ON CONFLICT DO UPDATE SET data = excluded.data WHERE data IS NULL AND excluded.data IS NOT NULL",
           DB_TEXT(hash), DB_INT(draft->size), content);
    if (draft->held || db_int(tx, "SELECT data IS NOT NULL FROM blobs WHERE hash = ?", DB_TEXT(hash)))
        return TRUE;
    /* A file that is there already stays, unless a power cut left it short. */
    g_autofree char *path = g_build_filename(draft->blobs->folder, hash, NULL);
    GStatBuf existing;
    if (g_stat(path, &existing) == 0 && existing.st_size == draft->size)
        return TRUE;
    if (g_rename(draft->path, path) != 0)
        return file_fail(error, "write", path);
    g_clear_pointer(&draft->path, g_free);
    return TRUE;
}

gboolean blob_drafts_sync(const Blobs *blobs, const GPtrArray *drafts, GError **error)
{
    g_autoptr(GPtrArray) paths = strings_new();
    EACH (const BlobDraft, draft, drafts)
        if (!draft->held)
            g_ptr_array_add(paths, g_build_filename(blobs->folder, draft->hash, NULL));
    if (paths->len > MOST_SINGLE_SYNCS) {
        g_auto(Descriptor) folder = open(blobs->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        return (folder >= 0 && syncfs(folder) == 0) || file_fail(error, "sync", blobs->folder);
    }
    EACH (const char, path, paths)
        if (!file_sync(path, error))
            return FALSE;
    return paths->len == 0 || file_sync(blobs->folder, error);
}

void blob_draft_free(BlobDraft *draft)
{
    hasher_free(draft->hasher);
    block_writer_clear(&draft->file);
    if (draft->file.fd >= 0)
        descriptor_close(draft->file.fd);
    if (draft->path)
        g_unlink(draft->path);
    if (draft->held)
        g_string_free(draft->held, TRUE);
    g_free(draft->path);
    g_free(draft->hash);
    g_free(draft);
}
