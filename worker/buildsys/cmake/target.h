/* A target of a CMake project, and the edits that all of CMake's writers use. */
#pragma once

#include "worker/buildsys/cmake/cmake.h"
#include "worker/buildsys/cmake/trace.h"

typedef struct {
    const Writer *writer;
    const CMakeProject *project;
    const Command *command;      /* may be NULL */
    const char *name;            /* NULL: the whole project */
    const CMakeCall *definition; /* NULL where it could not be followed */
    const char *directory;
} Target;

/* The project whose configuration or generated build ran `command`; for NULL, the one that the build configures. */
const CMakeProject *cmake_project_of(Outline *outline, const Command *command);
/* The target that a command was run for; NULL for one of CMake's own checks. */
char *cmake_target_of(const Command *command);

const Target *target_named(const Writer *writer, const CMakeProject *project, const char *name, const Command *command);
/* The target that ran `command`, in the same project as `beside`. */
const Target *target_of(const Target *beside, const Command *command);
gboolean call_defines_target(const CMakeCall *call);
/* TRUE if it is built by the old FindCUDA module, which knows no target properties. */
gboolean target_uses_findcuda(const Target *target);
/* The last call of one of `names` whose first argument is `first` (NULL: any), or NULL. */
const CMakeCall *project_last_call(const CMakeProject *project, const char *names, const char *first);
/* The argument that holds a target's property, or NULL. */
const Traced *target_property(const Target *target, const char *property);
/* A path as the target's CMakeLists.txt would spell it. */
const char *target_spell(const Target *target, const char *path);

/* Adds a statement that does not name the target. */
gboolean target_add_line(const Target *target, const char *line);
/* Adds to the target's target_link_libraries() or its kin, or adds one. */
gboolean target_add_items(const Target *target, const char *command, const char *items);
gboolean target_set_property(const Target *target, const char *property, const char *value);
/* Sets a variable for the whole project: before any target, or so `early` that project() sees it. */
gboolean project_set(const Target *target, const char *name, const char *value, gboolean early);
/* Adds a line to the top CMakeLists.txt, after project() and before any target. */
gboolean project_add_line(const Target *target, const char *line);
/* The same, before project(). */
gboolean project_add_early_line(const Target *target, const char *line);
gboolean call_add_arguments(const Target *target, const CMakeCall *call, const char *arguments);

/* The writers, by the kind of Change. */
gboolean cmake_write_setting(const Target *target, const Change *change);
gboolean cmake_write_cuda_source(const Target *target, const Change *change);
gboolean cmake_write_arch(const Target *target, const Change *change);
gboolean cmake_write_added_flag(const Target *target, const Change *change);
gboolean cmake_write_changed_flag(const Target *target, const Change *change);
gboolean cmake_write_forwarded_flags(const Target *target, const Change *change);
gboolean cmake_write_added_input(const Target *target, const Change *change);
gboolean cmake_write_added_source(const Target *target, const Change *change);
gboolean cmake_write_added_library(const Target *target, const Change *change);
gboolean cmake_write_removed_input(const Target *target, const Change *change);
gboolean cmake_write_replaced_input(const Target *target, const Change *change);
gboolean cmake_write_moved_input(const Target *target, const Change *change);
gboolean cmake_write_link_driver(const Target *target, const Change *change);
gboolean cmake_write_device_link(const Target *target, const Change *change);
gboolean cmake_write_static_library(const Target *target, const Change *change);
gboolean cmake_write_added_step(const Target *target, const Change *change);

/* Has project() enable CUDA, unless something does. */
gboolean project_enable_cuda(const Target *target);
/* The Flags of every call that may hold some. */
GPtrArray *project_flags(const Target *target);
