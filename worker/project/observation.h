/* Runs a user's build under the observer (worker/inject/observer/), and says which tools it ran. */
#pragma once

#include "worker/model/evidence/evidence.h"
#include "worker/model/tools/command.h"
#include "worker/runner/runner.h"

typedef struct {
    Runner *runner;
    Folder *aside; /* the observer, its journal and this job's compile cache */
    const char *alias;
    const Toolkit *toolkit;
    int native; /* the architecture that stands in for the GPU, where builds see none; else 0 */
} Observation;

typedef enum {
    BUILD_REAL,       /* the only kind that proves anything */
    BUILD_IN_PLACE,   /* the caller's own build, which must go exactly as it would without us */
    BUILD_KEEP_GOING, /* failed tools seem to pass, so that every step shows */
    BUILD_AHEAD,      /* likewise, but only the compiles run, side by side, and fill the cache */
    BUILD_PRETENDED,  /* no step runs at all */
} BuildMode;

typedef struct ObservedBuild {
    const char *script;
    const Folder *folder;
    const char *directory;
    BuildMode mode;
    Evidence *evidence;                 /* gets what was seen */
    const struct ObservedBuild *beside; /* of the same mode; as in RunRequest */
} ObservedBuild;

/* `alias` and `toolkit` are those of RunRequest. */
Observation *observation_new(Runner *runner, const char *alias, const Toolkit *toolkit, GError **error);
void observation_free(Observation *observation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Observation, observation_free)
RunResult *observation_run(const Observation *observation, const ObservedBuild *build, GError **error);
