/* What CUDA, its libraries and the frameworks have dropped, and what takes its place. Advice and patches both read it.
 */
#pragma once

#include "worker/model/evidence/message.h"

typedef enum {
    SUCCESSOR_NONE, /* a person has to port the code: `successor` is the sentence that says how */
    SUCCESSOR_NAME, /* the same thing under another name */

    SUCCESSOR_REWRITE,   /* what `pattern` matches from the name on becomes `successor` */
    SUCCESSOR_STATEMENT, /* the statement that starts so is no longer needed */
    SUCCESSOR_BASE,      /* a base class that is no longer needed */
    SUCCESSOR_CASE,      /* an error that is no longer returned: its `case` stays for older toolkits */
    SUCCESSOR_WARP_SYNC, /* NAME_sync, with a mask of lanes as its first argument */
    SUCCESSOR_ATTRIBUTE, /* a field of cudaDeviceProp became an attribute to ask for */
    SUCCESSOR_LOCATION,  /* the argument number `argument` was a device, and is a cudaMemLocation */
    SUCCESSOR_ARGUMENT,  /* `successor` is a new argument, before the number `argument` of `count` */
    SUCCESSOR_CALL,      /* its arguments changed, and a person has to rewrite them: `words` says how */
    SUCCESSOR_MACRO,     /* the project defines it: `successor` is its parameters and its text */
    SUCCESSOR_HEADER,
    SUCCESSOR_BUILT_IN, /* the toolkit defines it itself for the architectures that `successor` excludes */
    SUCCESSOR_OBJECT,   /* a texture or surface reference */
} Succession;

typedef struct {
    const char *name;  /* for SUCCESSOR_NONE and SUCCESSOR_OBJECT, a pattern */
    const char *since; /* "CUDA 13", "PyTorch 1.11" */
    Succession succession;
    const char *successor;
    const char *scope;  /* the namespace that is written before the name, or the type that it is a member of */
    const char *header; /* which declares the successor, where a new one is needed */
    const char *pattern;
    const char *only_in; /* a pattern for the statements in which the successor means the same */
    const char *said;    /* a pattern for the compiler's words, where they do not hold the name */
    const char *words;   /* the advice, where the successor does not say it */
    guint argument;
    guint count;
} Dropped;

/* It ends in a row with no name. */
extern const Dropped dropped_table[];

/* The row that a message is about by its own words, or NULL. */
const Dropped *dropped_in_words(const Message *message);
/* TRUE for a function whose old call gets words that any wrong call could get. */
gboolean dropped_changes_arguments(const Dropped *dropped);
Cause dropped_cause(const Dropped *dropped);
/* The version of CUDA that dropped it; 0 for a framework's. */
int dropped_cuda(const Dropped *dropped);
/* What to write in its place, as a sentence. */
char *dropped_advice(const Dropped *dropped);
