#include "worker/trial/investigation.h"

#include "worker/diagnose/diagnose.h"
#include "worker/log/log.h"
#include "worker/model/facts/versions.h"
#include "worker/object/object.h"
#include "worker/project/infer.h"
#include "worker/project/toolkit_choice.h"
#include "worker/trial/adapt.h"
#include "worker/trial/fix.h"
#include "worker/trial/passing.h"
#include "worker/trial/user_log.h"

enum {
    SHOWN_FIELD = 500
};

static int required_arch(const Job *job, const Toolchain *toolchain)
{
    if (job->arch)
        return arch_number(job->arch);
    return toolchain->gpus->len ? arch_number(((const Gpu *)toolchain->gpus->pdata[0])->arch) : 0;
}

static void replace_findings(Verdict *verdict, const GPtrArray *findings, Proof proof)
{
    g_ptr_array_set_size(verdict->findings, 0);
    EACH (const Finding, finding, findings)
        g_ptr_array_add(verdict->findings, record_copy(finding));
    verdict->proof = proof;
    g_clear_pointer(&verdict->gpu_run, record_free);
}

static void say_unknown(Verdict *verdict, char *summary, const char *advice)
{
    g_autofree char *taken = summary;
    g_ptr_array_set_size(verdict->findings, 0);
    g_ptr_array_add(verdict->findings, finding_new_sure(CAUSE_UNKNOWN, taken, advice));
    verdict->proof = PROOF_GUESSED;
}

/* The user's log, read beside the uploaded binaries or sources. */
static void judge_by_log(const Investigation *investigation, const Workbench *bench, Verdict *verdict)
{
    replace_findings(verdict, investigation->log_findings, PROOF_GUESSED);
    g_autoptr(Evidence) evidence = workbench_inspect(bench, investigation->files);
    log_read(investigation->log_path, investigation->job->rules, evidence, NULL);
    g_autoptr(GPtrArray) findings = diagnose(evidence);
    const OffendingSymbol *symbol = finding_symbol(findings->pdata[0]);
    const Finding *first = findings->pdata[0];
    if (symbol && (symbol->holders->len ||
                   (evidence->sources && first->locations->len && !first->alternatives->len && !bench->job->left_out)))
        replace_findings(verdict, findings, PROOF_INSPECTED);
}

/* For an upload with nothing to build or link, such as a lone program. */
static Verdict *inspect(const Investigation *investigation, const Workbench *bench)
{
    Verdict *verdict = record_new(&verdict_type);
    g_autoptr(Evidence) evidence = workbench_inspect(bench, investigation->files);
    evidence->passed = TRUE;
    g_autoptr(GPtrArray) findings = diagnose(evidence);
    replace_findings(verdict, findings, PROOF_INSPECTED);
    object_describe(evidence, verdict->inputs);
    verdict->arch = evidence->arch ? g_strdup_printf("sm_%d", evidence->arch) : NULL;
    Finding *first = verdict->findings->pdata[0];
    if (first->cause != CAUSE_NO_FAILURE)
        diagnose_wanted(evidence, first, verdict->wanted);
    else if (user_log_shows_failure(investigation->log_findings))
        judge_by_log(investigation, bench, verdict);
    else if (evidence->inputs->len)
        text_take(&first->summary, g_strdup("Nothing is wrong with the uploaded binaries, as far as they show."));
    else
        say_unknown(verdict,
                    g_strdup("The upload holds no source, build file or binary, so there is nothing to build."),
                    "Upload the build's log, the inputs of the link that fails, or the project.");
    return verdict;
}

static Verdict *read_only(const Investigation *investigation, const Workbench *bench)
{
    Verdict *verdict = inspect(investigation, bench);
    const Finding *first = verdict->findings->pdata[0];
    if (!user_log_shows_failure(investigation->log_findings) &&
        (first->cause == CAUSE_NO_FAILURE || first->cause == CAUSE_UNKNOWN))
        say_unknown(verdict, g_strdup("The build could not be tried here, and the files alone show no fault."),
                    "Run `culprit fix` where the build fails, or send the build's log.");
    remarks_add(
        verdict->limits, "no-sandbox",
        "This worker has no sandbox, so nothing was built. `culprit fix` proves a fix where the build fails. For "
        "the administrator: %s",
        bench->runner->cannot_run);
    return verdict;
}

/* Where the patch alone would leave an old object in place, the command must delete it. */
static gboolean confirm_among_leftovers(Workbench *bench, const Baseline *baseline, Found *found, GError **error)
{
    if (!baseline_has_products(baseline) || bench->their_cuda || found->fixed->removed->len ||
        found->fixed->replay->len)
        return TRUE;
    g_autoptr(Attempt) attempt = baseline_build_untidy(bench, baseline, found->fixed, error);
    if (!attempt || attempt_is_clean(attempt))
        return attempt != NULL;
    EACH (const char, product, baseline->leftovers->products)
        strings_add(found->fixed->removed, product);
    finding_add_advice(
        found->verdict->findings->pdata[0],
        "Delete the objects of the earlier build first: the build does not see that they are out of date.");
    return TRUE;
}

static gboolean write_fix(Workbench *bench, const Baseline *baseline, Found *found, GError **error)
{
    if (!confirm_among_leftovers(bench, baseline, found, error))
        return FALSE;
    g_autoptr(GPtrArray) set_aside = leftovers_paths(baseline->leftovers);
    Fix *fix = found->verdict->fix =
        fix_write(bench->runner, found->fixed, baseline->attempt->draft->build, set_aside, error);
    if (!fix)
        return FALSE;
    fix->stopgap = found->stopgap;
    fix->replayed &= bench->kind == EVIDENCE_SOURCES;
    EACH (const char, path, found->stale)
        strings_add(fix->stale, path);
    if (bench->kind == EVIDENCE_SOURCES && found->fixed->replay->len)
        remarks_add(found->verdict->limits, "no-applier",
                    "The change could not be written into this project's build files, so it was proven on the commands "
                    "that the build ran. The script has them.");
    return TRUE;
}

/* Returns TRUE if what happened here is the user's failure. If not, the verdict says why, and falls back on the log. */
static gboolean reconcile(const Investigation *investigation, const Workbench *bench, const Attempt *attempt,
                          const Found *found)
{
    Verdict *verdict = found->verdict;
    Finding *first = verdict->findings->pdata[0];
    gboolean has_log = user_log_shows_failure(investigation->log_findings);
    gboolean stopped = attempt->result->timed_out || attempt->result->limit;
    if (stopped)
        remarks_add(verdict->limits, "build-limit", "The build was stopped at this worker's limit on %s.",
                    attempt->result->limit ? attempt->result->limit : "time");
    gboolean agrees = !has_log || user_log_is_reproduced(investigation->log_findings, verdict->findings);
    if (agrees && !found->lack && !stopped)
        return TRUE;
    if (!found->lack && !stopped)
        remarks_add(verdict->limits, "not-reproduced",
                    "The failure in the log does not happen on this worker. Here: %s", first->summary);
    g_ptr_array_set_size(verdict->wanted, 0);
    if (!found->lack && !stopped)
        g_ptr_array_set_size(verdict->trials, 0);
    if (has_log) {
        judge_by_log(investigation, bench, verdict);
        return FALSE;
    }
    static const char advice[] = "That may say nothing about your own machine. Send the build's log from there.";
    remarks_add(verdict->wanted, "log", "The log of the build on your machine can be diagnosed without building.");
    if (found->lack && found->lack->may_be_real) {
        finding_add_advice(first, advice);
        return TRUE;
    }
    const char *why =
        stopped ? ((const Remark *)verdict->limits->pdata[verdict->limits->len - 1])->text : found->lack->text;
    say_unknown(verdict, g_strconcat("The build could not be tried here. ", why, NULL), advice);
    return FALSE;
}

static void name_missing_directory(const Attempt *attempt, Verdict *verdict)
{
    const Draft *draft = attempt->draft;
    const Finding *first = verdict->findings->pdata[0];
    if (folder_has_directory(draft->upload, draft->directory) || attempt->evidence->commands->len ||
        (first->cause != CAUSE_UNKNOWN && first->cause != CAUSE_NOT_GPU_RELATED))
        return;
    g_autofree char *directory = text_valid(draft->directory, SHOWN_FIELD);
    say_unknown(verdict, g_strdup_printf("The build runs in `%s`, which is not among the uploaded files.", directory),
                "Correct `directory`, upload that folder too, or send the command that fills it as part of `build`.");
}

static void explain_no_fix(const Attempt *attempt, Verdict *verdict)
{
    const Message *message = evidence_message(attempt->evidence, attempt_finding(attempt));
    gboolean is_a_tools = message && message->kind != MESSAGE_OTHER && message->kind != MESSAGE_PROGRAM_NOT_FOUND &&
                          message->weight == WEIGHT_ERROR;
    if (is_a_tools && !attempt->evidence->commands->len && !attempt->evidence->accounts->len && !verdict->fix)
        remarks_add(verdict->limits, "unobserved",
                    "The command that failed was not seen to run, so there is no patch. A daemon, a sandbox or a "
                    "container may have started it. For Bazel, run `bazel shutdown`, and build with "
                    "`--spawn_strategy=local`.");
}

/* The failure may then lie in our own guess at the command. */
static void ask_for_build(const Workbench *bench, const Attempt *attempt, Verdict *verdict)
{
    if (bench->job->build || bench->kind != EVIDENCE_SOURCES || attempt_is_clean(attempt) ||
        (verdict->fix && !verdict->fix->build))
        return;
    g_autofree char *build = text_valid(attempt->draft->build, SHOWN_FIELD);
    remarks_add(verdict->wanted, "build",
                "The files were built with `%s`. If your command is another, send it as `build`.", build);
}

/* Takes what only suits this worker out of the draft again. Where that cannot be done, there is no patch to offer. */
static void take_back(Draft **draft, const Attempt *original, const Attempt *adapted, Verdict *verdict)
{
    if (!*draft || !adapted)
        return;
    Draft *undone = draft_undo(*draft, original->draft, adapted->draft);
    draft_free(*draft);
    *draft = undone;
    if (undone)
        return;
    verdict->proof = PROOF_INSPECTED;
    remarks_add(verdict->limits, "no-patch",
                "The fix could not be told apart from the changes that only this worker needs. `culprit fix` makes it "
                "on your machine.");
}

static gboolean write_partial(const Workbench *bench, const Baseline *baseline, const Found *found, GError **error)
{
    g_autoptr(GError) trouble = NULL;
    found->verdict->partial =
        fix_write_partial(bench->runner, found->partial, baseline->attempt->draft->build, found->mends, &trouble);
    if (!trouble)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&trouble));
    return FALSE;
}

static gboolean conclude(const Investigation *investigation, Workbench *bench, const Baseline *baseline,
                         Conclusion *conclusion, GError **error)
{
    g_autoptr(GPtrArray) limits = g_ptr_array_new_with_free_func(record_free);
    g_autoptr(Attempt) adapted = adapt_run(bench, baseline->attempt, investigation->log_findings, limits, NULL);
    const Attempt *attempt = adapted ? adapted : baseline->attempt;
    g_autoptr(Found) found = attempt_is_clean(attempt)
                                 ? passing_examine(bench, adapted ? &(Baseline){ .attempt = adapted } : baseline, error)
                                 : search_run(bench, attempt, error);
    if (!found)
        return FALSE;
    Verdict *verdict = found->verdict;
    g_ptr_array_extend_and_steal(verdict->limits, g_steal_pointer(&limits));
    if (reconcile(investigation, bench, attempt, found)) {
        take_back(&found->fixed, baseline->attempt, adapted, verdict);
        take_back(&found->partial, baseline->attempt, adapted, verdict);
        if ((found->fixed && !write_fix(bench, baseline, found, error)) ||
            (found->partial && !write_partial(bench, baseline, found, error)))
            return FALSE;
        name_missing_directory(attempt, verdict);
        ask_for_build(bench, attempt, verdict);
        explain_no_fix(attempt, verdict);
        if (investigation->log_findings)
            user_log_place(investigation->log_findings, verdict->findings);
        const Finding *first = attempt_is_clean(attempt) ? verdict->findings->pdata[0] : attempt_finding(attempt);
        conclusion->fingerprint = log_fingerprint(attempt->evidence, first);
    }
    object_describe(attempt->evidence, verdict->inputs);
    conclusion->verdict = g_steal_pointer(&found->verdict);
    return TRUE;
}

static gboolean investigate(const Investigation *investigation, Workbench *bench, Conclusion *conclusion,
                            char **build_log, GError **error)
{
    if (bench->runner->cannot_run) {
        conclusion->verdict = read_only(investigation, bench);
        return TRUE;
    }
    bench->runner->report(bench->runner, "Reproducing the failure", NULL);
    g_autoptr(Baseline) baseline = baseline_build(bench, investigation->files, investigation->from_log, error);
    if (!baseline)
        return FALSE;
    if (!baseline->attempt) {
        conclusion->verdict = inspect(investigation, bench);
        return TRUE;
    }
    *build_log = g_strdup(baseline->attempt->result->output_path);
    return conclude(investigation, bench, baseline, conclusion, error);
}

/* A log that misses a toolkit names the version that the user does not have. */
static int their_cuda(const Investigation *investigation, const Workbench *bench)
{
    const GPtrArray *findings = investigation->log_findings;
    gboolean misses_one = findings && finding_allows(findings->pdata[0], CAUSE_TOOLKIT_INCOMPLETE);
    g_autofree char *theirs = toolkit_wanted(bench->job, misses_one ? NULL : investigation->log_path);
    int version = theirs && bench->toolkit && !bench->runner->home ? version_parse(theirs) : 0;
    return version && version / 100 != version_parse(bench->toolkit->version) / 100 ? version : 0;
}

Conclusion *investigation_run(const Investigation *investigation, char **build_log, GError **error)
{
    const Job *job = investigation->job;
    const Toolchain *toolchain = investigation->runner->toolchain;
    g_autoptr(GPtrArray) limits = g_ptr_array_new_with_free_func(record_free);
    const Folder *home = investigation->runner->home;
    g_autofree char *wanted = home ? NULL : toolkit_wanted(job, investigation->log_path);
    Workbench bench = {
        .job = job,
        .runner = investigation->runner,
        .kind = infer_kind(investigation->files, job->build),
        .arch = required_arch(job, toolchain),
    };
    bench.toolkit = home ? toolchain_toolkit(toolchain, NULL) : toolkit_choose(toolchain, wanted, bench.arch, limits);
    bench.their_cuda = their_cuda(investigation, &bench);
    g_autoptr(Observation) observation = bench.observation =
        observation_new(bench.runner, job->root, bench.toolkit, error);
    g_autoptr(Conclusion) conclusion = record_new(&conclusion_type);
    if (observation && !(home && toolchain->gpus->len))
        observation->native =
            bench.arch || home || !bench.toolkit ? bench.arch : arch_number(bench.toolkit->default_arch);
    gboolean concluded = observation && investigate(investigation, &bench, conclusion, build_log, error);
    attempt_free(bench.early);
    if (!concluded)
        return NULL;
    Verdict *verdict = conclusion->verdict;
    verdict->toolchain = bench.toolkit ? g_strconcat("CUDA ", bench.toolkit->version, NULL) : NULL;
    g_ptr_array_extend_and_steal(verdict->limits, g_steal_pointer(&limits));
    /* `arch` says what the trials were built for, and without a fix or a passing build nothing was. */
    if (!verdict->fix && !verdict->partial && bench.toolkit && verdict->arch &&
        !toolkit_supports(bench.toolkit, arch_number(verdict->arch)))
        g_clear_pointer(&verdict->arch, g_free);
    if (!bench.toolkit && !verdict->fix && !home)
        remarks_add(verdict->limits, "no-toolkit", "This worker has no CUDA toolkit.");
    return g_steal_pointer(&conclusion);
}
