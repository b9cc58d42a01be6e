#include "worker/supervisor/job/analysis.h"

#include "worker/supervisor/job/proof.h"
#include "worker/supervisor/sandbox/execution.h"

typedef struct {
    const Job *job;
    const Workspace *workspace;
    Guard *guard;
    Channel channel;
    gint64 deadline;
    gint64 silence_deadline; /* for the analyst's own work between two commands */
    guint commands;
    Shown shown;
} Analysis;

static gboolean wait_for_analyst(int fd, short events, gpointer data, GError **error)
{
    Analysis *analysis = data;
    GuardEvent event = guard_wait(analysis->guard, &(struct pollfd){ fd, events, 0 }, 1,
                                  MIN(analysis->deadline, analysis->silence_deadline));
    if (event == GUARD_INTERRUPTED)
        g_set_error_literal(error, CULPRIT_ERROR, CULPRIT_ERROR_FAILED, "the job was interrupted");
    else if (event != GUARD_READY)
        g_set_error(error, CULPRIT_ERROR, CULPRIT_ERROR_LIMIT, "the analysis went past the worker's --max-%s",
                    event == GUARD_TIME ? "seconds" : guard_limit_name(event));
    return event == GUARD_READY;
}

static void allow_silence(Analysis *analysis)
{
    /* Reading a large upload is not a build, so a short limit on builds leaves it a minute. */
    gint64 seconds = MAX(analysis->guard->site->settings->limits.command_seconds, 60);
    analysis->silence_deadline = g_get_monotonic_time() + seconds * G_USEC_PER_SEC;
}

static gboolean brief(Analysis *analysis, GError **error)
{
    const Site *site = analysis->guard->site;
    const WorkerSettings *settings = site->settings;
    g_autoptr(Briefing) briefing = record_new(&briefing_type);
    briefing->job = record_copy(analysis->job);
    g_clear_pointer(&briefing->job->lease, g_free);
    briefing->unpack_limits = record_new(&unpack_limits_type);
    *briefing->unpack_limits =
        (UnpackLimits){ settings->max_unpacked, settings->max_unpacked_files, settings->max_nesting };
    briefing->budget_seconds = settings->budget_seconds;
    briefing->cannot_run = g_strdup(site->cannot_run);
    briefing->budget_trials = settings->budget_trials;
    briefing->toolchain = site->machine->toolchain;
    gboolean sent = channel_send(&analysis->channel, briefing, error);
    briefing->toolchain = NULL;
    return sent;
}

typedef struct {
    const Analysis *analysis;
    const RunOrder *order;
    guint number;
    Guard guard;
} Beside;

static gpointer run_beside(gpointer data)
{
    Beside *beside = data;
    return execution_run(&beside->guard, beside->analysis->workspace, beside->order, beside->number, NULL, NULL);
}

/* Two builds at once share the job's limits. */
static RunResult *run_order(Analysis *analysis, const RunOrder *order, GError **error)
{
    Guard *guard = analysis->guard;
    guint number = analysis->commands++;
    gboolean are_two = order->kind == RUN_BUILD && order->beside && order->beside->kind == RUN_BUILD;
    Beside beside = { analysis, order->beside, are_two ? analysis->commands++ : 0, *guard };
    beside.guard.beside = guard;
    GThread *thread = are_two ? g_thread_try_new("beside", run_beside, &beside, NULL) : NULL;
    guard->beside = &beside.guard;
    RunResult *result = execution_run(guard, analysis->workspace, order, number, analysis->job->expect, error);
    g_autoptr(RunResult) other = thread ? g_thread_join(thread) : NULL;
    guard->beside = NULL;
    guard->clearing_until = MAX(guard->clearing_until, beside.guard.clearing_until);
    if (result)
        result->beside = g_steal_pointer(&other);
    return result;
}

static gboolean obey(Analysis *analysis, const RunOrder *order, GError **error)
{
    g_autoptr(RunResult) result = run_order(analysis, order, error);
    if (!result)
        return FALSE;
    for (const RunResult *each = result; each; each = each->beside)
        proof_note(&analysis->shown, order->kind, each);
    allow_silence(analysis);
    return channel_send(&analysis->channel, result, error);
}

/* The search stops by itself at its budget. This leaves room for the first build, the last trial and their runs. */
static gint64 deadline_of(const WorkerSettings *settings)
{
    gint64 seconds = settings->budget_seconds + 4 * (settings->limits.command_seconds + settings->limits.run_seconds);
    return g_get_monotonic_time() + seconds * G_USEC_PER_SEC;
}

Conclusion *analysis_run(const Job *job, const Analysts *analysts, Guard *guard, Lease *lease, GError **error)
{
    Analysis analysis = { .job = job,
                          .workspace = analysts->workspace,
                          .guard = guard,
                          .channel = { analysts->next, wait_for_analyst, &analysis },
                          .deadline = deadline_of(guard->site->settings),
                          .shown = proof_begin(job) };
    allow_silence(&analysis);
    if (!brief(&analysis, error))
        return NULL;
    /* Waiting first keeps the guard at work even when the analyst never pauses. */
    while (wait_for_analyst(analysts->next, POLLIN, &analysis, error)) {
        g_autoptr(Dispatch) dispatch = channel_receive(&analysis.channel, &dispatch_type, error);
        if (!dispatch || (dispatch->order && !obey(&analysis, dispatch->order, error)))
            return NULL;
        if (dispatch->conclusion)
            return proof_cap(&analysis.shown, job, dispatch->conclusion, error) ? g_steal_pointer(&dispatch->conclusion)
                                                                                : NULL;
        if (dispatch->progress) {
            proof_cap_trials(&analysis.shown, dispatch->progress->trials);
            lease_report(lease, g_steal_pointer(&dispatch->progress));
        }
    }
    return NULL;
}
