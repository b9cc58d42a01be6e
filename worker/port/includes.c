/* The headers that a port adds. */
#include "worker/port/port.h"

#include "common/regex.h"
#include "worker/model/facts/headers.h"
#include "worker/source/unit.h"

GPtrArray *port_built_files(const Evidence *evidence)
{
    GPtrArray *files = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    EACH (const Command, command, evidence->commands) {
        EACH (const char, path, command->sources) {
            const SourceFile *source = source_index_file(evidence->sources, path);
            g_autoptr(GPtrArray) unit =
                source && !source_file_is_fortran(source) ? source_index_unit(evidence->sources, source) : NULL;
            EACH (SourceFile, file, unit)
                if (folder_has(evidence->upload, file->path) && g_hash_table_add(seen, file))
                    g_ptr_array_add(files, file);
        }
    }
    return files;
}

void port_include(Editor *editor, const SourceFile *file, const char *header)
{
    g_autofree char *line = g_strdup_printf("#include <%s>", header);
    EACH (const Change, change, editor->remedy->changes)
        if (g_strcmp0(change->path, file->path) == 0 && g_strcmp0(change->replacement, header) == 0)
            return;
    if (!strstr(file->text, line))
        editor_add_to_top(editor, file, line);
}

char *port_header_path(const GPtrArray *files, const char *name)
{
    g_autofree char *folder = path_from_root(((const SourceFile *)files->pdata[0])->path, "..");
    EACH (const SourceFile, file, files)
        while (*folder && !(g_str_has_prefix(file->path, folder) && file->path[strlen(folder)] == '/'))
            text_take(&folder, path_from_root(folder, ".."));
    return path_from_root(folder, name);
}

char *port_include_line(const SourceFile *file, const char *path)
{
    return layout_include(file->path, &(SourceFile){ .path = (char *)path });
}

/* C's own spelling of <cstdint> serves C++ too, but not a name with `std::`. */
static char *spelled_for(const Evidence *evidence, const SourceFile *file, const Message *message, const char *header)
{
    gboolean in_c_style =
        unit_is_read_as_c(evidence, file) || (!strstr(message->text, "std'") && !strstr(message->text, "\"std") &&
                                              regex_finds("<(?:std\\w+|math|string)\\.h>", file->text));
    return regex_substitute(
        in_c_style ? "^c(std\\w+|float|limits|string|math|assert|time|errno|ctype|signal)$" : "(?!)", header, "$1.h");
}

static void include_wanted(const Fault *fault, char *(*wanted)(const Message *))
{
    const Evidence *evidence = fault->evidence;
    Editor editor = editor_start(fault);
    g_autoptr(GPtrArray) headers = strings_new();
    EACH (const Message, message, evidence->sources ? evidence->messages : NULL) {
        g_autofree char *header = wanted(message);
        const SourceFile *file = header ? source_of_message(evidence, message) : NULL;
        if (!file || !folder_has(evidence->upload, file->path))
            continue;
        g_autofree char *spelled = spelled_for(evidence, file, message, header);
        g_autofree char *quoted = g_strdup_printf("<%s>", spelled);
        port_include(&editor, file, spelled);
        strings_add_once(headers, quoted);
    }
    g_autofree char *names = strings_enumerate(headers, G_MAXUINT);
    editor_title(&editor, "Include %s", names);
    editor_end(&editor, fault, TRUE);
}

void port_missing_includes(const Fault *fault)
{
    include_wanted(fault, header_wanted);
}

void port_opencv_names(const Fault *fault)
{
    include_wanted(fault, header_of_old_opencv);
}
