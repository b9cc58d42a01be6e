/* The edits that mend one symbol that was looked up. Each returns FALSE where it does not apply, or would have to
 * guess. */
#pragma once

#include "worker/remedy/edit/editor.h"
#include "worker/remedy/fault.h"

typedef gboolean Mender(Editor *editor, const Lookup *lookup);

/* Mends every symbol of the finding that it can, in one remedy: by `mend`, or else by the first of `menders` that
 * suits. */
void sources_mend(const Fault *fault, Mender *mend, const GPtrArray *menders);

/* host-only-definition */
Mender mend_with_qualifiers;
Mender mend_with_directive;

/* linkage-mismatch */
Mender mend_c_linkage;
Mender mend_fortran_linkage;

/* signature-mismatch */
Mender mend_macro_flag;
Mender mend_parameters;
Mender mend_parameters_otherwise;
Mender mend_scope;
Mender mend_declared_type;

/* internal-linkage, and template-not-instantiated */
Mender mend_c_inline;
Mender mend_by_exporting;
Mender mend_by_including;
Mender mend_by_instantiating;
Mender mend_by_moving_to_header;

/* multiple-definition, and duplicate-offload-kernel */
Proposer mend_defining_macro, mend_tentative_definitions;
Mender mend_header_definition;
Mender mend_included_source;
Mender mend_rival_definitions;
Mender mend_kernel_in_own_source;
Mender mend_kernel_in_user;

/* declared-not-defined */
Mender mend_by_defining;
Mender mend_condition;

/* The explicit instantiation of a template for one symbol, as it is written inside the definition's namespaces. */
char *instantiation_text(const Declaration *definition, const Signature *signature, gboolean whole_class);
/* Puts the text of a definition where `home` defines other things of that namespace, else at its end. */
void definition_place(Editor *editor, const SourceFile *home, const Declaration *declaration, const char *text);
/* The tokens [from, to) as they are written, less those that are one of `words`. */
char *definition_span_without(const SourceFile *file, guint from, guint to, const char *words);
