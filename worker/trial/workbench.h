/* Builds a Draft on a fresh copy of the upload, and reads what happened. */
#pragma once

#include "worker/model/evidence/evidence.h"
#include "worker/model/fix/draft.h"
#include "worker/project/lack.h"
#include "worker/project/observation.h"

typedef struct {
    const Job *job;
    Runner *runner;
    const Toolkit *toolkit;
    Observation *observation;
    EvidenceKind kind;
    int arch;                 /* 0: whatever each build asks for */
    int their_cuda;           /* the version of the user's toolkit, where it is known and not ours; else 0 */
    const Evidence *in_place; /* of the caller's own build, from whose products every trial starts; else NULL */
    guint copies;
    gboolean strict;       /* the build goes on after a failure, so it passes only if it lost no step */
    struct Attempt *early; /* one that ran beside the first link, until the search asks for its draft; or NULL */
} Workbench;

/* One run of a build. */
typedef struct Attempt {
    const Runner *runner;
    Draft *draft;
    Folder *folder;
    RunResult *result;
    Evidence *evidence;
    GPtrArray *findings;    /* never empty */
    GPtrArray *stale;       /* the caller's products that were deleted before it */
    struct Attempt *survey; /* see workbench_survey; NULL until there is one */
} Attempt;

/* The attempt keeps its own copy of the draft. */
Attempt *workbench_build(Workbench *bench, const Draft *draft, GError **error);
/* The same, but quicker where make would run its compiles one by one. */
Attempt *workbench_build_ahead(Workbench *bench, const Draft *draft, GError **error);
/* The same, while `likely` is built at the same time and kept as `early`. */
Attempt *workbench_build_beside(Workbench *bench, const Draft *draft, const Draft *likely, GError **error);
/* Runs the caller's own build in the Runner's `home`, and learns the steps that it had no need to run. */
Attempt *workbench_build_in_place(Workbench *bench, const Draft *draft, GError **error);

/* Every compile of the attempt's build, also those after the one that failed. It proves nothing, and has no findings.
 */
const Attempt *workbench_survey(Workbench *bench, const Attempt *attempt, GError **error);
/* What one of its failed commands shows by itself. */
Evidence *workbench_read_failure(const Workbench *bench, const Attempt *survey, const Command *failed);
/* Adds the messages in a text, as if a build had printed it. */
void workbench_read_text(const Workbench *bench, const char *text, Evidence *evidence);
/* A copy of the attempt's draft that replays every step of its build, also those after the one that failed. */
Draft *workbench_plan(Workbench *bench, const Attempt *attempt, GError **error);
/* What the files show without being built. */
Evidence *workbench_inspect(const Workbench *bench, const Folder *files);
/* The same for a draft that is one link, which the evidence takes over. */
Evidence *workbench_inspect_link(const Workbench *bench, const Draft *draft, Command *link);

void attempt_free(Attempt *attempt);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Attempt, attempt_free)

const Finding *attempt_finding(const Attempt *attempt);
/* TRUE if the build passed, and nothing is wrong with what it made. */
gboolean attempt_is_clean(const Attempt *attempt);
/* TRUE if a tool complained and failed, and nothing else made its output, whatever the build's exit status. */
gboolean attempt_lost_a_step(const Attempt *attempt);
/* The end of what the build printed. */
char *attempt_output(const Attempt *attempt);
/* NULL where its failure is the project's own, and not this worker's. */
Lack *attempt_lack(const Workbench *bench, const Attempt *attempt);
/* The attempt as the verdict shows it. */
Trial *attempt_describe(const Attempt *attempt, const char *title, Outcome outcome);
