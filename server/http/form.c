#include "server/http/form.h"

#include <string.h>

#include "server/http/multipart.h"
#include "server/store/blobs.h"

/* Small uploads are held in memory, but no more of one submission than this. */
#define MOST_HELD_BYTES ((gsize)1 << 20)
#define MOST_NAME_BYTES 1024

struct Form {
    App *app;
    Submission *submission;
    Multipart *multipart; /* NULL for a bare body */
    gsize held;

    /* The part that is arriving: an upload, or else a field. */
    Upload *upload;
    BlobDraft *draft;
    const SubmitField *field;
    GString *value;
};

static gboolean begin_upload(Form *form, UploadField field, const char *name, GError **error)
{
    gint64 most = form->app->settings->max_files;
    if (form->submission->uploads->len >= most) {
        g_set_error(error, CULPRIT_ERROR, CULPRIT_ERROR_LIMIT,
                    "a build takes at most %" G_GINT64_FORMAT " files (--max-files): pack them into one archive", most);
        return FALSE;
    }
    if (name && strlen(name) > MOST_NAME_BYTES) {
        g_set_error(error, CULPRIT_ERROR, CULPRIT_ERROR_INVALID, "the file name %.60s... is longer than %d bytes", name,
                    MOST_NAME_BYTES);
        return FALSE;
    }
    form->upload = record_new(&upload_type);
    form->upload->field = field;
    form->upload->name = name && *name ? g_utf8_make_valid(name, -1) : NULL;
    form->draft = blob_draft_new(form->app->blobs, MIN(BLOB_INLINE_BYTES, MOST_HELD_BYTES - form->held));
    if (!form->submission->waits_long)
        blob_draft_write_through(form->draft);
    return TRUE;
}

static gboolean begin_part(gpointer data, const char *name, const char *filename, GError **error)
{
    Form *form = data;
    for (UploadField field = UPLOAD_LOG; field <= UPLOAD_FILE; field++)
        if (strcmp(name, upload_field_names[field]) == 0)
            return begin_upload(form, field, filename, error);
    g_string_truncate(form->value, 0);
    form->field = submit_field_find(name, error);
    return form->field != NULL;
}

static gboolean write_part(gpointer data, const char *bytes, gsize size, GError **error)
{
    Form *form = data;
    if (form->draft)
        return blob_draft_write(form->draft, bytes, size, error);
    g_string_append_len(form->value, bytes, (gssize)size);
    return submit_field_check_size(form->field, form->value->len, error);
}

static gboolean end_part(gpointer data, GError **error)
{
    Form *form = data;
    if (!form->draft)
        return submission_set_field(form->submission, form->field, form->value->str, (gssize)form->value->len, error);
    g_autoptr(Upload) upload = g_steal_pointer(&form->upload);
    g_autoptr(BlobDraft) draft = g_steal_pointer(&form->draft);
    upload->size = blob_draft_size(draft);
    upload->hash = g_strdup(blob_draft_finish(draft, error));
    if (!upload->hash)
        return FALSE;
    /* A browser sends the inputs that were left empty too. An empty file of a project still counts. */
    if (upload->size == 0 && (!upload->name || upload->field != UPLOAD_FILE))
        return TRUE;
    if ((gsize)upload->size <= MIN(BLOB_INLINE_BYTES, MOST_HELD_BYTES - form->held))
        form->held += (gsize)upload->size;
    g_ptr_array_add(form->submission->uploads, g_steal_pointer(&upload));
    g_ptr_array_add(form->submission->drafts, g_steal_pointer(&draft));
    return TRUE;
}

Form *form_new(App *app, Submission *submission, const char *content_type, const char *name, GError **error)
{
    static const PartSink sink = { begin_part, write_part, end_part };
    g_autoptr(Form) form = g_new(Form, 1);
    *form = (Form){ .app = app, .submission = submission, .value = g_string_new("") };
    g_atomic_int_inc(&app->uploading);
    if (!multipart_is_type(content_type))
        return begin_upload(form, UPLOAD_UNDECLARED, name, error) ? g_steal_pointer(&form) : NULL;
    form->multipart = multipart_new(content_type, &sink, form, error);
    return form->multipart ? g_steal_pointer(&form) : NULL;
}

gboolean form_write(Form *form, const char *data, gsize size, GError **error)
{
    return form->multipart ? multipart_write(form->multipart, data, size, error) : write_part(form, data, size, error);
}

gboolean form_finish(Form *form, GError **error)
{
    return form->multipart ? multipart_finish(form->multipart, error) : end_part(form, error);
}

void form_free(Form *form)
{
    g_clear_pointer(&form->multipart, multipart_free);
    g_clear_pointer(&form->draft, blob_draft_free);
    record_free(form->upload);
    g_atomic_int_add(&form->app->uploading, -1);
    g_string_free(form->value, TRUE);
    g_free(form);
}
