/* Replaces what a toolkit dropped with its successor, in every source at once. */
#include <string.h>

#include "common/regex.h"
#include "worker/model/facts/versions.h"
#include "worker/port/port.h"

#define LARGEST_PTX (64u << 20)
#define ATTRIBUTE_HELPER                                                                                               \
    "\n#ifndef DEVICE_ATTRIBUTE_DEFINED\n#define DEVICE_ATTRIBUTE_DEFINED\n#include <cuda_runtime.h>\n"                \
    "static inline int device_attribute(enum cudaDeviceAttr attribute, int device)\n{\n    int value = 0;\n"           \
    "    if (device < 0)\n        cudaGetDevice(&device);\n"                                                           \
    "    cudaDeviceGetAttribute(&value, attribute, device);\n    return value;\n}\n#endif"
#define LOCATION_HELPER                                                                                                \
    "\n#ifndef DEVICE_LOCATION_DEFINED\n#define DEVICE_LOCATION_DEFINED\n#include <cuda_runtime.h>\n"                  \
    "static inline struct cudaMemLocation device_location(int device)\n{\n"                                            \
    "    struct cudaMemLocation location = { device == cudaCpuDeviceId ? cudaMemLocationTypeHost\n"                    \
    "                                                                  : cudaMemLocationTypeDevice, device };\n"       \
    "    return location;\n}\n#endif"

/* The device whose properties the variable at `at` holds, where a statement on every path to it says so; else NULL. */
static char *device_of(const SourceFile *file, guint at)
{
    g_autofree char *variable = token_text(file, at);
    const Declaration *function = declaration_around(file, at);
    for (guint call = at; function && call > function->head_end; call--) {
        if (token_is(file, call, "}"))
            call = MIN(call, token_at(file, call)->partner);
        /* An entry of a table, which is kept by device: prop = table[device]. */
        guint end =
            token_is(file, call, variable) && token_is(file, call + 1, "=") ? token_find(file, call, at, ";") : at;
        if (end < at && token_is(file, end - 1, "]") && !token_in(file, call - 1, "else )"))
            return token_span(file, token_at(file, end - 1)->partner + 1, end - 1);
        if (!token_is(file, call, "cudaGetDeviceProperties") || token_in(file, call - 1, "else )"))
            continue;
        guint device = token_argument(file, call, 1);
        if (token_is(file, device - 2, variable))
            return token_span(file, device, token_skip(file, call + 1) - 1);
    }
    return NULL;
}

/* The project's own structures may have fields of the same names. */
static void replace_field(Editor *editor, const SourceFile *file, guint at, const Dropped *dropped)
{
    guint variable = token_is(file, at - 2, "]") ? token_at(file, at - 2)->partner - 1 : at - 2;
    guint first = variable;
    while (token_in(file, first - 1, ". -> ::") && token_is_word(file, first - 2))
        first -= 2;
    g_autofree char *device = variable < at - 2 ? token_span(file, variable + 2, at - 2) : device_of(file, variable);
    if ((variable < at - 2 || !device) && !token_has_type(editor->index, file, variable, dropped->scope))
        return;
    if (!device)
        editor_advise(editor, "Where the sources do not show which device the properties are of, the patch asks for "
                              "the current one (-1).");
    g_autofree char *text = g_strdup_printf("device_attribute(%s, %s)", dropped->successor, device ? device : "-1");
    editor_add_to_top(editor, file, ATTRIBUTE_HELPER);
    editor_replace_tokens(editor, file, first, at + 1, text);
}

static void replace_device(Editor *editor, const SourceFile *file, guint at, const Dropped *dropped)
{
    guint count = token_argument_count(file, at);
    guint from = token_argument(file, at, dropped->argument);
    guint to = token_argument(file, at, dropped->argument + 1) - 1;
    g_autofree char *device = token_span(file, from, to);
    if (count <= dropped->argument || count > 4 || token_in(file, from, "{ device_location cudaMemLocation") ||
        token_has_type(editor->index, file, token_is(file, from + 1, "(") ? from : to - 1, "cudaMemLocation"))
        return;
    g_autofree char *text = g_strdup_printf("device_location(%s)%s%s", device, dropped->successor ? ", " : "",
                                            dropped->successor ? dropped->successor : "");
    editor_add_to_top(editor, file, LOCATION_HELPER);
    editor_replace_tokens(editor, file, from, to, text);
}

static guint with_scope(const SourceFile *file, guint at, const Dropped *dropped)
{
    return dropped->scope ? at - 2 - token_is(file, at - 3, "::") : at;
}

static void replace_name(Editor *editor, const SourceFile *file, guint at, const Dropped *dropped)
{
    guint start = token_at(file, at)->offset;
    g_autofree char *anchored = g_strconcat("\\G", dropped->pattern ? dropped->pattern : "\\w+", NULL);
    g_autoptr(Regex) regex = regex_new(anchored, NULL);
    if (!regex_match_from(regex, file->text, file->size, start))
        return;
    g_autofree char *old = g_strndup(file->text + start, regex_end(regex) - start);
    g_autofree char *text = strchr(dropped->successor, '$') ? regex_substitute(anchored, old, dropped->successor)
                                                            : g_strdup(dropped->successor);
    if (dropped->header)
        port_include(editor, file, dropped->header);
    editor_replace(editor, file, token_at(file, with_scope(file, at, dropped))->offset, (guint)regex_end(regex), text);
}

static void remove_base(Editor *editor, const SourceFile *file, guint at, const Dropped *dropped)
{
    guint first = with_scope(file, at, dropped);
    guint end = token_skip_angles(file, at + 1);
    first -= token_in(file, first - 1, "public protected private");
    if (token_is(file, first - 1, ":") && token_is(file, end, ","))
        editor_replace(editor, file, token_at(file, first)->offset, token_at(file, end + 1)->offset, "");
    else if (token_in(file, first - 1, ": ,") && token_in(file, end, "{ ,"))
        editor_replace(editor, file, token_end(file, first - 2), token_end(file, end - 1), "");
}

static void remove_statement(Editor *editor, const SourceFile *file, guint at)
{
    guint start = token_at(file, token_statement_start(file, at))->offset;
    guint last = token_find(file, at, file->code_end, ";");
    guint line = source_file_line_start(file, start);
    guint next = source_file_next_line(file, token_end(file, last));
    gboolean alone = line + strspn(file->text + line, " \t") == start && token_at(file, last + 1)->offset >= next;
    editor_replace(editor, file, alone ? line : start, alone ? next : token_end(file, last), "");
}

/* A label that others share goes alone; one of its own takes its statements along, up to the jump that ends them. */
static void guard_case(Editor *editor, const SourceFile *file, guint at, const Dropped *dropped)
{
    guint next = token_find(file, at, file->code_end, "case default }");
    guint last_statement = token_statement_start(file, next - 1);
    gboolean is_alone = token_in(file, at - 2, "; { }") && token_is(file, next - 1, ";") &&
                        token_find(file, last_statement, next, "return break") < next &&
                        token_find(file, token_statement_start(file, at - 2), at - 1, "return break {") < at - 1;
    g_autofree char *condition = g_strconcat("#if ", dropped->successor, NULL);
    if (!token_is(file, at - 1, "case") || at > file->code_end)
        return;
    editor_lines_above(editor, file, at - 1, condition);
    editor_lines_below(editor, file, is_alone ? next - 1 : at + 1, "#endif");
}

static void replace_use(Editor *editor, const SourceFile *file, guint at, const Dropped *dropped)
{
    g_autofree char *text = NULL;
    switch (dropped->succession) {
    case SUCCESSOR_BASE:
        remove_base(editor, file, at, dropped);
        break;
    case SUCCESSOR_STATEMENT:
        remove_statement(editor, file, at);
        break;
    case SUCCESSOR_CASE:
        guard_case(editor, file, at, dropped);
        break;
    case SUCCESSOR_NAME:
    case SUCCESSOR_REWRITE:
        replace_name(editor, file, at, dropped);
        break;
    case SUCCESSOR_WARP_SYNC:
        if (!is_wide_shuffle(declaration_around(file, at)))
            port_warp_function(editor, file, at, dropped);
        else if (declaration_around(file, at)->name_at == at)
            editor_surround(editor, declaration_around(file, at), "#if __CUDACC_VER_MAJOR__ < 9", "#endif");
        break;
    case SUCCESSOR_ATTRIBUTE:
        replace_field(editor, file, at, dropped);
        break;
    case SUCCESSOR_LOCATION:
        replace_device(editor, file, at, dropped);
        break;
    case SUCCESSOR_ARGUMENT:
        text = g_strconcat(dropped->successor, ", ", NULL);
        if (token_argument_count(file, at) == dropped->count)
            editor_insert_before(editor, file, token_argument(file, at, dropped->argument), text);
        break;
    case SUCCESSOR_MACRO:
        text = g_strdup_printf("\n#ifndef %s\n#define %s%s\n#endif", dropped->name, dropped->name, dropped->successor);
        editor_add_to_top(editor, file, text);
        break;
    case SUCCESSOR_BUILT_IN:
        text = g_strconcat("#if ", dropped->successor, NULL);
        editor_surround(editor, declaration_around(file, at), text, "#endif");
        break;
    default:
        break;
    }
}

static void replace_includes(Editor *editor, const SourceFile *file, const Dropped *dropped)
{
    EACH (const Directive, directive, file->directives) {
        const char *name = strstr(file->text + directive->offset, dropped->name);
        guint offset = name ? (guint)(name - file->text) : directive->end;
        if (directive_is(directive, "include") && offset < directive->end && strchr("<\"", name[-1]))
            editor_replace(editor, file, offset, offset + (guint)strlen(dropped->name), dropped->successor);
    }
}

/* Code that tests the toolkit's version or the architecture has its own way for this one. */
static gboolean is_versioned(const SourceFile *file, guint at)
{
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    EACH (const Directive, directive, file->directives) {
        if (directive->offset > token_at(file, at)->offset)
            break;
        if (g_str_has_prefix(directive->text, "if"))
            g_ptr_array_add(open, directive->text);
        else if (open->len && directive_is(directive, "endif"))
            g_ptr_array_set_size(open, (int)open->len - 1);
    }
    EACH (const char, condition, open)
        if (regex_finds("VERSION|_VER_|HIP", condition))
            return TRUE;
    return FALSE;
}

typedef struct {
    Editor editor;
    GPtrArray *named; /* Dropped: what some message is about */
    GPtrArray *done;  /* for the title */
} Port;

/* What no message names is ported only where this toolkit is sure to lack it too. */
static gboolean is_gone(const Port *port, const Dropped *dropped, gboolean is_built)
{
    const Toolkit *toolkit = port->editor.evidence->toolkit;
    const Dropped *first = port->named->pdata[0];
    if (g_ptr_array_find(port->named, dropped, NULL) ||
        (dropped->succession == SUCCESSOR_WARP_SYNC && first->succession == SUCCESSOR_WARP_SYNC))
        return is_built || dropped->succession != SUCCESSOR_WARP_SYNC;
    if (!is_built || dropped_cause(dropped) != dropped_cause(first) || dropped->succession == SUCCESSOR_BUILT_IN)
        return FALSE;
    return dropped_cuda(dropped)
               ? toolkit && version_parse(toolkit->version) >= dropped_cuda(dropped)
               : g_str_has_prefix(first->since, "PyTorch") && g_str_has_prefix(dropped->since, "PyTorch");
}

/* Under a test of the version, only the lines that a compiler complained of are the ones in use. */
static gboolean is_in_use(const Port *port, const SourceFile *file, guint at, const Dropped *dropped)
{
    gboolean complained = FALSE;
    EACH (const Message, message, port->editor.evidence->messages)
        complained |= message->file_line == token_at(file, at)->line && message->file &&
                      g_str_equal(path_name(message->file), path_name(file->path));
    return complained || !is_versioned(file, at) ||
           (at > file->code_end && g_ptr_array_find(port->named, dropped, NULL) &&
            dropped->succession == SUCCESSOR_NAME);
}

static void note_if_done(Port *port, const Dropped *dropped, guint before)
{
    if (port->editor.remedy->changes->len > before)
        strings_add_once(port->done, dropped->name);
}

static void port_file(Port *port, const SourceFile *file, gboolean is_built)
{
    const GPtrArray *changes = port->editor.remedy->changes;
    for (const Dropped *dropped = dropped_table; dropped->name; dropped++) {
        guint before = changes->len;
        if (dropped->succession == SUCCESSOR_HEADER && is_gone(port, dropped, is_built))
            replace_includes(&port->editor, file, dropped);
        note_if_done(port, dropped, before);
    }
    for (guint at = 0; at < file->tokens->len; at++) {
        const Dropped *dropped = dropped_at(port->editor.index, file, at);
        guint before = changes->len;
        if (!dropped || !is_gone(port, dropped, is_built) || !is_in_use(port, file, at, dropped))
            continue;
        replace_use(&port->editor, file, at, dropped);
        note_if_done(port, dropped, before);
    }
}

/* Other targets of the project have the same fault; other people's code in it is left alone. */
static void port_unbuilt_files(Port *port, const GPtrArray *built)
{
    /* In a collection of programs, each with a build of its own, the others are projects of their own. */
    const Command *failed = evidence_failed_command(port->editor.evidence);
    g_autofree char *folder =
        failed && *failed->directory && failed->sources->len ? g_strconcat(failed->directory, "/", NULL) : NULL;
    const char *scope = folder && g_str_has_prefix(failed->sources->pdata[0], folder) ? folder : "";
    g_autoptr(GPtrArray) files = source_index_files_with(port->editor.index, "");
    EACH (const SourceFile, file, files)
        if (!g_ptr_array_find((GPtrArray *)built, file, NULL) && !source_file_is_fortran(file) &&
            folder_has(port->editor.evidence->upload, file->path) && !path_is_foreign(file->path) &&
            !path_is_staged(file->path) && g_str_has_prefix(file->path, scope))
            port_file(port, file, FALSE);
}

void port_dropped(const Fault *fault)
{
    const Evidence *evidence = fault->evidence;
    g_autoptr(GPtrArray) named = g_ptr_array_new();
    g_autoptr(GPtrArray) done = strings_new();
    EACH (const Message, message, evidence->sources ? evidence->messages : NULL) {
        const Dropped *dropped = message->weight == WEIGHT_ERROR ? dropped_in_message(evidence, message) : NULL;
        if (dropped && dropped_cause(dropped) == fault->cause && !g_ptr_array_find(named, dropped, NULL))
            g_ptr_array_add(named, (gpointer)dropped);
    }
    if (!named->len)
        return;
    Port port = { editor_start(fault), named, done };
    g_autoptr(GPtrArray) built = port_built_files(evidence);
    EACH (const SourceFile, file, built)
        port_file(&port, file, TRUE);
    port_unbuilt_files(&port, built);
    for (const Dropped *dropped = dropped_table; dropped->name; dropped++)
        if (dropped->succession == SUCCESSOR_OBJECT && is_gone(&port, dropped, TRUE) &&
            port_textures(&port.editor, built))
            strings_add(done, "the texture and surface references");
    g_autofree char *names = strings_enumerate(done, G_MAXUINT);
    editor_title(&port.editor, "Port %s", names);
    editor_end(&port.editor, fault, TRUE);
}

static gboolean lower_ptx_version(Editor *editor, const Message *message)
{
    const char *path = dropped_ptx_source(editor->evidence, message);
    g_autoptr(GBytes) bytes = path ? folder_read(editor->evidence->folder, path, LARGEST_PTX) : NULL;
    if (!bytes || !g_bytes_get_size(bytes))
        return FALSE;
    Regex *directive = regex_of("^\\s*\\.version\\s+\\K[0-9.]+");
    const char *current = strstr(message->text, "current version is ");
    if (!current || !regex_match_from(directive, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), 0))
        return FALSE;
    current += strcspn(current, "0123456789");
    g_autofree char *version = g_strndup(current, strspn(current, "0123456789."));
    remedy_edit(editor->remedy, path, regex_start(directive), regex_end(directive) - regex_start(directive), version);
    editor_title(editor, "Set the .version of %s to %s", path_name(path), version);
    editor_advise(editor,
                  "The file uses nothing that PTX %s lacks. If a tool wrote it, run that tool with this toolkit.",
                  version);
    return TRUE;
}

void port_ptx_version(const Fault *fault)
{
    Editor editor = editor_start(fault);
    editor_end(&editor, fault, lower_ptx_version(&editor, fault->message));
}
