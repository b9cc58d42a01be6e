/* What someone asks to have diagnosed: uploads, fields and labels. */
#pragma once

#include "server/store/blobs.h"
#include "server/store/builds/builds.h"

typedef struct {
    GPtrArray *uploads; /* Upload */
    GPtrArray *drafts;  /* BlobDraft: the content of those uploads that are not stored yet */
    json_t *fields;     /* strings by name: `build`, `project`, `fresh`, ... */
    gint64 submitter;
    char *follows;
    gboolean hidden;
    gboolean waits_long; /* its sender does, so the uploads need not be hurried to the disk */
} Submission;

typedef struct {
    const char *name;
    gsize most_bytes;
    /* Returns the value as it is stored, or NULL for one that the field does not take. */
    char *(*normalize)(const char *value);
    const char *expected; /* what it takes, in words */
    gboolean is_label;    /* it has no bearing on the verdict */
} SubmitField;

/* Ends in a row of zeros. */
extern const SubmitField submit_fields[];

const SubmitField *submit_field_find(const char *name, GError **error);
gboolean submit_field_check_size(const SubmitField *field, gsize size, GError **error);

Submission *submission_new(void);
/* The uploads, fields and labels of a stored build, with `fresh` set. NULL if retention has removed its uploads. */
Submission *submission_from_build(Db *db, const Build *build);
void submission_free(Submission *submission);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Submission, submission_free)

/* `size` may be -1. An empty value changes nothing. */
gboolean submission_set_field(Submission *submission, const SubmitField *field, const char *value, gssize size,
                              GError **error);
/* NULL if it is not set. */
const char *submission_field(const Submission *submission, const char *name);
gboolean submission_add_bytes(Submission *submission, Blobs *blobs, UploadField field, const char *name,
                              const char *data, gsize size, GError **error);
/* Adds what `earlier` has and this one does not replace: fields by name, files by name, and the log. */
void submission_inherit(Submission *submission, const Submission *earlier);
/* CULPRIT_ERROR_INVALID unless there is something to diagnose. */
gboolean submission_check(const Submission *submission, GError **error);

/* The fields that a worker is given. */
json_t *submission_job_fields(const Submission *submission);
/* Of those fields and the uploads, so equal for two submissions that must get the same verdict. */
char *submission_digest(const Submission *submission);
