#include "worker/buildsys/commands/site.h"

#include <string.h>

#include "common/regex.h"

/* NULL for NULL. */
static const Site *site_of(const Writer *writer, const Invocation *invocation)
{
    if (!invocation)
        return NULL;
    const Traced *first = invocation->words->pdata[0];
    const Traced *last = invocation->words->pdata[invocation->words->len - 1];
    Site *site = tracer_alloc(writer->tracer, sizeof(Site));
    site->writer = writer;
    site->invocation = invocation;
    site->command = invocation->command;
    site->makefile = invocation->makefile;
    site->rule = invocation->rule;
    site->program = first;
    site->flags = flags_of(writer->tracer, invocation->words, 1, invocation->command->tool);
    site->depth = place_shared_depth(first, last);
    /* A function that runs its arguments, `run nvcc ...`, adds a reference but no text. */
    while (site->depth > 0 && !place_at(first, last, site->depth).script)
        site->depth--;
    site->span = span_with_quotes(place_at(first, last, site->depth));
    return site;
}

const Site *site_find(const Writer *writer, const Command *command)
{
    return site_of(writer, outline_find(writer->outline, command));
}

GPtrArray *sites_all(const Writer *writer)
{
    GPtrArray *sites = tracer_list(writer->tracer);
    const GPtrArray *all = outline_all(writer->outline);
    EACH (const Invocation, invocation, all)
        if (invocation->command)
            g_ptr_array_add(sites, (gpointer)site_of(writer, invocation));
    return sites;
}

Span site_place(const Site *site, const Flag *flag)
{
    return place_at(flag->first, flag->last, site->depth);
}

gboolean site_brings_both(const Site *site, const Flag *a, const Flag *b)
{
    return a == b || place_shared_depth(a->first, b->last) > site->depth;
}

/* TRUE for this command itself, for the same line run for another file, and for the compile of one of its inputs. */
static gboolean is_part_of(const Site *site, const Invocation *other)
{
    const Command *command = other->command;
    const Traced *program = other->words->pdata[0];
    gboolean same_line = other->rule ? other->rule == site->rule : program->origins == site->program->origins;
    if (same_line && command->tool == site->command->tool && command->links == site->command->links)
        return TRUE;
    return command->compiles && !command->links && site->command->inputs->len;
}

gboolean site_shares(const Site *site, Span span, gboolean with_any)
{
    const GPtrArray *all = outline_all(site->writer->outline);
    EACH (const Invocation, other, all) {
        if (!other->command || (with_any ? is_part_of(site, other) : other->command->tool == site->command->tool))
            continue;
        EACH (const Traced, word, other->words)
            if (place_feeds(span, word))
                return TRUE;
    }
    return FALSE;
}

const char *site_entry(const Site *site, const Flag *flag)
{
    const char *entry = flag->text;
    if (g_str_has_prefix(entry, "-l "))
        entry = writer_format(site->writer, "-l%s", flag->last->text);
    else if (entry[0] != '-')
        entry = tracer_string(site->writer->tracer, path_from_root(site->command->directory, entry));
    return strings_contain(site->command->inputs, entry) || strings_contain(site->command->sources, entry) ? entry
                                                                                                           : NULL;
}

const Flag *site_input(const Site *site, const char *entry)
{
    const Flag *found = NULL;
    EACH (const Flag, flag, site->flags)
        if (g_str_has_suffix(flag->text, path_name(entry) + (entry[0] == '-' ? strlen("-l") : 0)) &&
            g_strcmp0(site_entry(site, flag), entry) == 0)
            found = flag;
    return found;
}

const char *site_quote(const Site *site, const char *word)
{
    g_autofree char *quoted = command_quote(word);
    GString *text = g_string_new(quoted);
    if (site->rule)
        g_string_replace(text, "$", "$$", 0);
    return tracer_string(site->writer->tracer, g_string_free(text, FALSE));
}

const char *site_spell(const Site *site, const char *entry)
{
    g_autofree char *path = entry[0] == '-' ? g_strdup(entry) : path_from_directory(site->command->directory, entry);
    return site_quote(site, path);
}

gboolean site_word_is_prerequisite(const Traced *word)
{
    return place_comes_through(word, " ^ + ? ");
}

gboolean site_starts_its_line(const Site *site)
{
    Span line = span_lines(site->span);
    g_autofree char *before = span_text((Span){ line.script, line.start, site->span.start });
    return line.script->path && !strpbrk(before, ";&|{\n") &&
           !regex_finds("\\b(if|then|do|else)\\b|(^|[^$])\\(|=", before);
}

gboolean site_run_before(const Site *site, const char *lines)
{
    if (!site->span.script)
        return FALSE;
    g_autoptr(GString) text = g_string_new(lines);
    if (site_starts_its_line(site))
        return edits_add_lines_before(site->writer->edits, site->span, text->str);
    g_string_append_c(text, '\n');
    g_string_replace(text, "\n", " && ", 0);
    return edits_insert(site->writer->edits, site->span.script, site->span.start, text->str);
}

gboolean site_delete(const Site *site)
{
    Edits *edits = site->writer->edits;
    const MakeRule *rule = site->rule;
    if (!site->span.script)
        return FALSE;
    const char *after = site->span.script->bytes + site->span.end;
    gsize blanks = strspn(after, " \t");
    if (g_str_has_prefix(after + blanks, "&& "))
        return edits_replace(
            edits, (Span){ site->span.script, site->span.start, site->span.end + blanks + strlen("&& ") }, "");
    if (!site_starts_its_line(site))
        return edits_replace(edits, site->span, ":");
    Span header = rule && rule->recipe->len == 1 ? place_at(rule->header, rule->header, 0) : (Span){ 0 };
    if (header.script == site->span.script && header.start < site->span.start && rule->targets->len == 1)
        return edits_remove_lines(edits, (Span){ header.script, header.start, site->span.end });
    return edits_remove_lines(edits, site->span);
}
