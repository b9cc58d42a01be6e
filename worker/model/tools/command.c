#include "worker/model/tools/command.h"

#include <string.h>

#include "common/regex.h"
#include "worker/model/tools/command_flags.h"

/* Behind `cc` or an MPI wrapper may be any compiler: its flags tell. */
static const struct {
    const char *prefix;
    Tool tool;
} telltale_flags[] = {
    { "-ta=", TOOL_NVHPC },           { "-gpu=", TOOL_NVHPC },
    { "-acc", TOOL_NVHPC },           { "-Minfo", TOOL_NVHPC },
    { "-Mcuda", TOOL_NVHPC },         { "-mp=gpu", TOOL_NVHPC },
    { "-hacc", TOOL_CRAY },           { "-homp", TOOL_CRAY },
    { "--offload-arch", TOOL_CLANG }, { "-fopenmp-targets", TOOL_CLANG },
};

static gboolean find_tool(const char *const *argv, Tool *tool)
{
    const char *name = path_name(argv[0]);
    if (!tool_from_name(name, tool))
        return FALSE;
    if (*tool != TOOL_GCC || !(g_str_has_prefix(name, "mpi") || g_str_equal(name, "cc")))
        return TRUE;
    for (const char *const *word = argv + 1; *word; word++)
        for (gsize i = 0; i < G_N_ELEMENTS(telltale_flags); i++)
            if (g_str_has_prefix(*word, telltale_flags[i].prefix))
                *tool = telltale_flags[i].tool;
    return TRUE;
}

static gboolean is_launcher(const char *word)
{
    gboolean assignment = word[0] != '-' && strchr(word, '=') && strcspn(word, "=") < strcspn(word, "/");
    return assignment || g_str_has_prefix(word, "--mode=") || g_str_has_prefix(word, "--tag=") ||
           word_is_among(" ccache sccache distcc env time libtool libtool: compile: link: ", path_name(word));
}

static void caller_free(gpointer data)
{
    Caller *caller = data;
    g_strfreev(caller->argv);
    g_free(caller->directory);
    g_free(caller);
}

gboolean caller_is_make(const Caller *caller)
{
    return word_is_among(" make gmake ", path_name(caller->argv[0]));
}

gboolean caller_is_ninja(const Caller *caller)
{
    return word_is_among(" ninja ninja-build ", path_name(caller->argv[0]));
}

Command *command_new(const char *const *argv, const char *directory)
{
    while (*argv && is_launcher(*argv))
        argv++;
    Tool tool = TOOL_GCC;
    if (!*argv || !find_tool(argv, &tool))
        return NULL;
    Command *command = g_new0(Command, 1);
    command->tool = tool;
    command->argv = g_strdupv((char **)argv);
    command->directory = path_from_root(directory, ".");
    command->archs = g_array_new(FALSE, FALSE, sizeof(Arch));
    command->sources = strings_new();
    command->inputs = strings_new();
    command->library_dirs = strings_new();
    command->outputs = strings_new();
    command->callers = g_ptr_array_new_with_free_func(caller_free);
    command->makefiles = strings_new();
    command_flags_read(command);
    return command;
}

Command *command_parse(const char *line, const char *directory)
{
    g_autoptr(GString) spelled = g_string_new(line);
    if (strstr(line, ":\\") || strstr(line, ".exe") || strstr(line, ".obj"))
        g_strdelimit(spelled->str, "\\", '/');
    g_auto(GStrv) argv = NULL;
    if (!g_shell_parse_argv(spelled->str, NULL, &argv, NULL)) {
        /* A paste lost a quote. */
        g_strdelimit(spelled->str, "\"'\\", ' ');
        if (!g_shell_parse_argv(spelled->str, NULL, &argv, NULL))
            return NULL;
    }
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    for (char **word = argv; *word && !word_is_among(" && || ; | 2>&1 ", *word) && **word != '>'; word++)
        g_ptr_array_add(words, *word);
    g_ptr_array_add(words, NULL);
    return command_new((const char *const *)words->pdata, directory);
}

void command_free(Command *command)
{
    if (!command)
        return;
    g_strfreev(command->argv);
    g_free(command->directory);
    g_array_unref(command->archs);
    g_ptr_array_unref(command->sources);
    g_ptr_array_unref(command->inputs);
    g_ptr_array_unref(command->library_dirs);
    g_ptr_array_unref(command->outputs);
    g_ptr_array_unref(command->callers);
    g_free(command->output);
    g_free(command->make_target);
    g_free(command->make_needs);
    g_ptr_array_unref(command->makefiles);
    g_free(command);
}

gboolean command_has(const Command *command, const char *word)
{
    return g_strv_contains((const char *const *)command->argv + 1, word);
}

const char *command_find(const Command *command, const char *prefix)
{
    for (char **word = command->argv + 1; *word; word++)
        if (g_str_has_prefix(*word, prefix))
            return *word;
    return NULL;
}

GPtrArray *command_flags_matching(const Command *command, const char *pattern)
{
    GPtrArray *flags = strings_new();
    for (char **word = command->argv + 1; *word; word++) {
        gboolean has_value = word[1] && command_takes_value(command->tool, *word);
        g_autofree char *flag = g_strjoin(" ", *word, has_value ? word[1] : NULL, NULL);
        if (regex_finds(pattern, flag))
            strings_add_once(flags, flag);
        word += has_value;
    }
    return flags;
}

const char *command_output(const Command *command)
{
    return command->outputs->len ? command->outputs->pdata[0] : NULL;
}

Language command_language(const Command *command)
{
    return command->compiles ? path_language(command->sources->pdata[0]) : LANGUAGE_NONE;
}

char *command_quote(const char *word)
{
    const char *at = word;
    while (g_ascii_isalnum(*at) || (*at && strchr("_-+=/.,:@%", *at)))
        at++;
    return *word && !*at ? g_strdup(word) : g_shell_quote(word);
}

char *command_line(const char *const *argv)
{
    g_autoptr(GPtrArray) words = strings_new();
    for (; *argv; argv++)
        g_ptr_array_add(words, command_quote(*argv));
    return strings_join(words, " ");
}

gboolean command_is_simple(const char *line)
{
    g_autoptr(GString) text = g_string_new(line);
    g_string_replace(text, "\\\n", " ", 0);
    g_string_replace(text, "2>&1", " ", 0);
    return !strpbrk(g_strstrip(text->str), ";&|\n(`");
}
