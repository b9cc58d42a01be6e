/* What a project's C, C++, CUDA and Fortran sources declare and define, compiled or not. */
#pragma once

#include "worker/model/evidence/evidence.h"
#include "worker/source/declaration.h"

/* Cheap: files are read when first asked about. */
SourceIndex *source_index_new(const Folder *folder);
void source_index_free(SourceIndex *index);
/* Gives the evidence an index of its folder. */
void source_survey(Evidence *evidence);

/* Paths of the sources, not headers, that define a symbol, given in either spelling. */
GPtrArray *source_index_definers(SourceIndex *index, const char *symbol);

/* Every array below is the caller's; what it points to is the index's. */

/* FALSE where a file was left out for its size, so that finding nothing proves nothing. */
gboolean source_index_is_complete(SourceIndex *index);
/* The parsed file at this path, or NULL. */
const SourceFile *source_index_file(SourceIndex *index, const char *path);
/* The same for a path as a tool printed it, in an unknown folder. */
const SourceFile *source_index_file_named(SourceIndex *index, const char *spelled);
/* The file that a message points to, as the command that failed meant its path; or NULL. */
const SourceFile *source_of_message(const Evidence *evidence, const Message *message);
/* SourceFile: those that hold this text, in any case, anywhere. */
GPtrArray *source_index_files_with(SourceIndex *index, const char *text);
/* Declaration: those with this bare name, in any case. */
GPtrArray *source_index_find(SourceIndex *index, const char *name);
/* SourceFile: the file, and the project's files that it includes, however deep. */
GPtrArray *source_index_unit(SourceIndex *index, const SourceFile *file);
gboolean source_index_sees(SourceIndex *index, const SourceFile *file, const SourceFile *included);
/* The project's file that a directive of `file` includes, or NULL. */
const SourceFile *source_index_included(SourceIndex *index, const SourceFile *file, const Directive *directive);

/* The macros that stand for qualifiers, such as `#define HD __host__ __device__`: name to Trait bits. */
GHashTable *source_index_macros(SourceIndex *index);
/* What such a macro expands to, in its definition with the most qualifiers; NULL for any other word. */
const char *source_index_macro_body(SourceIndex *index, const char *name);
