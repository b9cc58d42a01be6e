#include "worker/trial/advance.h"

#include "worker/remedy/remedy.h"
#include "worker/source/index.h"

static gboolean says_the_same(const Message *a, const Message *b)
{
    if (a->kind != b->kind || a->weight != b->weight)
        return FALSE;
    if (a->symbol || a->value)
        return g_strcmp0(a->symbol, b->symbol) == 0 && (a->symbol || g_strcmp0(a->value, b->value) == 0);
    return g_strcmp0(a->text, b->text) == 0;
}

gboolean advance_complains(const Evidence *evidence, const Message *complaint)
{
    EACH (const Message, message, evidence->messages)
        if (says_the_same(complaint, message))
            return TRUE;
    return FALSE;
}

gboolean advance_blames_new_line(const Draft *before, const Evidence *evidence)
{
    EACH (const Message, message, evidence->sources ? evidence->messages : NULL) {
        if (message->weight != WEIGHT_ERROR)
            continue;
        const SourceFile *file = source_of_message(evidence, message);
        if (!file || message->kind != MESSAGE_COMPILE_ERROR ||
            (message_cause(message) != CAUSE_UNKNOWN && message_cause(message) != CAUSE_NOT_GPU_RELATED))
            return FALSE;
        guint start = 0;
        for (gint64 line = 1; line < message->file_line && start < file->size; line++)
            start = source_file_next_line(file, start);
        g_autofree char *text = g_strndup(file->text + start, strcspn(file->text + start, "\r\n"));
        g_autoptr(GString) old = draft_read(before, file->path);
        return !old || !strstr(old->str, text);
    }
    return FALSE;
}

static gboolean complaint_remains(const Attempt *before, const Attempt *after)
{
    const Message *complaint = evidence_message(before->evidence, attempt_finding(before));
    if (complaint)
        return advance_complains(after->evidence, complaint);
    return g_strcmp0(attempt_finding(before)->summary, attempt_finding(after)->summary) == 0;
}

/* A step is known across builds by what it makes. */
static gboolean passes_in(const Evidence *evidence, const Command *step)
{
    const Command *same = step && command_output(step) ? evidence_maker(evidence, command_output(step)) : NULL;
    return same && same->status == 0;
}

static gboolean brings_code(const Remedy *remedy)
{
    return remedy_has(remedy, CHANGE_ADD_INPUT) || remedy_has(remedy, CHANGE_ADD_SOURCE) ||
           remedy_has(remedy, CHANGE_ADD_LIBRARY) || remedy_has(remedy, CHANGE_ADD_STEP) ||
           remedy_has(remedy, CHANGE_EDIT_FILE) || remedy_has(remedy, CHANGE_DEVICE_LINK);
}

/* The step that failed fails again, with other words. */
static gboolean may_be_caused_by(const Remedy *remedy, const Attempt *before, const Attempt *after)
{
    const Finding *finding = attempt_finding(after);
    const Message *message = evidence_message(after->evidence, finding);
    if (!message || (finding->cause == CAUSE_UNKNOWN && !remedy->sure))
        return TRUE;
    if (advance_complains(before->evidence, message))
        return FALSE;
    switch (message->kind) {
    case MESSAGE_COMPILE_ERROR:
        return remedy->sure ? advance_blames_new_line(before->draft, after->evidence)
                            : remedy_has(remedy, CHANGE_EDIT_FILE) || remedy_has(remedy, CHANGE_COMPILE_AS_CUDA);
    case MESSAGE_DUPLICATE_DEVICE:
    case MESSAGE_DUPLICATE_HOST:
        return brings_code(remedy);
    case MESSAGE_FLAG_REJECTED:
        return remedy->cause != CAUSE_BAD_FLAG && !remedy_has(remedy, CHANGE_DROP_ARCH);
    default:
        return finding->cause == CAUSE_TOOLKIT_INCOMPLETE && !remedy->sure;
    }
}

gboolean advance_rejects_our_flag(const Attempt *before, const Attempt *after)
{
    const Message *message = evidence_message(after->evidence, attempt_finding(after));
    return message && message->kind == MESSAGE_FLAG_REJECTED && message->value &&
           draft_adds(before->draft, after->draft, message->value);
}

Advance advance_judge(const Attempt *before, const Remedy *remedy, const Attempt *after)
{
    if (after->result->timed_out || after->result->limit)
        return ADVANCE_NONE;
    const Command *failed_before = evidence_failed_command(before->evidence);
    const Command *failed_after = evidence_failed_command(after->evidence);
    if (passes_in(after->evidence, failed_before))
        return advance_rejects_our_flag(before, after) ? ADVANCE_SIDEWAYS : ADVANCE_AHEAD;
    if (complaint_remains(before, after))
        return ADVANCE_NONE;
    if (after->evidence->passed)
        return ADVANCE_AHEAD;
    /* Offload that was turned off hides the faults of the device code, and they are the user's. */
    if (remedy_turns_offload_on(remedy) && finding_symbol(attempt_finding(after)))
        return ADVANCE_AHEAD;
    gboolean began = after->evidence->commands->len || after->evidence->accounts->len;
    /* An old object had only stood in for a compile. */
    gboolean went_back = passes_in(before->evidence, failed_after) && !remedy_has(remedy, CHANGE_DELETE);
    if (before->evidence->passed || went_back || (failed_before && !failed_after && !(remedy->sure && began)))
        return ADVANCE_SIDEWAYS;
    return may_be_caused_by(remedy, before, after) ? ADVANCE_SIDEWAYS : ADVANCE_AHEAD;
}

gboolean advance_ran_the_same(const Attempt *before, const Attempt *after)
{
    EACH (const Command, command, after->evidence->commands) {
        const char *output = command_output(command);
        const Command *same = output ? evidence_maker(before->evidence, output) : NULL;
        if (!same || !g_strv_equal((const char *const *)same->argv, (const char *const *)command->argv))
            return FALSE;
    }
    return TRUE;
}
