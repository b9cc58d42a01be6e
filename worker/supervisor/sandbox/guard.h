/* Holds a job to its limits. Every wait for one of its sandboxes goes through here. */
#pragma once

#include <poll.h>

#include "worker/supervisor/sandbox/usage.h"
#include "worker/supervisor/site.h"

typedef enum {
    GUARD_READY,       /* a descriptor is */
    GUARD_INTERRUPTED, /* the worker stops, or the job is no longer its own */
    GUARD_TIME,
    GUARD_MEMORY,
    GUARD_DISK,
    GUARD_PROCESSES,
    GUARD_OUTPUT, /* for the caller, who sees the output */
} GuardEvent;

typedef struct Guard {
    const Site *site;
    int stop;         /* the site's, or -1 */
    int lost;         /* readable once the job is no longer ours, or -1 */
    const char *path; /* holds all of the job's files */
    GPid analysts;    /* the first process of each sandbox, or 0 */
    GPid command;
    const struct Guard *beside; /* that of a command of the same job on another thread, or NULL */

    DiskUse free_disk;  /* when the job began */
    gint64 free_memory; /* when the command did */
    gint64 next_check;
    gint64 counted; /* when the files last were */
    gint64 count_took;
    gint64 unnamed_memory; /* what that count found */
    gint64 clearing_until;
} Guard;

Guard guard_begin(const Site *site, int lost, const char *path);
/* Takes a command's sandbox under guard too, or with 0 lets go of it. */
void guard_set_command(Guard *guard, GPid first);
/* Like poll, until `deadline` on the monotonic clock. */
GuardEvent guard_wait(Guard *guard, struct pollfd *fds, int count, gint64 deadline);
/* For a command that ended between two checks. */
gboolean guard_finds_disk_full(Guard *guard);
/* Gives the analyst a while to remove what a command filled the disk with. */
void guard_allow_clearing(Guard *guard);
/* "memory", "disk", "processes" or "output"; NULL for any other event. */
const char *guard_limit_name(GuardEvent event);
