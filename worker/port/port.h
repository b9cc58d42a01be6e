/* Carries sources to a newer toolkit or framework: a table for renames, and a rewriter for each change of shape. */
#pragma once

#include "worker/remedy/edit/editor.h"
#include "worker/remedy/fault.h"
#include "worker/source/dropped.h"

/* Everything that the toolkit or the framework has dropped, in one remedy. */
Proposer port_dropped;
Proposer port_ptx_version, port_guarded_definition;
Proposer port_missing_includes, port_opencv_names;
Proposer port_copied_headers;
Proposer port_objects_to_global_memory;
/* For what a newer CMake refuses. */
Proposer port_cmake;
/* For the helper headers of NVIDIA's samples, and for cuDNN's old choice of algorithms. */
Proposer port_sample_helpers, port_cudnn_algorithms;

/* The rewriters. Each returns FALSE where it would have to guess. */
gboolean port_warp_function(Editor *editor, const SourceFile *file, guint at, const Dropped *dropped);
gboolean port_textures(Editor *editor, const GPtrArray *files);

/* SourceFile: the project's own C and C++ files that the build reads. */
GPtrArray *port_built_files(const Evidence *evidence);
/* Includes a header of the system, unless the file does. */
void port_include(Editor *editor, const SourceFile *file, const char *header);
/* A name for a new header that these files will include: in the deepest folder that holds them all. */
char *port_header_path(const GPtrArray *files, const char *name);
/* The line by which `file` includes that header. */
char *port_include_line(const SourceFile *file, const char *path);
