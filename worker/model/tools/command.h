/* One run of a compiler, linker or archiver, as a log shows it or as it was observed, taken apart. */
#pragma once

#include "common/base.h"
#include "worker/model/tools/arch.h"
#include "worker/model/tools/tool.h"
#include "worker/plumbing/path.h"

/* A process between the user's command and a tool. */
typedef struct {
    char **argv;
    char *directory; /* where it started; for make and ninja, where they work */
} Caller;

gboolean caller_is_make(const Caller *caller);
gboolean caller_is_ninja(const Caller *caller);

/* Paths are in the form of path.h. */
typedef struct {
    Tool tool;
    char **argv;     /* with response files expanded */
    char *directory; /* "" at the root */

    gboolean compiles;     /* it has sources */
    gboolean device_links; /* nvcc -dlink, or a link by nvcc, which includes one */
    gboolean links;        /* it makes a program or a shared library */
    gboolean archives;
    gboolean shared;
    gboolean cuda;        /* its sources are compiled as CUDA */
    gboolean relocatable; /* -rdc=true, -dc, -fgpu-rdc, or the tool's default */
    gboolean pic;
    gboolean device_lto;
    gboolean openmp;
    gboolean openacc;
    GArray *archs; /* Arch, as asked for; empty: the tool's default */

    GPtrArray *sources;
    GPtrArray *inputs; /* objects, archives and libraries in their order; "-lNAME" stands for itself */
    GPtrArray *library_dirs;
    GPtrArray *outputs; /* from -o, else the tool's default: one for each source of a -c */

    gint64 line; /* in the log, where it was read from one */

    /* Where it was observed: */
    int status;
    gboolean learned;     /* it did not run, since its output was up to date */
    char *output;         /* what it printed, where it is a compile that failed; else NULL */
    guint ended;          /* its place in the order in which the commands ended */
    GPtrArray *callers;   /* Caller, nearest first: sh -c RECIPE, make, ..., the user's command */
    char *make_target;    /* $@ of the recipe, as make spells it; NULL outside make */
    char *make_needs;     /* its $^ */
    GPtrArray *makefiles; /* what that make had read */
} Command;

/* NULL where argv runs no tool that we know. Launchers such as ccache and libtool are skipped. */
Command *command_new(const char *const *argv, const char *directory);
/* The same for one simple command as a shell, or a Windows log, spells it. */
Command *command_parse(const char *line, const char *directory);
void command_free(Command *command);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Command, command_free)

gboolean command_has(const Command *command, const char *word);
/* The first argument that starts with `prefix`, or NULL. */
const char *command_find(const Command *command, const char *prefix);
/* The arguments that match a pattern (pattern.h); a flag and its separate value count as one: "-arch sm_90". */
GPtrArray *command_flags_matching(const Command *command, const char *pattern);
/* The first output, or NULL. */
const char *command_output(const Command *command);
/* Of the first source that it compiles; LANGUAGE_NONE if it compiles nothing. */
Language command_language(const Command *command);
/* TRUE if this argument is a flag whose value is the next argument: "-o", "-gencode". */
gboolean command_takes_value(Tool tool, const char *flag);
/* Quoted for a shell, only where needed. */
char *command_line(const char *const *argv);
char *command_quote(const char *word);
/* TRUE for shell text that is one command: no list, pipe or subshell. */
gboolean command_is_simple(const char *line);
