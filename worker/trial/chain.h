/* The remedies that led from the upload to an attempt, and the findings that they show. */
#pragma once

#include "worker/model/fix/change.h"
#include "worker/trial/workbench.h"

/* The newest link of a chain; NULL is the empty chain. */
typedef struct Link {
    const struct Link *previous;
    const Attempt *before;
    const Evidence *evidence; /* that attempt's, or that of one compile of its survey */
    const Finding *finding;   /* the fault, in that evidence */
    const Remedy *remedy;
    const Draft *draft;
    gboolean sideways; /* the fault that came next may be this remedy's doing */
    gboolean sure;     /* it was part of a round */
} Link;

guint chain_length(const Link *chain);
gboolean chain_is_stopgap(const Link *chain);
/* TRUE if the attempt printed a warning by which one of the remedies shows that it only hid the fault. */
gboolean chain_is_vetoed(const Link *chain, const Attempt *attempt);
/* TRUE if the newest remedy was a guess: one of several causes, or a step that got no further. */
gboolean chain_ends_on_guess(const Link *chain);
/* TRUE if `link` mended a link of old objects, which a later step of the chain deleted. */
gboolean chain_outdates(const Link *chain, const Link *link);
/* The chain without one of its earlier links, whose fault passes to the next. For g_free. */
Link *chain_without(const Link *chain, const Link *needless);
/* A finding for each of the user's faults that the chain mended, first to last. */
GPtrArray *chain_findings(const Link *chain);
/* TRUE where the chain is too doubtful to report without a fix. */
gboolean chain_is_doubtful(const Link *chain, const Attempt *end);
/* TRUE if a fault that showed after this chain is the chain's own doing. */
gboolean chain_caused(const Link *chain, Cause cause);
