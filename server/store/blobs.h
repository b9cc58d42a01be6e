/* Uploads and logs, stored by the hash of their content: small ones in the database, the others as files. */
#pragma once

#include "common/files.h"
#include "server/store/db.h"

#define BLOBS_FOLDER "blobs"
#define BLOB_INLINE_BYTES ((gsize)64 * 1024)

typedef struct Blobs Blobs;
/* Content that is arriving. Unless it is stored, freeing it leaves nothing behind. */
typedef struct BlobDraft BlobDraft;

/* `reserve` bytes of the disk, but at most a twentieth of it, are kept free for verdicts. */
Blobs *blobs_open(const char *data_folder, gint64 reserve, GError **error);
void blobs_close(Blobs *blobs);
/* What may still be written; negative once the reserve is touched. */
gint64 blobs_room(const Blobs *blobs);
/* G_FILE_ERROR_NOSPC unless `size` more bytes fit. */
gboolean blobs_check_room(const Blobs *blobs, gint64 size, GError **error);
/* Removes the blobs that lost their last reference. */
gboolean blobs_sweep(Blobs *blobs, Store *store, GError **error);
/* Removes the files that a crash left without a row. */
gboolean blobs_remove_strays(Blobs *blobs, Store *store, GError **error);

/* A descriptor that reads the blob, or -1. */
Descriptor blob_open(const Blobs *blobs, Db *db, const char *hash, gint64 *size, GError **error);

/* Up to `memory` bytes stay in memory, and end up in the database. */
BlobDraft *blob_draft_new(Blobs *blobs, gsize memory);
/* For content that is going to be synced soon: a large one starts its way to the disk while it arrives. */
void blob_draft_write_through(BlobDraft *draft);
gboolean blob_draft_write(BlobDraft *draft, const char *data, gsize size, GError **error);
gint64 blob_draft_size(const BlobDraft *draft);
/* Ends the content, and returns its hash. */
const char *blob_draft_finish(BlobDraft *draft, GError **error);
gboolean blob_draft_store(BlobDraft *draft, Transaction *tx, GError **error);
/* Waits until the files of these stored drafts are on the disk. */
gboolean blob_drafts_sync(const Blobs *blobs, const GPtrArray *drafts, GError **error);
void blob_draft_free(BlobDraft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BlobDraft, blob_draft_free)
