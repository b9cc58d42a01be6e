#include "worker/log/collector.h"

#include <string.h>

#include "worker/log/match.h"
#include "worker/log/prose.h"

#define ERRORS_MOST 2500
#define ERRORS_MET_MOST 20000
#define LESSER_PER_RULE_MOST 50
#define TEAM_MESSAGES_MOST 200
#define TEAM_OVERRUNS_MOST 20
#define FIELD_MOST 4096
#define BYTES_MOST ((gsize)2 * 1024 * 1024)
/* How many lines a lead or a tail may stand from its message. */
#define CONTEXT_REACH 6

typedef struct {
    const TeamRule *rule;
    Regex *pattern;
    guint messages;
} TeamPattern;

struct Collector {
    GPtrArray *messages;
    GArray *team;     /* TeamPattern */
    GHashTable *seen; /* hashes of the messages kept */
    guint *kept;      /* for each rule, how many lesser messages */
    guint errors;
    guint errors_met;
    gsize bytes; /* in the errors kept */
    Message *lead;
    Message *last; /* borrowed; NULL if the last message was not kept */
};

Collector *collector_new(GPtrArray *messages, const GPtrArray *team_rules)
{
    Collector *collector = g_new0(Collector, 1);
    collector->messages = messages;
    collector->team = g_array_new(FALSE, FALSE, sizeof(TeamPattern));
    collector->seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    collector->kept = g_new0(guint, rules_all()->len);
    EACH (const TeamRule, rule, team_rules) {
        TeamPattern team = { rule, rule->pattern ? regex_new(rule->pattern, NULL) : NULL, 0 };
        if (team.pattern)
            g_array_append_val(collector->team, team);
    }
    return collector;
}

void collector_free(Collector *collector)
{
    if (!collector)
        return;
    for (guint i = 0; i < collector->team->len; i++)
        regex_free(g_array_index(collector->team, TeamPattern, i).pattern);
    g_array_unref(collector->team);
    g_hash_table_unref(collector->seen);
    g_free(collector->kept);
    message_free(collector->lead);
    g_free(collector);
}

gboolean collector_has_team_rules(const Collector *collector)
{
    return collector->team->len > 0;
}

gboolean collector_is_full(const Collector *collector)
{
    return collector->errors >= ERRORS_MOST || collector->errors_met >= ERRORS_MET_MOST ||
           collector->bytes >= BYTES_MOST;
}

/* Gives `message` the fields that it lacks and `context` has. */
static void message_complete(Message *message, Message *context)
{
    if (!message->file && !message->file_line)
        message->file_line = context->file_line;
    for (const MessageText *field = message_texts; field->name; field++)
        if (!*message_text(message, field))
            *message_text(message, field) = g_strdup(*message_text(context, field));
}

static void message_bound(Message *message)
{
    for (const MessageText *field = message_texts; field->name; field++) {
        char **text = message_text(message, field);
        if (*text && strlen(*text) > FIELD_MOST)
            text_take(text, text_valid(*text, FIELD_MOST));
    }
}

/* lld names one definition after the other. */
static void collector_add_tail(Collector *collector, const Rule *rule, Message *tail)
{
    Message *last = collector->last;
    if (!last || tail->line - last->line > CONTEXT_REACH)
        return;
    if (last->kind == MESSAGE_DUPLICATE_HOST && last->input && !last->other_input && !tail->other_input)
        tail->other_input = g_steal_pointer(&tail->input);
    message_complete(last, tail);
    if (last->team_rule)
        return;
    if (rule->weight == WEIGHT_WARNING && last->weight == WEIGHT_ERROR && tail->line - last->line <= 2)
        last->weight = WEIGHT_WARNING;
    else if (rule->causes && last->kind == MESSAGE_COMPILE_ERROR)
        rule_set_causes(last, rule->causes);
    else if (last->kind == MESSAGE_UNDEFINED_HOST)
        rule_classify(last);
}

/* Parallel jobs and several architectures repeat a message, and ld repeats it for each call. */
static gboolean collector_is_new(Collector *collector, const Message *message)
{
    gboolean by_symbol = message->symbol && message->input && message->kind == MESSAGE_UNDEFINED_HOST;
    g_autofree char *identity =
        g_strjoin("\n", by_symbol ? message->symbol : message->text, message->input ? message->input : "", NULL);
    return g_hash_table_add(collector->seen, g_compute_checksum_for_string(G_CHECKSUM_MD5, identity, -1));
}

static gboolean collector_has_room(Collector *collector, const Match *match)
{
    if (match->rule->weight != WEIGHT_ERROR)
        return collector->kept[match->rank] < LESSER_PER_RULE_MOST;
    collector->errors_met++;
    return !collector_is_full(collector);
}

static void collector_add(Collector *collector, const Match *match, Message *message)
{
    const Rule *rule = match->rule;
    Message *lead = collector->lead;
    if (lead && message->line - lead->line <= CONTEXT_REACH && rule->weight != WEIGHT_TRAILER &&
        (lead->kind == MESSAGE_COMPILE_ERROR) == (message->kind == MESSAGE_COMPILE_ERROR)) {
        message_complete(message, lead);
        lead->line = message->line;
    }
    collector->last = NULL;
    if (!collector_has_room(collector, match) || !collector_is_new(collector, message)) {
        message_free(message);
        return;
    }
    message->weight = rule->weight;
    message->gloss = rule->gloss;
    if (rule->causes)
        rule_set_causes(message, rule->causes);
    else
        rule_classify(message);
    if (!rule->in_binding)
        rule_apply_facts(message);
    prose_weigh(message);
    collector->kept[match->rank]++;
    if (rule->weight == WEIGHT_ERROR) {
        collector->errors++;
        collector->bytes += strlen(message->text) + (message->symbol ? strlen(message->symbol) : 0);
    }
    g_ptr_array_add(collector->messages, message);
    collector->last = message;
}

static void collector_take(Collector *collector, const Match *match, gint64 line)
{
    g_autoptr(Message) message = match->message;
    message->line = line;
    message_bound(message);
    if (match->rule->role == ROLE_MESSAGE) {
        collector_add(collector, match, g_steal_pointer(&message));
    } else if (match->rule->role == ROLE_TAIL) {
        collector_add_tail(collector, match->rule, message);
    } else if (match->rule->role == ROLE_LEAD) {
        message_free(collector->lead);
        collector->lead = g_steal_pointer(&message);
    }
}

/* The message keeps the kind and the fields that our own rule found on the line, so that remedies still work. */
static void collector_apply_team_rules(Collector *collector, const Line *line)
{
    for (guint i = 0; line->length && i < collector->team->len; i++) {
        TeamPattern *team = &g_array_index(collector->team, TeamPattern, i);
        if (team->messages >= TEAM_MESSAGES_MOST || regex_overruns(team->pattern) >= TEAM_OVERRUNS_MOST ||
            !regex_match_from(team->pattern, line->text, line->length, 0))
            continue;
        Message *message = collector->last;
        if (!message || message->line != line->number) {
            message = match_message(team->pattern, MESSAGE_OTHER, line->text);
            message->line = line->number;
            message_bound(message);
            g_ptr_array_add(collector->messages, message);
        }
        message->team_rule = team->rule;
        message->weight = WEIGHT_ERROR;
        message->gloss = NULL;
        rule_set_causes(message, cause_id(team->rule->cause));
        team->messages++;
        return;
    }
}

static char *lines_above(const Lines *lines, guint index)
{
    enum {
        MOST = 2
    };
    GString *above = g_string_new("");
    for (guint taken = 0; index-- > 0 && taken < MOST;) {
        const Line *line = &g_array_index(lines->items, Line, index);
        g_string_append_len(above, line->text, (gssize)MIN(line->length, FIELD_MOST));
        taken += line->length > 0;
    }
    return g_string_free(above, FALSE);
}

void collector_read(Collector *collector, const Lines *lines)
{
    for (guint index = 0, next = 0; index < lines->items->len; index++) {
        const Line *line = &g_array_index(lines->items, Line, index);
        if (index == next) {
            Match match = match_at(lines, index);
            if (match.rule && match.rule->weight == WEIGHT_TRAILER)
                match.message->above = lines_above(lines, index);
            if (match.rule)
                collector_take(collector, &match, line->number);
            next += match.lines;
        }
        collector_apply_team_rules(collector, line);
    }
}

void collector_read_for_team(Collector *collector, const Lines *lines)
{
    for (guint index = 0; index < lines->items->len; index++)
        collector_apply_team_rules(collector, &g_array_index(lines->items, Line, index));
}
