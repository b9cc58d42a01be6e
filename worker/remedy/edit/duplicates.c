/* Leaves one definition of a symbol that had two. */
#include <string.h>

#include "common/regex.h"
#include "worker/remedy/edit/menders.h"
#include "worker/source/unit.h"
#include "worker/source/usage.h"

static guint after_linkage(const Declaration *declaration)
{
    guint at = declaration->specifiers;
    return token_is(declaration->file, at, "extern")
               ? at + 1 + (token_at(declaration->file, at + 1)->kind == TOKEN_STRING)
               : at;
}

/* Leaves a declaration where a definition was. */
static void reduce_to_declaration(Editor *editor, const Declaration *definition)
{
    const SourceFile *file = definition->file;
    guint start = token_end(file, definition->head_end - 1);
    if (definition->kind == DECLARATION_FUNCTION) {
        editor_replace(editor, file, start, MAX(start, token_end(file, definition->last)), ";");
        return;
    }
    if (after_linkage(definition) == definition->specifiers)
        editor_insert_before(editor, file, definition->specifiers, "extern ");
    EACH (const Declaration, variable, file->declarations) {
        if (variable->first != definition->first || !declaration_has(variable, TRAIT_INITIALISED))
            continue;
        guint end = variable->last;
        if (declaration_has(variable, TRAIT_IN_LIST))
            end = token_find(file, variable->head_end, end, ",");
        editor_replace(editor, file, token_end(file, variable->head_end - 1), token_end(file, end - 1), "");
    }
}

static void remove_definition(Editor *editor, const Declaration *definition)
{
    guint start = 0;
    guint end = 0;
    layout_extent(definition, &start, &end);
    editor_replace(editor, definition->file, start, end, "");
}

/* Its statement defines no type beside it, so it can be written twice. */
static gboolean lists_plainly(const Declaration *variable)
{
    return token_find(variable->file, variable->first, variable->name_at, "{") == variable->name_at;
}

static gboolean move_to_home(Editor *editor, const Lookup *lookup)
{
    const Declaration *definition = lookup->definition;
    const SourceFile *home = unit_home(editor->evidence, definition, lookup->user);
    if (!home || (declaration_has(definition, TRAIT_IN_LIST) && !lists_plainly(definition)))
        return FALSE;
    g_autofree char *text = token_span(definition->file, definition->first, definition->last + 1);
    definition_place(editor, home, definition, text);
    if (definition->qualifier < definition->name_at)
        remove_definition(editor, definition);
    else
        reduce_to_declaration(editor, definition);
    editor_title(editor, "Move the definition of %s into %s", definition->name, path_name(home->path));
    return TRUE;
}

gboolean mend_header_definition(Editor *editor, const Lookup *lookup)
{
    const Declaration *definition = lookup->definition;
    if (lookup->rival || !definition->file->header)
        return FALSE;
    if (definition->kind == DECLARATION_VARIABLE) {
        editor_advise(editor, "`static` would link too, but would give every source file a `%s` of its own.",
                      definition->name);
        return move_to_home(editor, lookup);
    }
    /* A kernel cannot be inline, and C's `inline` emits no code to call. */
    if (declaration_has(definition, TRAIT_KERNEL) || unit_is_read_as_c(editor->evidence, definition->file))
        return move_to_home(editor, lookup);
    editor_insert_before(editor, definition->file, after_linkage(definition), "inline ");
    editor_title(editor, "Make %s inline", definition->name);
    editor_advise(editor, "Moving the body into one source file, with a declaration left in %s, works too.",
                  definition->file->path);
    return TRUE;
}

gboolean mend_included_source(Editor *editor, const Lookup *lookup)
{
    const SourceFile *source = lookup->definition->file;
    const Command *compile = evidence_compile_of(editor->evidence, source->path);
    if (lookup->rival || source->header || !compile)
        return FALSE;
    const SourceFile *header =
        lookup->declaration && lookup->declaration->file->header ? lookup->declaration->file : NULL;
    const Command *link = evidence_failed_command(editor->evidence);
    if (!header) {
        const char *input = compile == link ? source->path : command_output(compile);
        if (link && !editor->remedy->changes->len)
            remedy_change(editor->remedy, CHANGE_REMOVE_INPUT, link, input);
        editor_title(editor, "Link %s only through the file that includes it", path_name(source->path));
        return link != NULL;
    }
    g_autoptr(GPtrArray) readers = unit_readers(editor->evidence, source);
    EACH (const SourceFile, reader, readers) {
        g_autofree char *line = layout_include(reader->path, header);
        EACH (const Directive, directive, reader->directives)
            if (source_index_included(editor->index, reader, directive) == source)
                editor_replace(editor, reader, directive->offset, directive->end, line);
    }
    editor_title(editor, "Include %s in place of %s", path_name(header->path), path_name(source->path));
    return editor->remedy->changes->len > 0;
}

static gboolean agree_up_to(const Declaration *a, guint a_end, const Declaration *b, guint b_end)
{
    g_autofree char *first = token_join(a->file, a->first, a_end);
    g_autofree char *second = token_join(b->file, b->first, b_end);
    return g_str_equal(first, second);
}

static gboolean are_identical(const Declaration *a, const Declaration *b)
{
    return agree_up_to(a, a->last + 1, b, b->last + 1);
}

/* Two variables of one type, of which only one is given a value. */
static gboolean have_one_value(const Declaration *a, const Declaration *b)
{
    return declaration_has(a, TRAIT_INITIALISED) != declaration_has(b, TRAIT_INITIALISED) &&
           agree_up_to(a, a->head_end, b, b->head_end);
}

/* Each of the two files uses its own, and no other file knows of either. */
static gboolean are_private(SourceIndex *index, const Lookup *lookup)
{
    EACH (const Declaration, declaration, lookup->declarations)
        if (declaration->file != lookup->definition->file && declaration->file != lookup->rival->file &&
            !declaration_has(declaration, TRAIT_DEFINITION))
            return FALSE;
    gboolean used[2] = { FALSE, FALSE };
    g_autoptr(GPtrArray) uses = usage_find(index, lookup->definition);
    EACH (const Use, use, uses) {
        used[0] |= use->file == lookup->definition->file;
        used[1] |= use->file == lookup->rival->file;
    }
    return used[0] && used[1] && !lookup->definition->parent && !declaration_has(lookup->definition, TRAIT_EXTERN);
}

gboolean mend_rival_definitions(Editor *editor, const Lookup *lookup)
{
    const Declaration *definition = lookup->definition;
    if (!lookup->rival || source_file_is_fortran(definition->file) || g_str_equal(definition->name, "main") ||
        declaration_has(definition, TRAIT_IN_LIST) || declaration_has(lookup->rival, TRAIT_IN_LIST))
        return FALSE;
    gboolean variable = definition->kind == DECLARATION_VARIABLE;
    gboolean one_value = have_one_value(definition, lookup->rival);
    /* Equal text can mean different things where it calls what each file keeps to itself, so functions stay apart. */
    if (are_private(editor->index, lookup) && !(variable && (one_value || are_identical(definition, lookup->rival)))) {
        EACH (const Declaration, declaration, lookup->declarations)
            if (declaration->file == definition->file || declaration->file == lookup->rival->file)
                editor_insert_before(editor, declaration->file, declaration->specifiers, "static ");
        editor_title(editor, "Keep each %s to its own file", definition->name);
        editor_advise(editor, "Each file goes on using its own `%s`. If they were meant to be one, delete the other.",
                      definition->name);
        return TRUE;
    }
    if (!one_value && !are_identical(definition, lookup->rival))
        return FALSE;
    const Declaration *spare =
        declaration_has(lookup->rival, TRAIT_INITIALISED) && one_value ? definition : lookup->rival;
    if (spare->qualifier < spare->name_at)
        remove_definition(editor, spare);
    else
        reduce_to_declaration(editor, spare);
    editor_title(editor, "Keep one definition of %s", definition->name);
    if (variable)
        editor_advise(editor, "Both files now share one `%s`. If each was meant to have its own, make both `static`.",
                      definition->name);
    return TRUE;
}

/* "unsigned int **rows [ 4 ]" for `unsigned int n, **rows[4] = { 0 };`. */
static char *spelled_alone(const Declaration *variable)
{
    const SourceFile *file = variable->file;
    guint type_end = variable->name_at;
    EACH (const Declaration, sibling, file->declarations)
        if (sibling->first == variable->first)
            type_end = MIN(type_end, sibling->name_at);
    guint start = variable->name_at;
    while (token_is(file, type_end - 1, "*"))
        type_end--;
    while (token_is(file, start - 1, "*"))
        start--;
    g_autofree char *type = token_join(file, variable->first, type_end);
    g_autofree char *declarator = token_join(file, start, token_find(file, start, variable->last, ", = ;"));
    return g_strconcat(type, " ", declarator, NULL);
}

/* Variables of C, of one type and with one value at most, which GCC took for one until version 10. */
static gboolean are_tentative(const Evidence *evidence, const Lookup *lookup)
{
    g_autoptr(GPtrArray) spellings = strings_new();
    guint values = 0;
    EACH (const Declaration, variable, lookup->declarations) {
        if (!declaration_has(variable, TRAIT_DEFINITION) || declaration_has(variable, TRAIT_STATIC) ||
            (!variable->file->header && !unit_compile(evidence, variable->file)))
            continue;
        if (variable->kind != DECLARATION_VARIABLE || !unit_is_read_as_c(evidence, variable->file))
            return FALSE;
        g_autofree char *spelling = spelled_alone(variable);
        strings_add_once(spellings, spelling);
        values += declaration_has(variable, TRAIT_INITIALISED);
    }
    return lookup->cause == CAUSE_MULTIPLE_DEFINITION && spellings->len == 1 && values <= 1;
}

static gboolean compiles_c(const Command *command)
{
    return command->tool != TOOL_NVCC && command_language(command) == LANGUAGE_C;
}

void mend_tentative_definitions(const Fault *fault)
{
    g_autoptr(GPtrArray) lookups = lookup_finding(fault->evidence, fault->finding);
    gboolean all = lookups->len > 0 && lookups->len == fault->finding->symbols->len;
    int rank = 2;
    EACH (const Lookup, lookup, lookups) {
        all = all && are_tentative(fault->evidence, lookup);
        /* An edit is better than a flag, but none takes a list of variables apart. */
        rank =
            all && lookup->rival && ((lookup->definition->traits | lookup->rival->traits) & TRAIT_IN_LIST) ? 0 : rank;
    }
    Remedy *remedy = all ? fault_propose(fault, rank, "Compile the C sources with -fcommon", CHANGE_ADD_FLAG,
                                         "-fcommon", fault_commands(fault, compiles_c))
                         : NULL;
    if (remedy)
        remedy->advice = g_strdup("With `-fcommon` the files share each of these variables, as they did before GCC 10. "
                                  "To do without the flag, mark all definitions but one `extern`.");
}

/* No declaration shows a variable whose name a macro pastes together. C++17's `inline` keeps one for all files. */
void mend_defining_macro(const Fault *fault)
{
    const OffendingSymbol *symbol = finding_symbol(fault->finding);
    SourceIndex *index = fault->evidence->sources;
    g_autoptr(GPtrArray) files = index && symbol ? source_index_files_with(index, "##") : NULL;
    Editor editor = editor_start(fault);
    EACH (const SourceFile, file, files) {
        EACH (const Directive, directive,
              file->header && !unit_is_read_as_c(fault->evidence, file) ? file->directives : NULL) {
            g_autofree char *text = g_strndup(file->text + directive->offset, directive->end - directive->offset);
            g_auto(GStrv) parts =
                regex_capture_groups("\\A(#\\s*define\\s+(\\w+)\\([^)]*\\)[\\s\\\\]*)(?!static|extern|inline|__)"
                                     "[\\w:<> *]+[ *](\\w+)\\s*##\\s*\\w+\\s*(?:=[^;]*)?;?\\s*\\z",
                                     text);
            if (!parts || !g_str_has_prefix(symbol->demangled ? symbol->demangled : symbol->name, parts[3]))
                continue;
            guint body = directive->offset + (guint)strlen(parts[1]);
            editor_replace(&editor, file, body, body, "inline ");
            editor_title(&editor, "Make the variables that %s defines inline", parts[2]);
        }
    }
    editor_end(&editor, fault, TRUE);
}
