#include "worker/supervisor/job/client.h"

#include <curl/curl.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "common/files.h"
#include "common/regex.h"

enum {
    CONNECT_SECONDS = 10,
    MOST_ANSWER_BYTES = 64 << 20,
    BUFFER_BYTES = 512 << 10,
};

struct Client {
    const WorkerSettings *settings;
    CURLM *multi; /* it keeps the connection, and lets a wait end early */
    CURL *easy;
    gboolean is_local; /* then no proxy is asked */
    struct curl_slist *headers;
    GString *answer;
    int file; /* what a successful answer goes to, or a body comes from; else -1 */
    gint64 offset;
    BlockWriter download;
    char *trouble;
    char complaint[CURL_ERROR_SIZE];
};

static struct curl_blob certificates;

/* A worker that was built on one distribution runs on others, which keep their certificates elsewhere. */
static const char *find_certificates(const WorkerSettings *settings)
{
    const char *named[] = { settings->ca_cert, g_getenv("CURL_CA_BUNDLE"), g_getenv("SSL_CERT_FILE") };
    static const char *const usual[] = { "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                                         "/etc/ssl/ca-bundle.pem" };
    for (size_t i = 0; i < G_N_ELEMENTS(named); i++)
        if (named[i] && *named[i])
            return named[i];
    for (size_t i = 0; i < G_N_ELEMENTS(usual); i++)
        if (access(usual[i], R_OK) == 0)
            return usual[i];
    return NULL;
}

gboolean client_prepare(const WorkerSettings *settings, GError **error)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    const char *path = g_str_has_prefix(settings->server, "https:") ? find_certificates(settings) : NULL;
    return !path || g_file_get_contents(path, (char **)&certificates.data, &certificates.len, error);
}

Client *client_new(const WorkerSettings *settings)
{
    Client *client = g_new(Client, 1);
    *client = (Client){
        .settings = settings, .multi = curl_multi_init(), .easy = curl_easy_init(), .answer = g_string_new("")
    };
    client->is_local = regex_finds("^https?://(127\\.[\\d.]+|localhost|\\[::1\\])([:/]|$)", settings->server);
    return client;
}

void client_free(Client *client)
{
    curl_easy_cleanup(client->easy);
    curl_multi_cleanup(client->multi);
    curl_slist_free_all(client->headers);
    g_string_free(client->answer, TRUE);
    g_free(client->trouble);
    g_free(client);
}

const char *client_trouble(const Client *client)
{
    return client->trouble;
}

static long status_of(const Client *client)
{
    long status = 0;
    curl_easy_getinfo(client->easy, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

static size_t keep_answer(char *bytes, G_GNUC_UNUSED size_t one, size_t size, void *data)
{
    Client *client = data;
    g_string_append_len(client->answer, bytes, (gssize)size);
    return client->answer->len <= MOST_ANSWER_BYTES ? size : 0;
}

static gboolean check_written(Client *client, gboolean written)
{
    if (!written)
        text_take(&client->trouble, g_strdup_printf("the worker cannot keep the upload: %s", g_strerror(errno)));
    return written;
}

static size_t write_file(char *bytes, size_t one, size_t size, void *data)
{
    Client *client = data;
    if (status_of(client) != 200)
        return keep_answer(bytes, one, size, data);
    return check_written(client, block_writer_add(&client->download, bytes, size)) ? size : 0;
}

static size_t read_file(char *bytes, G_GNUC_UNUSED size_t one, size_t size, void *data)
{
    Client *client = data;
    ssize_t got = pread(client->file, bytes, size, client->offset);
    client->offset += MAX(got, 0);
    return got < 0 ? CURL_READFUNC_ABORT : (size_t)got;
}

static void add_header(Client *client, const char *start, const char *value)
{
    g_autofree char *line = g_strconcat(start, value, NULL);
    if (value)
        client->headers = curl_slist_append(client->headers, line);
}

static void begin(Client *client, const Call *call, const char *content_type, int file)
{
    const WorkerSettings *settings = client->settings;
    CURL *easy = client->easy;
    curl_easy_reset(easy);
    g_clear_pointer(&client->headers, curl_slist_free_all);
    g_clear_pointer(&client->trouble, g_free);
    g_string_truncate(client->answer, 0);
    client->complaint[0] = '\0';
    client->file = file;
    client->offset = 0;
    add_header(client, "Authorization: Bearer ", settings->token);
    add_header(client, PROTOCOL_LEASE_HEADER ": ", call->job ? call->job->lease : NULL);
    add_header(client, "Content-Type: ", content_type);
    add_header(client, "Expect:", "");

    g_autofree char *url =
        call->job ? g_strconcat(settings->server, "/api/v1/worker/jobs/", call->job->id, "/", call->route, NULL)
                  : g_strconcat(settings->server, "/api/v1/worker/", call->route, NULL);
    curl_easy_setopt(easy, CURLOPT_URL, url);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, client->headers);
    curl_easy_setopt(easy, CURLOPT_USERAGENT, "culprit-worker/" CULPRIT_VERSION);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(easy, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(easy, CURLOPT_LOW_SPEED_TIME, (long)call->seconds);
    curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, (long)BUFFER_BYTES);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, client->complaint);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, keep_answer);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, client);
    if (certificates.data)
        curl_easy_setopt(easy, CURLOPT_CAINFO_BLOB, &certificates);
    if (client->is_local)
        curl_easy_setopt(easy, CURLOPT_NOPROXY, "*");
}

static CURLcode transfer(Client *client, int abort)
{
    struct curl_waitfd aborted = { .fd = abort, .events = CURL_WAIT_POLLIN };
    int running = 1;
    curl_multi_add_handle(client->multi, client->easy);
    while (curl_multi_perform(client->multi, &running) == CURLM_OK && running && !aborted.revents)
        curl_multi_poll(client->multi, &aborted, abort >= 0, 1000, NULL);
    const CURLMsg *message = curl_multi_info_read(client->multi, &running);
    CURLcode code = message ? message->data.result : CURLE_ABORTED_BY_CALLBACK;
    curl_multi_remove_handle(client->multi, client->easy);
    return code;
}

static Reply reply_of(long status)
{
    if (status / 100 == 2)
        return REPLY_OK;
    if (status == 409)
        return REPLY_LOST;
    if (status == 401 || status == 403)
        return REPLY_DENIED;
    return status >= 500 || status == 429 || status == 408 ? REPLY_UNREACHABLE : REPLY_REFUSED;
}

static Reply finish(Client *client, const Call *call)
{
    CURLcode code = transfer(client, call->abort);
    if (client->trouble)
        return REPLY_REFUSED;
    if (code != CURLE_OK) {
        client->trouble = g_strdup(client->complaint[0] ? client->complaint : curl_easy_strerror(code));
        return code == CURLE_ABORTED_BY_CALLBACK ? REPLY_ABORTED : REPLY_UNREACHABLE;
    }
    Reply reply = reply_of(status_of(client));
    if (reply != REPLY_OK) {
        g_autoptr(json_t) problem = json_loadb(client->answer->str, client->answer->len, 0, NULL);
        const char *detail = json_string_value(json_object_get(problem, "detail"));
        client->trouble =
            g_strdup_printf("the server answered %ld%s%s", status_of(client), detail ? ": " : "", detail ? detail : "");
    }
    return reply;
}

Reply client_post(Client *client, const Call *call, gconstpointer record, json_t **answer)
{
    g_autoptr(json_t) json = record ? record_to_json(record) : json_object();
    g_autofree char *body = json_dumps(json, JSON_COMPACT);
    begin(client, call, "application/json", -1);
    curl_easy_setopt(client->easy, CURLOPT_POSTFIELDS, body);
    Reply reply = finish(client, call);
    if (answer)
        *answer = reply == REPLY_OK ? json_loadb(client->answer->str, client->answer->len, 0, NULL) : NULL;
    return reply;
}

Reply client_download(Client *client, const Call *call, int to)
{
    begin(client, call, NULL, to);
    /* Another try writes the same bytes again, so one who reads them meanwhile is not disturbed. */
    if (lseek(to, 0, SEEK_SET) != 0)
        client->trouble = g_strdup(g_strerror(errno));
    curl_easy_setopt(client->easy, CURLOPT_WRITEFUNCTION, write_file);
    client->download = (BlockWriter){ .fd = to };
    Reply reply = finish(client, call);
    if (reply == REPLY_OK && !check_written(client, block_writer_flush(&client->download)))
        reply = REPLY_REFUSED;
    block_writer_clear(&client->download);
    return reply;
}

Reply client_upload(Client *client, const Call *call, int from, gint64 size)
{
    begin(client, call, "text/plain; charset=utf-8", from);
    curl_easy_setopt(client->easy, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(client->easy, CURLOPT_UPLOAD_BUFFERSIZE, (long)BUFFER_BYTES);
    curl_easy_setopt(client->easy, CURLOPT_INFILESIZE_LARGE, (curl_off_t)size);
    curl_easy_setopt(client->easy, CURLOPT_READFUNCTION, read_file);
    curl_easy_setopt(client->easy, CURLOPT_READDATA, client);
    return finish(client, call);
}
