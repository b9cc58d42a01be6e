#include "local/runner.h"

#include <fcntl.h>
#include <unistd.h>

#include "common/files.h"
#include "common/regex.h"
#include "local/overlay.h"
#include "local/process.h"
#include "local/stand_in.h"
#include "local/team.h"
#include "local/terminal.h"
#include "worker/model/symbols/symbol_name.h"
#include "worker/plumbing/landlock.h"
#include "worker/plumbing/path.h"
#include "worker/project/excerpt.h"

enum {
    MOST_SHADOWED = 8,
    READ_OUTPUT = 16 << 10,
    LARGEST_SETTINGS = 1 << 20,
    PROGRAM_SECONDS = 120,
};

#define INSTALLS "\\b(?:install|develop)\\b"
/* What no confinement of files holds back. */
#define REACHES_ELSEWHERE "(?:^|[\\s;&|(])(?:sudo|docker|podman|ssh|scp|twine|sbatch|qsub|bsub|git\\s+push)\\s"

static Folder *open_folder(const Runner *runner, const char *name, GError **error)
{
    g_autofree char *path = place_path(((const LocalRunner *)runner)->place, name);
    return folder_open(path, error);
}

static Folder *copy_folder(const Runner *runner, const char *name, const Folder *original, GError **error)
{
    LocalRunner *local = (LocalRunner *)runner;
    if (local->isolation == ISOLATION_UNDECIDED)
        local->isolation = !local->settings->copy && overlay_begin(local->place) ? ISOLATION_OVERLAY
                           : landlock_is_there()                                 ? ISOLATION_LANDLOCK
                                                                                 : ISOLATION_COPY_ALONE;
    g_autofree char *path = place_path(local->place, name);
    strings_add(local->copies, path);
    if (local->isolation == ISOLATION_OVERLAY)
        return overlay_mount(folder_path(original), path) || file_fail(error, "mount", path) ? folder_open(path, error)
                                                                                             : NULL;
    g_autoptr(Folder) folder = folder_open(path, error);
    return folder && folder_copy(original, folder, error) ? g_steal_pointer(&folder) : NULL;
}

static void discard_folder(const Runner *runner, const Folder *copy)
{
    overlay_unmount(folder_path(copy));
    g_autoptr(Folder) scratch = open_folder(runner, "", NULL);
    g_autofree char *upper = g_strconcat(folder_name(copy), ".upper", NULL);
    folder_remove(scratch, folder_name(copy));
    folder_remove(scratch, upper);
}

static void set_variable(char ***environment, const char *name, char *taken)
{
    g_autofree char *value = taken;
    *environment = g_environ_setenv(*environment, name, value, TRUE);
}

static char **environment_for(const LocalRunner *local, const RunRequest *request, const char *directory)
{
    char **environment = g_get_environ();
    set_variable(&environment, "PWD", g_strdup(directory));
    for (const char *const *variable = request->environment; variable && *variable; variable++) {
        g_autofree char *name = g_strndup(*variable, strcspn(*variable, "="));
        const char *value = *variable + strlen(name) + 1;
        const char *theirs = word_is_among(" MAKEFLAGS MAKEFILES ", name) ? g_getenv(name) : NULL;
        set_variable(&environment, name, g_strjoin(" ", value, theirs, NULL));
    }
    g_autofree char *observer = g_build_filename(local->runner.aside_path, RUNNER_OBSERVER_NAME, NULL);
    if (request->observed && g_getenv("LD_PRELOAD"))
        set_variable(&environment, "LD_PRELOAD", g_strconcat(g_getenv("LD_PRELOAD"), ":", observer, NULL));
    else if (request->observed)
        set_variable(&environment, "LD_PRELOAD", g_strdup(observer));
    return environment;
}

/* Gives a trial places of its own for what tools write outside a project. */
static void redirect_writes(const LocalRunner *local, char ***environment)
{
    static const char *const places[] = { "TMPDIR", "XDG_CACHE_HOME", "CUDA_CACHE_PATH", "TORCH_EXTENSIONS_DIR",
                                          "PIP_CACHE_DIR" };
    for (gsize i = 0; i < G_N_ELEMENTS(places); i++) {
        char *path = place_path(local->place, places[i]);
        g_mkdir_with_parents(path, 0700);
        set_variable(environment, places[i], path);
    }
    set_variable(environment, "CCACHE_DISABLE", g_strdup("1"));
    if (local->isolation == ISOLATION_OVERLAY || !regex_finds(INSTALLS, local->job->build))
        return;
    set_variable(environment, "DESTDIR", place_path(local->place, "installed"));
    g_autofree char *packages = place_path(local->place, "packages");
    set_variable(environment, "PIP_TARGET", g_strdup(packages));
    set_variable(environment, "PIP_UPGRADE", g_strdup("1"));
    set_variable(environment, "PYTHONPATH", g_strjoin(":", packages, g_getenv("PYTHONPATH"), NULL));
}

/* Bazel has a server for each output base, and the caller's own would build the caller's files. */
static void separate_bazel(const LocalRunner *local, const Folder *copy)
{
    if (!folder_has(copy, "MODULE.bazel") && !folder_has(copy, "WORKSPACE") && !folder_has(copy, "WORKSPACE.bazel"))
        return;
    g_autofree char *theirs = folder_read_text(copy, ".bazelrc", LARGEST_SETTINGS);
    char *ours = g_strdup_printf("%s\nstartup --batch '--output_base=%s.bazel'\nbuild '--sandbox_writable_path=%s'\n",
                                 theirs ? theirs : "", folder_path(copy), local->runner.aside_path);
    g_autoptr(GBytes) settings = g_bytes_new_take(ours, strlen(ours));
    folder_write(copy, ".bazelrc", settings, NULL);
}

static void hide_generated(Folder *home)
{
    g_autoptr(GPtrArray) paths = folder_list(home);
    EACH (const char, path, paths) {
        g_autofree char *folder = regex_capture("^(.+)/(?:CMakeCache\\.txt|meson-private/coredata\\.dat)$", path);
        g_autofree char *source = folder ? g_build_filename(folder, "CMakeLists.txt", NULL) : NULL;
        if (folder && !folder_has(home, source))
            folder_hide(home, folder);
    }
}

static RunResult *run_first(LocalRunner *local, Process *process, GError **error)
{
    process->in_foreground = TRUE;
    process->echo = fix_settings_build_output(local->settings);
    g_autoptr(RunResult) result = process_run(process, error);
    machine_await_compilers(local->machine);
    if (result && process_was_interrupted())
        g_set_error_literal(error, CULPRIT_ERROR, CULPRIT_ERROR_FAILED, "the build was interrupted");
    if (!result || process_was_interrupted())
        return NULL;
    g_autofree char *path = place_path(local->place, LOCAL_STATUS);
    g_autofree char *status = g_strdup_printf("%d\n", (int)result->status);
    file_overwrite(path, status, strlen(status), NULL);
    if (g_getenv("CULPRIT_STATUS_FILE"))
        file_overwrite(g_getenv("CULPRIT_STATUS_FILE"), status, strlen(status), NULL);
    hide_generated(local->home);
    if (result->status != 0)
        team_fetch_rules(local->place, local->settings, local->job->rules);
    else if (!local->job->run) /* Nobody asked to have a program run that was built without a fault. */
        g_ptr_array_set_size(local->machine->toolchain->gpus, 0);
    return g_steal_pointer(&result);
}

typedef struct {
    const LocalRunner *local;
    const char *view;
} Confinement;

static gboolean confine(gpointer data)
{
    const Confinement *confinement = data;
    const LocalRunner *local = confinement->local;
    if (local->isolation == ISOLATION_OVERLAY)
        return overlay_enter(local->place, confinement->view, local->shadowed);
    return local->isolation == ISOLATION_COPY_ALONE || stand_in_confine(local->place);
}

/* The folder outside the project in which the run was refused a write, or NULL. */
static char *refused_folder(const LocalRunner *local, const RunResult *result)
{
    g_autofree char *output = result->status != 0 ? excerpt_end(result->output_path, READ_OUTPUT) : NULL;
    g_autofree char *path =
        output ? regex_capture(
                     "(?|[\\s'\"‘]((?:\\.\\.)?/"
                     "[^\\s'\"’:]+)['\"’]?:?\\s+(?:\\S+\\s+){0,2}?(?:Read-only\\s+file\\s+system|Permission\\s+denied)|"
                     "(?:Read-only file system|Permission denied): '((?:\\.\\.)?/[^']+)')",
                     output)
               : NULL;
    g_autofree char *here = g_build_filename(local->place->root, local->place->directory, NULL);
    text_take(&path, path ? g_canonicalize_filename(path, here) : NULL);
    while (path && !g_file_test(path, G_FILE_TEST_IS_DIR))
        text_take(&path, g_path_get_dirname(path));
    return path && access(path, W_OK) == 0 && !path_lies_in(path, local->place->scratch) &&
                   !path_lies_in(path, local->place->root)
               ? g_steal_pointer(&path)
               : NULL;
}

static void note_limit(LocalRunner *local, const char *code, char *taken)
{
    g_autofree char *text = taken;
    EACH (const Remark, limit, local->limits)
        if (g_str_equal(limit->code, code))
            return;
    remarks_add(local->limits, code, "%s", text);
}

static RunResult *run_over(LocalRunner *local, Process *process, GError **error)
{
    for (;;) {
        g_autoptr(RunResult) result = process_run(process, error);
        g_autofree char *refused = result && !process->transcript ? refused_folder(local, result) : NULL;
        if (!refused || strings_contain(local->shadowed, refused) || local->shadowed->len == MOST_SHADOWED)
            return g_steal_pointer(&result);
        strings_add(local->shadowed, refused);
    }
}

static RunResult *run_on_copy(LocalRunner *local, Process *process, const char *copy, GError **error)
{
    const char *root = local->place->root;
    g_autofree char *stand_in = place_path(local->place, LOCAL_STAND_IN);
    g_autofree char *script = stand_in_respell(process->script, root, stand_in);
    g_autofree char *directory = stand_in_respell(process->directory, root, stand_in);
    for (char **variable = process->environment; *variable; variable++)
        text_take(variable, stand_in_respell(*variable, root, stand_in));
    stand_in_link_neighbours(local->place, stand_in);
    Process moved = *process;
    moved.script = script;
    moved.directory = directory;
    if (!stand_in_move(copy, stand_in, root, stand_in) && !file_fail(error, "move", copy))
        return NULL;
    RunResult *result = process_run(&moved, error);
    stand_in_move(stand_in, copy, stand_in, root);
    stand_in_respell_file(process->output_path, stand_in, root);
    return result;
}

static gboolean may_repeat(LocalRunner *local)
{
    const char *build = local->job->build;
    gboolean unguarded = local->isolation == ISOLATION_COPY_ALONE;
    if (unguarded)
        note_limit(local, "unconfined",
                   g_strdup("This machine offers neither a mount namespace nor Landlock. Trials run on a copy, and "
                            "nothing stops a build step that writes outside it."));
    if (!regex_finds(REACHES_ELSEWHERE, build) && !(unguarded && regex_finds(INSTALLS, build)))
        return TRUE;
    note_limit(local, "reaches-outside",
               g_strdup("No fix was tried, since the command has a step that could change something outside the "
                        "project. Give `culprit fix` the step that compiles, without it."));
    return FALSE;
}

static RunResult *run_trial(LocalRunner *local, Process *process, const Folder *folder, GError **error)
{
    Confinement confinement = { local, folder_path(folder) };
    process->confine = confine;
    process->data = &confinement;
    redirect_writes(local, &process->environment);
    separate_bazel(local, folder);
    if (!may_repeat(local) || process_was_interrupted()) {
        process->script = "exit 1";
        local->runner.budget_trials = 0;
    }
    RunResult *result = local->isolation == ISOLATION_OVERLAY ? run_over(local, process, error)
                                                              : run_on_copy(local, process, folder_path(folder), error);
    process->confine = NULL;
    process->data = NULL;
    if (process_was_interrupted())
        local->runner.budget_trials = 0;
    g_autofree char *refused = result ? refused_folder(local, result) : NULL;
    if (refused)
        note_limit(
            local, "writes-outside",
            g_strdup_printf("A step of the build writes to `%s`, outside the project, which no trial may do. Give "
                            "`culprit fix` the command without that step.",
                            refused));
    return result;
}

static RunResult *run_watched(LocalRunner *local, Process *process, const Folder *folder, GError **error)
{
    g_autofree char *report_path = place_path(local->place, "report");
    g_autofree WatchReport *blank = g_new0(WatchReport, 1);
    g_autoptr(Folder) scratch = open_folder(&local->runner, "", error);
    g_autoptr(GBytes) watcher = witness_library();
    g_autoptr(GBytes) empty = g_bytes_new_static(blank, sizeof *blank);
    if (!scratch || !folder_write(scratch, "watch.so", watcher, error) ||
        !folder_write(scratch, "report", empty, error))
        return NULL;
    const Device *device = local->machine->driver->devices->pdata[0];
    set_variable(&process->environment, "CUDA_INJECTION64_PATH", place_path(local->place, "watch.so"));
    set_variable(&process->environment, WATCH_REPORT_VARIABLE, g_strdup(report_path));
    set_variable(&process->environment, WATCH_CUPTI_VARIABLE, g_strdup(local->machine->cupti));
    g_auto(Transcript) transcript = transcript_begin(local->job->expect);
    process->transcript = &transcript;
    process->seconds = PROGRAM_SECONDS;
    RunResult *result = run_trial(local, process, folder, error);
    process->transcript = NULL;
    g_autoptr(GBytes) report = folder_read(scratch, "report", sizeof *blank);
    if (!result)
        return NULL;
    witness_judge(result, report && g_bytes_get_size(report) == sizeof *blank ? g_bytes_get_data(report, NULL) : blank,
                  &transcript);
    result->gpu_run->device = g_strdup(device->gpu->name);
    result->gpu_run->command = g_strdup(process->script);
    EACH (KernelLaunch, kernel, result->gpu_run->kernels)
        kernel->demangled = symbol_name_demangle(kernel->name);
    return result;
}

static RunResult *run(Runner *runner, const RunRequest *request, GError **error)
{
    LocalRunner *local = (LocalRunner *)runner;
    gboolean is_first = local->runs++ == 0;
    g_autofree char *name = g_strdup_printf("run-%u", local->runs);
    gboolean at_home = g_str_equal(folder_path(request->folder), local->place->root);
    g_autoptr(Folder) copy = at_home && !is_first ? copy_folder(runner, name, request->folder, error) : NULL;
    if (at_home && !is_first && !copy)
        return NULL;
    const Folder *folder = copy ? copy : request->folder;
    gboolean is_project = at_home || strings_contain(local->copies, folder_path(folder));
    g_autofree char *directory =
        g_build_filename(is_project ? local->place->root : folder_path(folder), request->directory, NULL);
    g_autofree char *output = g_strdup_printf("%s/%s.log", local->place->scratch, name);
    Process process = { .script = request->script,
                        .directory = directory,
                        .environment = environment_for(local, request, directory),
                        .output_path = output,
                        .seconds = is_first ? 0 : request->seconds,
                        .outlasts_interrupt = !is_project };
    RunResult *result = is_first                       ? run_first(local, &process, error)
                        : !is_project                  ? process_run(&process, error)
                        : request->kind == RUN_PROGRAM ? run_watched(local, &process, folder, error)
                                                       : run_trial(local, &process, folder, error);
    g_strfreev(process.environment);
    return result;
}

static void report(Runner *runner, const char *stage, const GPtrArray *trials)
{
    if (((LocalRunner *)runner)->runs > 0)
        terminal_set_stage(stage, trials ? trials->len : 0);
}

LocalRunner *local_runner_new(const Place *place, const FixSettings *settings, Machine *machine, Job *job,
                              GError **error)
{
    Folder *home = folder_open(place->root, error);
    if (!home)
        return NULL;
    path_set_root(place->root);
    LocalRunner *local = g_new(LocalRunner, 1);
    *local = (LocalRunner){
        .runner = { .toolchain = machine->toolchain,
                    .budget_seconds = settings->seconds,
                    .budget_trials = (guint)settings->trials,
                    .aside_path = place_path(place, "aside"),
                    .home = home,
                    .environment = (const char *const *)g_get_environ(),
                    .folder = open_folder,
                    .copy = copy_folder,
                    .discard = discard_folder,
                    .run = run,
                    .report = report },
        .place = place,
        .settings = settings,
        .machine = machine,
        .job = job,
        .home = home,
        .copies = strings_new(),
        .shadowed = strings_new(),
        .limits = g_ptr_array_new_with_free_func(record_free),
    };
    return local;
}
