/* A project's old copy of CUB, Thrust or one of the toolkit's headers gives way to the toolkit's own. */
#include "worker/port/port.h"

#include "common/regex.h"

#define LIBRARY_FILE "\\A(.*?/|)(?=(?:cub|thrust)/(?!.*\\b(?:cub|thrust)/))"

static gboolean toolkit_has(const Evidence *evidence, const char *header)
{
    static const char *const folders[] = { "include", "include/cccl" };
    gboolean found = FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_build_filename(evidence->toolkit->root, folders[i], header, NULL);
        found |= g_file_test(path, G_FILE_TEST_IS_REGULAR);
    }
    return found;
}

/* What the toolkit calls the file, within its path, if it is such a copy; else NULL. */
static const char *copy_name(const Evidence *evidence, const SourceFile *file)
{
    g_autofree char *root = file ? regex_capture(LIBRARY_FILE, file->path) : NULL;
    if (!file || !file->header || !strstr(file->text, "NVIDIA"))
        return NULL;
    if (!root)
        return toolkit_has(evidence, path_name(file->path)) ? path_name(file->path) : NULL;
    const char *name = file->path + strlen(root);
    const char *main_header = g_str_has_prefix(name, "cub/") ? "cub/cub.cuh" : "thrust/version.h";
    g_autofree char *own = g_strconcat(root, main_header, NULL);
    return folder_has(evidence->upload, own) && toolkit_has(evidence, main_header) ? name : NULL;
}

/* The error lies in a copy, or in a header of the toolkit, which may have met one. */
static gboolean blames_copy(const Fault *fault)
{
    const Message *message = fault->message;
    const char *path = message && message->kind == MESSAGE_COMPILE_ERROR ? message->file : NULL;
    const SourceFile *file = path ? source_of_message(fault->evidence, message) : NULL;
    g_autofree char *in_toolkit = path && *path == '/' ? regex_capture(".*/include/(?:cccl/)?(.*)", path) : NULL;
    return copy_name(fault->evidence, file) || (in_toolkit && toolkit_has(fault->evidence, in_toolkit));
}

/* A folder on the include path stays where the project's other headers are found through it. */
static gboolean holds_only_copies(const Evidence *evidence, const GPtrArray *files, const char *folder)
{
    g_autofree char *prefix = g_strconcat(folder, *folder ? "/" : "", NULL);
    gboolean leads_to_one = FALSE;
    EACH (const SourceFile, file, files) {
        const char *name = copy_name(evidence, file);
        if (g_str_has_prefix(file->path, prefix) && !name)
            return FALSE;
        leads_to_one |= g_str_has_prefix(file->path, prefix) && name == file->path + strlen(prefix);
    }
    return leads_to_one;
}

static void leave_include_path(Editor *editor, const Command *command, const GPtrArray *files)
{
    g_autoptr(GPtrArray) flags = command_flags_matching(command, "^-(I|isystem)");
    EACH (const char, flag, flags) {
        g_autofree char *spelled = regex_substitute("\\A-(?:I|isystem)[ =]?", flag, "");
        g_autofree char *folder = path_from_root(command->directory, spelled);
        if (holds_only_copies(editor->evidence, files, folder))
            remedy_change(editor->remedy, CHANGE_REMOVE_FLAG, command, flag);
    }
}

void port_copied_headers(const Fault *fault)
{
    const Evidence *evidence = fault->evidence;
    if (!evidence->sources || !evidence->toolkit || !fault->failed || !blames_copy(fault))
        return;
    Editor editor = editor_start(fault);
    g_autoptr(GPtrArray) files = port_built_files(evidence);
    g_autoptr(GPtrArray) names = strings_new();
    EACH (const SourceFile, file, files) {
        EACH (const Directive, directive, copy_name(evidence, file) ? NULL : file->directives) {
            const char *name = copy_name(evidence, source_index_included(editor.index, file, directive));
            if (!name)
                continue;
            g_autofree char *first_part = g_strndup(name, strcspn(name, "/"));
            g_autofree char *angled = g_strdup_printf("<%s>", name);
            guint open = directive->offset + (guint)strcspn(file->text + directive->offset, "<\"");
            if (!g_str_has_prefix(file->text + open, angled))
                editor_replace(&editor, file, open, open + (guint)strcspn(file->text + open + 1, ">\"") + 2, angled);
            strings_add_once(names, first_part);
        }
    }
    leave_include_path(&editor, fault->failed, files);
    g_autofree char *list = strings_enumerate(names, G_MAXUINT);
    editor_title(&editor, "Use the toolkit's %s in place of the project's copy", list);
    editor_advise(&editor, "The copy is no longer read, and can be deleted. If the project changed it, carry those "
                           "changes over by hand.");
    editor_end(&editor, fault, names->len > 0);
}
