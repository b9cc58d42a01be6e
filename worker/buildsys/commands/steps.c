/* Changes to the steps of a build: who links, and what runs before it. */
#include <string.h>

#include "worker/buildsys/commands/site.h"

static gboolean has_host_only_flags(const Site *site)
{
    EACH (const Flag, flag, site->flags)
        if (flag->text[0] == '-' &&
            (strchr("Wfm", flag->text[1]) || flag_is_among(flag, " -pthread -no-pie -pie -rdynamic -static ")))
            return TRUE;
    return FALSE;
}

gboolean write_link_driver(const Site *site, const Change *change)
{
    const Writer *writer = site->writer;
    const char *driver = change->value;
    if (g_str_equal(driver, "nvcc"))
        driver = writer_format(writer, "%s%s", site_nvcc(site),
                               has_host_only_flags(site) ? " -forward-unknown-to-host-compiler" : "");
    else if (g_str_equal(driver, "g++") && site->rule)
        driver = "$(CXX)";
    if (!site->span.script)
        return site->rule && rule_add(site, site->invocation->target, "",
                                      writer_format(writer, "%s $(LDFLAGS) $^ $(LDLIBS) -o $@", driver));
    Span program = place_at(site->program, site->program, site->depth);
    g_autoptr(GPtrArray) along = g_ptr_array_new();
    EACH (const Flag, flag, site->flags)
        if (span_equal(site_place(site, flag), program))
            g_ptr_array_add(along, (gpointer)flag);
    return edits_replace(writer->edits, span_with_quotes(program),
                         writer_format(writer, "%s%s", driver, site_render(site, along, site)));
}

gboolean write_added_step(const Site *site, const Change *change)
{
    g_autoptr(GString) lines = g_string_new(change->value);
    g_string_truncate(lines, strlen(g_strchomp(lines->str)));
    if (site->rule)
        g_string_replace(lines, "$", "$$", 0);
    if (!rule_can_depend_on(site, change->words) || !change->path)
        return site_run_before(site, lines->str);
    g_autoptr(GString) needs = g_string_new("");
    EACH (const char, path, change->words)
        g_string_append_printf(needs, " %s", site_spell(site, path));
    const char *name = site_spell(site, change->path);
    return rule_add(site, name, needs->str, lines->str) &&
           rule_add_prerequisite(site, name, rule_passes_prerequisites(site));
}

gboolean write_made_folder(const Site *site, const Change *change)
{
    const char *folder = site_spell(site, change->path);
    g_autofree char *of_target = site->rule ? g_path_get_dirname(site->invocation->target) : NULL;
    gboolean is_silent = site->rule && site_starts_its_line(site);
    return site_run_before(site, writer_format(site->writer, "%smkdir -p %s", is_silent ? "@" : "",
                                               g_strcmp0(of_target, folder) == 0 ? "$(@D)" : folder));
}
