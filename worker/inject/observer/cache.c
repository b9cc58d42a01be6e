#include "worker/inject/observer/cache.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sys/syscall.h"
#include "worker/inject/observer/buffer.h"
#include "worker/inject/observer/journal.h"
#include "worker/inject/observer/trace.h"

/* The manifest: for each file one of these, then its path. */
enum {
    NEEDS_DIGEST = 'h',
    NEEDS_PATH = 'i',
    MAKES_PATH = 'o',
    MAKES_PROGRAM = 'x',
    ENDS_WITH = 's',
    DIGEST_SIZE = 33,
};

/* FNV-1a in 128 bits. A build that forged a collision would only deceive itself. */
static void digest(const Buffer *content, char hex[DIGEST_SIZE])
{
    const unsigned __int128 prime = ((unsigned __int128)1 << 88) + 0x13b;
    unsigned __int128 hash = (unsigned __int128)0x6c62272e07bb0142 << 64 | 0x62b821756295c58d;
    for (size_t i = 0; i < content->size; i++)
        hash = (hash ^ (unsigned char)content->data[i]) * prime;
    snprintf(hex, DIGEST_SIZE, "%016llx%016llx", (unsigned long long)(hash >> 64), (unsigned long long)hash);
}

static void digest_file(const char *path, char hex[DIGEST_SIZE])
{
    AUTO_BUFFER content = { 0 };
    if (buffer_add_file(&content, path))
        digest(&content, hex);
    else
        snprintf(hex, DIGEST_SIZE, "missing");
}

static bool is_any(const char *word, const char *const *choices)
{
    while (*choices && strcmp(word, *choices) != 0)
        choices++;
    return *choices != NULL;
}

static bool is_compile(char *const *argv, const char *directory)
{
    /* CMake's first look at a compiler takes as long as a small project, and is the same in every trial. */
    bool compiles = strstr(directory, "/CMakeFiles/") && strstr(directory, "/CompilerId");
    for (char *const *word = argv + 1; *word; word++) {
        /* Input that the trace does not see. */
        if (strcmp(*word, "-") == 0 || (strstr(*word, "/tmp/") && !strstr(*word, observer_root()) && **word != '-') ||
            strncmp(*word, "/dev/", strlen("/dev/")) == 0)
            return false;
        compiles |= is_any(*word, (const char *const[]){ "-c", "-dc", "--compile", "--device-c", "-ptx", "-M", NULL });
    }
    return compiles && !strstr(directory, "/CMakeScratch/") && !strstr(directory, "/CMakeTmp");
}

/* What -o names, where this is CMake's compile of one of its own CMake*CompilerABI sources; else NULL. */
static const char *abi_check_output(char *const *argv)
{
    const char *output = NULL;
    bool reads_module = false;
    for (char *const *word = argv + 1; *word; word++) {
        reads_module |= **word == '/' && strstr(*word, "/Modules/CMake") && strstr(*word, "CompilerABI.");
        output = strcmp(*word, "-o") == 0 ? word[1] : output;
    }
    return reads_module && output && strstr(output, "cmTC_") ? output : NULL;
}

static bool changes_nothing(const char *variable)
{
    static const char *const prefixes[] = { "CULPRIT_", "MAKE", "MFLAGS=", "_=", "SHLVL=", "PWD=", "OLDPWD=" };
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (strncmp(variable, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

/* glibc has `stat` as a function only since 2.33. */
static bool file_status(const char *path, struct stat *status)
{
    return syscall(SYS_newfstatat, AT_FDCWD, path, status, 0) == 0;
}

bool cache_find(CacheEntry *entry, char *const *argv)
{
    char directory[PATH_MAX];
    entry->check_output = abi_check_output(argv);
    if (!getcwd(directory, sizeof directory) || !(entry->check_output || is_compile(argv, directory)))
        return false;
    AUTO_BUFFER key = { 0 };
    buffer_add_entry(&key, 'd', entry->check_output ? "" : directory);
    for (char *const *word = argv; *word; word++)
        buffer_add_entry(&key, 'a', entry->check_output && strstr(*word, "cmTC_") ? "" : *word);
    /* Summed, since make and the shell each pass the environment on in an order of their own. */
    unsigned char sum[DIGEST_SIZE] = { 0 };
    char hex[DIGEST_SIZE];
    for (char **variable = environ; *variable; variable++) {
        if (changes_nothing(*variable))
            continue;
        digest(&(Buffer){ .data = *variable, .size = strlen(*variable) }, hex);
        for (size_t i = 0; i < DIGEST_SIZE; i++)
            sum[i] += (unsigned char)hex[i];
    }
    buffer_add(&key, sum, sizeof sum);
    digest(&key, hex);
    snprintf(entry->directory, sizeof entry->directory, "%s/" OBSERVER_CACHE "/%s", observer_home(), hex);
    snprintf(entry->trace, sizeof entry->trace, "%s/trace", entry->directory);
    entry->argv = argv;
    mkdir(entry->directory, 0755);
    /* The time as files get it, which is no clock's: since Linux 6.13 it lies between the coarse and the fine one. */
    utimensat(AT_FDCWD, entry->directory, NULL, 0);
    struct stat now;
    if (!file_status(entry->directory, &now))
        return false;
    entry->start = now.st_ctim;
    return access(entry->directory, W_OK) == 0;
}

typedef struct {
    char path[560];
} Part;

static Part part(const CacheEntry *entry, const char *name, int number)
{
    Part named;
    snprintf(named.path, sizeof named.path, "%s/%s%d", entry->directory, name, number);
    return named;
}

static bool copy(const char *from, const char *to, int mode)
{
    AUTO_BUFFER content = { 0 };
    if (!buffer_add_file(&content, from))
        return false;
    unlink(to);
    return buffer_save(&content, to, O_TRUNC, mode);
}

static void print_captured(const CacheEntry *entry)
{
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
        AUTO_BUFFER printed = { 0 };
        if (buffer_add_file(&printed, part(entry, "stream", fd).path))
            buffer_write(&printed, fd);
    }
}

void cache_add_printed(const CacheEntry *entry, Buffer *text)
{
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
        buffer_add_file(text, part(entry, "stream", fd).path);
}

static bool is_current(const Buffer *manifest)
{
    const char *wanted = "";
    for (const char *at = NULL; (at = buffer_next_entry(manifest, at));) {
        char hex[DIGEST_SIZE];
        if (*at == NEEDS_DIGEST)
            wanted = at + 1;
        if (*at != NEEDS_PATH)
            continue;
        digest_file(at + 1, hex);
        if (strcmp(hex, wanted) != 0)
            return false;
    }
    return true;
}

bool cache_serve(const CacheEntry *entry, int *status)
{
    AUTO_BUFFER manifest = { 0 };
    if (!buffer_add_file(&manifest, part(entry, "manifest", 0).path) || !is_current(&manifest))
        return false;
    int number = 0;
    for (const char *at = NULL; (at = buffer_next_entry(&manifest, at));) {
        const char *path = entry->check_output ? entry->check_output : at + 1;
        if (*at == ENDS_WITH)
            *status = (int)strtol(at + 1, NULL, 10);
        else if ((*at == MAKES_PATH || *at == MAKES_PROGRAM) &&
                 !copy(part(entry, "output", number++).path, path, *at == MAKES_PROGRAM ? 0777 : 0666))
            return false;
    }
    if (number == 0 && *status == 0)
        return false;
    print_captured(entry);
    return true;
}

void cache_capture(const CacheEntry *entry)
{
    unlink(part(entry, "manifest", 0).path);
    unlink(entry->trace);
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
        int file = buffer_open(part(entry, "stream", fd).path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0644);
        if (file >= 0) {
            dup2(file, fd);
            close(file);
        }
    }
}

static bool has_entry(const Buffer *entries, int key, const char *path)
{
    for (const char *at = NULL; (at = buffer_next_entry(entries, at));)
        if (*at == key && strcmp(at + 1, path) == 0)
            return true;
    return false;
}

/* A tool that is linked statically goes unseen. Its sources or its output are then missing from the trace. */
static bool trace_is_whole(const CacheEntry *entry, const Buffer *trace, int status)
{
    bool reads = false;
    for (const char *at = NULL; (at = buffer_next_entry(trace, at));)
        reads |= *at == TRACE_READ;
    for (char *const *word = entry->argv + 1; status == 0 && *word && word[1]; word++) {
        char whole[PATH_MAX];
        if (strcmp(*word, "-o") == 0 && !(trace_locate(word[1], whole) && has_entry(trace, TRACE_WRITE, whole)))
            return false;
    }
    return reads;
}

/* In a parallel build another job may write a header while the compile reads it. */
static bool changed_meanwhile(const CacheEntry *entry, const char *path)
{
    struct stat file;
    return file_status(path, &file) && S_ISREG(file.st_mode) &&
           (file.st_ctim.tv_sec != entry->start.tv_sec ? file.st_ctim.tv_sec > entry->start.tv_sec
                                                       : file.st_ctim.tv_nsec > entry->start.tv_nsec);
}

static bool add_output(const CacheEntry *entry, Buffer *manifest, const char *path, int *number)
{
    int makes = access(path, X_OK) == 0 ? MAKES_PROGRAM : MAKES_PATH;
    if (access(path, F_OK) != 0 || has_entry(manifest, makes, path))
        return true;
    buffer_add_entry(manifest, makes, path);
    return copy(path, part(entry, "output", (*number)++).path, 0644);
}

static bool add_traced_files(const CacheEntry *entry, Buffer *manifest, int status)
{
    AUTO_BUFFER trace = { 0 };
    if (!buffer_add_file(&trace, entry->trace) || !trace_is_whole(entry, &trace, status))
        return false;
    int number = 0;
    for (const char *at = NULL; (at = buffer_next_entry(&trace, at));) {
        const char *path = at + 1;
        if (*at == TRACE_WRITE && !add_output(entry, manifest, path, &number))
            return false;
        if (*at != TRACE_READ || has_entry(manifest, NEEDS_PATH, path) || has_entry(&trace, TRACE_WRITE, path))
            continue;
        char hex[DIGEST_SIZE];
        digest_file(path, hex);
        if (changed_meanwhile(entry, path))
            return false;
        buffer_add_entry(manifest, NEEDS_DIGEST, hex);
        buffer_add_entry(manifest, NEEDS_PATH, path);
    }
    return true;
}

/*
 * A compiler's complaint about its input comes again. Its death for lack of memory or disk need not, nor a missing
 * header, whose folder it may not have looked into because that was missing too.
 */
static bool would_end_so_again(const CacheEntry *entry, int status)
{
    static const char *const accidents[] = { "signal",       "Killed",   "memory", "No space", "Resource temporarily",
                                             "No such file", "not found" };
    AUTO_BUFFER printed = { 0 };
    if (status == 0)
        return true;
    if ((status > 2 && status != 255) || !buffer_add_file(&printed, part(entry, "stream", STDERR_FILENO).path))
        return false;
    for (size_t i = 0; i < sizeof accidents / sizeof *accidents; i++)
        if (strstr(printed.data, accidents[i]))
            return false;
    return !entry->check_output;
}

void cache_finish(const CacheEntry *entry, int status)
{
    print_captured(entry);
    AUTO_BUFFER manifest = { 0 };
    char number[16];
    snprintf(number, sizeof number, "%d", status);
    buffer_add_entry(&manifest, ENDS_WITH, number);
    bool keeps = would_end_so_again(entry, status) &&
                 (entry->check_output ? add_output(entry, &manifest, entry->check_output, &(int){ 0 })
                                      : add_traced_files(entry, &manifest, status));
    if (keeps && buffer_save(&manifest, part(entry, "manifest", 1).path, O_TRUNC, 0644))
        rename(part(entry, "manifest", 1).path, part(entry, "manifest", 0).path);
}
