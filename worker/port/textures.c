/* Texture and surface references become objects in constant memory, so that no kernel's parameters change. */
#include "worker/port/port.h"

#include "common/regex.h"
#include "worker/embed.h"
#include "worker/port/references.h"

#define HEADER_NAME "texture_binding.cuh"
#define TYPED_HEADER_NAME "typed_texture.cuh"
#define FETCHES "\\Atex(?:[123]D|Cubemap)(?:fetch|Layered)?(?:Lod|Grad)?\\z"
#define BINDS "cudaBindTexture cudaBindTexture2D cudaBindTextureToArray cudaUnbindTexture cudaBindSurfaceToArray"
#define SETTINGS "normalized filterMode addressMode sRGB channelDesc"

EMBED(texture_header, "worker/port/texture_binding.cuh.txt")
EMBED(typed_header, "worker/port/typed_texture.cuh.txt")

typedef struct {
    const ReferenceType *type;
    const Declaration *within; /* the function whose parameter it is, or NULL */
    char *name;
    char *binding; /* the name of its TextureBinding; NULL for a surface */
} Reference;

typedef struct {
    Editor *editor;
    GPtrArray *references;
    GPtrArray *externs; /* names */
    GPtrArray *takers;  /* the names of the host's functions that take a reference */
    gboolean is_typed;  /* some fetch does not show which texture it reads, so the objects carry their types */
} Port;

static void reference_free(gpointer data)
{
    Reference *reference = data;
    g_free(reference->name);
    g_free(reference->binding);
    g_free(reference);
}

static void add_references(Port *port, const ReferenceType *type)
{
    const Declaration *within = type->role == ROLE_HOST_PARAMETER ? declaration_around(type->file, type->type) : NULL;
    port->is_typed |= type->texel && type->role == ROLE_DEVICE_PARAMETER;
    if (within)
        strings_add_once(port->takers, within->name);
    if (!within && type->role != ROLE_VARIABLES && type->role != ROLE_EXTERN)
        return;
    for (guint at = type->names; at < type->end; at += 2) {
        Reference *reference = g_new0(Reference, 1);
        *reference = (Reference){ type, within, token_text(type->file, at), NULL };
        const char *suffix = within ? "" : regex_finds("\\A[^_]*[a-z][A-Z]", reference->name) ? "Binding" : "_binding";
        reference->binding = type->texel || within ? g_strconcat(reference->name, suffix, NULL) : NULL;
        g_ptr_array_add(port->references, reference);
        if (type->role == ROLE_EXTERN)
            strings_add_once(port->externs, reference->name);
    }
}

/* Files may each have a reference of the same name, and a parameter hides them all. */
static const Reference *reference_at(const Port *port, const SourceFile *file, guint at)
{
    const Reference *best = NULL;
    EACH (const Reference, reference, port->references) {
        const SourceFile *home = reference->type->file;
        if (!token_is(file, at, reference->name))
            continue;
        if (reference->within && reference->within == declaration_around(file, at))
            return reference;
        if (!reference->within &&
            (!best || home == file || (best->type->file != file && source_index_sees(port->editor->index, file, home))))
            best = reference;
    }
    return best;
}

/* A fetch as it was written for references: an object's has a type in angle brackets, or a pointer for its result. */
static gboolean is_fetch(const SourceFile *file, guint at)
{
    g_autofree char *word = token_is(file, at + 1, "(") && !token_is(file, at + 2, "&") ? token_text(file, at) : NULL;
    return regex_finds(FETCHES, word);
}

static gboolean fetches_from_unknown(const Port *port, const SourceFile *file)
{
    for (guint at = 0; at < file->tokens->len; at++)
        if (is_fetch(file, at) && !(reference_at(port, file, at + 2) && token_is(file, at + 3, ",")))
            return TRUE;
    return FALSE;
}

/* Without relocatable code, each source that sees an `extern` would get an object of its own that nothing binds. */
static gboolean reaches_one_object(const Port *port, const Reference *declared)
{
    const Editor *editor = port->editor;
    EACH (const Command, command, editor->evidence->commands) {
        EACH (const char, path, command->cuda && !command->relocatable ? command->sources : NULL) {
            const SourceFile *source = source_index_file(editor->index, path);
            gboolean lacks_it = source && source_index_sees(editor->index, source, declared->type->file);
            EACH (const Reference, other, port->references)
                lacks_it =
                    lacks_it && !(other->type->role == ROLE_VARIABLES && g_str_equal(other->name, declared->name) &&
                                  source_index_sees(editor->index, source, other->type->file));
            if (lacks_it)
                return FALSE;
        }
    }
    return TRUE;
}

static char *object_type(const Port *port, const ReferenceType *type)
{
    if (type->is_alias)
        return token_text(type->file, type->type);
    if (type->texel && port->is_typed)
        return g_strdup_printf("TypedTexture<%s>", type->result);
    return g_strdup(type->texel ? "cudaTextureObject_t" : "cudaSurfaceObject_t");
}

static void declare_variables(const Port *port, const ReferenceType *type, const char *object)
{
    g_autoptr(GPtrArray) lines = strings_new();
    EACH (const Reference, reference, port->references) {
        if (reference->type != type)
            continue;
        const char *storage = type->role == ROLE_EXTERN                         ? "extern "
                              : strings_contain(port->externs, reference->name) ? ""
                                                                                : "static ";
        g_ptr_array_add(lines, g_strdup_printf("%s__constant__ %s %s;", storage, object, reference->name));
        if (reference->binding && type->role == ROLE_EXTERN)
            g_ptr_array_add(lines, g_strdup_printf("extern TextureBinding %s;", reference->binding));
        else if (reference->binding)
            g_ptr_array_add(lines,
                            g_strdup_printf("%sTextureBinding %s(%s%s, cudaCreateChannelDesc<%s>()%s);", storage,
                                            reference->binding, reference->name, port->is_typed ? ".object" : "",
                                            type->texel, type->is_scaled ? ", cudaReadModeNormalizedFloat" : ""));
    }
    g_autofree char *separator = layout_like(type->file, type->first, "");
    text_take(&separator, g_strconcat("\n", separator, NULL));
    g_autofree char *text = strings_join(lines, separator);
    editor_replace_tokens(port->editor, type->file, type->first, type->end + 1, text);
}

static void declare(const Port *port, const ReferenceType *type)
{
    g_autofree char *object = object_type(port, type);
    guint after = type->names - token_in(type->file, type->names - 1, "& *");
    if (type->role == ROLE_VARIABLES || type->role == ROLE_EXTERN)
        declare_variables(port, type, object);
    else if (type->role == ROLE_HOST_PARAMETER || type->role == ROLE_FORWARD)
        editor_replace_tokens(port->editor, type->file, type->role == ROLE_FORWARD ? type->type : type->first, after,
                              "TextureBinding");
    else if (!type->is_alias)
        editor_replace_tokens(port->editor, type->file, type->type, after, object);
}

/* The C interface took the reference and the format by address. */
static void bind(const Port *port, const SourceFile *file, guint at)
{
    Editor *editor = port->editor;
    g_autofree char *old = token_text(file, at);
    guint place = token_argument(file, at, token_in(file, at, "cudaBindTexture cudaBindTexture2D"));
    guint name = place + token_is(file, place, "&");
    const Reference *reference = reference_at(port, file, name);
    g_autofree char *function = g_strdup_printf("::%c%s", g_ascii_tolower(old[strlen("cuda")]), old + strlen("cudaB"));
    if (!reference)
        return;
    /* A member of the same name would hide it. */
    g_autoptr(GPtrArray) rivals = source_index_find(editor->index, function + strlen("::"));
    editor_replace_tokens(editor, file, at, at + 1,
                          rivals->len && !token_is(file, at - 1, "::") ? function : function + strlen("::"));
    gboolean is_pointer = token_is(reference->type->file, reference->type->names - 1, "*");
    g_autofree char *bound =
        g_strconcat(is_pointer ? "*" : "", reference->binding ? reference->binding : reference->name, NULL);
    editor_replace_tokens(editor, file, place, name + 1, bound);
    guint format = token_argument(file, at, token_in(file, at, "cudaBindTexture cudaBindTexture2D") + 2);
    if ((name > place || is_pointer) && format < token_skip(file, at + 1))
        editor_replace_tokens(editor, file, format, format + token_is(file, format, "&"),
                              token_is(file, format, "&") ? "" : "*");
}

/* A reference took its settings at each launch; an object takes them when it is made. */
static gboolean set(Editor *editor, const Reference *reference, const SourceFile *file, guint at)
{
    const Declaration *function = declaration_around(file, at);
    guint end = token_find(file, at, file->code_end, ";");
    editor_replace_tokens(editor, file, at, at + 1, reference->binding);
    if (token_find(file, at, end, "=") == end || token_is(file, at + 2, "channelDesc"))
        return TRUE;
    g_autofree char *rest = function ? token_join(file, end, function->last) : NULL;
    g_autofree char *rebound =
        g_strdup_printf("cudaBindTexture\\w* \\([^;]*\\b%s\\b|\\A; %s (?:\\.|->) ", reference->name, reference->name);
    if (regex_finds(rebound, rest))
        return TRUE;
    g_autofree char *update =
        g_strconcat(reference->binding, token_is(file, at + 1, ".") ? "." : "->", "update();", NULL);
    g_autofree char *line = layout_like(file, token_statement_start(file, at), update);
    if (!function || token_is(file, end + 1, "else"))
        return FALSE;
    editor_lines_below(editor, file, end, line);
    return TRUE;
}

static void pass_bindings(const Port *port, const SourceFile *file, guint call)
{
    for (guint number = 0; number < token_argument_count(file, call); number++) {
        guint at = token_argument(file, call, number);
        at += token_is(file, at, "&");
        const Reference *reference = token_in(file, at + 1, ", )") ? reference_at(port, file, at) : NULL;
        if (reference && reference->binding && !reference->within)
            editor_replace_tokens(port->editor, file, at, at + 1, reference->binding);
    }
}

/* PTX named a reference; it takes an object as one more operand. */
static void pass_to_assembly(const Port *port, const SourceFile *file, guint open)
{
    guint close = token_skip(file, open) - 1;
    guint operands = 0;
    guint last = close;
    for (guint at = open + 1; at < close; at = token_skip(file, at)) {
        if (token_is(file, at, "(") && token_at(file, at - 1)->kind == TOKEN_STRING) {
            operands++;
            last = token_skip(file, at) - 1;
        }
    }
    for (guint at = open + 1; at < close && token_at(file, at)->kind == TOKEN_STRING; at++) {
        g_autofree char *code = token_text(file, at);
        g_autofree char *name = regex_capture("\\[\\s*([A-Za-z_]\\w*)\\s*,", code);
        gboolean is_reference = FALSE;
        EACH (const Reference, reference, port->references)
            is_reference |= g_strcmp0(reference->name, name) == 0;
        if (!is_reference)
            continue;
        g_autofree char *named = g_strdup_printf("\\[\\s*\\K%s\\b", name);
        g_autofree char *number = g_strdup_printf("%%%u", operands++);
        g_autofree char *rewritten = regex_substitute(named, code, number);
        g_autofree char *operand = g_strdup_printf(", \"l\"(%s%s)", name, port->is_typed ? ".object" : "");
        editor_replace_tokens(port->editor, file, at, at + 1, rewritten);
        editor_replace(port->editor, file, token_end(file, last), token_end(file, last), operand);
    }
}

static gboolean rewrite_uses(const Port *port, const SourceFile *file)
{
    for (guint at = 0; at < file->tokens->len; at++) {
        g_autofree char *word = token_text(file, at);
        const Reference *reference = reference_at(port, file, at);
        g_autofree char *typed = !port->is_typed && is_fetch(file, at)
                                     ? g_strdup_printf("%s<%s>", word, reference_at(port, file, at + 2)->type->result)
                                     : NULL;
        if (typed)
            editor_replace_tokens(port->editor, file, at, at + 1, typed);
        else if (token_in(file, at, BINDS))
            bind(port, file, at);
        else if (token_in(file, at, "asm __asm__ __asm"))
            pass_to_assembly(port, file, at + 1 + token_is_word(file, at + 1));
        else if (strings_contain(port->takers, word))
            pass_bindings(port, file, token_is(file, at + 1, "<") ? token_skip_angles(file, at + 1) - 1 : at);
        else if (reference && reference->binding && token_in(file, at + 1, ". ->") &&
                 token_in(file, at + 2, SETTINGS) && !token_in(file, at - 1, ". ->") &&
                 !set(port->editor, reference, file, at))
            return FALSE;
    }
    return TRUE;
}

/* Takes over the text. Returns the header's path. */
static char *write_header(Editor *editor, const GPtrArray *declarers, const char *name, GBytes *taken)
{
    g_autoptr(GBytes) text = taken;
    char *path = port_header_path(declarers, name);
    if (!folder_has(editor->evidence->folder, path))
        remedy_edit(editor->remedy, path, 0, 0, g_bytes_get_data(text, NULL));
    return path;
}

/* A header that declares the type ahead, and no variable, was written to do without CUDA's. */
static gboolean is_only_named(const GPtrArray *types, const SourceFile *file)
{
    gboolean is_declared_ahead = FALSE;
    gboolean has_variables = FALSE;
    EACH (const ReferenceType, type, types) {
        is_declared_ahead |= type->file == file && type->role == ROLE_FORWARD;
        has_variables |= type->file == file && type->texel;
    }
    return is_declared_ahead && !has_variables;
}

static void include_headers(const Port *port, const GPtrArray *types)
{
    Editor *editor = port->editor;
    g_autoptr(GPtrArray) declarers = g_ptr_array_new();
    EACH (const ReferenceType, type, types)
        if (!g_ptr_array_find(declarers, type->file, NULL) && !is_only_named(types, type->file))
            g_ptr_array_add(declarers, (gpointer)type->file);
    g_autofree char *path = write_header(editor, declarers, HEADER_NAME, embedded_texture_header());
    g_autofree char *typed =
        port->is_typed ? write_header(editor, declarers, TYPED_HEADER_NAME, embedded_typed_header()) : NULL;
    EACH (const SourceFile, file, declarers) {
        g_autofree char *line = port_include_line(file, typed ? typed : path);
        editor_add_to_top(editor, file, line);
    }
    editor_advise(editor,
                  "The new %s binds the objects. Binding one again waits for the GPU, so in a tight loop keep one "
                  "object for each buffer, and pass it to the kernel.",
                  path);
}

gboolean port_textures(Editor *editor, const GPtrArray *files)
{
    g_autoptr(GPtrArray) types = reference_types(editor->index, files);
    g_autoptr(GPtrArray) references = g_ptr_array_new_with_free_func(reference_free);
    g_autoptr(GPtrArray) externs = strings_new();
    g_autoptr(GPtrArray) takers = strings_new();
    Port port = { editor, references, externs, takers, FALSE };
    gboolean has_variables = FALSE;
    EACH (const ReferenceType, type, types) {
        add_references(&port, type);
        has_variables |= type->role == ROLE_VARIABLES;
    }
    if (!has_variables)
        return FALSE;
    EACH (const Reference, reference, references)
        if (reference->type->role == ROLE_EXTERN && !reaches_one_object(&port, reference))
            return FALSE;
    EACH (const SourceFile, file, files)
        port.is_typed = port.is_typed || fetches_from_unknown(&port, file);
    guint before = editor->remedy->changes->len;
    EACH (const ReferenceType, type, types)
        declare(&port, type);
    EACH (const SourceFile, file, files) {
        if (!rewrite_uses(&port, file)) {
            g_ptr_array_set_size(editor->remedy->changes, (int)before);
            return FALSE;
        }
    }
    include_headers(&port, types);
    return TRUE;
}

/* The references took no room in constant memory, so a project may have filled it. */
void port_objects_to_global_memory(const Fault *fault)
{
    const Evidence *evidence = fault->evidence;
    if (!evidence->sources || !fault->message || !strstr(fault->message->text, "constant data"))
        return;
    Editor editor = editor_start(fault);
    g_autoptr(GPtrArray) files = port_built_files(evidence);
    EACH (const SourceFile, file, files)
        for (guint at = 0; strstr(file->text, "TextureBinding") && at < file->code_end; at++)
            if (token_is(file, at, "__constant__") && token_in(file, at + 1, "cudaTextureObject_t TypedTexture"))
                editor_replace_tokens(&editor, file, at, at + 1, "__device__");
    editor_title(&editor, "Keep the texture objects in global memory");
    editor_end(&editor, fault, TRUE);
}
