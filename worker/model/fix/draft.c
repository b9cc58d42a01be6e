#include "worker/model/fix/draft.h"

#include <string.h>

#include "common/regex.h"

enum {
    LARGEST_EDITED_FILE = 64 << 20
};

typedef struct {
    char *path;
    gsize offset;
    gsize length;
    char *text;
} Splice;

static void splice_free(gpointer data)
{
    Splice *splice = data;
    g_free(splice->path);
    g_free(splice->text);
    g_free(splice);
}

Draft *draft_new(const Folder *upload, const char *build, const char *directory)
{
    Draft *draft = g_new0(Draft, 1);
    draft->upload = upload;
    draft->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    draft->removed = strings_new();
    draft->build = g_strdup(build);
    draft->directory = g_strdup(directory ? directory : "");
    draft->replay = strings_new();
    draft->splices = g_ptr_array_new_with_free_func(splice_free);
    draft->locations = g_ptr_array_new_with_free_func(record_free);
    return draft;
}

Draft *draft_copy(const Draft *draft)
{
    Draft *copy = draft_new(draft->upload, draft->build, draft->directory);
    GHashTableIter files;
    gpointer path = NULL;
    gpointer content = NULL;
    for (g_hash_table_iter_init(&files, draft->files); g_hash_table_iter_next(&files, &path, &content);)
        g_hash_table_insert(copy->files, g_strdup(path), g_bytes_ref(content));
    EACH (const char, removed, draft->removed)
        strings_add(copy->removed, removed);
    EACH (const char, line, draft->replay)
        strings_add(copy->replay, line);
    return copy;
}

void draft_free(Draft *draft)
{
    if (!draft)
        return;
    g_hash_table_unref(draft->files);
    g_ptr_array_unref(draft->removed);
    g_free(draft->build);
    g_free(draft->directory);
    g_ptr_array_unref(draft->replay);
    g_ptr_array_unref(draft->locations);
    g_ptr_array_unref(draft->splices);
    g_free(draft);
}

/* A patch names the file that a link leads to: `git apply` refuses to write through one. */
static char *real_path(const Draft *draft, const char *path)
{
    char *resolved = folder_resolve(draft->upload, path);
    return resolved ? resolved : g_strdup(path);
}

GString *draft_read(const Draft *draft, const char *path)
{
    g_autofree char *real = real_path(draft, path);
    GBytes *drafted = g_hash_table_lookup(draft->files, real);
    g_autoptr(GBytes) content = drafted ? g_bytes_ref(drafted) : folder_read(draft->upload, real, LARGEST_EDITED_FILE);
    if (!content)
        return NULL;
    return g_string_new_len(g_bytes_get_data(content, NULL), (gssize)g_bytes_get_size(content));
}

static GString *with_line_ends_of(const GString *text, const char *replacement)
{
    GString *converted = g_string_new(replacement);
    const char *first = memchr(text->str, '\n', text->len);
    if (first && first > text->str && first[-1] == '\r') {
        g_string_replace(converted, "\r\n", "\n", 0);
        g_string_replace(converted, "\n", "\r\n", 0);
    }
    return converted;
}

static gint64 lines_in(const char *text, gsize length)
{
    gint64 count = 0;
    for (gsize i = 0; i < length; i++)
        count += text[i] == '\n';
    return count;
}

/* A place to change is a line of the file as uploaded: the last one that the drafted text still has in common. */
static gint64 uploaded_line(const Draft *draft, const char *path, const GString *text, gsize offset)
{
    g_autoptr(GBytes) uploaded = folder_read(draft->upload, path, LARGEST_EDITED_FILE);
    if (!uploaded)
        return 0;
    gsize size = 0;
    const char *original = g_bytes_get_data(uploaded, &size);
    gsize rest = text->len - offset;
    gboolean same_after = rest <= size && memcmp(text->str + offset, original + size - rest, rest) == 0;
    gint64 line = 1 + (same_after ? lines_in(original, size - rest) : lines_in(text->str, offset));
    return MIN(line, 1 + lines_in(original, size ? size - 1 : 0));
}

void draft_splice(Draft *draft, const char *path, gsize offset, gsize length, const char *replacement)
{
    GString *text = draft_read(draft, path);
    if (!text)
        text = g_string_new("");
    offset = MIN(offset, text->len);
    length = MIN(length, text->len - offset);

    Location *location = record_new(&location_type);
    location->file = real_path(draft, path);
    location->line = uploaded_line(draft, location->file, text, offset);
    g_ptr_array_add(draft->locations, location);
    Splice splice = { g_strdup(location->file), offset, length, g_strdup(replacement ? replacement : "") };
    g_ptr_array_add(draft->splices, g_memdup2(&splice, sizeof splice));

    g_autoptr(GString) inserted = with_line_ends_of(text, replacement ? replacement : "");
    g_string_erase(text, (gssize)offset, (gssize)length);
    g_string_insert_len(text, (gssize)offset, inserted->str, (gssize)inserted->len);
    g_hash_table_insert(draft->files, g_strdup(location->file), g_string_free_to_bytes(text));
}

static gboolean splices_equal(gconstpointer a, gconstpointer b)
{
    const Splice *left = a;
    const Splice *right = b;
    return left->offset == right->offset && left->length == right->length && g_str_equal(left->path, right->path) &&
           g_str_equal(left->text, right->text);
}

gboolean drafts_agree(const Draft *base, const Draft *a, const Draft *b)
{
    EACH (const Splice, left, a->splices)
        EACH (const Splice, right, b->splices)
            if (left->offset < right->offset + right->length && right->offset < left->offset + left->length &&
                g_str_equal(left->path, right->path) && !splices_equal(left, right))
                return FALSE;
    return g_str_equal(a->build, b->build) || g_str_equal(a->build, base->build) || g_str_equal(b->build, base->build);
}

/* From the end, so that every offset stays true; at one place, what replaces text comes before what is inserted. */
static int later_first(gconstpointer a, gconstpointer b)
{
    const Splice *left = *(Splice *const *)a;
    const Splice *right = *(Splice *const *)b;
    if (left->offset == right->offset)
        return (right->length > 0) - (left->length > 0);
    return left->offset < right->offset ? 1 : -1;
}

Draft *draft_merge(const Draft *base, const GPtrArray *drafts)
{
    Draft *merged = draft_copy(base);
    g_autoptr(GPtrArray) splices = g_ptr_array_new();
    EACH (const Draft, draft, drafts) {
        if (!g_str_equal(draft->build, base->build))
            text_take(&merged->build, g_strdup(draft->build));
        EACH (Splice, splice, draft->splices)
            if (!g_ptr_array_find_with_equal_func(splices, splice, splices_equal, NULL))
                g_ptr_array_add(splices, splice);
    }
    g_ptr_array_sort(splices, later_first);
    EACH (const Splice, splice, splices)
        draft_splice(merged, splice->path, splice->offset, splice->length, splice->text);
    return merged;
}

GPtrArray *draft_paths(const Draft *draft)
{
    GPtrArray *paths = strings_new();
    GHashTableIter files;
    gpointer path = NULL;
    for (g_hash_table_iter_init(&files, draft->files); g_hash_table_iter_next(&files, &path, NULL);)
        strings_add(paths, path);
    strings_sort(paths);
    return paths;
}

static gboolean strings_equal(const GPtrArray *a, const GPtrArray *b)
{
    if (a->len != b->len)
        return FALSE;
    for (guint i = 0; i < a->len; i++)
        if (!g_str_equal(a->pdata[i], b->pdata[i]))
            return FALSE;
    return TRUE;
}

/* The edit is found again by the text in front of it, or by the text behind it. */
static gboolean undo_in(GString *text, const GString *before, const GString *after)
{
    gsize shorter = MIN(before->len, after->len);
    gsize head = 0;
    gsize tail = 0;
    while (head < shorter && before->str[head] == after->str[head])
        head++;
    while (head + tail < shorter && before->str[before->len - 1 - tail] == after->str[after->len - 1 - tail])
        tail++;
    gsize to_end = after->len - tail;
    gsize from_start = after->len - head;
    gsize at = head;
    if (text->len < to_end || memcmp(text->str, after->str, to_end) != 0) {
        at = text->len - from_start;
        if (text->len < from_start || memcmp(text->str + at, after->str + head, from_start) != 0)
            return FALSE;
    }
    g_string_erase(text, (gssize)at, (gssize)(to_end - head));
    g_string_insert_len(text, (gssize)at, before->str + head, (gssize)(before->len - tail - head));
    return TRUE;
}

Draft *draft_undo(const Draft *draft, const Draft *before, const Draft *after)
{
    if (draft->replay->len || !g_str_equal(before->build, after->build))
        return NULL;
    g_autoptr(Draft) undone = draft_copy(draft);
    g_autoptr(GPtrArray) paths = draft_paths(after);
    EACH (const char, path, paths) {
        g_autoptr(GString) old = draft_read(before, path);
        g_autoptr(GString) edited = draft_read(after, path);
        g_autoptr(GString) text = draft_read(draft, path);
        if (!old || !(g_string_equal(old, edited) || undo_in(text, old, edited)))
            return NULL;
        g_hash_table_insert(undone->files, g_strdup(path), g_string_free_to_bytes(g_steal_pointer(&text)));
    }
    return g_steal_pointer(&undone);
}

static guint count_in(const char *whole, const char *text)
{
    guint count = 0;
    for (const char *at = whole; *text && (at = strstr(at, text)); at++)
        count++;
    return count;
}

gboolean draft_adds(const Draft *before, const Draft *after, const char *text)
{
    g_autoptr(GPtrArray) paths = draft_paths(after);
    EACH (const char, path, paths) {
        g_autoptr(GString) old = draft_read(before, path);
        g_autoptr(GString) edited = draft_read(after, path);
        if (count_in(edited->str, text) > (old ? count_in(old->str, text) : 0))
            return TRUE;
    }
    return count_in(after->build, text) > count_in(before->build, text);
}

static gboolean files_agree(const Draft *a, const Draft *b)
{
    GHashTableIter files;
    gpointer path = NULL;
    for (g_hash_table_iter_init(&files, a->files); g_hash_table_iter_next(&files, &path, NULL);) {
        g_autoptr(GString) ours = draft_read(a, path);
        g_autoptr(GString) theirs = draft_read(b, path);
        if (!theirs || !g_string_equal(ours, theirs))
            return FALSE;
    }
    return TRUE;
}

gboolean draft_equal(const Draft *a, const Draft *b)
{
    return g_strcmp0(a->build, b->build) == 0 && strings_equal(a->replay, b->replay) &&
           strings_equal(a->removed, b->removed) && files_agree(a, b) && files_agree(b, a);
}

gsize makefile_heading_end(const char *text)
{
    g_autofree char *heading = regex_capture("\\A((?:\\xEF\\xBB\\xBF)?(?:[ \\t]*(?:#.*)?\\r?\\n)*)", text);
    return heading ? strlen(heading) : 0;
}
