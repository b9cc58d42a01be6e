/* The bodies that the server and its workers exchange (docs/internals/worker-protocol.md). Every struct is a record. */
#pragma once

#include "common/verdict.h"

#define PROTOCOL_LEASE_HEADER "Culprit-Lease"

typedef enum {
    LANE_TRIAGE,
    LANE_BUILD,
} Lane;

typedef enum {
    UPLOAD_LOG,
    UPLOAD_FILE,
    UPLOAD_UNDECLARED, /* a bare request body: a log or a file, told apart by content */
} UploadField;

extern const char *const lane_names[];
extern const char *const upload_field_names[];

/* Who asks for a job, and what it has. */
typedef struct {
    char *worker; /* a name that is unique among running workers */
    char *version;
    Lane lane;
    GPtrArray *toolkits;  /* versions: "13.0" */
    GPtrArray *compilers; /* "gcc 12.2.0" */
    GPtrArray *gpus;      /* "NVIDIA H100 80GB HBM3" */
    GPtrArray *archs;     /* of those GPUs: "sm_90" */
} Claim;

typedef struct {
    UploadField field;
    char *name; /* as the user gave it, unchecked; may be NULL */
    char *hash;
    gint64 size;
} Upload;

typedef struct {
    char *id;
    char *pattern; /* PCRE2, matched against each cleaned line of the log */
    Cause cause;
    char *advice;
} TeamRule;

typedef struct {
    char *id;
    char *lease; /* the secret for every later request about this job; the analyst never gets it */
    gint64 lease_seconds;
    Lane lane;
    GPtrArray *uploads; /* Upload */
    GPtrArray *rules;   /* TeamRule */
    /* The submitter's fields, each of which may be NULL. */
    char *build;
    char *run;
    char *expect;
    char *arch;
    char *toolkit;
    char *directory;  /* where `build` runs, relative to the root of the files */
    char *root;       /* the absolute path that the files had on the submitter's machine */
    char *versions;   /* what the submitter's tools say of their versions */
    char *conclusion; /* a Conclusion as JSON, which `culprit fix` reached on their machine */
    char *left_out;   /* the files of the project that were not sent, one on each line */
} Job;

/* The body of a heartbeat. */
typedef struct {
    char *stage;       /* in words for the user: "Reproducing the failure" */
    GPtrArray *trials; /* Trial, so far */
} Progress;

/* What the build lane should have. The server picks the best worker there is when none has it all. */
typedef struct {
    char *toolkit; /* a version or its start ("12"); NULL: any */
    char *arch;    /* a GPU of this architecture; NULL: any GPU */
} Needs;

/* How a job ends. Exactly one of verdict, needs and error is set. */
typedef struct {
    Verdict *verdict;
    char *fingerprint; /* versioned, of the first failure's messages; NULL when nothing failed */
    GPtrArray *terms;  /* for search: symbols in both spellings, messages, files */
    gboolean log_follows;
    Needs *needs; /* triage queues the build again, in the build lane */
    char *error;  /* the service could not finish: the build ends as `failed` */
} Conclusion;

extern const RecordType claim_type, upload_type, team_rule_type, job_type, progress_type, needs_type, conclusion_type;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Claim, record_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Job, record_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Progress, record_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Conclusion, record_free)

/* A Job's `conclusion`; NULL unless it is one with a sound verdict. */
Conclusion *conclusion_parse(const char *text);
/* "sm_90" for what people write: "90", "9.0", "compute_90", "cc90". NULL where no such GPU exists; "" stays. */
char *job_spell_arch(const char *value);
