#include "worker/source/dropped.h"

#include <string.h>

#include "common/regex.h"
#include "worker/model/facts/versions.h"
#include "worker/source/lookup/signature.h"

guint token_argument(const SourceFile *file, guint at, guint number)
{
    guint close = token_skip(file, at + 1) - 1;
    guint start = at + 2;
    while (number-- && start <= close)
        start = token_find(file, start, close, ",") + 1;
    return start;
}

guint token_argument_count(const SourceFile *file, guint at)
{
    guint count = 0;
    while (token_argument(file, at, count) < token_skip(file, at + 1) - 1)
        count++;
    return count;
}

guint token_statement_start(const SourceFile *file, guint at)
{
    while (at > 0 && token_at(file, at - 1)->kind != TOKEN_END && !token_in(file, at - 1, "; { }"))
        at = MIN(at - 1, token_at(file, at - 1)->partner);
    return at;
}

gboolean token_has_type(SourceIndex *index, const SourceFile *file, guint at, const char *type)
{
    g_autofree char *variable = token_text(file, at);
    g_autofree char *pattern =
        g_strdup_printf("\\b%s\\b(?:\\s*\\w+\\s*(?:=[^,;()]*)?,)*(?:[\\s*&>]|const\\b)*\\b%s\\b", type, variable);
    g_autoptr(GPtrArray) unit = source_index_unit(index, file);
    EACH (const SourceFile, part, token_is_word(file, at) ? unit : NULL)
        if (regex_finds(pattern, part->text))
            return TRUE;
    return FALSE;
}

gboolean is_wide_shuffle(const Declaration *declaration)
{
    return declaration && declaration->kind == DECLARATION_FUNCTION && g_str_has_prefix(declaration->name, "__shfl") &&
           token_in(declaration->file, declaration->name_at + 2, "double long");
}

static gboolean is_the_projects(SourceIndex *index, const SourceFile *file, const char *name)
{
    g_autoptr(GPtrArray) found = source_index_find(index, name);
    EACH (const Declaration, declaration, found)
        if (g_str_equal(declaration->name, name) && !declaration_has(declaration, TRAIT_IN_CLASS) &&
            !is_wide_shuffle(declaration) && source_index_sees(index, file, declaration->file))
            return TRUE;
    g_autofree char *pattern = g_strdup_printf("^\\s*#\\s*define\\s+%s\\b", name);
    g_autoptr(GPtrArray) unit = source_index_unit(index, file);
    EACH (const SourceFile, part, unit)
        if (regex_finds(pattern, part->text))
            return TRUE;
    return FALSE;
}

static gboolean has_shape(const Dropped *dropped, SourceIndex *index, const SourceFile *file, guint at)
{
    const Declaration *around = declaration_around(file, at);
    gboolean member = token_in(file, at - 1, ". ->");
    g_autofree char *statement = token_span(file, token_statement_start(file, at),
                                            dropped->said ? at : token_find(file, at, file->code_end, "; {"));
    if (dropped->only_in && !regex_finds(dropped->only_in, statement))
        return FALSE;
    if (dropped->succession == SUCCESSOR_ATTRIBUTE)
        return member && !token_is(file, at + 1, "(");
    if (dropped->succession == SUCCESSOR_BUILT_IN)
        return around && around->name_at == at && token_is(file, at + 2, "double");
    if (dropped->scope)
        return token_is(file, at - 1, "::") && token_is(file, at - 2, dropped->scope);
    if (dropped->succession == SUCCESSOR_REWRITE && dropped->said)
        return member;
    /* A plain word, such as `any`, is the toolkit's only as a call in device code. */
    gboolean is_plain = !strpbrk(dropped->name, "_ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    if (is_plain && !(token_is(file, at + 1, "(") && around && declaration_has(around, TRAIT_DEVICE | TRAIT_KERNEL)))
        return FALSE;
    return !member && !(token_is(file, at - 1, "::") && token_is_word(file, at - 2)) &&
           !is_the_projects(index, file, dropped->name);
}

static gpointer rows_by_name(gpointer unused G_GNUC_UNUSED)
{
    GHashTable *rows = g_hash_table_new(g_str_hash, g_str_equal);
    for (const Dropped *dropped = dropped_table; dropped->name; dropped++)
        if (dropped->succession != SUCCESSOR_NONE)
            g_hash_table_insert(rows, (gpointer)dropped->name, (gpointer)dropped);
    return rows;
}

const Dropped *dropped_at(SourceIndex *index, const SourceFile *file, guint at)
{
    static GOnce once = G_ONCE_INIT;
    g_autofree char *word = token_is_word(file, at) ? token_text(file, at) : NULL;
    const Dropped *dropped = word ? g_hash_table_lookup(g_once(&once, rows_by_name, NULL), word) : NULL;
    return dropped && has_shape(dropped, index, file, at) ? dropped : NULL;
}

/* ptxas names an instruction, at a line of its own input; a compiler may name only the parameter that changed. */
static gboolean fits(const Dropped *dropped, const Message *message, gboolean on_its_line)
{
    if (dropped->succession == SUCCESSOR_WARP_SYNC && strstr(message->text, "without '.sync'"))
        return !strstr(dropped->name, "shfl") == !strstr(message->text, "'shfl'");
    if (dropped->said)
        return regex_finds(dropped->said, message->text) && (on_its_line || !dropped_changes_arguments(dropped));
    return on_its_line && text_has_word(message->text, dropped->name);
}

/* C calls what is not declared, so it is the linker that misses the name. */
static const Dropped *dropped_at_link(const Evidence *evidence, const Message *message)
{
    Message as_compiled = *message;
    as_compiled.kind = MESSAGE_COMPILE_ERROR;
    const Dropped *dropped = dropped_in_words(&as_compiled);
    if (!dropped || dropped->said || !dropped_cuda(dropped) ||
        version_parse(evidence->toolkit->version) < dropped_cuda(dropped))
        return NULL;
    g_autoptr(GPtrArray) users = source_index_files_with(evidence->sources, message->symbol);
    return users->len ? dropped : NULL;
}

const Dropped *dropped_in_message(const Evidence *evidence, const Message *message)
{
    if (message && message->kind == MESSAGE_UNDEFINED_HOST && message->symbol && evidence->sources && evidence->toolkit)
        return dropped_at_link(evidence, message);
    const Dropped *named = dropped_in_words(message);
    if (named || !evidence->sources || !message || message->kind != MESSAGE_COMPILE_ERROR)
        return named;
    const Command *failed = evidence_failed_command(evidence);
    const SourceFile *file = source_of_message(evidence, message);
    if (!file && failed && failed->sources->len)
        file = source_index_file(evidence->sources, failed->sources->pdata[0]);
    g_autoptr(GPtrArray) unit = file ? source_index_unit(evidence->sources, file) : NULL;
    EACH (const SourceFile, part, unit) {
        for (guint at = 0; at < part->tokens->len; at++) {
            const Dropped *dropped = dropped_at(evidence->sources, part, at);
            if (dropped && fits(dropped, message, part == file && token_at(part, at)->line == message->file_line))
                return dropped;
        }
    }
    return NULL;
}

const char *dropped_ptx_source(const Evidence *evidence, const Message *message)
{
    const Command *failed = evidence_failed_command(evidence);
    if (!evidence->sources || !message || !message->text || !failed || !strstr(message->text, "Unsupported .version"))
        return NULL;
    EACH (const char, source, failed->sources)
        if (path_language(source) == LANGUAGE_PTX && strstr(message->text, path_name(source)))
            return source;
    return NULL;
}
