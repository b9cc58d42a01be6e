#include "common/files.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

void descriptor_close(Descriptor fd)
{
    int saved = errno;
    close(fd);
    errno = saved;
}

gboolean file_fail(GError **error, const char *verb, const char *path)
{
    int number = errno;
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(number == EDQUOT ? ENOSPC : number), "cannot %s %s: %s",
                verb, path, g_strerror(number));
    return FALSE;
}

gboolean file_write_all(int fd, const void *data, gsize size)
{
    for (gsize done = 0; done < size;) {
        gssize written = write(fd, (const char *)data + done, size - done);
        if (written < 0 && errno != EINTR)
            return FALSE;
        done += (gsize)MAX(written, 0);
    }
    return TRUE;
}

gboolean file_sync(const char *path, GError **error)
{
    g_auto(Descriptor) fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 ? errno == ENOENT : fdatasync(fd) == 0)
        return TRUE;
    return file_fail(error, "sync", path);
}

Descriptor folder_lock(const char *path, int operation)
{
    g_auto(Descriptor) fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return fd >= 0 && flock(fd, operation) == 0 ? g_steal_fd(&fd) : -1;
}

gboolean file_open_pipe(Descriptor *reading, Descriptor *writing, GError **error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return file_fail(error, "open", "a pipe");
    *reading = ends[0];
    *writing = ends[1];
    return TRUE;
}

Descriptor file_open_bytes(const void *data, gsize size)
{
    g_auto(Descriptor) fd = memfd_create("culprit", MFD_CLOEXEC);
    return fd >= 0 && file_write_all(fd, data, size) && lseek(fd, 0, SEEK_SET) == 0 ? g_steal_fd(&fd) : -1;
}
gboolean file_overwrite(const char *path, const void *data, gsize size, GError **error)
{
    g_auto(Descriptor) fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    return (fd >= 0 && file_write_all(fd, data, size)) || file_fail(error, "write", path);
}

gboolean block_writer_flush(BlockWriter *writer)
{
    gsize size = writer->used;
    writer->used = 0;
    writer->written += (gint64)size;
    return file_write_all(writer->fd, writer->block, size);
}

gboolean block_writer_add(BlockWriter *writer, const char *data, gsize size)
{
    enum {
        BLOCK_BYTES = 256 << 10,
        PAGE_BYTES = 4096
    };
    if (!writer->block)
        writer->block = g_aligned_alloc(1, BLOCK_BYTES, PAGE_BYTES);
    for (gsize piece = 0; size > 0; data += piece, size -= piece) {
        piece = MIN(size, BLOCK_BYTES - writer->used);
        memcpy(writer->block + writer->used, data, piece);
        writer->used += piece;
        if (writer->used == BLOCK_BYTES && !block_writer_flush(writer))
            return FALSE;
    }
    return TRUE;
}

void block_writer_clear(BlockWriter *writer)
{
    g_clear_pointer(&writer->block, g_aligned_free);
}
