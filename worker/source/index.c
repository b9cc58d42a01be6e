#include "worker/source/index.h"

#include <string.h>

#include "worker/source/lookup/signature.h"

#define LARGEST_FILE (8u << 20)
#define LARGEST_PROJECT (256u << 20)
/* Macros that are made of macros are followed this deep. */
#define MACRO_ROUNDS 3
#define LONGEST_QUALIFIER_MACRO 200

struct SourceIndex {
    const Folder *folder;
    gboolean complete;
    GPtrArray *files;         /* SourceFile; NULL until they are read */
    GHashTable *by_name;      /* the last part of a path to the files that have it */
    GHashTable *macros;       /* NULL until something is parsed */
    GHashTable *macro_bodies; /* name to text */
    GHashTable *units;        /* a file to source_index_unit of it */
    GHashTable *found;        /* a name in lower case to source_index_find of it */
};

SourceIndex *source_index_new(const Folder *folder)
{
    SourceIndex *index = g_new0(SourceIndex, 1);
    index->folder = folder;
    index->complete = TRUE;
    index->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    index->macro_bodies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    index->units = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    index->found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    return index;
}

void source_index_free(SourceIndex *index)
{
    if (!index)
        return;
    g_hash_table_unref(index->found);
    g_hash_table_unref(index->units);
    g_hash_table_unref(index->macro_bodies);
    g_hash_table_unref(index->by_name);
    g_clear_pointer(&index->macros, g_hash_table_unref);
    g_clear_pointer(&index->files, g_ptr_array_unref);
    g_free(index);
}

void source_survey(Evidence *evidence)
{
    evidence->sources = source_index_new(evidence->folder);
    evidence->free_sources = (GDestroyNotify)source_index_free;
}

/* CMake's probes, and what `nvcc -keep` leaves behind. */
static gboolean is_generated(const char *path)
{
    return strstr(path, "CMakeFiles/") || strstr(path, ".cudafe1.") || g_str_has_suffix(path, ".fatbin.c");
}

static void add_file(SourceIndex *index, SourceFile *file)
{
    const char *name = path_name(file->path);
    if (!g_hash_table_contains(index->by_name, name))
        g_hash_table_insert(index->by_name, (gpointer)name, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(index->by_name, name), file);
    g_ptr_array_add(index->files, file);
}

static GPtrArray *files_of(SourceIndex *index)
{
    if (index->files)
        return index->files;
    index->files = g_ptr_array_new_with_free_func((GDestroyNotify)source_file_free);
    g_autoptr(GPtrArray) paths = folder_list(index->folder);
    gsize room = LARGEST_PROJECT;
    EACH (const char, path, paths) {
        if (!source_file_is_named(path) || is_generated(path))
            continue;
        g_autoptr(GBytes) bytes = folder_read(index->folder, path, MIN(room, LARGEST_FILE));
        index->complete &= bytes != NULL;
        if (!bytes)
            continue;
        room -= g_bytes_get_size(bytes);
        add_file(index, source_file_new(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)));
    }
    return index->files;
}

gboolean source_index_is_complete(SourceIndex *index)
{
    files_of(index);
    return index->complete;
}

/* The `#define`s with no parameters that are short enough to be qualifiers, each as a piece of code. */
static GPtrArray *short_macros(SourceIndex *index)
{
    GPtrArray *macros = g_ptr_array_new_with_free_func((GDestroyNotify)source_file_free);
    EACH (const SourceFile, file, files_of(index)) {
        if (!strstr(file->text, "define"))
            continue;
        g_autoptr(SourceFile) copy = source_file_new(file->path, file->text, file->size);
        source_file_scan(copy);
        EACH (const Directive, directive, copy->directives) {
            if (!directive_is(directive, "define") || strlen(directive->text) > LONGEST_QUALIFIER_MACRO ||
                strpbrk(directive->text, ";{}"))
                continue;
            g_autoptr(SourceFile) macro = source_file_of_text(directive->text);
            if (token_is_word(macro, 2))
                g_ptr_array_add(macros, g_steal_pointer(&macro));
        }
    }
    return macros;
}

static void learn_macro(SourceIndex *index, const SourceFile *macro)
{
    g_autofree char *name = token_text(macro, 1);
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(index->macros, name));
    guint traits = declaration_span_traits(macro, 2, macro->code_end, index->macros);
    if (!(traits & ~known))
        return;
    g_hash_table_insert(index->macro_bodies, g_strdup(name), token_span(macro, 2, macro->code_end));
    g_hash_table_insert(index->macros, g_steal_pointer(&name), GUINT_TO_POINTER(known | traits));
}

GHashTable *source_index_macros(SourceIndex *index)
{
    if (index->macros)
        return index->macros;
    index->macros = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) macros = short_macros(index);
    for (int round = 0; round < MACRO_ROUNDS; round++)
        EACH (const SourceFile, macro, macros)
            learn_macro(index, macro);
    return index->macros;
}

const char *source_index_macro_body(SourceIndex *index, const char *name)
{
    source_index_macros(index);
    return g_hash_table_lookup(index->macro_bodies, name);
}

static SourceFile *parsed(SourceIndex *index, SourceFile *file)
{
    if (file)
        declarations_parse(file, source_index_macros(index));
    return file;
}

static GPtrArray *namesakes(SourceIndex *index, const char *path)
{
    files_of(index);
    return g_hash_table_lookup(index->by_name, path_name(path));
}

const SourceFile *source_index_file(SourceIndex *index, const char *path)
{
    EACH (SourceFile, file, namesakes(index, path)) {
        if (g_str_equal(file->path, path))
            return parsed(index, file);
    }
    return NULL;
}

static gsize common_start(const char *a, const char *b)
{
    gsize length = 0;
    while (a[length] && a[length] == b[length])
        length++;
    return length;
}

/* The file whose path ends most like `spelled`; among equals, the nearest to `near`. */
static const SourceFile *likeliest_file(SourceIndex *index, const char *spelled, const char *near)
{
    SourceFile *best = NULL;
    gsize best_score = 0;
    EACH (SourceFile, file, namesakes(index, spelled)) {
        gsize score = path_common_ending(file->path, spelled) * G_MAXUINT16 + common_start(file->path, near);
        if (score > best_score) {
            best = file;
            best_score = score;
        }
    }
    return parsed(index, best);
}

const SourceFile *source_index_file_named(SourceIndex *index, const char *spelled)
{
    return likeliest_file(index, spelled, spelled);
}

GPtrArray *source_index_files_with(SourceIndex *index, const char *text)
{
    GPtrArray *files = g_ptr_array_new();
    EACH (SourceFile, file, files_of(index)) {
        if (strcasestr(file->text, text))
            g_ptr_array_add(files, parsed(index, file));
    }
    return files;
}

GPtrArray *source_index_find(SourceIndex *index, const char *name)
{
    g_autofree char *key = g_ascii_strdown(name, -1);
    GPtrArray *found = g_hash_table_lookup(index->found, key);
    if (found)
        return g_ptr_array_ref(found);
    found = g_ptr_array_new();
    g_autoptr(GPtrArray) files = source_index_files_with(index, g_str_has_prefix(key, "operator") ? "operator" : key);
    EACH (const SourceFile, file, files) {
        EACH (Declaration, declaration, file->declarations) {
            if (!g_ascii_strcasecmp(declaration->name, key) ||
                (declaration->binding && !g_ascii_strcasecmp(declaration->binding, key)))
                g_ptr_array_add(found, declaration);
        }
    }
    g_hash_table_insert(index->found, g_steal_pointer(&key), g_ptr_array_ref(found));
    return found;
}

const SourceFile *source_of_message(const Evidence *evidence, const Message *message)
{
    if (!message->file)
        return NULL;
    const Command *failed = evidence_failed_command(evidence);
    g_autofree char *path = path_from_root(failed ? failed->directory : "", message->file);
    const SourceFile *file = source_index_file(evidence->sources, path);
    return file ? file : source_index_file_named(evidence->sources, message->file);
}

const SourceFile *source_index_included(SourceIndex *index, const SourceFile *file, const Directive *directive)
{
    const char *open = directive_is(directive, "include") ? strpbrk(directive->text, "\"<") : NULL;
    if (!open)
        return NULL;
    g_autofree char *spelled = g_strndup(open + 1, strcspn(open + 1, "\">"));
    g_autofree char *directory = g_strndup(file->path, (gsize)(path_name(file->path) - file->path));
    g_autofree char *beside = path_from_root(directory, spelled);
    const SourceFile *included = source_index_file(index, beside);
    return included ? included : likeliest_file(index, spelled, file->path);
}

GPtrArray *source_index_unit(SourceIndex *index, const SourceFile *file)
{
    GPtrArray *unit = g_hash_table_lookup(index->units, file);
    if (unit)
        return g_ptr_array_ref(unit);
    unit = g_ptr_array_new();
    g_ptr_array_add(unit, (gpointer)file);
    EACH (const SourceFile, part, unit) {
        EACH (const Directive, directive, part->directives) {
            const SourceFile *included = source_index_included(index, part, directive);
            if (included && !g_ptr_array_find(unit, included, NULL))
                g_ptr_array_add(unit, (gpointer)included);
        }
    }
    g_hash_table_insert(index->units, (gpointer)file, g_ptr_array_ref(unit));
    return unit;
}

gboolean source_index_sees(SourceIndex *index, const SourceFile *file, const SourceFile *included)
{
    g_autoptr(GPtrArray) unit = source_index_unit(index, file);
    return g_ptr_array_find(unit, included, NULL);
}

GPtrArray *source_index_definers(SourceIndex *index, const char *symbol)
{
    GPtrArray *paths = strings_new();
    g_autoptr(Signature) signature = signature_new(index, symbol);
    g_autoptr(GPtrArray) declarations = signature_declarations(index, signature);
    EACH (const Declaration, declaration, declarations) {
        if (declaration_has(declaration, TRAIT_DEFINITION) && !declaration->file->header &&
            !declaration_is_local(declaration))
            strings_add_once(paths, declaration->file->path);
    }
    return paths;
}
