/* Small headers that give a project what it uses of something that is gone: NVIDIA's sample helpers, or a part of
 * cuDNN. */
#include "worker/port/port.h"

#include "common/regex.h"
#include "worker/embed.h"

#define HELPERS "(?:\\A|/)(?:helper_(?:cuda|functions|timer|string)|cutil(?:_inline|_inline_runtime)?)\\.h\\z"
#define HEADER_NAME "cuda_helpers.h"
#define DEFINED_NAME "^(?|#define (\\w+)|(?:static )?inline [^(]*?(\\w+)\\(|struct (\\w+) \\{|\\} (\\w+_t);)"
#define CUDNN_HEADER_NAME "cudnn_algorithms.h"
#define CUDNN_NAMES                                                                                                    \
    "\\A(?:cudnnGetConvolution\\w+Algorithm|cudnnConvolution\\w+Preference_t|CUDNN_CONVOLUTION_\\w+_(?:FASTEST|"       \
    "WORKSPACE|LIMIT))\\z"

/* Their paragraphs each define one name, but for those at the top and the end. */
EMBED(sample_helpers, "worker/port/sample_helpers.h.txt")
EMBED(cudnn_algorithms, "worker/port/cudnn_algorithms.h.txt")

static gboolean needs(const GPtrArray *files, const char *name)
{
    g_autofree char *own = g_strdup_printf("#\\s*define\\s+%s\\b", name);
    gboolean used = FALSE;
    EACH (const SourceFile, file, files) {
        if (regex_finds(own, file->text))
            return FALSE;
        used |= text_has_word(file->text, name);
    }
    return used;
}

/* Takes over the text. */
static char *header_for(const GPtrArray *files, GBytes *taken)
{
    g_autoptr(GBytes) whole = taken;
    g_auto(GStrv) paragraphs = g_strsplit(g_bytes_get_data(whole, NULL), "\n\n", -1);
    guint count = g_strv_length(paragraphs);
    g_autofree gboolean *kept = g_new0(gboolean, count);
    g_autoptr(GString) wanted = g_string_new("");
    for (gboolean grew = TRUE; grew;) {
        grew = FALSE;
        for (guint i = 0; i < count; i++) {
            g_autofree char *name = regex_capture(DEFINED_NAME, paragraphs[i]);
            if (kept[i] || (name && !text_has_word(wanted->str, name) && !needs(files, name)))
                continue;
            grew = kept[i] = TRUE;
            g_string_append_printf(wanted, "%s\n", paragraphs[i]);
        }
    }
    GString *header = g_string_new("");
    for (guint i = 0; i < count; i++)
        if (kept[i])
            g_string_append_printf(header, "%s%s\n", header->len ? "\n" : "", g_strchomp(paragraphs[i]));
    return g_string_free(header, FALSE);
}

static gboolean includes_helper(SourceIndex *index, const SourceFile *file, const Directive *directive)
{
    g_autofree char *name = regex_capture("\\Ainclude ?[<\"]([^>\"]+)", directive->text);
    return regex_finds(HELPERS, name) && !source_index_included(index, file, directive);
}

void port_sample_helpers(const Fault *fault)
{
    SourceIndex *index = fault->evidence->sources;
    if (!index || !fault->message || !regex_finds(HELPERS, fault->message->value))
        return;
    g_autoptr(GPtrArray) files = port_built_files(fault->evidence);
    g_autoptr(GPtrArray) includers = g_ptr_array_new();
    EACH (SourceFile, file, files)
        EACH (const Directive, directive, file->directives)
            if (includes_helper(index, file, directive) && !g_ptr_array_find(includers, file, NULL))
                g_ptr_array_add(includers, file);
    if (!includers->len)
        return;
    Editor editor = editor_start(fault);
    g_autofree char *path = port_header_path(includers, HEADER_NAME);
    /* The build may not have reached them yet. */
    g_autoptr(GPtrArray) others = source_index_files_with(index, "include");
    EACH (SourceFile, file, others)
        EACH (const Directive, directive, file->directives)
            if (includes_helper(index, file, directive) && !g_ptr_array_find(files, file, NULL))
                g_ptr_array_add(files, file);
    g_autofree char *header = header_for(files, embedded_sample_helpers());
    if (!folder_has(fault->evidence->folder, path))
        remedy_edit(editor.remedy, path, 0, 0, header);
    EACH (const SourceFile, file, includers) {
        g_autofree char *line = port_include_line(file, path);
        EACH (const Directive, directive, file->directives) {
            if (!includes_helper(index, file, directive))
                continue;
            guint name_end = directive->offset + (guint)strcspn(file->text + directive->offset, "<\"") + 1;
            name_end += (guint)strcspn(file->text + name_end, ">\"") + 1;
            editor_replace(&editor, file, line ? directive->offset : source_file_line_start(file, directive->offset),
                           line ? name_end : source_file_next_line(file, directive->end), line ? line : "");
            g_clear_pointer(&line, g_free);
        }
    }
    editor_title(&editor, "Write %s, with what the project uses of %s", path, fault->message->value);
}

static gboolean includes_cudnn(const Directive *directive)
{
    return regex_finds("\\Ainclude ?[<\"](?:[^>\"]*/)?cudnn\\.h[>\"]", directive->text);
}

/* It follows each include of cudnn.h, and so is under the same conditions. */
void port_cudnn_algorithms(const Fault *fault)
{
    if (!fault->evidence->sources || !fault->message || !regex_finds(CUDNN_NAMES, fault->message->symbol))
        return;
    g_autoptr(GPtrArray) files = port_built_files(fault->evidence);
    g_autoptr(GPtrArray) includers = g_ptr_array_new();
    EACH (SourceFile, file, files)
        EACH (const Directive, directive, file->directives)
            if (includes_cudnn(directive) && !g_ptr_array_find(includers, file, NULL))
                g_ptr_array_add(includers, file);
    g_autofree char *path = includers->len ? port_header_path(includers, CUDNN_HEADER_NAME) : NULL;
    if (!path || folder_has(fault->evidence->folder, path))
        return;
    Editor editor = editor_start(fault);
    g_autofree char *header = header_for(files, embedded_cudnn_algorithms());
    remedy_edit(editor.remedy, path, 0, 0, header);
    EACH (const SourceFile, file, includers) {
        g_autofree char *include = port_include_line(file, path);
        g_autofree char *line = g_strconcat(include, "\n", NULL);
        EACH (const Directive, directive, file->directives) {
            guint below = source_file_next_line(file, directive->end);
            if (includes_cudnn(directive))
                editor_replace(&editor, file, below, below, line);
        }
    }
    editor_title(&editor, "Write %s, which chooses algorithms as cuDNN 7 did", path);
    editor_end(&editor, fault, TRUE);
}
