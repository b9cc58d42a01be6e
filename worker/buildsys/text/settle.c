#include "worker/buildsys/text/settle.h"

#include <string.h>

#include "common/regex.h"

static gsize after_line_end(const char *bytes, gsize at)
{
    at += strcspn(bytes + at, "\n");
    return at + (bytes[at] == '\n');
}

/* Where whole lines have a blank line on each side, with one of them. */
static Span with_blank_line(Span span)
{
    const char *bytes = span.script->bytes;
    if ((span.start > 0 && bytes[span.start - 1] != '\n') || span.end == 0 || bytes[span.end - 1] != '\n')
        return span;
    gsize above = span.start > 1 && bytes[span.start - 2] == '\r' ? 2 : 1;
    if ((span.start == 0 || (span.start >= above && starts_line(bytes, span.start - above))) &&
        ends_line(bytes, span.end))
        span.end = after_line_end(bytes, span.end);
    return span;
}

Span settle_whole_lines(Span span)
{
    span = span_lines(span);
    span.end = after_line_end(span.script->bytes, span.end);
    return with_blank_line(span);
}

/* What is left of its lines without the span. */
static char *rest_of_lines(Span span)
{
    Span line = span_lines(span);
    const char *bytes = span.script->bytes;
    return g_strdup_printf("%.*s%.*s", (int)(span.start - line.start), bytes + line.start,
                           (int)(MAX(line.end, span.end) - span.end), bytes + span.end);
}

/* TRUE if without the span its statement would add nothing: "FLAGS +=", or list(APPEND FLAGS). */
static gboolean leaves_nothing(Span span)
{
    static const char *const remains[] = {
        [SYNTAX_MAKE] = "\\A[^\\t=#][^=#]*\\+=[\\s\\\\]*(#.*)?\\z",
        [SYNTAX_SHELL] = "\\A\\s*(export\\s+)?(\\w+)(\\+=[\"(\\s)]*|=\"\\$\\{?\\2\\}?\\s*\")\\s*(#.*)?\\z",
        [SYNTAX_CMAKE] = "(?i)\\A\\s*(add_\\w*(options|definitions)\\s*\\(|(list|string)\\s*\\(APPEND\\s+\\w+|"
                         "target_\\w+\\s*\\(\\S+(\\s+(PRIVATE|PUBLIC|INTERFACE))?|set\\s*\\((\\w+)\\s+\"?\\$\\{\\6\\})"
                         "[\\s\";]*(SHELL:)?(\\$<\\$<[\\w:,]+>:\\s*>)?[\\s\"]*\\)\\s*(#.*)?\\z",
        [SYNTAX_LISTS] = "\\A\\s*[\\w.\\[\\]\"']+(\\.(append|extend)\\([\\s,\\[\\]]*\\)|\\s*\\+=[\\s,\\[\\]]*)\\s*\\z",
    };
    g_autofree char *rest = rest_of_lines(span);
    return span.script->path && regex_finds(remains[span.script->syntax], rest);
}

static Span with_break_before(Span span, gsize limit)
{
    while (span.start > limit && strchr(" \t\r\n\\", span.script->bytes[span.start - 1]))
        span.start--;
    return span;
}

/* For an entry on a line of its own. The last one of continued lines takes the backslash before it along. */
static Span with_its_line(Span span)
{
    const char *bytes = span.script->bytes;
    gboolean continues = memchr(bytes + span.end, '\\', strcspn(bytes + span.end, "\n")) != NULL;
    gsize first = span_lines(span).start;
    span.start -= blanks_before(bytes, span.start);
    if (continues || first >= span.start)
        return (Span){ span.script, span.start, after_line_end(bytes, span.end) };
    return with_break_before(span, first);
}

static Span with_comma(Span span)
{
    const char *bytes = span.script->bytes;
    gsize next = span.end + strspn(bytes + span.end, " \t");
    gboolean has_own = bytes[next] == ',';
    span.end = has_own ? next + 1 : span.end;
    if (starts_line(bytes, span.start) && ends_line(bytes, span.end))
        return (Span){ span.script, span.start - blanks_before(bytes, span.start), after_line_end(bytes, span.end) };
    if (has_own && !ends_line(bytes, span.end))
        return (Span){ span.script, span.start, span.end + strspn(bytes + span.end, " \t") };
    span.start -= blanks_before(bytes, span.start);
    span.start -= !has_own && span.start > 0 && bytes[span.start - 1] == ',';
    return span;
}

static Span with_separator(Span span)
{
    if (leaves_nothing(span))
        return settle_whole_lines(span);
    const char *bytes = span.script->bytes;
    if (span.script->syntax == SYNTAX_LISTS && strchr("\"'", bytes[span.start]))
        return with_comma(span);
    gsize before = blanks_before(bytes, span.start);
    gsize after = strspn(bytes + span.end, " \t");
    char previous = span.start > before ? bytes[span.start - before - 1] : '\n';
    gboolean ends_continued_string =
        bytes[span.end] == '"' && span.start > before + 2 && memchr(bytes + span.start - before - 3, '\\', 2);
    if (previous == '\n' && ends_continued_string)
        return with_break_before(span, 0);
    if (previous == '\n' && ends_line(bytes, span.end))
        return with_its_line(span);
    if (previous == ';' && !before)
        span.start--;
    else if (bytes[span.end] == ';' && (span.script->syntax == SYNTAX_CMAKE || !before))
        span.end++;
    else if (previous == '=' && bytes[span.end + after] == '\\')
        span.end += strspn(bytes + span.end, " \t\r\n\\");
    else if (previous == '\n' || !before || (before > 1 && after))
        span.end += after;
    else
        span.start -= before;
    return span;
}

/* By file and offset; an insertion before what starts there, and a longer span before one within it. */
static int by_place(gconstpointer a, gconstpointer b)
{
    int by_kind = (int)(*(const Edit *const *)a)->kind - (int)(*(const Edit *const *)b)->kind;
    Span left = (*(const Edit *const *)a)->span;
    Span right = (*(const Edit *const *)b)->span;
    if (left.script != right.script)
        return g_strcmp0(left.script->path, right.script->path);
    if (left.start != right.start)
        return left.start < right.start ? -1 : 1;
    if ((left.start == left.end) != (right.start == right.end))
        return left.start == left.end ? -1 : 1;
    return left.end == right.end ? by_kind : left.end < right.end ? 1 : -1;
}

static gboolean only_separators_between(Span first, Span second)
{
    return first.script == second.script &&
           (second.start <= first.end ||
            strspn(first.script->bytes + first.end,
                   first.script->syntax == SYNTAX_LISTS ? " \t\r\n;," : " \t\r\n\\;") >= second.start - first.end);
}

static void settle_removals(GPtrArray *list)
{
    g_ptr_array_sort(list, by_place);
    for (guint i = 0; i < list->len; i++) {
        Edit *edit = list->pdata[i];
        while (edit->kind == EDIT_REMOVES_WORDS && i + 1 < list->len) {
            const Edit *next = list->pdata[i + 1];
            if (next->kind != EDIT_REMOVES_WORDS || !only_separators_between(edit->span, next->span))
                break;
            edit->span.end = MAX(edit->span.end, next->span.end);
            g_ptr_array_remove_index(list, i + 1);
        }
        if (edit->kind == EDIT_REMOVES_WORDS)
            edit->span = with_separator(edit->span);
    }
    g_ptr_array_sort(list, by_place);
}

/* The lines that open and close a condition around whole lines that go, or else just these. */
static Span with_emptied_condition(Span span)
{
    static const char *const brackets[][2] = {
        [SYNTAX_MAKE] = { "\\A *ifn?(eq|def)\\b", "\\A *endif\\b" },
        [SYNTAX_SHELL] = { "\\A\\s*if\\s+\\[[^;]*;\\s*then\\s*\\z", "\\A\\s*fi\\s*\\z" },
        [SYNTAX_CMAKE] = { "(?i)\\A\\s*if\\s*\\(.*\\)\\s*\\z", "(?i)\\A\\s*endif\\s*\\(.*\\)\\s*\\z" },
    };
    const char *bytes = span.script->bytes;
    if (span.script->syntax == SYNTAX_LISTS || span.start == 0 || span.start == span.end ||
        bytes[span.start - 1] != '\n' || bytes[span.end - 1] != '\n')
        return span;
    Span above = { span.script, span.start - 1, span.start - 1 };
    while (above.start > 0 && bytes[above.start - 1] != '\n')
        above.start--;
    Span below = { span.script, span.end, span.end + strcspn(bytes + span.end, "\r\n") };
    g_autofree char *opening = span_text(above);
    g_autofree char *closing = span_text(below);
    if (!regex_finds(brackets[span.script->syntax][0], opening) ||
        !regex_finds(brackets[span.script->syntax][1], closing))
        return span;
    return (Span){ span.script, above.start, after_line_end(bytes, below.end) };
}

static gboolean is_removal(const Edit *edit)
{
    return !*edit->text && edit->span.end > edit->span.start;
}

/* The variable that a removal leaves empty, if its makefile only sets it there and expands it in plain words. */
static char *emptied_variable(const Edit *edit)
{
    const Script *script = edit->span.script;
    if (!is_removal(edit) || !script->path || script->syntax != SYNTAX_MAKE ||
        script->bytes[edit->span.end - 1] == '\n')
        return NULL;
    g_autofree char *rest = rest_of_lines(edit->span);
    g_autofree char *name = regex_capture("\\A(\\w+)\\s*:?=\\s*(?:#.*)?\\z", rest);
    if (!name || regex_finds("^ *-?include\\b", script->bytes))
        return NULL;
    g_autofree char *mention = g_strdup_printf("\\b(%s)\\b", name);
    g_autofree char *plain_use = g_strdup_printf("(?:^ *(?:else +)?if.*(*SKIP)(*FAIL)|(?<![,(])(\\$[({]%s[)}]))", name);
    g_autoptr(GPtrArray) mentions = regex_capture_all(mention, script->bytes);
    g_autoptr(GPtrArray) uses = regex_capture_all(plain_use, script->bytes);
    return uses->len && mentions->len == uses->len + 1 ? g_steal_pointer(&name) : NULL;
}

/* Such a variable goes. So do its uses, unless it is one that people expect to set themselves. */
static void settle_emptied_variables(GPtrArray *list)
{
    for (guint i = 0; i < list->len; i++) {
        Edit *edit = list->pdata[i];
        g_autofree char *name = emptied_variable(edit);
        if (!name)
            continue;
        const Script *script = edit->span.script;
        edit->span = settle_whole_lines(edit->span);
        if (regex_finds("\\A(?:(?:LD)?LIBS|(?:LD|C|CXX|CPP|F|NVCC)_?FLAGS)\\z", name))
            continue;
        g_autofree char *pattern = g_strdup_printf("\\$[({]%s[)}]", name);
        g_autoptr(Regex) use = regex_new(pattern, NULL);
        for (gsize at = 0; regex_match_from(use, script->bytes, script->size, at); at = regex_end(use)) {
            Span span = { script, regex_start(use), regex_end(use) };
            gboolean is_word = span.start && strchr(" \t=", script->bytes[span.start - 1]) &&
                               strchr(" \t\r\n", script->bytes[span.end]);
            Edit removal = { is_word ? with_separator(span) : span, g_strdup(""), EDIT_PLAIN };
            g_ptr_array_add(list, g_memdup2(&removal, sizeof removal));
        }
    }
    g_ptr_array_sort(list, by_place);
}

/* Lines that go side by side are one removal, which leaves no empty condition and no two blank lines. */
static void settle_removed_lines(GPtrArray *list)
{
    for (guint i = 0; i < list->len; i++) {
        Edit *edit = list->pdata[i];
        Span *span = &edit->span;
        if (!is_removal(edit) || !span->script->path)
            continue;
        const Edit *next = NULL;
        while ((next = i + 1 < list->len ? list->pdata[i + 1] : NULL) && next->span.script == span->script &&
               next->span.start == span->end && is_removal(next)) {
            span->end = next->span.end;
            g_ptr_array_remove_index(list, i + 1);
        }
        const Edit *previous = i > 0 ? list->pdata[i - 1] : NULL;
        Span wider = with_blank_line(with_emptied_condition(*span));
        if ((!previous || previous->span.script != span->script || previous->span.end < wider.start ||
             (previous->span.end == wider.start && is_removal(previous))) &&
            (!next || next->span.script != span->script || next->span.start >= wider.end))
            *span = wider;
    }
}

/* What begins inside an earlier edit is cut down to the rest; a replacement that would be cut is given up. */
static void settle_overlaps(GPtrArray *list)
{
    for (guint i = 1; i < list->len; i++) {
        const Edit *earlier = list->pdata[i - 1];
        Edit *edit = list->pdata[i];
        if (edit->span.script != earlier->span.script || edit->span.start >= earlier->span.end)
            continue;
        if (*edit->text && edit->span.end > edit->span.start) {
            g_ptr_array_remove_index(list, i--);
            continue;
        }
        edit->span.start = earlier->span.end;
        edit->span.end = MAX(edit->span.end, edit->span.start);
    }
}

void settle_edits(GPtrArray *list)
{
    settle_removals(list);
    settle_emptied_variables(list);
    settle_overlaps(list);
    settle_removed_lines(list);
}
