/* Changes to a command's flags. */
#include <string.h>

#include "worker/buildsys/commands/site.h"
#include "worker/model/tools/spelling.h"

static gboolean has_any(const char *name, const char *const *parts)
{
    for (; *parts; parts++)
        if (strstr(name, *parts))
            return TRUE;
    return FALSE;
}

/* How well a variable's name says that any flag of this tool belongs in it. */
static int name_score(const Site *site, const char *name)
{
    static const char *const general[] = { "FLAG", "OPT", NULL };
    static const char *const narrow[] = { "ARCH", "GEN", "SM",  "INC",  "LIB", "WARN",     "DEBUG",
                                          "DBG",  "DEF", "DEP", "HOST", "OBJ", "CPPFLAGS", NULL };
    static const char *const for_nvcc[] = { "NV", "CU", "GPU", NULL };
    g_autofree char *upper = g_ascii_strup(name, -1);
    if (!g_ascii_isalpha(*name) || has_any(upper, narrow) || (!has_any(upper, general) && !has_any(upper, for_nvcc)))
        return 0;
    return 1 + 2 * has_any(upper, general) + (site->command->tool == TOOL_NVCC && has_any(upper, for_nvcc)) +
           2 * (!site->command->compiles && strstr(upper, "LD"));
}

static gboolean came_through(const Flag *flag, const Reference *variable, guint depth)
{
    const Reference *reference = place_reference(flag->first, depth);
    return reference && span_equal(reference->span, variable->span) &&
           place_shared_depth(flag->first, flag->last) > depth;
}

static gboolean continues(Span first, Span next)
{
    return next.script == first.script &&
           (span_lines(next).start == span_lines(first).start ||
            first.end + strspn(first.script->bytes + first.end, " \t\r\n\"") == next.start);
}

/* The last flag of the variable's first line: later lines are often for one configuration alone. */
static Span end_of_first_line(const Site *site, guint index, const Reference *variable, guint depth)
{
    Span end = { 0 };
    for (; index < site->flags->len && came_through(site->flags->pdata[index], variable, depth); index++) {
        const Flag *flag = site->flags->pdata[index];
        Span span = place_at(flag->first, flag->last, depth + 1);
        if (end.script && !continues(end, span))
            break;
        end = span.script && span.script->path ? span : end;
    }
    return end;
}

/* gcc and gfortran are one tool, but each has flags that the other refuses. */
static gboolean take_the_same_flags(const Command *one, const Command *other)
{
    return one->tool == other->tool &&
           (!one->compiles || !other->compiles ||
            (command_language(one) == LANGUAGE_FORTRAN) == (command_language(other) == LANGUAGE_FORTRAN));
}

static gboolean reaches_other_tools(const Site *site, const Reference *variable, Span end)
{
    const GPtrArray *all = outline_all(site->writer->outline);
    EACH (const Invocation, other, all)
        EACH (const Traced, word,
              other->command && !take_the_same_flags(other->command, site->command) ? other->words : NULL)
            for (const Reference *via = word->origins[0].via; via; via = via->inner)
                if (g_strcmp0(via->name, variable->name) == 0 && place_feeds(span_lines(end), word))
                    return TRUE;
    return FALSE;
}

static Span flags_variable(const Site *site)
{
    Span best = { 0 };
    int best_score = 0;
    for (guint i = 0; i < site->flags->len; i++) {
        const Flag *flag = site->flags->pdata[i];
        guint deepest = flag->text[0] == '-' ? place_shared_depth(flag->first, flag->last) : 0;
        for (guint depth = site->depth; depth < deepest; depth++) {
            const Reference *reference = place_reference(flag->first, depth);
            if (!reference || reference->kind == REFERENCE_COMPUTED)
                break;
            int score = reference->name ? name_score(site, reference->name) : 0;
            Span end = score > best_score ? end_of_first_line(site, i, reference, depth) : (Span){ 0 };
            if (end.script && !reaches_other_tools(site, reference, end)) {
                best = end;
                best_score = score;
            }
        }
    }
    return best;
}

static const char *built_in_variable(const Command *command)
{
    Language language = command_language(command);
    return language == LANGUAGE_NONE      ? "LDFLAGS"
           : language == LANGUAGE_C       ? "CFLAGS"
           : language == LANGUAGE_FORTRAN ? "FFLAGS"
                                          : "CXXFLAGS";
}

gboolean site_add_flags_here(const Site *site, const char *flags)
{
    if (!site->span.script)
        return rule_add_to_variable(site, built_in_variable(site->command), flags);
    Span after = place_at(site->program, site->program, site->depth);
    EACH (const Flag, flag, site->flags) {
        gboolean ends_flags = flag->text[0] != '-' || flag_is_among(flag, " -c -dc -o -dlink -shared ") ||
                              g_str_has_prefix(flag->text, "-l");
        if (ends_flags && !span_equal(site_place(site, flag), after))
            break;
        after = site_place(site, flag);
    }
    return edits_add_words_after(site->writer->edits, after, flags);
}

/* Adds flags to the variable that holds the command's others, or else to the command. */
static gboolean site_add_flags(const Site *site, const char *flags)
{
    Span variable = site->writer->reach == REACH_SHARED ? flags_variable(site) : (Span){ 0 };
    return variable.script ? edits_add_words_after(site->writer->edits, variable, flags)
                           : site_add_flags_here(site, flags);
}

static gboolean is_in_makefile(const Site *site)
{
    return site->rule && site->span.script && site->span.script->syntax == SYNTAX_MAKE;
}

static gboolean filter_out(const Site *site, Span span, const char *words)
{
    if (!span.script || span.script->syntax != SYNTAX_MAKE || span.script->bytes[span.start] != '$' ||
        strchr(words, ','))
        return FALSE;
    return edits_wrap(site->writer->edits, span, writer_format(site->writer, "$(filter-out %s,", words), ")");
}

gboolean site_remove(const Site *site, const Flag *flag, gboolean others_need_it)
{
    Span written = flag_place(flag);
    if (others_need_it && is_in_makefile(site) && filter_out(site, site_place(site, flag), flag->text))
        return TRUE;
    if (others_need_it && site->rule && !site->span.script)
        return rule_filter_variable(site, built_in_variable(site->command), flag->text);
    /* What a wildcard found is written nowhere. */
    if (!traced_is_written(flag->last) && (span_is_function(written) || !written.script))
        return filter_out(site, place_listed(flag->first, flag->last), flag->text);
    return edits_remove_words(site->writer->edits, written);
}

static gboolean project_writes_dc(const Site *site)
{
    EACH (const Command, command, site->writer->evidence->commands)
        if (command_has(command, "-dc"))
            return TRUE;
    return FALSE;
}

static gboolean make_relocatable(const Site *site)
{
    EACH (const Flag, flag, site->flags) {
        if (flag_is_among(flag, " -rdc --relocatable-device-code ") && g_str_has_suffix(flag->text, "false"))
            return edits_replace(site->writer->edits,
                                 place_written(flag->last, flag->last->length - strlen("false"), flag->last->length),
                                 "true");
        if (flag_is_among(flag, " -dw --device-w "))
            return edits_replace(site->writer->edits, flag_place(flag), "-dc");
        if (flag_is_among(flag, " -fno-gpu-rdc ") && site->command->tool == TOOL_CLANG)
            return edits_replace(site->writer->edits, flag_place(flag),
                                 spelling_setting(CHANGE_RELOCATABLE, site->command));
    }
    EACH (const Flag, flag, site->command->tool == TOOL_NVCC && project_writes_dc(site) ? site->flags : NULL)
        if (g_str_equal(flag->text, "-c") && span_equal(flag_place(flag), site_place(site, flag)))
            return edits_replace(site->writer->edits, flag_place(flag), "-dc");
    return FALSE;
}

gboolean write_setting(const Site *site, const Change *change)
{
    const Command *command = site->command;
    if (change->kind == CHANGE_RELOCATABLE && (command->relocatable || make_relocatable(site)))
        return TRUE;
    const char *flags = spelling_setting(change->kind, command);
    return (change->kind == CHANGE_PIC && command->pic) || (flags && site_add_flags(site, flags));
}

/* -arch=native, or a value that only running something would tell. */
static gboolean replace_unread_arch(const Site *site, int number)
{
    EACH (const Flag, flag, site->flags)
        if (flag_is_among(flag, " -arch --gpu-architecture ") && !strpbrk(flag->text, "0123456789"))
            return edits_replace_words(site->writer->edits, flag_place(flag),
                                       writer_format(site->writer, "-arch=sm_%d", number));
    return FALSE;
}

/* For a command that names none: a link takes over those of the compiles. */
static gboolean name_an_arch(const Site *site, int number)
{
    const Site *compile =
        site->command->compiles || site->writer->reach == REACH_LOCAL ? NULL : site_cuda_neighbour(site);
    const char *same =
        compile && compile->command->tool == site->command->tool && archs_run_on(compile->command->archs, number)
            ? site_render(compile, site_arch_flags(compile, site), site)
            : "";
    g_autofree char *flag = spelling_arch(site->command, number);
    return *same ? site_add_flags_here(site, same + 1) : flag && site_add_flags(site, flag);
}

/* A command whose own architectures all go takes those of its neighbours, where they have a variable for them. */
static gboolean follow_neighbours(const Site *site, const Change *change)
{
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    EACH (Flag, flag, site->flags)
        if (flag_names_arch(flag) && span_equal(flag_place(flag), site_place(site, flag)))
            g_ptr_array_add(own, flag);
    gboolean lags = own->len && change->oldest && !archs_reach(site->command->archs, change->oldest);
    const GPtrArray *sites = lags ? sites_all(site->writer) : NULL;
    EACH (const Site, other, sites) {
        g_autoptr(GPtrArray) theirs = g_ptr_array_new();
        EACH (Flag, flag, archs_reach(other->command->archs, change->oldest) ? other->flags : NULL)
            if (flag_names_arch(flag))
                g_ptr_array_add(theirs, flag);
        const char *variable = site_render(other, theirs, site);
        if (!g_str_has_prefix(variable, " $"))
            continue;
        EACH (const Flag, flag, own)
            edits_replace_words(site->writer->edits, flag_place(flag), flag == own->pdata[0] ? variable + 1 : "");
        return TRUE;
    }
    return FALSE;
}

gboolean write_arch(const Site *site, const Change *change)
{
    Edits *edits = site->writer->edits;
    gboolean drops = change->kind == CHANGE_DROP_ARCH;
    if (drops ? follow_neighbours(site, change) || flags_drop_arch(edits, site->flags, FALSE, change)
              : flags_add_arch(edits, site->flags, FALSE, change))
        return TRUE;
    const char *wanted = drops ? change->replacement : change->value;
    gboolean is_named = g_ptr_array_find(change->commands, site->command, NULL) || !change->commands->len;
    if (!wanted || !is_named ||
        (drops && site->command->archs->len && archs_run_on(site->command->archs, arch_number(wanted))))
        return FALSE;
    return replace_unread_arch(site, arch_number(wanted)) || name_an_arch(site, arch_number(wanted));
}

gboolean write_added_flag(const Site *site, const Change *change)
{
    return site_add_flags(site, change->value);
}

/* Where a variable holds the flag's value, as in -std=$(STD), that is what changes. */
static gboolean replace_value(Edits *edits, const Flag *flag, const char *replacement)
{
    gsize name = strcspn(flag->text, "= ") + 1;
    if (name > strlen(flag->text) || strncmp(flag->text, replacement, name) != 0 || strchr(replacement + name, ' '))
        return FALSE;
    Span value = place_written(flag->last, flag->first == flag->last ? name : 0, flag->last->length);
    g_autofree char *written = value.script ? span_text(value) : NULL;
    return g_strcmp0(written, flag->text + name) == 0 && !span_holds(place_listed(flag->first, flag->last), value) &&
           edits_replace(edits, value, replacement + name);
}

/* The makefile keeps its way to choose an architecture, and gets a default for it. */
static gboolean set_default_arch(Edits *edits, const Flag *flag, const Change *change)
{
    g_autofree char *value = NULL;
    g_autofree char *unset = flag_unset_arch_variable(flag, change, &value);
    const Script *script = flag_meant_place(flag).script;
    if (!unset || !script || script->syntax != SYNTAX_MAKE)
        return FALSE;
    g_autofree char *line = g_strdup_printf("%s ?= %s", unset, value);
    gsize top = makefile_heading_end(script->bytes);
    return edits_add_lines_before(edits, (Span){ script, top, top }, line);
}

gboolean write_changed_flag(const Site *site, const Change *change)
{
    Edits *edits = site->writer->edits;
    gboolean removes = change->kind == CHANGE_REMOVE_FLAG;
    gboolean written = FALSE;
    EACH (const Flag, flag, site->flags) {
        gboolean whole = FALSE;
        Span span = flag_match(flag, change->value, removes, &whole);
        if (!whole) {
            written |= edits_replace(edits, span, removes ? "" : change->replacement);
            continue;
        }
        /* A flag that one tool rejects may be right for another; any other fault of it is theirs too. */
        gboolean kept = site->writer->reach == REACH_LOCAL || site->writer->remedy->cause == CAUSE_BAD_FLAG;
        kept = kept && site_shares(site, span, site->writer->reach == REACH_LOCAL && !site->command->inputs->len);
        if (removes)
            written |= site_remove(site, flag, kept);
        else if (set_default_arch(edits, flag, change))
            written = TRUE;
        else if (flag_swallows(flag))
            written |= flag_replace(edits, flag, span, change->replacement);
        else if (kept && is_in_makefile(site) && filter_out(site, site_place(site, flag), flag->text))
            written |= edits_add_words_after(edits, site_place(site, flag), change->replacement);
        else if (!span_equal(span, place_listed(flag->first, flag->last)))
            written |= site_remove(site, flag, FALSE) && site_add_flags(site, change->replacement);
        else
            written |= replace_value(edits, flag, change->replacement) ||
                       edits_replace_words(edits, span, change->replacement);
    }
    return written;
}

/* The reference to a variable that holds nothing but flags to forward, and that only nvcc gets from there. */
static Span variable_to_forward(const Site *site, const Flag *flag, const GPtrArray *words)
{
    for (guint depth = place_shared_depth(flag->first, flag->last); depth-- > site->depth;) {
        const Reference *reference = place_reference(flag->first, depth);
        gboolean only =
            reference && reference->name && reference->span.script && reference->span.script->syntax == SYNTAX_MAKE;
        EACH (const Flag, other, only ? site->flags : NULL)
            only &= !came_through(other, reference, depth) ||
                    (strings_contain(words, other->text) && !strchr(other->text, ','));
        if (only && !site_shares(site, reference->span, FALSE))
            return reference->span;
    }
    return (Span){ 0 };
}

/* What goes before a flag, or in place of its -Wl. NULL for one that nvcc would cut at its commas. */
static const char *forwarder(const char *flag)
{
    if (g_str_has_prefix(flag, "-Wl,"))
        return "-Xlinker=";
    return strchr(flag, ',') || strchr(flag, ' ') ? NULL : "-Xcompiler=";
}

static gboolean forward_in_place(const Site *site, const Flag *flag, const GPtrArray *words)
{
    Span variable = variable_to_forward(site, flag, words);
    if (variable.script)
        return edits_wrap(site->writer->edits, variable, "$(addprefix -Xcompiler=,", ")");
    Span span = flag_place(flag);
    span.end = span.start + (g_str_has_prefix(flag->text, "-Wl,") ? strlen("-Wl,") : 0);
    return edits_replace(site->writer->edits, span, forwarder(flag->text));
}

gboolean write_forwarded_flags(const Site *site, const Change *change)
{
    g_autoptr(GPtrArray) flags = g_ptr_array_new();
    gboolean in_place = site->writer->reach == REACH_SHARED;
    EACH (const Flag, flag, site->flags) {
        if (!strings_contain(change->words, flag->text))
            continue;
        g_ptr_array_add(flags, (gpointer)flag);
        Span span = flag_place(flag);
        in_place &= variable_to_forward(site, flag, change->words).script ||
                    (span.script && span.script->bytes[span.start] == '-' && forwarder(flag->text) &&
                     !site_shares(site, span, FALSE));
    }
    if (!in_place)
        return flags->len && site_add_flags(site, "-forward-unknown-to-host-compiler");
    EACH (const Flag, flag, flags)
        forward_in_place(site, flag, change->words);
    return flags->len > 0;
}
