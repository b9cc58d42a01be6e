#include "worker/analyst/channel.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>

enum {
    MOST_MESSAGE_BYTES = 32 << 20,
    MOST_NAME_LENGTH = 64,
};

static const char *const run_kind_names[] = { "tool", "build", "program", NULL };

const RecordType unpack_limits_type =
    RECORD_TYPE(UnpackLimits, FIELD(UnpackLimits, bytes, NUMBER, NULL), FIELD(UnpackLimits, files, NUMBER, NULL),
                FIELD(UnpackLimits, nesting, NUMBER, NULL));

const RecordType briefing_type = RECORD_TYPE(
    Briefing, FIELD(Briefing, job, RECORD, &job_type), FIELD(Briefing, toolchain, RECORD, &toolchain_type),
    FIELD(Briefing, unpack_limits, RECORD, &unpack_limits_type), FIELD(Briefing, budget_seconds, NUMBER, NULL),
    FIELD(Briefing, budget_trials, NUMBER, NULL), FIELD(Briefing, cannot_run, TEXT, NULL));

const RecordType run_order_type = RECORD_TYPE(
    RunOrder, FIELD(RunOrder, kind, ENUM, run_kind_names), FIELD(RunOrder, script, BYTES, NULL),
    FIELD(RunOrder, folder, TEXT, NULL), FIELD(RunOrder, aside, TEXT, NULL), FIELD(RunOrder, observed, FLAG, NULL),
    FIELD(RunOrder, alias, TEXT, NULL), FIELD(RunOrder, toolkit, TEXT, NULL), FIELD(RunOrder, environment, TEXTS, NULL),
    FIELD(RunOrder, seconds, NUMBER, NULL), FIELD(RunOrder, beside, RECORD, &run_order_type));

const RecordType dispatch_type = RECORD_TYPE(Dispatch, FIELD(Dispatch, order, RECORD, &run_order_type),
                                             FIELD(Dispatch, progress, RECORD, &progress_type),
                                             FIELD(Dispatch, conclusion, RECORD, &conclusion_type));

/* Sends for POLLOUT, and receives for POLLIN. */
static gboolean transfer(const Channel *channel, short direction, char *data, gsize size, GError **error)
{
    int flags = MSG_NOSIGNAL | (channel->wait ? MSG_DONTWAIT : 0);
    while (size > 0) {
        ssize_t moved =
            direction == POLLOUT ? send(channel->fd, data, size, flags) : recv(channel->fd, data, size, flags);
        if (moved > 0) {
            data += moved;
            size -= (gsize)moved;
        } else if (moved < 0 && errno == EAGAIN && channel->wait) {
            if (!channel->wait(channel->fd, direction, channel->data, error))
                return FALSE;
        } else if (moved == 0 || errno != EINTR) {
            g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_PIPE, "the other process has ended");
            return FALSE;
        }
    }
    return TRUE;
}

gboolean channel_send(const Channel *channel, gconstpointer record, GError **error)
{
    g_autoptr(json_t) json = record_to_json(record);
    g_autofree char *text = json_dumps(json, JSON_COMPACT);
    guint32 length = (guint32)strlen(text);
    g_autoptr(GString) message = g_string_new_len((const char *)&length, sizeof length);
    g_string_append_len(message, text, length);
    return transfer(channel, POLLOUT, message->str, message->len, error);
}

gpointer channel_receive(const Channel *channel, const RecordType *type, GError **error)
{
    guint32 length = 0;
    if (!transfer(channel, POLLIN, (char *)&length, sizeof length, error))
        return NULL;
    if (length > MOST_MESSAGE_BYTES) {
        g_set_error(error, CULPRIT_ERROR, CULPRIT_ERROR_LIMIT,
                    "the analysis gave a result of %u bytes, which is too large", length);
        return NULL;
    }
    g_autofree char *text = g_malloc(length + 1);
    if (!transfer(channel, POLLIN, text, length, error))
        return NULL;
    g_autoptr(json_t) json = json_loadb(text, length, 0, NULL);
    return record_from_json(type, json, error);
}

gboolean channel_is_folder_name(const char *name)
{
    size_t length = name ? strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-") : 0;
    return length > 0 && length <= MOST_NAME_LENGTH && !name[length];
}

/* A message of one byte, with room for one descriptor. */
typedef struct {
    struct msghdr header;
    struct iovec vector;
    char byte;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
} Envelope;

static void envelope_init(Envelope *envelope)
{
    memset(envelope, 0, sizeof *envelope);
    envelope->vector = (struct iovec){ &envelope->byte, 1 };
    envelope->header = (struct msghdr){ .msg_iov = &envelope->vector,
                                        .msg_iovlen = 1,
                                        .msg_control = envelope->control,
                                        .msg_controllen = sizeof envelope->control };
}

gboolean channel_send_descriptor(int socket, int fd)
{
    Envelope envelope;
    envelope_init(&envelope);
    struct cmsghdr *rights = CMSG_FIRSTHDR(&envelope.header);
    *rights = (struct cmsghdr){ .cmsg_len = CMSG_LEN(sizeof fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS };
    memcpy(CMSG_DATA(rights), &fd, sizeof fd);
    return sendmsg(socket, &envelope.header, MSG_NOSIGNAL) == 1;
}

int channel_receive_descriptor(int socket)
{
    Envelope envelope;
    envelope_init(&envelope);
    int fd = -1;
    if (recvmsg(socket, &envelope.header, MSG_CMSG_CLOEXEC) == 1 && CMSG_FIRSTHDR(&envelope.header))
        memcpy(&fd, CMSG_DATA(CMSG_FIRSTHDR(&envelope.header)), sizeof fd);
    return fd;
}
