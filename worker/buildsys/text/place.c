#include "worker/buildsys/text/place.h"

#include <string.h>

#include "common/base.h"

gboolean span_equal(Span a, Span b)
{
    return a.script == b.script && a.start == b.start && a.end == b.end;
}

gboolean span_holds(Span outer, Span inner)
{
    return inner.script && inner.script == outer.script && inner.start >= outer.start && inner.end <= outer.end;
}

char *span_text(Span span)
{
    return span.script ? g_strndup(span.script->bytes + span.start, span.end - span.start) : g_strdup("");
}

gboolean span_is_function(Span span)
{
    g_autofree char *text = span_text(span);
    return text[0] == '$' && (text[1] == '(' || text[1] == '{') && strchr(" :", text[strcspn(text, " :)}")]);
}

static Span span_of(Origin origin)
{
    return origin.via ? origin.via->span : (Span){ origin.script, origin.offset, origin.offset + 1 };
}

static Span span_between(Origin first, Origin last)
{
    Span from = span_of(first);
    Span to = span_of(last);
    if (!from.script || from.script != to.script || !from.script->editable || from.start >= to.end)
        return (Span){ 0 };
    return (Span){ from.script, from.start, to.end };
}

/* Follows the reference that both came through, if there is one. */
static gboolean descend(Origin *first, Origin *last)
{
    if (!first->via || !last->via || !span_equal(first->via->span, last->via->span))
        return FALSE;
    first->via = first->via->inner;
    last->via = last->via->inner;
    return TRUE;
}

static Origin last_origin(const Traced *word)
{
    return word->origins[word->length ? word->length - 1 : 0];
}

static Span deepest(Origin first, Origin last, gboolean through_computed)
{
    Span found = { 0 };
    do {
        Span span = span_between(first, last);
        if (span.script)
            found = span;
    } while ((through_computed || !first.via || first.via->kind != REFERENCE_COMPUTED) && descend(&first, &last));
    return found;
}

Span place_written(const Traced *word, gsize start, gsize end)
{
    return start < end ? deepest(word->origins[start], word->origins[end - 1], TRUE) : (Span){ 0 };
}

Span place_listed(const Traced *first, const Traced *last)
{
    return deepest(first->origins[0], last_origin(last), FALSE);
}

Span place_at(const Traced *first, const Traced *last, guint depth)
{
    Origin from = first->origins[0];
    Origin to = last_origin(last);
    while (depth > 0 && descend(&from, &to))
        depth--;
    return span_between(from, to);
}

Span place_item(const Traced *word, gsize index)
{
    Span found = { 0 };
    for (const Reference *via = word->origins[index].via; via; via = via->inner)
        if (via->kind == REFERENCE_ITEM)
            found = via->span;
    return word->origins[index].script ? found : (Span){ 0 };
}

guint place_shared_depth(const Traced *first, const Traced *last)
{
    Origin from = first->origins[0];
    Origin to = last_origin(last);
    guint depth = 0;
    while (descend(&from, &to))
        depth++;
    return depth;
}

const Reference *place_reference(const Traced *word, guint depth)
{
    if (depth >= place_shared_depth(word, word))
        return NULL;
    const Reference *via = word->origins[0].via;
    while (depth-- > 0)
        via = via->inner;
    return via;
}

gboolean place_feeds(Span span, const Traced *word)
{
    for (gsize i = 0; span.script && i < word->length; i++) {
        const Origin *origin = &word->origins[i];
        if (span_holds(span, (Span){ origin->script, origin->offset, origin->offset + 1 }))
            return TRUE;
        if (i > 0 && origin->via == origin[-1].via)
            continue;
        for (const Reference *via = origin->via; via; via = via->inner)
            if (span_holds(span, via->span))
                return TRUE;
    }
    return FALSE;
}

gboolean place_comes_through(const Traced *word, const char *names)
{
    for (gsize i = 0; i < word->length; i++)
        for (const Reference *via = word->origins[i].via; via; via = via->inner)
            if (via->name && word_is_among(names, via->name))
                return TRUE;
    return FALSE;
}

static gboolean is_quote(char c)
{
    return c == '"' || c == '\'';
}

Span span_with_empty_references(Span span)
{
    const char *bytes = span.script->bytes;
    while (bytes[span.end] == '$' && bytes[span.end + 1]) {
        const char *name = bytes + span.end + 1;
        gsize length =
            strchr("({", *name) ? strcspn(name, ")}\n") : strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_");
        span.end += 1 + length + (strchr("({", *name) && name[length] && name[length] != '\n');
    }
    gsize start = span.start;
    while (bytes[span.start] == '/' && start > 0 &&
           (g_ascii_isalnum(bytes[start - 1]) || strchr("_(){}", bytes[start - 1])))
        start--;
    if (start < span.start && start > 0 && bytes[start - 1] == '$')
        span.start = start - 1;
    return span;
}

Span span_with_quotes(Span span)
{
    if (!span.script)
        return span;
    span = span_with_empty_references(span);
    const char *bytes = span.script->bytes;
    gsize inside = 0;
    for (gsize i = span.start; i < span.end; i++)
        inside += is_quote(bytes[i]);
    gboolean before = span.start > 0 && is_quote(bytes[span.start - 1]);
    gboolean after = is_quote(bytes[span.end]);
    /* The quotes of NAME="..." hold a list of words, not this one. */
    gboolean opens_value = before && span.start > 1 && bytes[span.start - 2] == '=';
    if (inside % 2 == 0 && before && after && !opens_value)
        return (Span){ span.script, span.start - 1, span.end + 1 };
    if (inside % 2 == 1)
        return (Span){ span.script, span.start - (before && !after), span.end + after };
    return span;
}

static gboolean ends_logical_line(const char *bytes, gsize at)
{
    gsize before = at > 0 && bytes[at - 1] == '\r' ? at - 1 : at;
    return bytes[at] == '\n' && !(before > 0 && bytes[before - 1] == '\\');
}

Span span_lines(Span span)
{
    if (!span.script)
        return span;
    const char *bytes = span.script->bytes;
    while (span.start > 0 && !ends_logical_line(bytes, span.start - 1))
        span.start--;
    if (span.start == 0 && g_str_has_prefix(bytes, "\xEF\xBB\xBF"))
        span.start = MIN(3, span.end);
    while (span.end < span.script->size && !ends_logical_line(bytes, span.end))
        span.end++;
    if (span.end > span.start && bytes[span.end - 1] == '\r')
        span.end--;
    return span;
}

gsize blanks_before(const char *bytes, gsize at)
{
    gsize count = 0;
    while (count < at && (bytes[at - count - 1] == ' ' || bytes[at - count - 1] == '\t'))
        count++;
    return count;
}

gboolean starts_line(const char *bytes, gsize at)
{
    at -= blanks_before(bytes, at);
    return at == 0 || bytes[at - 1] == '\n';
}

gboolean ends_line(const char *bytes, gsize at)
{
    at += strspn(bytes + at, " \t\\\r");
    return !bytes[at] || bytes[at] == '\n';
}
