/* Propose: turns a finding into remedies. None may hide the fault (docs/internals/architecture.md). */
#pragma once

#include "worker/model/evidence/evidence.h"
#include "worker/model/fix/change.h"

/* Remedy, best first: those for the finding's cause, then those for its alternatives. */
GPtrArray *remedy_propose(const Evidence *evidence, const Finding *finding);

/* TRUE if a fault of this cause is what the remedy leaves to be done, and so is none of the user's. */
gboolean remedy_leaves(const Remedy *remedy, Cause cause);
gboolean remedy_turns_offload_on(const Remedy *remedy);
