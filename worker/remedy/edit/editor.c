#include "worker/remedy/edit/editor.h"

#include <string.h>

Editor editor_start(const Fault *fault)
{
    return (Editor){ fault->evidence, fault->evidence->sources, remedies_add(fault->remedies, fault->cause, "%s", "") };
}

gboolean editor_end(Editor *editor, const Fault *fault, gboolean succeeded)
{
    succeeded = succeeded && editor->remedy->changes->len;
    if (!succeeded)
        g_ptr_array_remove(fault->remedies, g_steal_pointer(&editor->remedy));
    return succeeded;
}

static void set_once(char **field, const char *format, va_list arguments)
{
    if (!*field || !**field)
        text_take(field, g_strdup_vprintf(format, arguments));
}

void editor_title(Editor *editor, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_once(&editor->remedy->title, format, arguments);
    va_end(arguments);
}

void editor_advise(Editor *editor, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_once(&editor->remedy->advice, format, arguments);
    va_end(arguments);
}

void editor_replace(Editor *editor, const SourceFile *file, guint offset, guint end, const char *text)
{
    EACH (const Change, other, editor->remedy->changes) {
        if (other->kind != CHANGE_EDIT_FILE || !g_str_equal(other->path, file->path))
            continue;
        gboolean same =
            other->offset == offset && other->length == end - offset && g_str_equal(other->replacement, text);
        if (same || (other->offset < end && offset < other->offset + other->length))
            return;
    }
    remedy_edit(editor->remedy, file->path, offset, end - offset, text);
}

void editor_replace_tokens(Editor *editor, const SourceFile *file, guint from, guint to, const char *text)
{
    guint offset = token_at(file, from)->offset;
    editor_replace(editor, file, offset, from < to ? MAX(offset, token_end(file, to - 1)) : offset, text);
}

void editor_insert_before(Editor *editor, const SourceFile *file, guint at, const char *text)
{
    editor_replace_tokens(editor, file, at, at, text);
}

void editor_remove_token(Editor *editor, const SourceFile *file, guint at)
{
    guint end = token_end(file, at);
    gboolean starts_line = !at || token_at(file, at - 1)->line != token_at(file, at)->line;
    guint blanks = (guint)strspn(file->text + end, starts_line ? " \t\r\n" : " \t");
    guint start = token_at(file, at)->offset;
    editor_replace(editor, file, blanks || starts_line ? start : token_end(file, at - 1), end + blanks, "");
}

void editor_lines_above(Editor *editor, const SourceFile *file, guint at, const char *lines)
{
    guint offset = token_at(file, at)->offset;
    guint start = source_file_line_start(file, offset);
    gboolean first_on_line = start + strspn(file->text + start, " \t") == offset;
    g_autofree char *text = g_strconcat(first_on_line ? "" : "\n", lines, "\n", NULL);
    editor_replace(editor, file, first_on_line ? start : offset, first_on_line ? start : offset, text);
}

static gboolean ends_open(const SourceFile *file, guint offset)
{
    return offset == file->size && offset && file->text[offset - 1] != '\n';
}

static void insert_lines(Editor *editor, const SourceFile *file, guint offset, const char *lines)
{
    g_autofree char *text = g_strconcat(ends_open(file, offset) ? "\n" : "", lines, "\n", NULL);
    editor_replace(editor, file, offset, offset, text);
}

/* They go before the line's own end, and so before anything that is put above the next line. */
void editor_lines_below(Editor *editor, const SourceFile *file, guint at, const char *lines)
{
    guint end = token_end(file, at);
    guint line_end = end + (guint)strcspn(file->text + end, "\r\n");
    g_autofree char *rest = g_strndup(file->text + end, line_end - end);
    gboolean more_code = at + 1 < file->code_end && token_at(file, at + 1)->offset < line_end;
    gboolean breaks = more_code || (strstr(rest, "/*") && !strstr(rest, "*/"));
    g_autofree char *text = g_strconcat("\n", lines, breaks ? "\n" : "", NULL);
    editor_replace(editor, file, breaks ? end : line_end, breaks ? end : line_end, text);
}

void editor_surround(Editor *editor, const Declaration *declaration, const char *above, const char *below)
{
    editor_lines_above(editor, declaration->file, declaration->first, above);
    editor_lines_below(editor, declaration->file, declaration->last, below);
}

void editor_append(Editor *editor, const SourceFile *file, const char *lines)
{
    g_autofree char *text = g_strconcat("\n", lines, NULL);
    insert_lines(editor, file, file->size, text);
}

/* A header's guard encloses all of it; any other conditional might leave the new lines out. */
static gboolean is_guard(const SourceFile *file, guint index)
{
    return file->header && index == 0 && file->directives->len > 1 &&
           directive_is(file->directives->pdata[0], "ifndef") && directive_is(file->directives->pdata[1], "define");
}

/* The #include that was added last goes above any definition that was added at the same place. */
static void hoist_include(GPtrArray *changes)
{
    const Change *include = changes->pdata[changes->len - 1];
    for (guint i = 0; g_str_has_prefix(include->replacement, "#include") && i + 1 < changes->len; i++) {
        const Change *other = changes->pdata[i];
        if (other->kind == CHANGE_EDIT_FILE && g_str_equal(other->path, include->path) &&
            other->offset == include->offset && !g_str_has_prefix(other->replacement, "#include")) {
            g_ptr_array_insert(changes, (int)i, g_ptr_array_steal_index(changes, changes->len - 1));
            return;
        }
    }
}

void editor_add_to_top(Editor *editor, const SourceFile *file, const char *lines)
{
    guint code = token_at(file, 0)->offset;
    guint place = source_file_line_start(file, 0);
    int depth = 0;
    for (guint i = 0; i < file->directives->len; i++) {
        const Directive *directive = file->directives->pdata[i];
        if (directive->offset > code)
            break;
        depth += (g_str_has_prefix(directive->text, "if") && !is_guard(file, i)) - directive_is(directive, "endif");
        if (depth == 0 && (directive_is(directive, "include") || directive_is(directive, "pragma once") ||
                           (i == 1 && is_guard(file, 0))))
            place = source_file_next_line(file, directive->end);
    }
    /* A blank line sets them apart from the includes, or where there are none, from the code. */
    gboolean opens_file = place == source_file_line_start(file, 0) && *lines == '\n';
    g_autofree char *text = opens_file ? g_strconcat(lines + 1, "\n", NULL) : g_strdup(lines);
    guint before = editor->remedy->changes->len;
    insert_lines(editor, file, place, text);
    if (editor->remedy->changes->len > before)
        hoist_include(editor->remedy->changes);
}

void editor_include(Editor *editor, const SourceFile *file, const SourceFile *header)
{
    g_autofree char *line = layout_include(file->path, header);
    if (!source_index_sees(editor->index, file, header))
        editor_add_to_top(editor, file, line);
}

void editor_add_nvcc_flag(Editor *editor, const char *flag)
{
    EACH (const Change, change, editor->remedy->changes)
        if (g_strcmp0(change->value, flag) == 0)
            return;
    Change *change = NULL;
    EACH (Command, command, editor->evidence->commands) {
        if (command->tool != TOOL_NVCC || !command->cuda || command_has(command, flag))
            continue;
        change = change ? change : remedy_change(editor->remedy, CHANGE_ADD_FLAG, NULL, flag);
        g_ptr_array_add(change->commands, command);
    }
}
