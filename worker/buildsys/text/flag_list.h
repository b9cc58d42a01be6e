/* The flags among traced words, and what is done to them in the same way under every build system. */
#pragma once

#include "worker/buildsys/text/edits.h"
#include "worker/model/fix/change.h"

/* A flag with its argument, or a word that is no flag. */
typedef struct {
    const Traced *first;
    const Traced *last;
    const char *text; /* both, with a space between */
} Flag;

/* The words from index `from` on, as Flags. */
GPtrArray *flags_of(Tracer *tracer, const GPtrArray *words, guint from, Tool tool);
/* The name of a flag, without "=VALUE" or its argument, is among `names` (" -arch -gencode "). */
gboolean flag_is_among(const Flag *flag, const char *names);
/* Where it is written as a whole; for one that a loop made, the entry that it was made from. */
Span flag_place(const Flag *flag);

/*
 * Where `wanted` is written if this is that flag, or hands it on among others (-Xcompiler=-O2,-flto). `whole` tells
 * which. A part of a list comes with its comma if it is `to_remove`.
 */
Span flag_match(const Flag *flag, const char *wanted, gboolean to_remove, gboolean *whole);

/* CHANGE_DROP_ARCH on the flags of one command, or on a list of bare numbers. FALSE if they name none to drop. */
gboolean flags_drop_arch(Edits *edits, const GPtrArray *flags, gboolean bare, const Change *change);
/* CHANGE_ADD_ARCH likewise. FALSE if they name no architecture. */
gboolean flags_add_arch(Edits *edits, const GPtrArray *flags, gboolean bare, const Change *change);
/* The variable that was to give the flag its architecture, but that its file never sets: SM of sm_$(SM). `value`
 * gets what it must hold for the Change. NULL if there is none. */
char *flag_unset_arch_variable(const Flag *flag, const Change *change, char **value);
gboolean flag_names_arch(const Flag *flag);
/* TRUE for an architecture's flag that lacks its value, and took the next word for it. */
gboolean flag_swallows(const Flag *flag);
/* Where it is written, without such a word. */
Span flag_meant_place(const Flag *flag);
/* Writes `words` over the flag at `span`; FALSE where that would take a variable before such a word along. */
gboolean flag_replace(Edits *edits, const Flag *flag, Span span, const char *words);
