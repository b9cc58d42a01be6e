/* The server's side of docs/internals/worker-protocol.md. */
#include <microhttpd.h>
#include <string.h>

#include "common/text/secrets.h"
#include "server/api/downloads.h"
#include "server/http/route.h"
#include "server/queue/fleet.h"
#include "server/queue/leases.h"
#include "server/queue/queue.h"

#define MOST_NAME_BYTES 200

static gpointer read_record(const Request *request, const RecordType *type, GError **error)
{
    g_autoptr(json_t) json = request_json(request, NULL, error);
    return json ? record_from_json(type, json, error) : NULL;
}

static Claim *read_claim(const Request *request, GError **error)
{
    g_autoptr(Claim) claim = read_record(request, &claim_type, error);
    if (!claim || (claim->worker && *claim->worker && strlen(claim->worker) <= MOST_NAME_BYTES))
        return g_steal_pointer(&claim);
    g_set_error(error, CULPRIT_ERROR, CULPRIT_ERROR_INVALID, "`worker` must be a name of 1 to %d bytes",
                MOST_NAME_BYTES);
    return NULL;
}

/* Builds must not be kept for this worker, and one that it was woken for goes to another. */
static void withdraw_claim(Request *request)
{
    g_autoptr(Claim) claim = read_claim(request, NULL);
    fleet_see(request->app->fleet, claim, request->caller.token, 0);
    queue_wake_workers(request->app, claim->lane);
}

static Response *claim_job(Request *request)
{
    App *app = request->app;
    gint64 token = request->caller.token;
    g_autoptr(GError) error = NULL;
    g_autoptr(Claim) claim = read_claim(request, &error);
    GTimeSpan wait = 0;
    if (!claim || !request_wait(request, &wait, &error))
        return response_error(request, error);
    /* A job that was handed to a worker who has left would wait out its lease. */
    if (request_hung_up(request)) {
        withdraw_claim(request);
        return response_empty(MHD_HTTP_NO_CONTENT);
    }
    if (!*request_note(request)) {
        *request_note(request) = g_strdup("seen");
        request_on_leaving(request, withdraw_claim);
        fleet_see(app->fleet, claim, token, wait + app->settings->lease_seconds * G_TIME_SPAN_SECOND);
    }
    gboolean may_wait = request_watch(request, lane_names[claim->lane]);
    g_autoptr(Job) job = NULL;
    if (!lease_grant(app, claim, token, &job, &error))
        return response_error(request, error);
    if (job)
        return response_json(MHD_HTTP_OK, json_exact(record_to_json(job)));
    return may_wait ? response_later() : response_empty(MHD_HTTP_NO_CONTENT);
}

static Ticket ticket_of(const Request *request)
{
    const char *secret = request_header(request, PROTOCOL_LEASE_HEADER);
    return (Ticket){ request_param(request, "job"), secret ? secret : "", request->caller.token };
}

static Response *answer(Request *request, LeaseStatus status, const GError *error)
{
    if (status == LEASE_LOST)
        return response_problem(request, MHD_HTTP_CONFLICT,
                                "this job is not yours: its lease ran out, or the build was cancelled or deleted");
    return status == LEASE_HELD ? response_empty(MHD_HTTP_NO_CONTENT) : response_error(request, error);
}

static Response *get_upload(Request *request)
{
    const Ticket ticket = ticket_of(request);
    g_autoptr(Lease) lease = lease_find(request->db, ticket.job, ticket.secret, ticket.token);
    return lease && !lease->concluded ? download_upload_of(request, lease->build) : answer(request, LEASE_LOST, NULL);
}

static Response *heartbeat(Request *request)
{
    const Ticket ticket = ticket_of(request);
    g_autoptr(GError) error = NULL;
    g_autoptr(Progress) progress = request->body->len ? read_record(request, &progress_type, &error) : NULL;
    LeaseStatus status = error ? LEASE_ERROR : lease_renew(request->app, &ticket, progress, &error);
    return answer(request, status, error);
}

static Response *conclude(Request *request)
{
    const Ticket ticket = ticket_of(request);
    g_autoptr(GError) fault = NULL;
    g_autoptr(GError) error = NULL;
    g_autoptr(Conclusion) conclusion = read_record(request, &conclusion_type, &fault);
    /* Another try would send the same, so the build ends here. */
    if (!conclusion || !conclusion_check(conclusion, &fault)) {
        record_free(conclusion);
        conclusion = record_new(&conclusion_type);
        conclusion->error = g_strconcat("its worker's result was refused: ", fault->message, NULL);
    }
    LeaseStatus status = lease_conclude(request->app, &ticket, conclusion, &error);
    return status == LEASE_HELD && fault ? response_error(request, fault) : answer(request, status, error);
}

static Response *put_log(Request *request)
{
    const Ticket ticket = ticket_of(request);
    g_autoptr(GError) error = NULL;
    LeaseStatus status = lease_take_log(request->app, &ticket, request->log, &error);
    return answer(request, status, error);
}

static Response *release(Request *request)
{
    const Ticket ticket = ticket_of(request);
    g_autoptr(GError) error = NULL;
    LeaseStatus status = lease_release(request->app, &ticket, &error);
    return answer(request, status, error);
}

const Route worker_routes[] = {
    { "POST", "/api/v1/worker/claim", ACCESS_WORKER, BODY_SMALL, claim_job },
    { "GET", "/api/v1/worker/jobs/:job/uploads/:position", ACCESS_WORKER, BODY_NONE, get_upload },
    { "POST", "/api/v1/worker/jobs/:job/heartbeat", ACCESS_WORKER, BODY_LARGE, heartbeat },
    { "POST", "/api/v1/worker/jobs/:job/conclusion", ACCESS_WORKER, BODY_LARGE, conclude },
    { "PUT", "/api/v1/worker/jobs/:job/log", ACCESS_WORKER, BODY_LOG, put_log },
    { "POST", "/api/v1/worker/jobs/:job/release", ACCESS_WORKER, BODY_NONE, release },
    { 0 },
};
