#include "worker/supervisor/sandbox/guard.h"

enum {
    CHECK_MICROSECONDS = 50 * 1000,
    COUNT_MICROSECONDS = 500 * 1000,
    CLEARING_MICROSECONDS = 30 * G_USEC_PER_SEC,
    MOST_WAITED = 4,
    MOST_FILES = 2 * 1000 * 1000,
    /* Whatever the limits say, a job that has taken more than SMALL_BYTES may not take the machine's last. */
    RESERVE_BYTES = 256 << 20,
    SMALL_BYTES = 64 << 20,
    RESERVE_FILES = 20 * 1000,
};

Guard guard_begin(const Site *site, int lost, const char *path)
{
    return (Guard){ .site = site,
                    .stop = site->stop,
                    .lost = lost,
                    .path = path,
                    .free_disk = usage_free_disk(path),
                    .counted = g_get_monotonic_time(),
                    .next_check = g_get_monotonic_time() + CHECK_MICROSECONDS };
}

void guard_set_command(Guard *guard, GPid first)
{
    g_atomic_int_set(&guard->command, first);
    guard->unnamed_memory = 0;
    guard->free_memory = first ? usage_free_memory() : 0;
}

static Footprint measure(const Guard *guard, gboolean exact)
{
    Footprint footprint = { .memory = guard->unnamed_memory };
    if (guard->analysts)
        usage_add_footprint(guard->analysts, exact, &footprint);
    if (guard->command)
        usage_add_footprint(guard->command, exact, &footprint);
    GPid beside = guard->beside ? g_atomic_int_get(&guard->beside->command) : 0;
    if (beside)
        usage_add_footprint(beside, exact, &footprint);
    return footprint;
}

static gboolean takes_last_memory(const Guard *guard)
{
    gint64 left = guard->command ? usage_free_memory() : G_MAXINT64;
    return left < RESERVE_BYTES && guard->free_memory - left > SMALL_BYTES;
}

/* Counting files is slow. It is done seldom, unless the file system has lost enough for the job to be at fault. */
static gboolean disk_is_full(Guard *guard, gint64 now)
{
    const DiskUse most = { .bytes = guard->site->settings->limits.disk, .files = MOST_FILES };
    DiskUse left = usage_free_disk(guard->path);
    DiskUse lost = { .bytes = guard->free_disk.bytes - left.bytes, .files = guard->free_disk.files - left.files };
    if ((left.bytes < RESERVE_BYTES && lost.bytes > SMALL_BYTES) ||
        (left.files < RESERVE_FILES && lost.files > RESERVE_FILES))
        return TRUE;
    gboolean suspect = lost.bytes >= most.bytes || lost.files >= most.files;
    gint64 pause = suspect ? guard->count_took * 2 : MAX(COUNT_MICROSECONDS, guard->count_took * 50);
    if (now < guard->counted + pause)
        return FALSE;
    DiskUse use = { 0 };
    usage_add_folder(guard->path, &most, &use);
    guard->unnamed_memory = guard->command ? usage_add_unnamed_files(guard->command, &use) : 0;
    guard->counted = g_get_monotonic_time();
    guard->count_took = guard->counted - now;
    return use.bytes >= most.bytes || use.files >= most.files || (use.incomplete && suspect);
}

gboolean guard_finds_disk_full(Guard *guard)
{
    return disk_is_full(guard, g_get_monotonic_time());
}

void guard_allow_clearing(Guard *guard)
{
    guard->clearing_until = g_get_monotonic_time() + CLEARING_MICROSECONDS;
}

static GuardEvent check(Guard *guard, gint64 now)
{
    const JobLimits *limits = &guard->site->settings->limits;
    Footprint footprint = measure(guard, FALSE);
    guard->next_check = now + MAX(CHECK_MICROSECONDS, (g_get_monotonic_time() - now) * 2);
    if (footprint.tasks > limits->processes)
        return GUARD_PROCESSES;
    if ((footprint.memory > limits->memory && measure(guard, TRUE).memory > limits->memory) || takes_last_memory(guard))
        return GUARD_MEMORY;
    return (guard->command || now >= guard->clearing_until) && disk_is_full(guard, now) ? GUARD_DISK : GUARD_READY;
}

GuardEvent guard_wait(Guard *guard, struct pollfd *fds, int count, gint64 deadline)
{
    g_assert(count <= MOST_WAITED);
    struct pollfd all[2 + MOST_WAITED] = { { guard->stop, POLLIN, 0 }, { guard->lost, POLLIN, 0 } };
    for (int i = 0; i < count; i++)
        all[2 + i] = fds[i];
    for (;;) {
        gint64 now = g_get_monotonic_time();
        GuardEvent event = now >= guard->next_check ? check(guard, now) : GUARD_READY;
        if (event != GUARD_READY)
            return event;
        if (now >= deadline)
            return GUARD_TIME;
        if (poll(all, 2 + count, (int)((MIN(deadline, guard->next_check) - now) / 1000 + 1)) <= 0)
            continue;
        for (int i = 0; i < count; i++)
            fds[i] = all[2 + i];
        return all[0].revents || all[1].revents ? GUARD_INTERRUPTED : GUARD_READY;
    }
}

const char *guard_limit_name(GuardEvent event)
{
    static const char *const names[] = {
        [GUARD_MEMORY] = "memory", [GUARD_DISK] = "disk", [GUARD_PROCESSES] = "processes", [GUARD_OUTPUT] = "output"
    };
    return names[event];
}
