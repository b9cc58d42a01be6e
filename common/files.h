/* The few file operations that GLib lacks. */
#pragma once

#include "common/base.h"

/* A descriptor that is closed at the end of its scope: g_auto(Descriptor) fd = open(...). */
typedef int Descriptor;
void descriptor_close(Descriptor fd);
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(Descriptor, descriptor_close, -1)

/* Sets "cannot VERB PATH: reason" from errno, and returns FALSE. An exceeded quota counts as a full disk. */
gboolean file_fail(GError **error, const char *verb, const char *path);
gboolean file_write_all(int fd, const void *data, gsize size);

/* Gathers a stream of small pieces into whole, aligned blocks, which the kernel takes at a fraction of the cost. */
typedef struct {
    Descriptor fd;  /* borrowed; at its start */
    gint64 written; /* how much is in the file */
    char *block;
    gsize used;
} BlockWriter;

gboolean block_writer_add(BlockWriter *writer, const char *data, gsize size);
gboolean block_writer_flush(BlockWriter *writer);
void block_writer_clear(BlockWriter *writer);

/* Waits until a file or a folder is on the disk. One that is gone needs no waiting for. */
gboolean file_sync(const char *path, GError **error);
/* Opens a folder and takes flock's `operation` on it; -1 with errno set if it cannot. */
Descriptor folder_lock(const char *path, int operation);

gboolean file_open_pipe(Descriptor *reading, Descriptor *writing, GError **error);
/* A file in memory that holds these bytes, open at its start; -1 with errno set if there is no room. */
Descriptor file_open_bytes(const void *data, gsize size);
/* In place, so that a link, a device and a file's mode stay what they are. */
gboolean file_overwrite(const char *path, const void *data, gsize size, GError **error);
