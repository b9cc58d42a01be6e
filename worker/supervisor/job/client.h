/* One connection to the server (docs/internals/worker-protocol.md). Each thread has its own. */
#pragma once

#include "common/protocol.h"
#include "worker/supervisor/settings.h"

typedef enum {
    REPLY_OK,
    REPLY_UNREACHABLE, /* no answer, or one that says to come back later */
    REPLY_LOST,        /* the job is no longer ours */
    REPLY_DENIED,      /* the token is not accepted */
    REPLY_REFUSED,     /* asking again would not help */
    REPLY_ABORTED,
} Reply;

typedef struct {
    const char *route; /* after /api/v1/worker/, or after the job's own address */
    const Job *job;    /* or NULL */
    int seconds;       /* how long the server may stay silent */
    int abort;         /* a descriptor that ends the exchange when it is readable, or -1 */
} Call;

typedef struct Client Client;

/* Once, before any thread starts, and before root is given up: it reads the certificates. */
gboolean client_prepare(const WorkerSettings *settings, GError **error);
Client *client_new(const WorkerSettings *settings);
void client_free(Client *client);

/* `record` may be NULL. `answer`, if not NULL, receives the body as JSON, or NULL where there is none. */
Reply client_post(Client *client, const Call *call, gconstpointer record, json_t **answer);
/* Both start at the beginning of the file. */
Reply client_download(Client *client, const Call *call, int to);
Reply client_upload(Client *client, const Call *call, int from, gint64 size);
/* Why the last exchange was not REPLY_OK. */
const char *client_trouble(const Client *client);
