/* A function of the project's own that only old architectures get, while every architecture calls it. */
#include "common/regex.h"

#include "worker/port/port.h"

static void remove_directive(Editor *editor, const SourceFile *file, const Directive *directive)
{
    editor_replace(editor, file, source_file_line_start(file, directive->offset),
                   source_file_next_line(file, directive->end), "");
}

/* Only a condition with no other branch: that one would say what newer architectures are to get. */
static gboolean remove_guard(Editor *editor, const Declaration *definition)
{
    const SourceFile *file = definition->file;
    for (guint i = 1; i < file->directives->len; i++) {
        const Directive *opening = file->directives->pdata[i - 1];
        const Directive *closing = file->directives->pdata[i];
        if (opening->offset > token_at(file, definition->first)->offset ||
            closing->offset < token_end(file, definition->last) || !directive_is(closing, "endif") ||
            !regex_finds("\\Aif (?:[\\s!()&|]|defined|__CUDA_ARCH__)*<=? ?\\d+[\\s)]*\\z", opening->text))
            continue;
        remove_directive(editor, file, opening);
        remove_directive(editor, file, closing);
        return TRUE;
    }
    return FALSE;
}

void port_guarded_definition(const Fault *fault)
{
    const Evidence *evidence = fault->evidence;
    const Message *message = fault->message;
    if (!evidence->sources || !message || !message->symbol || !regex_finds("identifier .* is undefined", message->text))
        return;
    g_autoptr(GPtrArray) found = source_index_find(evidence->sources, message->symbol);
    const Declaration *definition = found->len == 1 ? found->pdata[0] : NULL;
    Editor editor = editor_start(fault);
    editor_title(&editor, "Define %s for every architecture", message->symbol);
    editor_advise(&editor, "An `#if __CUDA_ARCH__` keeps `%s` to older GPUs, but it is called on all.",
                  message->symbol);
    editor_end(&editor, fault,
               definition && folder_has(evidence->upload, definition->file->path) && remove_guard(&editor, definition));
}
