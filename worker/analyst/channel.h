/* What the supervisor and an analyst say to each other: records as JSON, each after its length. */
#pragma once

#include "worker/runner/runner.h"

/* In the analyst's sandbox. The folders of Runner.folder are in the first; the second is read-only. */
#define CHANNEL_JOB_MOUNT "/job"
#define CHANNEL_GIVEN_MOUNT "/given"
/* In the job's folder, once the analyst has ended. */
#define CHANNEL_PUBLISHED_LOG "published.log"
/* In the given folder. */
#define CHANNEL_UPLOAD_NAME "upload-%u"
#define CHANNEL_OUTPUT_NAME "output-%u"

/* The supervisor's first message. */
typedef struct {
    Job *job; /* without its lease */
    Toolchain *toolchain;
    UnpackLimits *unpack_limits;
    gint64 budget_seconds;
    gint64 budget_trials;
    char *cannot_run;
} Briefing;

/* A RunRequest on its way. The supervisor answers with a RunResult. */
typedef struct RunOrder {
    RunKind kind;
    GBytes *script; /* bytes, since the names in it need not be UTF-8 */
    char *folder;
    char *aside;
    gboolean observed;
    char *alias;
    char *toolkit; /* its root */
    GPtrArray *environment;
    gint64 seconds;
    struct RunOrder *beside;
} RunOrder;

/* Every message of an analyst. One member is set; the conclusion comes last. */
typedef struct {
    RunOrder *order;
    Progress *progress;
    Conclusion *conclusion;
} Dispatch;

extern const RecordType unpack_limits_type, briefing_type, run_order_type, dispatch_type;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Briefing, record_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dispatch, record_free)

typedef struct {
    int fd; /* a stream socket */
    /* Called whenever the socket is not ready for poll's `events`; FALSE gives up. NULL: wait for ever. */
    gboolean (*wait)(int fd, short events, gpointer data, GError **error);
    gpointer data;
} Channel;

gboolean channel_send(const Channel *channel, gconstpointer record, GError **error);
/* The other side may be a stranger's: the length is bounded and the record validated. */
gpointer channel_receive(const Channel *channel, const RecordType *type, GError **error);

/* TRUE for a name that Runner.folder takes. */
gboolean channel_is_folder_name(const char *name);

/* Hands a descriptor to the process at the other end of a socket. */
gboolean channel_send_descriptor(int socket, int fd);
/* -1 when the other end has closed. */
int channel_receive_descriptor(int socket);
