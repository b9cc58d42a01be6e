#include "worker/buildsys/cmake/target.h"

#include <string.h>

#include "common/base.h"

static gboolean (*const writers[])(const Target *target, const Change *change) = {
    [CHANGE_RELOCATABLE] = cmake_write_setting,
    [CHANGE_PIC] = cmake_write_setting,
    [CHANGE_DEVICE_LTO] = cmake_write_setting,
    [CHANGE_COMPILE_AS_CUDA] = cmake_write_cuda_source,
    [CHANGE_ADD_ARCH] = cmake_write_arch,
    [CHANGE_DROP_ARCH] = cmake_write_arch,
    [CHANGE_ADD_FLAG] = cmake_write_added_flag,
    [CHANGE_REMOVE_FLAG] = cmake_write_changed_flag,
    [CHANGE_REPLACE_FLAG] = cmake_write_changed_flag,
    [CHANGE_FORWARD_FLAGS] = cmake_write_forwarded_flags,
    [CHANGE_ADD_INPUT] = cmake_write_added_input,
    [CHANGE_ADD_SOURCE] = cmake_write_added_source,
    [CHANGE_ADD_LIBRARY] = cmake_write_added_library,
    [CHANGE_REMOVE_INPUT] = cmake_write_removed_input,
    [CHANGE_REPLACE_INPUT] = cmake_write_replaced_input,
    [CHANGE_MOVE_INPUT] = cmake_write_moved_input,
    [CHANGE_LINK_DRIVER] = cmake_write_link_driver,
    [CHANGE_DEVICE_LINK] = cmake_write_device_link,
    [CHANGE_MAKE_STATIC] = cmake_write_static_library,
    [CHANGE_ADD_STEP] = cmake_write_added_step,
};

gboolean cmake_write(const Writer *writer, const Change *change, const Command *command)
{
    const CMakeProject *project =
        change->kind < G_N_ELEMENTS(writers) ? cmake_project_of(writer->outline, command) : NULL;
    if (!project || !writers[change->kind](target_of(target_named(writer, project, NULL, NULL), command), change))
        return FALSE;
    cmake_renew_defaults(writer, command);
    return TRUE;
}

gboolean call_defines_target(const CMakeCall *call)
{
    return word_is_among(" add_executable add_library cuda_add_executable cuda_add_library pybind11_add_module ",
                         call->name) &&
           !word_is_among(" ALIAS INTERFACE ", cmake_argument(call, 1)) &&
           !g_str_equal(cmake_argument(call, 2), "IMPORTED");
}

/* The build folder mirrors the source folders, so the objects' path tells where a target was defined. */
static const char *directory_behind(const CMakeProject *project, const Command *command)
{
    const char *best = project->source_directory;
    const char *object = !command                                 ? NULL
                         : command->links && command->inputs->len ? command->inputs->pdata[0]
                                                                  : command_output(command);
    g_autoptr(GList) directories = g_hash_table_get_keys(project->listed);
    for (const GList *each = directories; object && each; each = each->next) {
        g_autofree char *below = path_from_directory(project->source_directory, each->data);
        g_autofree char *part = g_strconcat("/", below, "/CMakeFiles/", NULL);
        if (strstr(object, part) && strlen(each->data) > strlen(best))
            best = each->data;
    }
    return best;
}

const Target *target_named(const Writer *writer, const CMakeProject *project, const char *name, const Command *command)
{
    Target *target = tracer_alloc(writer->tracer, sizeof(Target));
    *target = (Target){ writer, project, command, name, NULL, NULL };
    EACH (const CMakeCall, call, name ? project->calls : NULL)
        if (call_defines_target(call) && g_str_equal(cmake_argument(call, 0), name) && call->statement->span.script)
            target->definition = call;
    target->directory = target->definition ? target->definition->directory : directory_behind(project, command);
    return target;
}

const Target *target_of(const Target *beside, const Command *command)
{
    char *name = cmake_target_of(command);
    return target_named(beside->writer, beside->project, name ? tracer_string(beside->writer->tracer, name) : NULL,
                        command);
}

const CMakeCall *project_last_call(const CMakeProject *project, const char *names, const char *first)
{
    for (guint i = project->calls->len; i-- > 0;) {
        const CMakeCall *call = project->calls->pdata[i];
        if (word_is_among(names, call->name) && (!first || g_str_equal(cmake_argument(call, 0), first)))
            return call;
    }
    return NULL;
}

gboolean target_uses_findcuda(const Target *target)
{
    return project_last_call(target->project, " cuda_add_executable cuda_add_library ", target->name) ||
           (project_last_call(target->project, " cuda_compile cuda_wrap_srcs ", NULL) && !target->definition);
}

const char *target_spell(const Target *target, const char *path)
{
    g_autofree char *relative = path_from_directory(target->directory, path);
    return writer_format(target->writer, strpbrk(relative, " ()#") ? "\"%s\"" : "%s", relative);
}

/* A project that writes ADD_EXECUTABLE gets its new commands in capitals too. */
static const char *in_style_of(const Target *target, Span span, const char *lines)
{
    if (!span.script || !g_ascii_isupper(span.script->bytes[span.start]) ||
        !g_ascii_isupper(span.script->bytes[span.start + 1]))
        return lines;
    g_autofree char *name = g_ascii_strup(lines, (gssize)strcspn(lines, "("));
    return writer_format(target->writer, "%s%s", name, lines + strlen(name));
}

static gboolean add_after(const Target *target, const CMakeCall *call, const char *line)
{
    Span span = call->statement->span;
    return edits_add_lines_after(target->writer->edits, span, in_style_of(target, span, line));
}

gboolean target_add_line(const Target *target, const char *line)
{
    if (target->definition && !target->definition->repeated)
        return add_after(target, target->definition, line);
    /* The end of the file is also reached by a configuration that lacks the target. */
    if (target->definition && target->definition->branch)
        line = writer_format(target->writer, "if(TARGET %s)\n  %s\nendif()", target->name, line);
    const Script *script = g_hash_table_lookup(target->project->listed, target->directory);
    return script && edits_insert(target->writer->edits, script, script->size,
                                  writer_format(target->writer, "%s%s\n",
                                                script->bytes[script->size - 1] == '\n' ? "" : "\n", line));
}

/* Adds COMMAND(TARGET ARGUMENTS). One that is `for_all` may go where several targets are defined at once. */
static gboolean target_add_statement(const Target *target, const char *command, const char *arguments, gboolean for_all)
{
    const CMakeCall *definition = target->definition;
    if (!target->name)
        return FALSE;
    const char *written = definition ? ((const Traced *)definition->statement->arguments->pdata[0])->text : "";
    gboolean in_place = definition && !strstr(written, "${ARG") &&
                        (!definition->repeated || (for_all && target->writer->reach == REACH_SHARED));
    const char *line =
        writer_format(target->writer, "%s(%s %s)", command, in_place ? written : target->name, arguments);
    return in_place ? add_after(target, definition, line) : target_add_line(target, line);
}

gboolean call_add_arguments(const Target *target, const CMakeCall *call, const char *arguments)
{
    const GPtrArray *written = call->statement->arguments;
    const Traced *last = written->len ? written->pdata[written->len - 1] : NULL;
    return last && edits_add_words_after(target->writer->edits, place_at(last, last, 0), arguments);
}

/* TRUE if the call is sure to run for this target, and for no other. */
static gboolean is_its_own(const Target *target, const CMakeCall *call)
{
    const CMakeBranch *branch = target->definition ? target->definition->branch : NULL;
    while (branch && branch != call->branch)
        branch = branch->outer;
    return !call->repeated && branch == call->branch && call->statement->span.script;
}

/* The last call of `command` that is the target's own, or else the last that names it. */
static const CMakeCall *call_to_extend(const Target *target, const char *command)
{
    const CMakeCall *found = NULL;
    EACH (const CMakeCall, call, target->project->calls)
        if (g_str_equal(call->name, command) && g_str_equal(cmake_argument(call, 0), target->name) &&
            (!found || is_its_own(target, call) || !is_its_own(target, found)))
            found = call;
    return found;
}

static const char *last_keyword(const CMakeCall *call)
{
    const char *keyword = NULL;
    EACH (const Traced, argument, call->arguments)
        if (word_is_among(" PRIVATE PUBLIC INTERFACE ", argument->text))
            keyword = argument->text;
    return keyword;
}

/* The targets that one loop of a folder makes lack the same library. */
static gboolean links_siblings(const Target *target, const CMakeCall *call)
{
    EACH (const CMakeCall, other, target->project->calls)
        if (other->statement == call->statement && !g_str_equal(other->directory, call->directory))
            return FALSE;
    return target->writer->reach == REACH_SHARED && call->statement->span.script &&
           g_str_equal(call->name, "target_link_libraries");
}

gboolean target_add_items(const Target *target, const char *command, const char *items)
{
    if (!target->name)
        return FALSE;
    const CMakeCall *call = call_to_extend(target, command);
    if (call && (is_its_own(target, call) || links_siblings(target, call)) &&
        g_strcmp0(last_keyword(call), "INTERFACE") != 0)
        return call_add_arguments(target, call, items);
    /* CMake refuses a target that is linked both with and without keywords; FindCUDA links without. */
    gboolean plain =
        g_str_equal(command, "target_link_libraries") && (call ? !last_keyword(call) : target_uses_findcuda(target));
    return target_add_statement(target, command, plain ? items : writer_format(target->writer, "PRIVATE %s", items),
                                FALSE);
}

/* The index of PROPERTIES or PROPERTY in a call that sets properties of this target; else 0. */
static guint properties_start(const Target *target, const CMakeCall *call)
{
    gboolean named = FALSE;
    for (guint i = 0; word_is_among(" set_target_properties set_property ", call->name) && i < call->arguments->len;
         i++) {
        if (word_is_among(" PROPERTIES PROPERTY ", cmake_argument(call, i)))
            return named ? i : 0;
        named |= g_strcmp0(cmake_argument(call, i), target->name) == 0;
    }
    return 0;
}

const Traced *target_property(const Target *target, const char *property)
{
    const Traced *value = NULL;
    EACH (const CMakeCall, call, target->project->calls)
        for (guint i = properties_start(target, call); i > 0 && i + 1 < call->arguments->len; i++)
            if (g_str_equal(cmake_argument(call, i), property))
                value = call->arguments->pdata[i + 1];
    return value;
}

static gboolean means_the_same(const char *written, const char *value)
{
    g_autofree char *upper = g_ascii_strup(written, -1);
    return g_str_equal(written, value) || (g_str_equal(value, "ON") && word_is_among(" ON TRUE YES 1 ", upper));
}

gboolean target_set_property(const Target *target, const char *property, const char *value)
{
    const Traced *old = target_property(target, property);
    if (old && !means_the_same(old->text, value))
        return edits_replace(target->writer->edits, place_at(old, old, 0), value);
    const char *pair = writer_format(target->writer, "%s %s", property, value);
    EACH (const CMakeCall, call, target->project->calls)
        if (!old && g_str_equal(call->name, "set_target_properties") && properties_start(target, call) == 1 &&
            is_its_own(target, call)) {
            const GPtrArray *written = call->statement->arguments;
            const Traced *name = written->pdata[written->len - MIN(written->len, 2)];
            return edits_add_words_after(target->writer->edits, place_at(name, written->pdata[written->len - 1], 0),
                                         pair);
        }
    return target_add_statement(target, "set_target_properties", writer_format(target->writer, "PROPERTIES %s", pair),
                                TRUE);
}

static gboolean starts_targets(const CMakeCall *call)
{
    return call_defines_target(call) || g_str_equal(call->name, "add_subdirectory");
}

/* TRUE for a statement of the top CMakeLists.txt that a setting of CUDA may well follow. */
static gboolean may_precede_setting(const Target *target, const CMakeCall *call)
{
    const Script *top = g_hash_table_lookup(target->project->listed, target->project->source_directory);
    const char *first = cmake_argument(call, 0);
    if (call->repeated || call->statement->span.script != top)
        return FALSE;
    gboolean about_cuda = word_is_among(" set find_package enable_language ", call->name) &&
                          (g_str_has_prefix(first, "CMAKE_CUDA_") || g_str_has_prefix(first, "CUDA"));
    return word_is_among(" cmake_minimum_required project ", call->name) || (about_cuda && !call->branch);
}

gboolean project_add_line(const Target *target, const char *line)
{
    const CMakeCall *anchor = NULL;
    EACH (const CMakeCall, call, target->project->calls) {
        if (starts_targets(call))
            break;
        if (may_precede_setting(target, call))
            anchor = call;
    }
    return anchor && add_after(target, anchor, line);
}

static gboolean comes_before_targets(const CMakeProject *project, const CMakeCall *wanted)
{
    EACH (const CMakeCall, call, project->calls)
        if (call == wanted || starts_targets(call))
            return call == wanted;
    return FALSE;
}

gboolean project_add_early_line(const Target *target, const char *line)
{
    EACH (const CMakeCall, call, target->project->calls)
        if (g_str_equal(call->name, "project"))
            return edits_add_lines_before(target->writer->edits, call->statement->span,
                                          in_style_of(target, call->statement->span, line));
    return project_add_line(target, line);
}

gboolean project_set(const Target *target, const char *name, const char *value, gboolean early)
{
    Edits *edits = target->writer->edits;
    const char *line = writer_format(target->writer, "set(%s %s)", name, value);
    const CMakeCall *old = project_last_call(target->project, " set ", name);
    const Traced *first = old && old->arguments->len > 1 ? old->arguments->pdata[1] : NULL;
    if (old && (!first || traced_is(first, "CACHE")) && old->statement->span.script)
        return edits_replace(edits, old->statement->span, line);
    if (first && !means_the_same(first->text, value))
        return edits_replace(edits, place_listed(first, first), value);
    if (first && !old->branch && !early) {
        if (comes_before_targets(target->project, old))
            return TRUE;
        /* It is set, but only after the targets that it was meant for. */
        edits_remove_lines(edits, old->statement->span);
    }
    return early ? project_add_early_line(target, line) : project_add_line(target, line);
}
