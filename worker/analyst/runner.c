#include "worker/analyst/runner.h"

#include <string.h>

#include "worker/log/log.h"
#include "worker/model/symbols/symbol_name.h"
#include "worker/plumbing/path.h"

typedef struct {
    Runner runner;
    const Channel *channel;
    const char *job_path;
} AnalystRunner;

static Folder *open_folder(const Runner *runner, const char *name, GError **error)
{
    if (!channel_is_folder_name(name)) {
        g_set_error(error, CULPRIT_ERROR, CULPRIT_ERROR_FAILED, "\"%s\" cannot name a folder", name);
        return NULL;
    }
    g_autofree char *path = g_build_filename(((const AnalystRunner *)runner)->job_path, name, NULL);
    return folder_open(path, error);
}

static Folder *copy_folder(const Runner *runner, const char *name, const Folder *original, GError **error)
{
    g_autoptr(Folder) folder = open_folder(runner, name, error);
    return folder && folder_copy(original, folder, error) ? g_steal_pointer(&folder) : NULL;
}

static void discard_folder(const Runner *runner G_GNUC_UNUSED, const Folder *copy)
{
    folder_remove(copy, "");
}

/* The shell changes directory itself, so that a missing one is the command's failure and not the sandbox's. */
static GBytes *script_of(const RunRequest *request)
{
    if (!request->directory || !*request->directory)
        return g_bytes_new(request->script, strlen(request->script));
    g_autofree char *directory = g_shell_quote(request->directory);
    char *script = g_strdup_printf("cd -P -- %s || exit; %s", directory, request->script);
    return g_bytes_new_take(script, strlen(script));
}

static RunOrder *order_of(const RunRequest *request)
{
    RunOrder *order = record_new(&run_order_type);
    order->kind = request->kind;
    order->script = script_of(request);
    order->folder = g_strdup(folder_name(request->folder));
    order->aside = request->aside ? g_strdup(folder_name(request->aside)) : NULL;
    order->observed = request->observed;
    order->alias = g_strdup(request->alias);
    order->toolkit = request->toolkit ? g_strdup(request->toolkit->root) : NULL;
    for (const char *const *variable = request->environment; variable && *variable; variable++)
        strings_add(order->environment, *variable);
    order->seconds = request->seconds;
    order->beside = request->beside ? order_of(request->beside) : NULL;
    return order;
}

/* The names come from a stranger's program, so they are demangled here and not in the supervisor. */
static void describe_run(GpuRun *run, const RunRequest *request)
{
    run->command = g_strdup(request->script);
    EACH (KernelLaunch, kernel, run->kernels)
        kernel->demangled = symbol_name_demangle(kernel->name);
}

/* Otherwise the job would stay past its limit, and end with no verdict. */
static void clear_folders(const RunRequest *request)
{
    for (; request; request = request->beside) {
        folder_remove(request->folder, "");
        if (request->aside)
            folder_remove(request->aside, "");
    }
}

static RunResult *run(Runner *runner, const RunRequest *request, GError **error)
{
    const Channel *channel = ((AnalystRunner *)runner)->channel;
    g_autoptr(Dispatch) dispatch = record_new(&dispatch_type);
    dispatch->order = order_of(request);
    if (!channel_send(channel, dispatch, error))
        return NULL;
    RunResult *result = channel_receive(channel, &run_result_type, error);
    if (result && result->gpu_run)
        describe_run(result->gpu_run, request);
    for (const RunResult *each = result; each; each = each->beside)
        if (g_strcmp0(each->limit, "disk") == 0)
            clear_folders(request);
    return result;
}

static void report(Runner *runner, const char *stage, const GPtrArray *trials)
{
    g_autoptr(Dispatch) dispatch = record_new(&dispatch_type);
    dispatch->progress = record_new(&progress_type);
    dispatch->progress->stage = g_strdup(stage);
    EACH (const Trial, trial, trials)
        g_ptr_array_add(dispatch->progress->trials, record_copy(trial));
    record_rewrite_texts(dispatch->progress, secrets_masked);
    channel_send(((AnalystRunner *)runner)->channel, dispatch, NULL);
}

Runner *runner_new(const Channel *channel, const Briefing *briefing, const char *job_path, const char *given_path)
{
    AnalystRunner *own = g_new(AnalystRunner, 1);
    *own = (AnalystRunner){ { briefing->toolchain, briefing->budget_seconds, (guint)briefing->budget_trials,
                              briefing->unpack_limits, strings_new(), SANDBOX_ASIDE, NULL, NULL, open_folder,
                              copy_folder, discard_folder, run, report, briefing->cannot_run },
                            channel,
                            job_path };
    for (guint i = 0; briefing->job && i < briefing->job->uploads->len; i++)
        g_ptr_array_add(own->runner.uploads, g_strdup_printf("%s/" CHANNEL_UPLOAD_NAME, given_path, i));
    return &own->runner;
}

void runner_free(Runner *runner)
{
    g_ptr_array_unref(runner->uploads);
    g_free(runner);
}
