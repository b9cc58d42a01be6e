/* A fix in the making: what differs from the upload. A trial lays it over a fresh copy. */
#pragma once

#include "common/verdict.h"
#include "worker/plumbing/folder.h"

typedef struct {
    const Folder *upload;
    GHashTable *files;    /* path to GBytes: edited and new files */
    GPtrArray *removed;   /* leftovers to delete before the build */
    char *build;          /* the command; the user's own until an applier changes it */
    char *directory;      /* where it runs; "" at the root */
    GPtrArray *replay;    /* lines of a script that stands in for the command; empty unless commands are replayed */
    GPtrArray *locations; /* Location: the places that the newest remedy changed */
    GPtrArray *splices;   /* its edits, for draft_merge */
} Draft;

Draft *draft_new(const Folder *upload, const char *build, const char *directory);
/* The copy starts with no locations. */
Draft *draft_copy(const Draft *draft);
void draft_free(Draft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Draft, draft_free)

/* The text of an uploaded or drafted file as it now stands. NULL for any other, so no generated file is edited. */
GString *draft_read(const Draft *draft, const char *path);
/* Replaces `length` bytes at `offset`, and notes the location. New lines take the file's line ends. */
void draft_splice(Draft *draft, const char *path, gsize offset, gsize length, const char *replacement);
/* TRUE if two drafts that were made from `base` can be merged: they change no text that overlaps, but alike. */
gboolean drafts_agree(const Draft *base, const Draft *a, const Draft *b);
/* `base` with the edits of all these, which agree. */
Draft *draft_merge(const Draft *base, const GPtrArray *drafts);

/* A copy without the edits that led from `before` to `after`; NULL where later edits stand in the way. */
Draft *draft_undo(const Draft *draft, const Draft *before, const Draft *after);
/* TRUE if `after` has this text more often than `before`, in a file or in its command. */
gboolean draft_adds(const Draft *before, const Draft *after, const char *text);
/* The paths of its edited and new files, sorted. */
GPtrArray *draft_paths(const Draft *draft);
/* TRUE if both would build the same thing. */
gboolean draft_equal(const Draft *a, const Draft *b);

/* Where a makefile's opening comments end, and a variable's default can go. */
gsize makefile_heading_end(const char *text);
