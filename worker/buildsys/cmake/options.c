/* Changes to flags: by the setting that stands for a flag where CMake has one, else as options. */
#include <string.h>

#include "worker/buildsys/cmake/target.h"

/* An option without the generator expression or the SHELL: around it. */
static const Traced *unwrapped(Tracer *tracer, const Traced *word)
{
    const char *condition_end = g_str_has_prefix(word->text, "$<") ? g_strrstr(word->text, ">:") : NULL;
    gsize start = condition_end ? (gsize)(condition_end - word->text) + 2 : 0;
    if (g_str_has_prefix(word->text + start, "$<"))
        start += strcspn(word->text + start, ":") + 1;
    if (start < word->length && g_str_has_prefix(word->text + start, "SHELL:"))
        start += strlen("SHELL:");
    gsize end = word->length;
    while (end > start && word->text[end - 1] == '>')
        end--;
    return traced_slice(tracer, word, start, end);
}

static gboolean may_hold_flags(const CMakeCall *call)
{
    return word_is_among(" set list string add_definitions link_libraries cuda_add_executable cuda_add_library ",
                         call->name) ||
           g_str_has_suffix(call->name, "_options") || g_str_has_prefix(call->name, "target_link") ||
           strstr(call->name, "propert");
}

static GPtrArray *flags_in(const Target *target, const CMakeCall *call)
{
    Tracer *tracer = target->writer->tracer;
    GPtrArray *words = tracer_list(tracer);
    EACH (const Traced, argument, may_hold_flags(call) ? call->arguments : NULL) {
        const GPtrArray *parts = traced_split(tracer, argument, TRACED_BLANKS);
        EACH (const Traced, part, parts)
            if (unwrapped(tracer, part)->length)
                g_ptr_array_add(words, (gpointer)unwrapped(tracer, part));
    }
    return flags_of(tracer, words, 0, TOOL_NVCC);
}

GPtrArray *project_flags(const Target *target)
{
    GPtrArray *flags = tracer_list(target->writer->tracer);
    EACH (const CMakeCall, call, target->project->calls)
        g_ptr_array_extend(flags, flags_in(target, call), NULL, NULL);
    return flags;
}

static const char *language_of(const Command *command)
{
    if (!command || command->tool == TOOL_NVCC || command->cuda)
        return "CUDA";
    Language language = command_language(command);
    return language == LANGUAGE_C ? "C" : language == LANGUAGE_FORTRAN ? "Fortran" : "CXX";
}

/* TRUE if the target's sources are surely all in one language. */
static gboolean has_one_language(const Target *target)
{
    Language found = LANGUAGE_NONE;
    if (!target->definition || project_last_call(target->project, " target_sources ", target->name) ||
        project_last_call(target->project, " set_source_files_properties ", NULL))
        return FALSE;
    EACH (const Traced, argument, target->definition->arguments) {
        Language language = path_language(argument->text);
        if (language != LANGUAGE_NONE && found != LANGUAGE_NONE && language != found)
            return FALSE;
        found = language == LANGUAGE_NONE ? found : language;
    }
    return found != LANGUAGE_NONE;
}

static gboolean set_standard(const Target *target, const char *flag)
{
    const char *year = flag + strcspn(flag, "0123456789");
    const char *property = writer_format(target->writer, "%s_STANDARD", language_of(target->command));
    const char *variable = writer_format(target->writer, "CMAKE_%s", property);
    if (target->name && target_property(target, property))
        return target_set_property(target, property, year);
    return project_set(target, variable, year, FALSE);
}

/* As one option: CMake would drop the second -Xcompiler of two as a repeat. */
static const char *as_option(const Target *target, const char *flag)
{
    g_autoptr(GString) option = g_string_new(flag);
    const char *space = strchr(flag, ' ');
    g_autofree char *name = g_strndup(flag, strcspn(flag, " "));
    gboolean has_argument = space && target->command && command_takes_value(target->command->tool, name);
    if (has_argument && target->command->tool == TOOL_NVCC && !strchr(space + 1, ' '))
        option->str[space - flag] = '=';
    else if (has_argument)
        g_string_prepend(option, "SHELL:");
    else
        g_string_replace(option, " ", ";", 0);
    return writer_format(target->writer, "%s", option->str);
}

static gboolean add_option(const Target *target, const char *flag)
{
    const Writer *writer = target->writer;
    const Command *command = target->command;
    const char *option = as_option(target, flag);
    if (command->device_links && !command->links)
        option = writer_format(writer, "$<DEVICE_LINK:%s>", option);
    else if (command->compiles && !has_one_language(target))
        option = writer_format(writer, "$<$<COMPILE_LANGUAGE:%s>:%s>", language_of(command), option);
    else if (!strchr(option, ' '))
        option = g_strdelimit((char *)writer_format(writer, "%s", option), ";", ' ');
    if (strchr(option, ';') || strstr(option, "SHELL:"))
        option = writer_format(writer, "\"%s\"", option);
    return target_add_items(target, command->compiles ? "target_compile_options" : "target_link_options", option);
}

static const char *folder_in(const Target *target, const char *flag)
{
    g_autofree char *path = path_from_root(target->command->directory, flag + 2 + (flag[2] == ' '));
    const Toolkit *toolkit = target->writer->evidence->toolkit;
    gboolean of_toolkit =
        toolkit && flag[1] == 'I' && g_str_has_prefix(path, toolkit->root) && g_str_has_suffix(path, "/include");
    if (of_toolkit && project_last_call(target->project, " find_package ", "CUDA"))
        return "${CUDA_INCLUDE_DIRS}";
    return of_toolkit && project_enable_cuda(target) ? "${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES}"
                                                     : target_spell(target, path);
}

static gboolean add_flag(const Target *target, const char *flag)
{
    const Writer *writer = target->writer;
    const char *language = language_of(target->command);
    gboolean for_findcuda = g_str_equal(language, "CUDA") && target_uses_findcuda(target);
    if (g_str_has_prefix(flag, "-ccbin"))
        return project_set(target, for_findcuda ? "CUDA_HOST_COMPILER" : "CMAKE_CUDA_HOST_COMPILER",
                           flag + MIN(strlen("-ccbin="), strlen(flag)), TRUE);
    if (for_findcuda)
        return project_add_line(target, writer_format(writer, "list(APPEND CUDA_NVCC_FLAGS %s)", flag));
    if (g_str_has_prefix(flag, "-std=") && writer->reach == REACH_SHARED)
        return set_standard(target, flag);
    if (!target->name) {
        /* CMake's own check of the compiler sees only what is set before project(). */
        const char *variable = writer_format(writer, "CMAKE_%s_FLAGS_INIT", language);
        return project_set(target, variable, writer_format(writer, "\"%s\"", flag), TRUE);
    }
    if (g_str_has_prefix(flag, "-I"))
        return target_add_items(target, "target_include_directories", folder_in(target, flag));
    if (g_str_has_prefix(flag, "-L"))
        return target_add_items(target, "target_link_directories", folder_in(target, flag));
    if (g_str_has_prefix(flag, "-D") && !strchr(flag, ' '))
        return target_add_items(target, "target_compile_definitions", flag + strlen("-D"));
    return add_option(target, flag);
}

gboolean cmake_write_added_flag(const Target *target, const Change *change)
{
    return add_flag(target, change->value);
}

/* An option for all languages that only one of them rejects is kept for the others. */
static gboolean keep_for_other_languages(const Target *target, const char *option)
{
    Cause cause = target->writer->remedy->cause;
    if (target->writer->reach != REACH_SHARED || !target->command || has_one_language(target) ||
        (cause != CAUSE_BAD_FLAG && cause != CAUSE_HOST_LTO_CONFLICT))
        return FALSE;
    const char *condition =
        target->command->tool == TOOL_NVCC ? "$<NOT:$<COMPILE_LANGUAGE:CUDA>>" : "$<COMPILE_LANGUAGE:CUDA>";
    gboolean written = FALSE;
    EACH (const CMakeCall, call, target->project->calls) {
        const GPtrArray *flags =
            word_is_among(" add_compile_options target_compile_options ", call->name) ? flags_in(target, call) : NULL;
        EACH (const Flag, flag, flags) {
            Span span = g_str_equal(flag->text, option) ? flag_place(flag) : (Span){ 0 };
            g_autofree char *text = span_text(span);
            if (span.script && span.script->bytes[span.start - 1] != ':')
                written |=
                    edits_replace(target->writer->edits, span,
                                  writer_format(target->writer, "$<%s:%s>", condition, g_strdelimit(text, " ", '=')));
        }
    }
    return written;
}

static gboolean change_written_flag(const Target *target, const Flag *flag, const Change *change)
{
    Edits *edits = target->writer->edits;
    gboolean removes = change->kind == CHANGE_REMOVE_FLAG;
    gboolean whole = FALSE;
    Span span = flag_match(flag, change->value, removes, &whole);
    if (!whole)
        return edits_replace(edits, span, removes ? "" : change->replacement);
    g_autofree char *value = NULL;
    g_autofree char *unset = flag_unset_arch_variable(flag, change, &value);
    if (unset)
        return project_add_early_line(
            target, writer_format(target->writer, "if(NOT %s)\n    set(%s %s)\nendif()", unset, unset, value));
    return removes ? edits_remove_words(edits, span) : flag_replace(edits, flag, span, change->replacement);
}

static gboolean change_definition(const Target *target, const Change *change)
{
    gboolean written = FALSE;
    EACH (const CMakeCall, call, target->project->calls)
        EACH (const Traced, argument, g_str_has_suffix(call->name, "compile_definitions") ? call->arguments : NULL) {
            Span span = place_listed(argument, argument);
            if (!g_str_equal(argument->text, change->value + (argument->text[0] == '-' ? 0 : strlen("-D"))))
                continue;
            written |= change->replacement && g_str_has_prefix(change->replacement, "-D")
                           ? edits_replace(target->writer->edits, span, change->replacement + strlen("-D"))
                           : edits_remove_words(target->writer->edits, span);
        }
    return written;
}

static gboolean turn_off_lto(const Target *target)
{
    if (target->name && target_property(target, "INTERPROCEDURAL_OPTIMIZATION"))
        return target_set_property(target, "INTERPROCEDURAL_OPTIMIZATION", "OFF");
    return project_last_call(target->project, " set ", "CMAKE_INTERPROCEDURAL_OPTIMIZATION") &&
           project_set(target, "CMAKE_INTERPROCEDURAL_OPTIMIZATION", "OFF", FALSE);
}

/* For a flag that nobody wrote: CMake made it from a setting. */
static gboolean change_setting(const Target *target, const Change *change)
{
    const char *old = change->value;
    const char *new = change->replacement;
    if (g_str_has_prefix(old, "-D"))
        return change_definition(target, change);
    if (new &&g_str_has_prefix(new, "-std="))
        return set_standard(target, new);
    if (new &&g_str_has_prefix(new, "-ccbin"))
        return add_flag(target, new);
    if (strstr(old, "lto"))
        return turn_off_lto(target);
    const char *arch = new ? g_strrstr(new, "sm_") : NULL;
    g_autofree char *name = arch ? g_strndup(arch, strspn(arch, "sm_0123456789")) : NULL;
    return name && cmake_write_arch(target, &(Change){ .kind = CHANGE_ADD_ARCH, .value = name });
}

gboolean cmake_write_changed_flag(const Target *target, const Change *change)
{
    if (change->kind == CHANGE_REMOVE_FLAG && keep_for_other_languages(target, change->value))
        return TRUE;
    gboolean written = FALSE;
    EACH (const CMakeCall, call, target->project->calls) {
        /* One language's flags are not another's business. */
        const char *variable = cmake_argument(call, g_str_equal(call->name, "set") ? 0 : 1);
        if (g_str_has_prefix(variable, "CMAKE_CXX_FLAGS") && target->command && target->command->tool == TOOL_NVCC &&
            !target_uses_findcuda(target) && target->writer->reach == REACH_SHARED)
            continue;
        const GPtrArray *flags = flags_in(target, call);
        EACH (const Flag, flag, flags)
            written |= change_written_flag(target, flag, change);
    }
    return written || change_setting(target, change);
}

gboolean cmake_write_forwarded_flags(const Target *target, const Change *change)
{
    gboolean written = FALSE;
    EACH (const CMakeCall, call, target->writer->reach == REACH_SHARED ? target->project->calls : NULL) {
        gboolean for_cuda = strstr(cmake_argument(call, 0), "CUDA") || strstr(cmake_argument(call, 1), "CUDA");
        const GPtrArray *flags = for_cuda ? flags_in(target, call) : NULL;
        EACH (const Flag, flag, flags)
            if (strings_contain(change->words, flag->text) && !strchr(flag->text, ','))
                written |= edits_wrap(target->writer->edits, flag_place(flag), "-Xcompiler=", "");
    }
    return written || add_flag(target, "-forward-unknown-to-host-compiler");
}
