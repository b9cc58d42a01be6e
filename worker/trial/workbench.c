#include "worker/trial/workbench.h"

#include "common/regex.h"
#include "worker/buildsys/cmake/cmake.h"
#include "worker/buildsys/replay/replay.h"
#include "worker/diagnose/diagnose.h"
#include "worker/diagnose/offload/offload.h"
#include "worker/inject/observer/journal.h"
#include "worker/log/log.h"
#include "worker/object/object.h"
#include "worker/project/excerpt.h"
#include "worker/project/infer.h"
#include "worker/project/leftovers.h"
#include "worker/source/index.h"
#include "worker/trial/stale.h"

enum {
    /* The fewest sources for which compiling ahead pays: CMake must configure once more. */
    AHEAD_SOURCES = 2,
    AHEAD_SOURCES_FOR_CMAKE = 5,
    SHOWN_OUTPUT = 8 << 10,
    SHOWN_COMMANDS = 40,
    SHOWN_COMMAND_LENGTH = 4000,
};

static Folder *lay_out(Workbench *bench, const Draft *draft, const GPtrArray *stale, GError **error)
{
    g_autofree char *name = g_strdup_printf("copy-%u", ++bench->copies);
    g_autoptr(Folder) folder = bench->runner->copy(bench->runner, name, draft->upload, error);
    if (!folder)
        return NULL;
    EACH (const char, path, stale)
        folder_remove(folder, path);
    EACH (const char, path, draft->removed)
        folder_remove(folder, path);
    /* A build folder is seldom uploaded, and `cmake ..` needs nothing in it. */
    folder_make_directory(folder, draft->directory);
    g_autoptr(GPtrArray) paths = draft_paths(draft);
    EACH (const char, path, paths)
        if (!folder_write(folder, path, g_hash_table_lookup(draft->files, path), error))
            return NULL;
    return g_steal_pointer(&folder);
}

/* Returns the text of the script, which the caller frees after the run. */
static char *set_script(ObservedBuild *build, const Draft *draft)
{
    char *script = draft->replay->len ? replay_script(draft) : g_strdup(draft->build);
    build->script = script;
    build->directory = draft->replay->len ? NULL : draft->directory;
    return script;
}

static RunResult *run(const Workbench *bench, const Draft *draft, ObservedBuild build, Evidence *evidence,
                      GError **error)
{
    g_autofree G_GNUC_UNUSED char *script = set_script(&build, draft);
    build.evidence = evidence;
    return observation_run(bench->observation, &build, error);
}

static void survey(const Workbench *bench, Evidence *evidence, const Folder *folder, const Folder *upload)
{
    evidence->folder = folder;
    evidence->upload = upload;
    evidence->toolchain = bench->runner->toolchain;
    evidence->toolkit = bench->toolkit;
    evidence->environment = bench->runner->environment;
    object_survey(evidence);
    evidence->arch = bench->arch ? bench->arch : infer_arch(evidence);
    if (evidence->kind == EVIDENCE_SOURCES)
        source_survey(evidence);
}

Evidence *workbench_inspect(const Workbench *bench, const Folder *files)
{
    Evidence *evidence = evidence_new(bench->kind);
    survey(bench, evidence, files, files);
    return evidence;
}

Evidence *workbench_inspect_link(const Workbench *bench, const Draft *draft, Command *link)
{
    Evidence *evidence = evidence_new(bench->kind);
    evidence->build = draft->build;
    evidence->directory = draft->directory;
    g_ptr_array_add(evidence->commands, link);
    survey(bench, evidence, draft->upload, draft->upload);
    return evidence;
}

/* A script without `set -e`, or `make | tee`, exits 0 though its last tool failed. */
static gboolean hides_failure(const Evidence *evidence)
{
    const GPtrArray *commands = evidence->commands;
    const Command *last = commands->len ? commands->pdata[commands->len - 1] : NULL;
    return evidence->driver_failed || (last && last->status != 0 && !observer_is_probe(last->argv, last->directory));
}

static gboolean is_stopped(const RunResult *result)
{
    return result->timed_out || result->limit;
}

/* With every source newer than its object, and tools that only seem to run, a build shows all its steps at once. */
static Evidence *learn_steps(Workbench *bench, const Draft *draft, const Evidence *in_place, GError **error)
{
    g_autoptr(Folder) folder = lay_out(bench, draft, NULL, error);
    /* A rule without prerequisites, as for a sub-make, runs only where its target is missing. */
    g_autoptr(GPtrArray) products = folder ? leftovers_among_inputs(in_place) : NULL;
    EACH (const char, product, products)
        if (!strstr(product, "CMakeFiles/"))
            folder_remove(folder, product);
    g_autoptr(GPtrArray) paths = folder ? folder_list(folder) : NULL;
    EACH (const char, path, paths)
        if (path_language(path) != LANGUAGE_NONE || g_str_equal(path, "CMakeLists.txt"))
            folder_touch(folder, path);
    g_autoptr(Evidence) seen = evidence_new(bench->kind);
    g_autoptr(RunResult) result =
        folder ? run(bench, draft, (ObservedBuild){ .folder = folder, .mode = BUILD_PRETENDED }, seen, error) : NULL;
    if (folder)
        bench->runner->discard(bench->runner, folder);
    return result ? g_steal_pointer(&seen) : NULL;
}

static Attempt *attempt_begin(Workbench *bench, const Draft *draft, BuildMode mode, GPtrArray *stale, GError **error)
{
    g_autoptr(Attempt) attempt = g_new0(Attempt, 1);
    attempt->runner = mode == BUILD_IN_PLACE ? NULL : bench->runner;
    attempt->draft = draft_copy(draft);
    attempt->stale = stale ? g_ptr_array_ref(stale) : strings_new();
    Evidence *evidence = attempt->evidence = evidence_new(bench->kind);
    evidence->build = attempt->draft->build;
    evidence->directory = attempt->draft->directory;
    attempt->folder =
        attempt->runner ? lay_out(bench, draft, stale, error) : folder_open(folder_path(draft->upload), error);
    return attempt->folder ? g_steal_pointer(&attempt) : NULL;
}

static void read_result(const Workbench *bench, Attempt *attempt, BuildMode mode)
{
    Evidence *evidence = attempt->evidence;
    cmake_links_complete(evidence->commands, attempt->folder);
    /* A build may print nothing, which is no fault here. */
    log_read(attempt->result->output_path, bench->job->rules, evidence, NULL);
    evidence->passed = mode != BUILD_AHEAD && attempt->result->status == 0 && !is_stopped(attempt->result) &&
                       !hides_failure(evidence) && !(bench->strict && attempt_lost_a_step(attempt));
}

static Attempt *attempt_run(Workbench *bench, const Draft *draft, BuildMode mode, GPtrArray *stale, GError **error)
{
    g_autoptr(Attempt) attempt = attempt_begin(bench, draft, mode, stale, error);
    if (attempt)
        attempt->result =
            run(bench, draft, (ObservedBuild){ .folder = attempt->folder, .mode = mode }, attempt->evidence, error);
    if (!attempt || !attempt->result)
        return NULL;
    read_result(bench, attempt, mode);
    return g_steal_pointer(&attempt);
}

static void examine(const Workbench *bench, Attempt *attempt, Evidence *steps)
{
    if (steps)
        stale_complete(attempt->evidence, steps, attempt->folder);
    survey(bench, attempt->evidence, attempt->folder, attempt->draft->upload);
    attempt->findings = diagnose(attempt->evidence);
}

static Attempt *build(Workbench *bench, const Draft *draft, gboolean ahead, GError **error)
{
    if (bench->early && draft_equal(bench->early->draft, draft)) {
        read_result(bench, bench->early, BUILD_REAL);
        examine(bench, bench->early, NULL);
        return g_steal_pointer(&bench->early);
    }
    g_autoptr(Evidence) steps = bench->in_place ? learn_steps(bench, draft, bench->in_place, error) : NULL;
    if (bench->in_place && !steps)
        return NULL;
    g_autoptr(GPtrArray) stale = steps ? stale_outputs(bench->in_place, draft, steps->commands) : NULL;
    g_autoptr(Attempt) wide = ahead ? attempt_run(bench, draft, BUILD_AHEAD, stale, error) : NULL;
    Attempt *attempt = wide || !ahead ? attempt_run(bench, draft, BUILD_REAL, stale, error) : NULL;
    if (!attempt)
        return NULL;
    examine(bench, attempt, steps);
    if (wide && evidence_failed_command(wide->evidence))
        attempt->survey = g_steal_pointer(&wide);
    return attempt;
}

Attempt *workbench_build(Workbench *bench, const Draft *draft, GError **error)
{
    return build(bench, draft, FALSE, error);
}

Attempt *workbench_build_beside(Workbench *bench, const Draft *draft, const Draft *likely, GError **error)
{
    g_autoptr(Attempt) attempt = attempt_begin(bench, draft, BUILD_REAL, NULL, error);
    g_autoptr(Attempt) early = attempt ? attempt_begin(bench, likely, BUILD_REAL, NULL, error) : NULL;
    if (!early)
        return NULL;
    ObservedBuild beside = { .folder = early->folder, .evidence = early->evidence };
    g_autofree G_GNUC_UNUSED char *script = set_script(&beside, likely);
    attempt->result =
        run(bench, draft, (ObservedBuild){ .folder = attempt->folder, .beside = &beside }, attempt->evidence, error);
    if (!attempt->result)
        return NULL;
    early->result = g_steal_pointer(&attempt->result->beside);
    /* The two shared the job's limits, which each alone may keep to. */
    if (attempt->result->limit || (early->result && early->result->limit)) {
        g_clear_pointer(&attempt, attempt_free);
        g_clear_pointer(&early, attempt_free);
        return workbench_build(bench, draft, error);
    }
    read_result(bench, attempt, BUILD_REAL);
    examine(bench, attempt, NULL);
    bench->early = early->result ? g_steal_pointer(&early) : NULL;
    return g_steal_pointer(&attempt);
}

Attempt *workbench_build_in_place(Workbench *bench, const Draft *draft, GError **error)
{
    g_autoptr(Attempt) attempt = attempt_run(bench, draft, BUILD_IN_PLACE, NULL, error);
    if (!attempt)
        return NULL;
    examine(bench, attempt, NULL);
    /* What was up to date can still hold a fault that shows only when it is run. */
    if ((attempt_is_clean(attempt) && !bench->job->run) || is_stopped(attempt->result))
        return g_steal_pointer(&attempt);
    bench->runner->report(bench->runner, "Learning the build's steps", NULL);
    g_autoptr(Evidence) steps = learn_steps(bench, draft, attempt->evidence, error);
    if (!steps)
        return NULL;
    stale_complete(attempt->evidence, steps, attempt->folder);
    if (attempt->evidence->passed)
        object_survey(attempt->evidence);
    attempt->evidence->arch = bench->arch ? bench->arch : infer_arch(attempt->evidence);
    g_ptr_array_unref(attempt->findings);
    attempt->findings = diagnose(attempt->evidence);
    bench->in_place = attempt->evidence;
    return g_steal_pointer(&attempt);
}

const Attempt *workbench_survey(Workbench *bench, const Attempt *attempt, GError **error)
{
    Attempt **wide = &((Attempt *)attempt)->survey;
    if (!*wide)
        *wide = attempt_run(bench, attempt->draft, BUILD_AHEAD, attempt->stale, error);
    if (*wide && !(*wide)->evidence->folder)
        survey(bench, (*wide)->evidence, (*wide)->folder, attempt->draft->upload);
    return *wide;
}

void workbench_read_text(const Workbench *bench, const char *text, Evidence *evidence)
{
    g_autoptr(Folder) folder = bench->runner->folder(bench->runner, "printed", NULL);
    g_autoptr(GBytes) output = g_bytes_new(text, strlen(text));
    g_autofree char *path = folder && folder_write(folder, "output", output, NULL)
                                ? g_build_filename(folder_path(folder), "output", NULL)
                                : NULL;
    if (path)
        log_read(path, bench->job->rules, evidence, NULL);
}

Evidence *workbench_read_failure(const Workbench *bench, const Attempt *survey, const Command *failed)
{
    Evidence *evidence = evidence_of_command(survey->evidence, failed);
    workbench_read_text(bench, failed->output, evidence);
    return evidence;
}

static gboolean gains_by_compiling_ahead(const Draft *draft)
{
    if (g_get_num_processors() < 2 || draft->replay->len || !regex_finds("\\b[cg]?make\\b", draft->build) ||
        regex_finds("\\s(-j|--jobs|--parallel)|(?i)ninja", draft->build))
        return FALSE;
    g_autoptr(GPtrArray) paths = folder_list(draft->upload);
    guint sources = 0;
    guint slow = 0;
    EACH (const char, path, paths) {
        sources += path_language(path) != LANGUAGE_NONE;
        slow += path_language(path) == LANGUAGE_CUDA;
    }
    return slow >= AHEAD_SOURCES ||
           sources >= (regex_finds("\\bcmake\\b", draft->build) ? AHEAD_SOURCES_FOR_CMAKE : AHEAD_SOURCES);
}

Attempt *workbench_build_ahead(Workbench *bench, const Draft *draft, GError **error)
{
    return build(bench, draft, gains_by_compiling_ahead(draft), error);
}

Draft *workbench_plan(Workbench *bench, const Attempt *attempt, GError **error)
{
    g_autoptr(Draft) plan = draft_copy(attempt->draft);
    if (plan->replay->len)
        return g_steal_pointer(&plan);
    if (attempt->evidence->passed || (bench->kind == EVIDENCE_OBJECTS && command_is_simple(plan->build))) {
        replay_record(plan, attempt->evidence->commands, attempt->folder);
        return g_steal_pointer(&plan);
    }
    g_autoptr(Folder) folder = lay_out(bench, plan, NULL, error);
    g_autoptr(Evidence) seen = evidence_new(bench->kind);
    g_autoptr(RunResult) result =
        folder ? run(bench, plan, (ObservedBuild){ .folder = folder, .mode = BUILD_KEEP_GOING }, seen, error) : NULL;
    if (!result)
        return NULL;
    replay_record(plan, seen->commands, folder);
    bench->runner->discard(bench->runner, folder);
    return g_steal_pointer(&plan);
}

void attempt_free(Attempt *attempt)
{
    if (!attempt)
        return;
    g_clear_pointer(&attempt->findings, g_ptr_array_unref);
    evidence_free(attempt->evidence);
    record_free(attempt->result);
    attempt_free(attempt->survey);
    g_ptr_array_unref(attempt->stale);
    if (attempt->folder && attempt->runner)
        attempt->runner->discard(attempt->runner, attempt->folder);
    folder_free(attempt->folder);
    draft_free(attempt->draft);
    g_free(attempt);
}

const Finding *attempt_finding(const Attempt *attempt)
{
    return attempt->findings->pdata[0];
}

gboolean attempt_is_clean(const Attempt *attempt)
{
    return attempt->evidence->passed && attempt_finding(attempt)->cause == CAUSE_NO_FAILURE;
}

gboolean attempt_lost_a_step(const Attempt *attempt)
{
    gboolean complained = FALSE;
    EACH (const Message, message, attempt->evidence->messages)
        complained |= message->weight == WEIGHT_ERROR;
    EACH (const Command, command, complained ? attempt->evidence->commands : NULL) {
        const char *output = command->status != 0 ? command_output(command) : NULL;
        if (output && output[0] != '/' && !folder_has(attempt->folder, output) &&
            !observer_is_probe(command->argv, command->directory))
            return TRUE;
    }
    return FALSE;
}

char *attempt_output(const Attempt *attempt)
{
    return excerpt_end(attempt->result->output_path, SHOWN_OUTPUT);
}

Lack *attempt_lack(const Workbench *bench, const Attempt *attempt)
{
    const Finding *finding = attempt_finding(attempt);
    /* What the caller's own machine lacks is their fault to know. */
    if (bench->runner->home)
        return NULL;
    if (attempt->evidence->passed && offload_find_fallback(attempt->evidence).kind == FALLBACK_NO_COMPILER)
        return lack_new("missing-compiler", g_strdup("This worker's GCC has no offload compiler for nvptx."), TRUE);
    g_autofree char *output = attempt_output(attempt);
    Lack *lack = lack_of_upload(attempt->evidence, finding, bench->job->left_out, output);
    lack = lack ? lack : lack_of_toolkit(attempt->evidence, finding, bench->their_cuda);
    return lack ? lack : lack_find(attempt->evidence, finding, output);
}

Trial *attempt_describe(const Attempt *attempt, const char *title, Outcome outcome)
{
    Trial *trial = record_new(&trial_type);
    trial->title = g_strdup(title);
    trial->outcome = outcome;
    trial->output = attempt_output(attempt);
    trial->milliseconds = attempt->result->milliseconds;
    const GPtrArray *commands = attempt->evidence->commands;
    for (guint i = commands->len - MIN(commands->len, SHOWN_COMMANDS); i < commands->len; i++) {
        g_autofree char *line = replay_line(commands->pdata[i]);
        g_ptr_array_add(trial->commands, text_valid(line, SHOWN_COMMAND_LENGTH));
    }
    return trial;
}
