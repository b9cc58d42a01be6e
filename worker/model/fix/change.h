/* What a remedy wants changed, in words that know no build system. Appliers write it down. */
#pragma once

#include "common/cause.h"
#include "worker/model/tools/command.h"

/* Each acts on `commands`. Paths are relative to the root of the files. */
typedef enum {
    /* Settings that each toolchain and build system spells in its own way. */
    CHANGE_RELOCATABLE,     /* compile with relocatable device code; with no commands: every CUDA compile */
    CHANGE_PIC,             /* compile position-independent code */
    CHANGE_DEVICE_LTO,      /* link with device link-time optimisation */
    CHANGE_COMPILE_AS_CUDA, /* compile the source `path` as relocatable or plain CUDA, like its neighbours */
    CHANGE_ADD_ARCH,        /* also build for `value` ("sm_90"); where only one can be named, build for it instead */
    CHANGE_DROP_ARCH,       /* stop building for `value` ("sm_35") and all below it, or all above it if it is above
                               `replacement`, which takes its place where nothing left would run on that GPU; where
                               nothing is left at all, `oldest` does, with PTX */
    /* Flags as spelled. A flag with its argument is one `value`: "-maxrregcount 32". */
    CHANGE_ADD_FLAG,
    CHANGE_REMOVE_FLAG,
    CHANGE_REPLACE_FLAG,  /* `value` becomes `replacement` */
    CHANGE_FORWARD_FLAGS, /* nvcc hands `words` on to the host compiler */
    /* The inputs of a link. `value` is an entry of its `inputs`: a path, or -lNAME. */
    CHANGE_ADD_INPUT,     /* `value`, which was uploaded or which the project builds, at the end */
    CHANGE_ADD_SOURCE,    /* compile `path` like its neighbours, and link it; the command may be an archive's */
    CHANGE_ADD_LIBRARY,   /* `value` ("-lcublas") of the toolkit or system; `path` is its folder, if that is needed */
    CHANGE_REMOVE_INPUT,  /* `value`; where it is there twice, the later one */
    CHANGE_REPLACE_INPUT, /* `value` becomes `replacement` */
    CHANGE_MOVE_INPUT,    /* `value` goes after the objects and archives */
    CHANGE_LINK_DRIVER,   /* link with `value` ("nvcc", "g++") */
    /* Steps. */
    CHANGE_DEVICE_LINK, /* exactly one device link, of `words`, feeds this host link; it replaces any there were */
    CHANGE_MAKE_STATIC, /* the shared library `path` becomes an archive, for the links that use it */
    CHANGE_ADD_STEP,    /* before the command, in its directory, the shell lines `value` make `path` from `words` */
    CHANGE_MAKE_FOLDER, /* the folder `path`, which the command writes to, is made before it */
    /* These have no commands. */
    CHANGE_COMMAND,   /* the user's command becomes `value` */
    CHANGE_DELETE,    /* the products `words` of an earlier build go */
    CHANGE_EDIT_FILE, /* `length` bytes at `offset` of `path`, as the Evidence saw it, become `replacement`;
                         a missing file is created */
} ChangeKind;

typedef struct {
    ChangeKind kind;
    GPtrArray *commands; /* const Command, borrowed from the Evidence */
    char *value;
    char *replacement;
    char *path;
    GPtrArray *words;
    gsize offset;
    gsize length;
    int oldest;
} Change;

/* One candidate fix: Changes that are tried together. */
typedef struct {
    char *title;        /* for the trial: "Compile with -rdc=true" */
    Cause cause;        /* what it shows the cause to be, if it works */
    GPtrArray *changes; /* Change */
    int rank;           /* lower is tried first; 0 is what a maintainer would do */
    gboolean sure;      /* no guess: it may be tried together with others, and is not taken back once it has helped */
    gboolean stopgap;
    char *advice;      /* added to the finding's advice if it works: a caveat, or the other way to do it */
    GPtrArray *vetoes; /* texts of warnings: a build that passes and prints one of them is no fix */
} Remedy;

GPtrArray *remedies_new(void);
Remedy *remedies_add(GPtrArray *remedies, Cause cause, const char *title_format, ...) G_GNUC_PRINTF(3, 4);
/* Adds a Change and returns it, to be filled in. `command` and `value` may be NULL. */
Change *remedy_change(Remedy *remedy, ChangeKind kind, const Command *command, const char *value);
/* Adds a CHANGE_EDIT_FILE. */
void remedy_edit(Remedy *remedy, const char *path, gsize offset, gsize length, const char *replacement);
gboolean remedy_has(const Remedy *remedy, ChangeKind kind);
/* FALSE for one that only edits files. */
gboolean remedy_changes_commands(const Remedy *remedy);
