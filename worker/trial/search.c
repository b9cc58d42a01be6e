#include "worker/trial/search.h"

#include "worker/buildsys/apply.h"
#include "worker/diagnose/diagnose.h"
#include "worker/inject/observer/journal.h"
#include "worker/remedy/remedy.h"
#include "worker/trial/advance.h"
#include "worker/trial/chain.h"
#include "worker/trial/proof.h"
#include "worker/trial/round.h"
#include "worker/trial/stale.h"

enum {
    /* A program that fails under this many different fixes has a fault of its own. */
    MOST_FAILED_RUNS = 3,
    WORTH_OF_A_FIX = 1 << 20,
};

typedef struct {
    Workbench *bench;
    const Attempt *failing;
    gint64 deadline;
    GPtrArray *trials;
    GPtrArray *tried; /* Draft */
    guint failed_runs;
    Found *best;
    guint best_worth;
    gboolean finished;
    gboolean out_of_budget;
    GError *error;
} Search;

/* An attempt that got no further, but whose new fault may have a remedy too. It waits until the others were tried. */
typedef struct {
    Link link;
    Draft *draft;
    Attempt *attempt;
    Trial *trial;
} Detour;

void found_free(Found *found)
{
    if (!found)
        return;
    record_free(found->verdict);
    draft_free(found->fixed);
    draft_free(found->partial);
    g_clear_pointer(&found->stale, g_ptr_array_unref);
    lack_free(found->lack);
    g_free(found);
}

Found *found_new(GPtrArray *findings, const Attempt *attempt)
{
    Found *found = g_new0(Found, 1);
    found->verdict = record_new(&verdict_type);
    g_ptr_array_extend_and_steal(found->verdict->findings, findings);
    if (attempt->evidence->arch)
        found->verdict->arch = g_strdup_printf("sm_%d", attempt->evidence->arch);
    return found;
}

static void keep_if_better(Search *search, Found *found, guint worth)
{
    if (search->best && worth <= search->best_worth) {
        found_free(found);
        return;
    }
    found_free(search->best);
    search->best = found;
    search->best_worth = worth;
}

static gboolean may_go_on(Search *search)
{
    if (search->finished || search->error)
        return FALSE;
    search->out_of_budget =
        search->trials->len >= search->bench->runner->budget_trials || g_get_monotonic_time() >= search->deadline;
    return !search->out_of_budget;
}

/* What can be said if nothing mends the faults of `end`. Takes over the lack. */
static void note_dead_end(Search *search, const Link *chain, const Attempt *end, Lack *taken)
{
    g_autoptr(Lack) lack = taken;
    /* A script that mends some more is no patch, so it does not take the place of one. */
    if (chain_is_doubtful(chain, end) || (end->draft->replay->len && search->best && search->best->partial))
        return;
    Found *found = found_new(chain_findings(chain), end);
    Verdict *verdict = found->verdict;
    gboolean is_ours = chain_caused(chain, attempt_finding(end)->cause);
    if (chain && !is_ours && !end->draft->replay->len) {
        found->partial = draft_copy(end->draft);
        found->mends = verdict->findings->len;
    }
    for (guint i = 0; i < (!chain ? end->findings->len : !is_ours && (!lack || lack->may_be_real)); i++) {
        Finding *finding = record_copy(end->findings->pdata[i]);
        finding->line = chain ? 0 : finding->line;
        g_ptr_array_add(verdict->findings, finding);
    }
    const Finding *first = verdict->findings->pdata[0];
    verdict->proof = first->cause == CAUSE_UNKNOWN ? PROOF_GUESSED : PROOF_INSPECTED;
    if (lack)
        remarks_add(verdict->limits, lack->code, "%s", lack->text);
    else
        diagnose_wanted(end->evidence, attempt_finding(end), verdict->wanted);
    found->lack = chain ? NULL : g_steal_pointer(&lack);
    keep_if_better(search, found, is_ours ? 0 : chain_length(chain));
}

static guint worth_of(Outcome outcome)
{
    if (outcome == OUTCOME_CRASHED || outcome == OUTCOME_TIMED_OUT)
        return WORTH_OF_A_FIX;
    return WORTH_OF_A_FIX + 1 + proof_of(outcome) * 2 - (outcome == OUTCOME_MISMATCHED);
}

static Outcome note_fix(Search *search, const Link *chain, const Attempt *attempt)
{
    g_autoptr(Found) found = found_new(chain_findings(chain), attempt);
    Verdict *verdict = found->verdict;
    Outcome outcome = OUTCOME_LINKED;
    if (!proof_run(search->bench, search->failing, attempt, verdict, &outcome, &search->error) ||
        proof_shows_host_fallback(attempt, outcome, verdict->gpu_run))
        return OUTCOME_FAILED;
    verdict->proof = proof_of(outcome);
    proof_note_unbuilt_edits(attempt, verdict->limits);
    found->fixed = draft_copy(attempt->draft);
    found->stale = search->bench->in_place
                       ? g_ptr_array_ref(attempt->stale)
                       : stale_outputs(search->failing->evidence, attempt->draft, attempt->evidence->commands);
    found->stopgap = chain_is_stopgap(chain);
    g_autofree char *trouble = proof_explain(outcome, verdict->gpu_run);
    if (trouble) {
        g_autofree char *caveat =
            g_strdup_printf("With the fix the build passes, but when the program was run on a GPU, %s.", trouble);
        finding_add_advice(verdict->findings->pdata[verdict->findings->len - 1], caveat);
    }
    search->finished = !trouble || ++search->failed_runs >= MOST_FAILED_RUNS;
    keep_if_better(search, g_steal_pointer(&found), worth_of(outcome));
    return outcome;
}

static gboolean is_new(Search *search, const Draft *draft)
{
    EACH (const Draft, tried, search->tried)
        if (draft_equal(tried, draft))
            return FALSE;
    g_ptr_array_add(search->tried, draft_copy(draft));
    return TRUE;
}

/* Builds a draft, and adds it to the trials as one that failed. NULL where it may not be tried, or on an error. */
static Attempt *run_trial(Search *search, const Draft *draft, const char *title, gboolean compiles, Trial **trial)
{
    if (!may_go_on(search) || !is_new(search, draft))
        return NULL;
    g_autofree char *stage = g_strdup_printf("Trying: %s", title);
    search->bench->runner->report(search->bench->runner, stage, search->trials);
    Attempt *attempt = (compiles ? workbench_build_ahead : workbench_build)(search->bench, draft, &search->error);
    if (!attempt)
        return NULL;
    *trial = attempt_describe(attempt, title, attempt->result->timed_out ? OUTCOME_TIMED_OUT : OUTCOME_FAILED);
    g_ptr_array_add(search->trials, *trial);
    return attempt;
}

static gboolean is_fix(const Search *search, const Link *chain, const Attempt *attempt)
{
    return attempt_is_clean(attempt) && proof_links(search->failing, attempt) && !chain_is_vetoed(chain, attempt);
}

/* A later remedy can make an earlier guess needless. So the fix is tried without each guess, from `link` back. */
static Outcome note_least_fix(Search *search, const Link *chain, const Link *link, const Attempt *attempt)
{
    for (; link; link = link->previous) {
        g_autoptr(Draft) less = chain_ends_on_guess(link) || chain_outdates(chain, link)
                                    ? draft_undo(attempt->draft, link->before->draft, link->draft)
                                    : NULL;
        g_autofree char *title = g_strdup_printf("The same, without: %s", link->remedy->title);
        Trial *trial = NULL;
        g_autoptr(Attempt) without = less ? run_trial(search, less, title, FALSE, &trial) : NULL;
        g_autofree Link *shorter = chain_without(chain, link);
        if (without && is_fix(search, shorter, without)) {
            trial->outcome = note_least_fix(search, shorter, link->previous, without);
            return OUTCOME_LINKED;
        }
    }
    return search->error ? OUTCOME_LINKED : note_fix(search, chain, attempt);
}

static void detour_free(gpointer data)
{
    Detour *detour = data;
    attempt_free(detour->attempt);
    draft_free(detour->draft);
    g_free(detour);
}

static void explore(Search *search, const Link *chain, const Attempt *at);

static gboolean leads_to_compiles(const Link *link)
{
    const Command *failed = evidence_failed_command(link->before->evidence);
    gboolean compiles = !failed || failed->compiles;
    EACH (const Change, change, link->remedy->changes) {
        compiles |= change->commands->len == 0;
        EACH (const Command, command, change->commands)
            compiles |= command->compiles;
    }
    return compiles;
}

static gboolean has_guess(const Link *chain)
{
    return chain && (!chain->remedy->sure || has_guess(chain->previous));
}

static Link link_for(const Link *chain, const Attempt *at, const Remedy *remedy)
{
    return (Link){
        .previous = chain, .before = at, .evidence = at->evidence, .finding = attempt_finding(at), .remedy = remedy
    };
}

/* Takes over the draft. Returns FALSE if it changed none of the build's commands. */
static gboolean try_draft(Search *search, Link link, Draft *taken, GPtrArray *detours)
{
    g_autoptr(Draft) draft = taken;
    Trial *trial = NULL;
    g_autoptr(Attempt) attempt = run_trial(search, draft, link.remedy->title, leads_to_compiles(&link), &trial);
    if (!attempt)
        return TRUE;
    link.draft = draft;
    if (is_fix(search, &link, attempt))
        trial->outcome = note_least_fix(search, &link, link.previous, attempt);
    if (attempt_is_clean(attempt))
        return TRUE;
    Advance advance = advance_judge(link.before, link.remedy, attempt);
    if (advance == ADVANCE_AHEAD) {
        trial->outcome = OUTCOME_PROGRESSED;
        explore(search, &link, attempt);
        search->finished |=
            link.remedy->sure && !chain_caused(&link, attempt_finding(attempt)->cause) && !has_guess(link.previous);
    } else if (advance == ADVANCE_SIDEWAYS) {
        link.sideways = TRUE;
        Detour detour = { link, g_steal_pointer(&draft), g_steal_pointer(&attempt), trial };
        g_ptr_array_add(detours, g_memdup2(&detour, sizeof detour));
    }
    return advance != ADVANCE_NONE || !advance_ran_the_same(link.before, attempt);
}

/* Returns FALSE if no applier could make the remedy reach the build. */
static gboolean try_in_build_files(Search *search, Link link, GPtrArray *detours)
{
    const Attempt *at = link.before;
    if (at->evidence->kind == EVIDENCE_OBJECTS || at->draft->replay->len)
        return FALSE;
    g_autoptr(GPtrArray) drafts = apply_remedy(link.remedy, at->evidence, at->draft);
    gboolean reached = !remedy_changes_commands(link.remedy);
    while (drafts->len)
        reached |= try_draft(search, link, g_ptr_array_steal_index(drafts, 0), detours);
    return reached;
}

static void try_replayed(Search *search, const Link *chain, const Attempt *at, const GPtrArray *remedies,
                         GPtrArray *detours)
{
    if (remedies->len == 0 || !may_go_on(search))
        return;
    g_autoptr(Draft) plan = workbench_plan(search->bench, at, &search->error);
    EACH (const Remedy, remedy, plan ? remedies : NULL) {
        Draft *draft = may_go_on(search) ? apply_replay(remedy, at->evidence, plan) : NULL;
        if (draft)
            try_draft(search, link_for(chain, at, remedy), draft, detours);
    }
}

/* A survey costs a run, so it waits for a compile that fails with a sure remedy, or with none. */
static gboolean calls_for_round(const Attempt *at, const GPtrArray *remedies)
{
    const Command *failed = evidence_failed_command(at->evidence);
    return at->evidence->kind == EVIDENCE_SOURCES && !at->draft->replay->len && failed &&
           (failed->compiles || command_has(failed, "-M")) && !failed->links &&
           !observer_is_probe(failed->argv, failed->directory) &&
           (!remedies->len || ((const Remedy *)remedies->pdata[0])->sure);
}

/* Returns TRUE if the round got further. */
static gboolean try_round(Search *search, const Link *chain, const Attempt *at)
{
    g_autoptr(Round) round = may_go_on(search) ? round_plan(search->bench, at, &search->error) : NULL;
    Trial *trial = NULL;
    g_autoptr(Attempt) attempt = round ? run_trial(search, round->draft, round->title, TRUE, &trial) : NULL;
    if (!attempt || attempt->result->timed_out || attempt->result->limit)
        return FALSE;
    const Link *end = round_chain(round, search->bench, chain, attempt, &search->error);
    if (end == chain || search->error)
        return FALSE;
    if (attempt_is_clean(attempt)) {
        gboolean mends = is_fix(search, end, attempt);
        trial->outcome = mends ? note_least_fix(search, end, chain, attempt) : OUTCOME_FAILED;
        return mends;
    }
    if (advance_rejects_our_flag(at, attempt))
        return FALSE;
    trial->outcome = OUTCOME_PROGRESSED;
    explore(search, end, attempt);
    return TRUE;
}

static void explore(Search *search, const Link *chain, const Attempt *at)
{
    Lack *lack = attempt_lack(search->bench, at);
    gboolean ends = lack && lack->ends_search;
    note_dead_end(search, chain, at, lack);
    if (ends)
        return;
    g_autoptr(GPtrArray) remedies = remedy_propose(at->evidence, attempt_finding(at));
    if (calls_for_round(at, remedies) && try_round(search, chain, at))
        return;
    g_autoptr(GPtrArray) unwritten = g_ptr_array_new();
    g_autoptr(GPtrArray) detours = g_ptr_array_new_with_free_func(detour_free);
    EACH (Remedy, remedy, remedies)
        if (may_go_on(search) && !try_in_build_files(search, link_for(chain, at, remedy), detours))
            g_ptr_array_add(unwritten, remedy);
    try_replayed(search, chain, at, unwritten, detours);
    /* One detour may not lead to another: the search would wander. */
    EACH (Detour, detour, chain && chain->sideways ? NULL : detours) {
        guint worth = search->best_worth;
        if (may_go_on(search))
            explore(search, &detour->link, detour->attempt);
        if (search->best_worth > worth)
            detour->trial->outcome = OUTCOME_PROGRESSED;
    }
}

Found *search_run(Workbench *bench, const Attempt *failing, GError **error)
{
    g_autoptr(GPtrArray) trials = g_ptr_array_new_with_free_func(record_free);
    g_autoptr(GPtrArray) tried = g_ptr_array_new_with_free_func((GDestroyNotify)draft_free);
    Search search = {
        .bench = bench,
        .failing = failing,
        .deadline = g_get_monotonic_time() + bench->runner->budget_seconds * G_USEC_PER_SEC,
        .trials = trials,
        .tried = tried,
    };
    is_new(&search, failing->draft);
    explore(&search, NULL, failing);
    g_autoptr(Found) found = search.best;
    if (search.error) {
        g_propagate_error(error, search.error);
        return NULL;
    }
    if (search.out_of_budget && !found->fixed)
        remarks_add(found->verdict->limits, "budget",
                    "The search for a fix ended after %u trial%s, at this worker's budget.", trials->len,
                    trials->len == 1 ? "" : "s");
    g_ptr_array_extend_and_steal(found->verdict->trials, g_steal_pointer(&trials));
    return g_steal_pointer(&found);
}
