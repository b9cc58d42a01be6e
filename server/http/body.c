#include "server/http/body.h"

#include "server/http/form.h"
#include "server/http/gate.h"

/* Linux's default for vm.dirty_expire_centisecs. */
#define KERNEL_WRITES_WITHIN (30 * G_TIME_SPAN_SECOND)

static gint64 most_bytes(const Exchange *exchange)
{
    switch (exchange->route->body) {
    case BODY_SUBMISSION:
        return exchange->request.app->settings->max_upload;
    case BODY_LOG:
        return G_MAXINT64; /* the worker has bounded what it unpacked, and the disk's reserve still holds */
    case BODY_LARGE:
        return 64 << 20;
    default:
        return 1 << 20;
    }
}

static gboolean check_size(const Exchange *exchange, gint64 size, GError **error)
{
    if (size <= most_bytes(exchange))
        return TRUE;
    g_autofree char *most = g_format_size_full((guint64)most_bytes(exchange), G_FORMAT_SIZE_IEC_UNITS);
    g_set_error(error, CULPRIT_ERROR, CULPRIT_ERROR_LIMIT, "the body is larger than the limit of %s%s", most,
                exchange->route->body == BODY_SUBMISSION ? " (--max-upload): compress it, or send less" : "");
    return FALSE;
}

static Response *open_submission(Exchange *exchange)
{
    Request *request = &exchange->request;
    Response *refusal = gate_admit_build(request);
    if (refusal)
        return refusal;
    g_autoptr(GError) error = NULL;
    request->submission = submission_new();
    GTimeSpan wait = 0;
    request->submission->waits_long = request_wait(request, &wait, NULL) && wait >= KERNEL_WRITES_WITHIN;
    for (const SubmitField *field = submit_fields; field->name; field++) {
        const char *value = request_value(request, field->name);
        if (value && !submission_set_field(request->submission, field, value, -1, &error))
            return response_error(request, error);
    }
    exchange->form = form_new(request->app, request->submission, request_header(request, "Content-Type"),
                              request_value(request, "name"), &error);
    return exchange->form ? NULL : response_error(request, error);
}

Response *body_open(Exchange *exchange)
{
    Request *request = &exchange->request;
    g_autoptr(GError) error = NULL;
    if (!check_size(exchange, exchange_length(exchange), &error))
        return response_error(request, error);
    if (exchange->route->body == BODY_SUBMISSION)
        return open_submission(exchange);
    if (exchange->route->body == BODY_LOG)
        request->log = log_draft_new(request->app->blobs);
    else if (exchange->route->body != BODY_NONE)
        request->body = g_string_new("");
    return NULL;
}

gboolean body_write(Exchange *exchange, const char *data, gsize size, GError **error)
{
    Request *request = &exchange->request;
    if (!check_size(exchange, exchange->received, error))
        return FALSE;
    if (exchange->form)
        return form_write(exchange->form, data, size, error);
    if (request->log)
        return log_draft_write(request->log, data, size, error);
    if (request->body)
        g_string_append_len(request->body, data, (gssize)size);
    return TRUE;
}

gboolean body_finish(Exchange *exchange, GError **error)
{
    g_autoptr(Form) form = g_steal_pointer(&exchange->form);
    if (exchange->request.log)
        return log_draft_finish(exchange->request.log, error);
    return !form || form_finish(form, error);
}

void body_free(Exchange *exchange)
{
    Request *request = &exchange->request;
    g_clear_pointer(&exchange->form, form_free);
    g_clear_pointer(&request->submission, submission_free);
    g_clear_pointer(&request->log, log_draft_free);
    if (request->body)
        g_string_free(g_steal_pointer(&request->body), TRUE);
}
