/* The pipeline's only way to the outside. A worker runs each command in a sandbox of its own. */
#pragma once

#include "common/protocol.h"
#include "worker/model/tools/toolchain.h"
#include "worker/plumbing/folder.h"

/* The library in the `aside` folder that every process of an observed run loads. */
#define RUNNER_OBSERVER_NAME "observer.so"

typedef enum {
    RUN_TOOL,    /* a helper, such as `diff -u`; proves nothing */
    RUN_BUILD,   /* the supervisor allows `linked` only after one of these exited 0 */
    RUN_PROGRAM, /* on the GPU, watched; the supervisor allows `ran` and `matched` only by what it saw here */
} RunKind;

typedef struct RunRequest {
    RunKind kind;
    const char *script;              /* for sh -c */
    const Folder *folder;            /* one of the Runner's; writable at path_root() */
    const char *directory;           /* relative to it; NULL: its root */
    const Folder *aside;             /* likewise, or NULL; writable at `aside_path` */
    gboolean observed;               /* load the observer, which the caller has put in `aside`, into every process */
    const char *alias;               /* another absolute path that leads to path_root() where it is free, or NULL */
    const Toolkit *toolkit;          /* first on PATH, and at /usr/local/cuda where that can be arranged; or NULL */
    const char *const *environment;  /* more NAME=VALUE, ending in NULL; or NULL */
    int seconds;                     /* 0, or more than the worker allows: the worker's limit */
    const struct RunRequest *beside; /* on a worker, a build in other folders that runs at the same time; or NULL */
} RunRequest;

typedef struct RunResult {
    gint64 status; /* 128 + N for signal N */
    gboolean timed_out;
    char *limit;       /* "memory", "disk", "output" or "processes" when that limit stopped it, else NULL */
    char *output_path; /* a file that the analyst can read: standard output and error, as they came */
    gint64 milliseconds;
    GpuRun *gpu_run; /* RUN_PROGRAM only */
    Outcome
        outcome; /* RUN_PROGRAM only: crashed, ran, mismatched, matched or timed-out; linked if it launched nothing */
    struct RunResult *beside;
} RunResult;

extern const RecordType run_result_type;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunResult, record_free)

/* What the uploads of one job may unpack to. A record. */
typedef struct {
    gint64 bytes;
    gint64 files;
    gint64 nesting; /* archives inside archives */
} UnpackLimits;

typedef struct Runner Runner;

struct Runner {
    const Toolchain *toolchain;
    /* How long the search for a fix may take in all, and how many trials. */
    gint64 budget_seconds;
    guint budget_trials;
    const UnpackLimits *unpack_limits;
    GPtrArray *uploads;     /* the path of each of the job's uploads */
    const char *aside_path; /* where a command sees its `aside` folder */
    /* Where the build is the caller's own: their folder, in which the first build runs, and their variables. Else NULL.
     */
    const Folder *home;
    const char *const *environment;

    /* A folder of this job, made empty on first use. The name is of letters, digits and dashes. */
    Folder *(*folder)(const Runner *runner, const char *name, GError **error);
    /* One that starts with the files of `original`, and how to be rid of it. */
    Folder *(*copy)(const Runner *runner, const char *name, const Folder *original, GError **error);
    void (*discard)(const Runner *runner, const Folder *copy);
    /*
     * Returns when every process of the command is gone. An error is culprit's fault, never the command's. The folders
     * of a command that was stopped at the limit on disk are emptied.
     */
    RunResult *(*run)(Runner *runner, const RunRequest *request, GError **error);
    /* What the user sees while waiting. */
    void (*report)(Runner *runner, const char *stage, const GPtrArray *trials);
    /* Why `run` must not be called on this machine, or NULL. */
    const char *cannot_run;
};
