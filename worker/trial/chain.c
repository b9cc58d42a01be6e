#include "worker/trial/chain.h"

#include <string.h>

#include "common/regex.h"
#include "worker/diagnose/words/advice.h"
#include "worker/remedy/remedy.h"
#include "worker/trial/advance.h"

guint chain_length(const Link *chain)
{
    return chain ? 1 + chain_length(chain->previous) : 0;
}

gboolean chain_is_stopgap(const Link *chain)
{
    return chain && (chain->remedy->stopgap || chain_is_stopgap(chain->previous));
}

gboolean chain_is_vetoed(const Link *chain, const Attempt *attempt)
{
    g_autoptr(GMappedFile) output = g_mapped_file_new(attempt->result->output_path, FALSE, NULL);
    gsize size = output ? g_mapped_file_get_length(output) : 0;
    for (const Link *link = chain; link && size; link = link->previous)
        EACH (const char, veto, link->remedy->vetoes)
            if (memmem(g_mapped_file_get_contents(output), size, veto, strlen(veto)))
                return TRUE;
    return FALSE;
}

gboolean chain_ends_on_guess(const Link *chain)
{
    const Finding *fault = chain->finding;
    return !chain->sure && (chain->sideways || fault->cause != chain->remedy->cause || fault->alternatives->len > 0);
}

gboolean chain_outdates(const Link *chain, const Link *link)
{
    const Command *failed = evidence_failed_command(link->evidence);
    for (; chain != link && failed && failed->links; chain = chain->previous)
        if (remedy_has(chain->remedy, CHANGE_DELETE))
            return TRUE;
    return FALSE;
}

Link *chain_without(const Link *chain, const Link *needless)
{
    guint count = chain_length(chain) - chain_length(needless);
    Link *links = g_new(Link, count);
    for (guint i = 0; i < count; i++, chain = chain->previous) {
        links[i] = *chain;
        gboolean is_next = i + 1 == count;
        links[i].previous = is_next ? needless->previous : &links[i + 1];
        if (is_next) {
            links[i].before = needless->before;
            links[i].evidence = needless->evidence;
            links[i].finding = needless->finding;
        }
    }
    return links;
}

gboolean chain_caused(const Link *chain, Cause cause)
{
    if (chain && chain->sideways)
        return TRUE;
    for (const Link *link = chain; link; link = link->previous)
        if (remedy_leaves(link->remedy, cause))
            return TRUE;
    return FALSE;
}

static Finding *with_cause(const GPtrArray *findings, Cause cause)
{
    EACH (Finding, finding, findings)
        if (finding->cause == cause)
            return finding;
    return NULL;
}

static Finding *start_finding(const Link *link)
{
    Finding *finding = record_copy(link->finding);
    if (finding->cause != link->remedy->cause || finding->alternatives->len)
        advice_settle(link->evidence, finding, link->remedy->cause);
    if (link->draft->locations->len)
        g_ptr_array_set_size(finding->locations, 0);
    /* Its line counts in the verdict's log only where that is the first build's. */
    const Finding *first = attempt_finding(link->before);
    finding->line = link->previous || first->cause != link->finding->cause ? 0 : first->line;
    if (finding->line)
        text_take(&finding->message, g_strdup(first->message));
    /* A stopgap leaves the lasting fix to be made, and the general advice says which that is. */
    if (!link->remedy->stopgap)
        g_clear_pointer(&finding->advice, g_free);
    return finding;
}

/* The remedy's title as a sentence, with the files that it edits. */
static char *describe(const Link *link)
{
    g_autoptr(GPtrArray) files = strings_new();
    EACH (const Location, location, link->draft->locations)
        if (!strstr(link->remedy->title, path_name(location->file)))
            strings_add_once(files, location->file);
    strings_sort(files);
    g_autofree char *names = strings_enumerate(files, 12);
    g_autofree char *title = regex_substitute("(?<!\\S)(?:--?[A-Za-z]|<|\\w*_|\\w+::)\\S*?(?=[,;]?(?:\\s|\\z))",
                                              link->remedy->title, "`$0`");
    return g_strconcat(title, files->len ? " (in " : "", names, files->len ? ")." : ".", NULL);
}

static void add_link(GPtrArray *findings, const Link *link)
{
    if (link->previous)
        add_link(findings, link->previous);
    Finding *finding = with_cause(findings, link->remedy->cause);
    if (finding) {
        finding_add_symbols(finding, link->finding);
    } else if (chain_caused(link->previous, link->remedy->cause)) {
        finding = findings->pdata[findings->len - 1];
    } else {
        finding = start_finding(link);
        g_ptr_array_add(findings, finding);
    }
    EACH (const Location, location, link->draft->locations)
        finding_add_location(finding, location->file, location->line);
    g_autofree char *deed = describe(link);
    finding_add_advice(finding, deed);
    finding_add_advice(finding, link->remedy->advice);
}

GPtrArray *chain_findings(const Link *chain)
{
    GPtrArray *findings = g_ptr_array_new_with_free_func(record_free);
    if (chain)
        add_link(findings, chain);
    return findings;
}

/* A symbol that is still missing, in other words, does not tell between the causes that were possible. */
gboolean chain_is_doubtful(const Link *chain, const Attempt *end)
{
    if (!chain)
        return FALSE;
    const OffendingSymbol *symbol = finding_symbol(chain->finding);
    return chain->sideways ||
           (chain_ends_on_guess(chain) && symbol && finding_names(attempt_finding(end), symbol->name)) ||
           chain_is_doubtful(chain->previous, end);
}
