#include "worker/buildsys/text/edits.h"

#include <string.h>

#include "worker/buildsys/text/settle.h"

struct Edits {
    GPtrArray *list;
    GHashTable *asked;
};

static void edit_free(gpointer data)
{
    Edit *edit = data;
    g_free(edit->text);
    g_free(edit);
}

Edits *edits_new(void)
{
    Edits *edits = g_new0(Edits, 1);
    edits->list = g_ptr_array_new_with_free_func(edit_free);
    edits->asked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return edits;
}

void edits_free(Edits *edits)
{
    if (!edits)
        return;
    g_ptr_array_unref(edits->list);
    g_hash_table_unref(edits->asked);
    g_free(edits);
}

static gsize word_start(const char *bytes, gsize at, gsize limit)
{
    while (at > limit && g_ascii_isspace(bytes[at - 1]))
        at--;
    while (at > limit && !g_ascii_isspace(bytes[at - 1]))
        at--;
    return at;
}

/* Where the text at `span` of a generated file stands in one of its sources: with as much of its line before it as
 * they have, and once. */
static Span in_its_source(Span span)
{
    const char *bytes = span.script->bytes;
    gsize line = MIN(span_lines(span).start, span.start);
    gsize end = span.end + strcspn(bytes + span.end, " \t\r\n");
    gsize nearest = span.start == end ? word_start(bytes, span.start, line) : span.start;
    while (nearest > line && !g_ascii_isspace(bytes[nearest - 1]))
        nearest--;
    for (gsize start = line; start <= nearest && start < end; start += strcspn(bytes + start, " \t\n") + 1) {
        g_autofree char *context = g_strndup(bytes + start, end - start);
        EACH (const Script, source, span.script->made_from) {
            const char *hit = strstr(source->bytes, context);
            gsize at = hit ? (gsize)(hit - source->bytes) + span.start - start : 0;
            if (hit && !strstr(hit + 1, context))
                return (Span){ source, at, at + span.end - span.start };
        }
    }
    return (Span){ 0 };
}

static gboolean add(Edits *edits, Span span, const char *text, EditKind kind)
{
    if (span.script && span.script->made_from)
        span = in_its_source(span);
    if (!span.script || !span.script->editable)
        return FALSE;
    if (g_hash_table_add(edits->asked,
                         g_strdup_printf("%p %zu %zu %s", (void *)span.script, span.start, span.end, text)))
        g_ptr_array_add(edits->list, g_memdup2(&(Edit){ span, g_strdup(text), kind }, sizeof(Edit)));
    return TRUE;
}

gboolean edits_touch(const Edits *edits, Span span)
{
    EACH (const Edit, edit, edits->list)
        if (edit->span.script == span.script && edit->span.start > span.start && edit->span.end < span.end)
            return TRUE;
    return FALSE;
}

gboolean edits_replace(Edits *edits, Span span, const char *text)
{
    return add(edits, span, text, EDIT_PLAIN);
}

gboolean edits_insert(Edits *edits, const Script *script, gsize offset, const char *text)
{
    return add(edits, (Span){ script, offset, offset }, text, text[0] == '\n' ? EDIT_STARTS_LINE : EDIT_PLAIN);
}

gboolean edits_wrap(Edits *edits, Span span, const char *before, const char *after)
{
    return add(edits, (Span){ span.script, span.start, span.start }, before, EDIT_OPENS) &&
           add(edits, (Span){ span.script, span.end, span.end }, after, EDIT_CLOSES);
}

/* The value of a shell's NAME=word, which a blank would end. */
static gboolean is_bare_value(Span span)
{
    const Script *script = span.script;
    return span.start > 0 && script->bytes[span.start - 1] == '=' && script->syntax != SYNTAX_CMAKE &&
           (script->syntax == SYNTAX_SHELL || script->bytes[span_lines(span).start] == '\t');
}

static char *separator_at(Span span)
{
    const char *bytes = span.script->bytes;
    gboolean continued = span_lines(span).start + blanks_before(bytes, span.start) < span.start;
    gboolean in_cmake = span.script->syntax == SYNTAX_CMAKE;
    if (in_cmake && (bytes[span.end] == ';' || (span.start > 0 && bytes[span.start - 1] == ';')))
        return g_strdup(";");
    gboolean alone =
        starts_line(bytes, span.start) && (ends_line(bytes, span.end) || (in_cmake && bytes[span.end] == ')'));
    char next = bytes[span.end + strspn(bytes + span.end, " \t\r\n")];
    gboolean in_brackets = in_cmake || (span.script->syntax == SYNTAX_SHELL && (next == ')' || next == '-'));
    if (!alone || !(continued || in_brackets))
        return g_strdup(" ");
    gsize indent = blanks_before(bytes, span.start);
    return g_strdup_printf("%s\n%.*s", in_brackets && next != '\\' ? "" : " \\", (int)indent,
                           bytes + span.start - indent);
}

/* The quote around a span that is one or more whole elements of a list, or else 0. */
static char element_quote(Span span)
{
    const char *bytes = span.script->bytes;
    gboolean is_quoted = span.script->syntax == SYNTAX_LISTS && span.start > 0 && bytes[span.end] &&
                         strchr("\"'", bytes[span.start - 1]) && strchr("\"'", bytes[span.end]);
    return is_quoted ? bytes[span.end] : '\0';
}

static Span with_element_quotes(Span span)
{
    return element_quote(span) ? (Span){ span.script, span.start - 1, span.end + 1 } : span;
}

char *edits_quote_each(const char *words, char quote)
{
    g_auto(GStrv) each = g_strsplit(words, " ", -1);
    g_autofree char *separator = g_strdup_printf("%c, %c", quote, quote);
    g_autofree char *joined = g_strjoinv(separator, each);
    return g_strdup_printf("%c%s%c", quote, joined, quote);
}

static gboolean add_elements(Edits *edits, Span span, const char *words, gboolean after)
{
    g_autofree char *quoted = edits_quote_each(words, element_quote(span));
    span = with_element_quotes(span);
    const char *bytes = span.script->bytes;
    gsize indent = blanks_before(bytes, span.start);
    g_autofree char *separator = starts_line(bytes, span.start)
                                     ? g_strdup_printf(",\n%.*s", (int)indent, bytes + span.start - indent)
                                     : g_strdup(", ");
    g_autofree char *text = g_strconcat(after ? separator : quoted, after ? quoted : separator, NULL);
    return edits_insert(edits, span.script, after ? span.end : span.start, text);
}

static gboolean add_words(Edits *edits, Span span, const char *words, gboolean after)
{
    if (!span.script)
        return FALSE;
    if (element_quote(span))
        return add_elements(edits, span, words, after);
    span = span_with_quotes(span);
    g_autofree char *separator = separator_at(span);
    g_autofree char *text = g_strconcat(after ? separator : words, after ? words : separator, NULL);
    if (is_bare_value(span))
        edits_wrap(edits, span, "\"", "\"");
    return edits_insert(edits, span.script, after ? span.end : span.start, text);
}

gboolean edits_add_words_after(Edits *edits, Span span, const char *words)
{
    return add_words(edits, span, words, TRUE);
}

gboolean edits_add_words_before(Edits *edits, Span span, const char *words)
{
    return add_words(edits, span, words, FALSE);
}

gboolean edits_replace_words(Edits *edits, Span span, const char *words)
{
    if (!span.script)
        return FALSE;
    g_autofree char *elements = element_quote(span) ? edits_quote_each(words, element_quote(span)) : NULL;
    if (span.script->syntax == SYNTAX_LISTS)
        return edits_replace(edits, with_element_quotes(span), elements ? elements : words);
    Span quoted = span_with_quotes(span);
    gboolean several = strchr(words, ' ') != NULL;
    /* CMake's quotes hold a string of flags; a shell's would make one word of several. */
    if (span.script->syntax != SYNTAX_CMAKE && (several || quoted.end - quoted.start == span.end - span.start + 1))
        span = quoted;
    else
        span = span_with_empty_references(span);
    if (several && is_bare_value(span))
        edits_wrap(edits, span, "\"", "\"");
    return edits_replace(edits, span, words);
}

gboolean edits_remove_words(Edits *edits, Span span)
{
    if (span.script && span.script->syntax == SYNTAX_LISTS)
        return add(edits, with_element_quotes(span), "", EDIT_REMOVES_WORDS);
    gboolean keeps_quotes = span.script && span.script->syntax == SYNTAX_CMAKE;
    return add(edits, keeps_quotes ? span : span_with_quotes(span), "", EDIT_REMOVES_WORDS);
}

static char *indented(Span span, const char *lines)
{
    const char *start = span.script->bytes + span.start;
    g_autofree char *line_break = g_strdup_printf("\n%.*s", (int)strspn(start, " \t"), start);
    GString *text = g_string_new("\n");
    g_string_append(text, lines);
    g_string_replace(text, "\n", line_break, 0);
    return g_string_free(text, FALSE);
}

gboolean edits_add_lines_after(Edits *edits, Span span, const char *lines)
{
    if (!span.script)
        return FALSE;
    span = span_lines(span);
    g_autofree char *text = indented(span, lines);
    return edits_insert(edits, span.script, span.end, text);
}

gboolean edits_add_lines_before(Edits *edits, Span span, const char *lines)
{
    if (!span.script)
        return FALSE;
    span = span_lines(span);
    g_autofree char *text = indented(span, lines);
    g_autofree char *ended = g_strconcat(text + 1, "\n", NULL);
    return edits_insert(edits, span.script, span.start, ended);
}

gboolean edits_remove_lines(Edits *edits, Span span)
{
    return span.script && edits_replace(edits, settle_whole_lines(span), "");
}

void edits_commit(Edits *edits, Draft *draft)
{
    settle_edits(edits->list);
    for (guint i = edits->list->len; i-- > 0;) {
        const Edit *edit = edits->list->pdata[i];
        Span span = edit->span;
        if (span.script->path)
            draft_splice(draft, span.script->path, span.start, span.end - span.start, edit->text);
        else
            text_take(&draft->build,
                      g_strdup_printf("%.*s%s%s", (int)span.start, draft->build, edit->text, draft->build + span.end));
    }
}
