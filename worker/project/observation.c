#include "worker/project/observation.h"

#include "worker/embed.h"
#include "worker/inject/observer/journal.h"
#include "worker/plumbing/path.h"
#include "worker/project/journal.h"

#define MAKEFILE_NAME "observe.mk"

enum {
    LARGEST_JOURNAL = 1 << 30,
    MOST_JOBS = 8,
};

EMBED(observer, "inject/observer.so")

/*
 * Every make reads this first, through MAKEFILES, and so tells each recipe's tools what they are run for. It then
 * hides from MAKEFILE_LIST, where projects look for their own folder, and from their match-anything rules.
 */
static const char makefile[] = "override export " OBSERVER_MAKE_TARGET " = $@\n"
                               "override export " OBSERVER_MAKE_NEEDS " = $(wordlist 1,500,$^)\n"
                               "override export " OBSERVER_MAKEFILES " = $(filter-out %.d,$(MAKEFILE_LIST))\n"
                               "$(" OBSERVER_HOME ")/" MAKEFILE_NAME ": ;\n"
                               "MAKEFILE_LIST :=\n";

Observation *observation_new(Runner *runner, const char *alias, const Toolkit *toolkit, GError **error)
{
    Folder *aside = runner->folder(runner, "aside", error);
    if (!aside)
        return NULL;
    Observation *observation = g_new(Observation, 1);
    *observation = (Observation){ runner, aside, alias, toolkit, 0 };
    return observation;
}

void observation_free(Observation *observation)
{
    if (!observation)
        return;
    folder_free(observation->aside);
    g_free(observation);
}

/* Anew for each run, since a build can write here. */
static gboolean lay_observer(const Folder *aside, GError **error)
{
    const char *const names[] = { OBSERVER_JOURNAL, RUNNER_OBSERVER_NAME, MAKEFILE_NAME };
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        folder_remove(aside, names[i]);
    g_autoptr(GBytes) library = embedded_observer();
    g_autoptr(GBytes) rules = g_bytes_new_static(makefile, sizeof makefile - 1);
    folder_make_directory(aside, OBSERVER_CACHE);
    return folder_write(aside, RUNNER_OBSERVER_NAME, library, error) &&
           folder_write(aside, MAKEFILE_NAME, rules, error);
}

static GPtrArray *environment_for(const Observation *observation, const ObservedBuild *build)
{
    GPtrArray *environment = strings_new();
    const char *home = observation->runner->aside_path;
    g_ptr_array_add(environment, g_strconcat(OBSERVER_HOME "=", home, NULL));
    g_ptr_array_add(environment, g_strconcat(OBSERVER_ROOT "=", path_root(), NULL));
    g_ptr_array_add(environment, g_strconcat("MAKEFILES=", home, "/" MAKEFILE_NAME, NULL));
    if (observation->alias)
        g_ptr_array_add(environment, g_strconcat(OBSERVER_ALIAS "=", observation->alias, NULL));
    int native = build->mode == BUILD_IN_PLACE ? 0 : observation->native;
    if (native)
        g_ptr_array_add(environment, g_strdup_printf(OBSERVER_NATIVE "=sm_%d", native));
    if (native && !observation->runner->home)
        g_ptr_array_add(environment, g_strdup_printf("TORCH_CUDA_ARCH_LIST=%d.%d", native / 10, native % 10));
    if (build->mode == BUILD_IN_PLACE)
        strings_add(environment, OBSERVER_ONLY_NOTES "=1");
    if (build->mode >= BUILD_KEEP_GOING)
        strings_add(environment, OBSERVER_KEEP_GOING "=1");
    if (build->mode == BUILD_PRETENDED)
        strings_add(environment, OBSERVER_PRETENDS "=1");
    if (build->mode == BUILD_AHEAD || build->mode == BUILD_PRETENDED) {
        strings_add(environment, OBSERVER_COMPILES_ONLY "=1");
        g_ptr_array_add(environment, g_strdup_printf("MAKEFLAGS=-k -j%u", MIN(g_get_num_processors(), MOST_JOBS)));
    }
    g_ptr_array_add(environment, NULL);
    return environment;
}

static RunRequest request_for(const Observation *observation, const ObservedBuild *build, const Folder *aside,
                              const GPtrArray *environment)
{
    return (RunRequest){
        .kind = build->mode < BUILD_KEEP_GOING ? RUN_BUILD : RUN_TOOL,
        .script = build->script,
        .folder = build->folder,
        .directory = build->directory && *build->directory ? build->directory : NULL,
        .aside = aside,
        .observed = TRUE,
        .alias = observation->alias,
        .toolkit = observation->toolkit,
        .environment = (const char *const *)environment->pdata,
    };
}

static void read_journal(const Observation *observation, const Folder *aside, const RunResult *result,
                         Evidence *evidence)
{
    /* What a compile left when it met a limit says nothing about its source. */
    if (result->limit)
        folder_remove(aside, OBSERVER_CACHE);
    g_autoptr(GBytes) journal = folder_read(aside, OBSERVER_JOURNAL, LARGEST_JOURNAL);
    if (journal)
        journal_read(journal, observation->alias, evidence);
}

RunResult *observation_run(const Observation *observation, const ObservedBuild *build, GError **error)
{
    Runner *runner = observation->runner;
    g_autoptr(Folder) other_aside = build->beside ? runner->folder(runner, "aside-2", error) : NULL;
    if ((build->beside && !(other_aside && lay_observer(other_aside, error))) ||
        !lay_observer(observation->aside, error))
        return NULL;
    g_autoptr(GPtrArray) environment = environment_for(observation, build);
    RunRequest request = request_for(observation, build, observation->aside, environment);
    RunRequest other = build->beside ? request_for(observation, build->beside, other_aside, environment) : request;
    request.beside = build->beside ? &other : NULL;
    RunResult *result = runner->run(runner, &request, error);
    if (result)
        read_journal(observation, observation->aside, result, build->evidence);
    if (result && result->beside && build->beside)
        read_journal(observation, other_aside, result->beside, build->beside->evidence);
    return result;
}
