/* Architectures in flags and in lists of numbers: each is followed to the digits that a person wrote. */
#include <string.h>

#include "worker/buildsys/text/flag_list.h"

#include "common/regex.h"
#include "worker/model/tools/spelling.h"

#define ARCH_FLAGS " -arch --gpu-architecture "
#define CODE_FLAGS " -code --gpu-code "
#define CUBIN_CODE "code=\\W*\\Ksm_"

/* An architecture's number within a word. */
typedef struct {
    const Flag *flag;
    gsize start; /* in the flag's last word */
    gsize end;   /* after a suffix such as the a of 90a */
    int number;
    char suffix;
    gboolean cubin; /* the forms in which its code is kept */
    gboolean ptx;
} Mention;

gboolean flag_names_arch(const Flag *flag)
{
    return flag_is_among(flag, " -arch --gpu-architecture -code --gpu-code -gencode --generate-code --offload-arch "
                               "--cuda-gpu-arch -gpu -ta -Mcuda ") ||
           (flag->text[0] == '-' && strstr(flag->text, "=sm_"));
}

gboolean flag_swallows(const Flag *flag)
{
    return flag_names_arch(flag) && regex_finds(SWALLOWED_WORD, flag->text);
}

Span flag_meant_place(const Flag *flag)
{
    return place_listed(flag->first, flag_swallows(flag) ? flag->first : flag->last);
}

gboolean flag_replace(Edits *edits, const Flag *flag, Span span, const char *words)
{
    g_autofree char *written = span.script ? span_text(span) : NULL;
    return (!flag_swallows(flag) || g_strcmp0(written, flag->text) == 0) && edits_replace_words(edits, span, words);
}

char *flag_unset_arch_variable(const Flag *flag, const Change *change, char **value)
{
    Span span = flag_meant_place(flag);
    if (!span.script || !flag_names_arch(flag) || !(flag_swallows(flag) || regex_finds("[_=]\\z", flag->text)))
        return NULL;
    *value = regex_capture(g_str_has_suffix(flag->text, "_") ? "_(\\d+)\\z" : "\\A-arch=(\\w+)", change->replacement);
    g_autofree char *name = regex_capture("\\A *\\$[({](\\w+)[)}]", span.script->bytes + span.end);
    g_autofree char *setting = name ? g_strdup_printf("\\b%s *[:?+]*=|(?i:set) *\\( *%s\\b", name, name) : NULL;
    return name && *value && !regex_finds(setting, span.script->bytes) ? g_steal_pointer(&name) : NULL;
}

static gboolean follows(const char *text, gsize at, const char *prefix)
{
    return at >= strlen(prefix) && g_str_has_prefix(text + at - strlen(prefix), prefix);
}

/* "86", "8.6" or "90a", from `start` on. */
static Mention read_number(const Flag *flag, gsize start)
{
    const char *text = flag->last->text;
    Mention mention = { .flag = flag, .start = start, .end = start };
    for (; mention.number < 1000 && (g_ascii_isdigit(text[mention.end]) || text[mention.end] == '.'); mention.end++)
        if (text[mention.end] != '.')
            mention.number = mention.number * 10 + g_ascii_digit_value(text[mention.end]);
    if (text[mention.end] == 'a' || text[mention.end] == 'f')
        mention.suffix = text[mention.end++];
    return mention;
}

static gboolean has_code_flag(const GPtrArray *flags)
{
    EACH (const Flag, flag, flags)
        if (flag_is_among(flag, CODE_FLAGS))
            return TRUE;
    return FALSE;
}

static void add_mentions(GArray *mentions, const Flag *flag, gboolean bare, gboolean with_code)
{
    const char *text = flag->last->text;
    for (gsize at = 0; at < (bare ? 1 : flag->last->length); at++) {
        gboolean virtual = follows(text, at, "compute_");
        gboolean real = follows(text, at, "sm_") || follows(text, at, "lto_") || follows(text, at, "cc");
        if (!g_ascii_isdigit(text[at]) || !(bare || virtual || real))
            continue;
        Mention mention = read_number(flag, at);
        /* The arch= of a -gencode is only a step on the way to its code=, and so is an -arch with a -code. */
        gboolean is_step = (follows(text, at, "arch=compute_") && strstr(text, "code=")) ||
                           (with_code && flag_is_among(flag, ARCH_FLAGS));
        mention.cubin = bare ? !strstr(text, "-virtual") : real;
        mention.ptx = bare ? !strstr(text, "-real") && (!strchr(text, '.') || strstr(text, "+PTX"))
                           : !is_step && (virtual || flag_is_among(flag, ARCH_FLAGS));
        g_array_append_val(mentions, mention);
    }
}

static gboolean runs_on(const Mention *mention, int gpu)
{
    return (mention->cubin && arch_runs_on(&(Arch){ mention->number, mention->suffix, ARCH_CUBIN }, gpu)) ||
           (mention->ptx && arch_runs_on(&(Arch){ mention->number, mention->suffix, ARCH_PTX }, gpu));
}

static GArray *mentions_in(const GPtrArray *flags, gboolean bare)
{
    GArray *mentions = g_array_new(FALSE, FALSE, sizeof(Mention));
    gboolean with_code = has_code_flag(flags);
    EACH (const Flag, flag, flags)
        if (bare || flag_names_arch(flag))
            add_mentions(mentions, flag, bare, with_code);
    return mentions;
}

static const Mention *mention_at(const GArray *mentions, guint index)
{
    return &g_array_index(mentions, Mention, index);
}

static Span digits_of(const Mention *mention)
{
    return place_written(mention->flag->last, mention->start, mention->end);
}

/* The text of `around`, which holds the mention's digits, for another architecture. */
static char *respelled(Span around, const Mention *mention, int number)
{
    Span digits = digits_of(mention);
    if (!span_holds(around, digits))
        return NULL;
    const char *bytes = digits.script->bytes;
    gboolean dotted =
        digits.end - digits.start <= strlen("10.0a") && memchr(bytes + digits.start, '.', digits.end - digits.start);
    return g_strdup_printf("%.*s%d%s%d%.*s", (int)(digits.start - around.start), bytes + around.start, number / 10,
                           dotted ? "." : "", number % 10, (int)(around.end - digits.end), bytes + digits.end);
}

/* A comment at the line's end that is about this architecture alone would be untrue of another. */
static void drop_comment(Edits *edits, const Mention *mention)
{
    Span digits = digits_of(mention);
    g_autofree char *pattern = g_strdup_printf(
        "\\G[^#\\n]*?\\K[ "
        "\\t]+#[^\\d\\n]*(?:%d\\.?[%dx]|(?i:fermi|kepler|maxwell|pascal|volta))[^\\d\\r\\n]*(?=\\R|\\z)",
        mention->number / 10, mention->number % 10);
    g_autoptr(Regex) comment = regex_new(pattern, NULL);
    if (digits.script->path && regex_match_from(comment, digits.script->bytes, digits.script->size, digits.end))
        edits_replace(edits, (Span){ digits.script, regex_start(comment), regex_end(comment) }, "");
}

static gboolean renumber(Edits *edits, const Mention *mention, int number)
{
    g_autofree char *text = respelled(digits_of(mention), mention, number);
    if (text && number != mention->number)
        drop_comment(edits, mention);
    return text && edits_replace(edits, digits_of(mention), text);
}

/* The entry of a list that the mention was made from, unless that entry is just a word of the flag. */
static Span entry_of(const Mention *mention)
{
    const Traced *word = mention->flag->last;
    Span item = place_item(word, mention->start);
    return mention->flag->first != word && span_equal(item, place_item(word, 0)) && strchr(word->text, '=')
               ? (Span){ 0 }
               : item;
}

/*
 * Takes sm_35 out of "code=[sm_35,sm_75]", or cc35 out of "-gpu=cc35,cc75". `head` is where the list starts, now that
 * entries before this one are gone.
 */
static gboolean remove_from_commas(Edits *edits, const Mention *mention, const char **head)
{
    const Traced *word = mention->flag->last;
    gsize start = mention->start;
    while (start > 0 && !strchr(",[=:\"", word->text[start - 1]))
        start--;
    gboolean first = start == 0 || word->text[start - 1] != ',' || word->text + start == *head;
    *head = first ? word->text + mention->end + 1 : *head;
    return edits_replace(
        edits, place_written(word, start - !first, mention->end + (first && word->text[mention->end] == ',')), "");
}

typedef struct {
    int low;
    int high;
} Range;

static gboolean is_dropped(const Mention *mention, Range range)
{
    return mention->number >= range.low && mention->number <= range.high;
}

/* The lowest architecture that the same flag, or the -code of an -arch, names and that stays; 0 if none. */
static int kept_beside(const GArray *mentions, const Flag *flag, Range range)
{
    int kept = 0;
    for (guint i = 0; i < mentions->len; i++) {
        const Mention *other = mention_at(mentions, i);
        gboolean is_beside =
            other->flag == flag || (flag_is_among(flag, ARCH_FLAGS) && flag_is_among(other->flag, CODE_FLAGS));
        if (is_beside && !is_dropped(other, range) && (!kept || other->number < kept))
            kept = other->number;
    }
    return kept;
}

/* The highest that a flag names: of all, or of those in the same form as `like`. */
static int highest_in(const GArray *mentions, const Flag *flag, const Mention *like)
{
    int highest = 0;
    for (guint i = 0; i < mentions->len; i++) {
        const Mention *other = mention_at(mentions, i);
        if (other->flag == flag && (!like || (other->cubin == like->cubin && other->ptx == like->ptx)))
            highest = MAX(highest, other->number);
    }
    return highest;
}

/* The variable whose whole value is architectures' flags, where the flag is written in one: GENCODE_SM35. */
static const Reference *variable_of_its_own(const Flag *flag, char **value)
{
    guint depth = place_shared_depth(flag->first, flag->last);
    const Reference *variable = depth ? place_reference(flag->first, depth - 1) : NULL;
    g_autofree char *line = span_text(span_lines(place_listed(flag->first, flag->last)));
    *value =
        regex_capture("\\A\\s*\\w+\\s*[:?]?=((?:[\\s\\\\]*--?(?:gencode|generate-code|arch)[= ]\\S+)+)\\s*\\z", line);
    return *value && variable && variable->name && variable->span.script ? variable : NULL;
}

/* A variable that would be left empty goes, and so does its use. */
static gboolean drop_variable(Edits *edits, const Mention *mention)
{
    g_autofree char *value = NULL;
    const Reference *variable = variable_of_its_own(mention->flag, &value);
    g_autofree char *another = g_strdup_printf("_(?!%d\\b)\\d", mention->number);
    g_autofree char *number = g_strdup_printf("%d", mention->number / 10);
    if (!variable || regex_finds(another, value) || !strstr(variable->name, number))
        return FALSE;
    return edits_remove_lines(edits, place_listed(mention->flag->first, mention->flag->last)) &&
           edits_remove_words(edits, variable->span);
}

/* A variable with a general name, such as NVCC_ARCH, keeps its highest architecture rather than be left empty. */
static gboolean is_last_of_variable(const GArray *mentions, const Mention *mention, Range range)
{
    g_autofree char *value = NULL;
    const Reference *variable = variable_of_its_own(mention->flag, &value);
    if (!variable || regex_finds("\\d", variable->name))
        return FALSE;
    g_autofree char *names = g_strdup_printf(" %s ", variable->name);
    for (guint i = 0; i < mentions->len; i++) {
        const Mention *other = mention_at(mentions, i);
        if (place_comes_through(other->flag->last, names) &&
            (!is_dropped(other, range) || other->number > mention->number))
            return FALSE;
    }
    return TRUE;
}

/* GENCODE_SM35 must not come to hold sm_75. */
static void rename_variable(Edits *edits, const Mention *mention, int number)
{
    g_autofree char *value = NULL;
    const Reference *variable = variable_of_its_own(mention->flag, &value);
    g_autofree char *pattern =
        variable ? g_strdup_printf("\\b(?=\\Q%s\\E\\b)\\w*?\\K%d", variable->name, mention->number) : NULL;
    g_autoptr(Regex) name = pattern ? regex_new(pattern, NULL) : NULL;
    g_autofree char *digits = g_strdup_printf("%d", number);
    const Script *const scripts[] = { name ? variable->span.script : NULL, digits_of(mention).script };
    for (gsize i = 0; name && i < G_N_ELEMENTS(scripts) && scripts[i]; i++)
        for (gsize at = 0; regex_match_from(name, scripts[i]->bytes, scripts[i]->size, at); at = regex_end(name))
            edits_replace(edits, (Span){ scripts[i], regex_start(name), regex_end(name) }, digits);
}

static gboolean drop_mention(Edits *edits, const GArray *mentions, const Mention *mention, Range range,
                             const char **head)
{
    int kept = kept_beside(mentions, mention->flag, range);
    Span entry = entry_of(mention);
    if (kept && !mention->cubin && !mention->ptx)
        return renumber(edits, mention, kept);
    if (kept)
        return remove_from_commas(edits, mention, head);
    return (!entry.script && drop_variable(edits, mention)) ||
           edits_remove_words(edits, entry.script ? entry : place_listed(mention->flag->first, mention->flag->last));
}

static gboolean add_to_numbers(Edits *edits, const Mention *last, int number);
static gboolean add_beside(Edits *edits, const Mention *last, int number);

/* For an architecture that becomes the oldest, but is kept as a cubin alone: with PTX, or else with the GPU beside it.
 */
static gboolean reach_newer_gpus(Edits *edits, const Mention *mention, gboolean bare, const Change *change)
{
    int gpu = arch_number(change->replacement);
    Span place = place_listed(mention->flag->first, mention->flag->last);
    g_autofree char *written = span_text(place);
    if (gpu == change->oldest)
        return TRUE;
    if (bare || entry_of(mention).script || !regex_finds(CUBIN_CODE, written) || place.script->syntax == SYNTAX_LISTS)
        return bare ? add_to_numbers(edits, mention, gpu) : add_beside(edits, mention, gpu);
    g_autofree char *old = g_strdup_printf("_%d\\b", mention->number);
    g_autofree char *new = g_strdup_printf("_%d", change->oldest);
    g_autofree char *renumbered = regex_substitute(old, written, new);
    g_autofree char *flag = regex_substitute(CUBIN_CODE, renumbered, "compute_");
    return edits_add_words_after(edits, place, flag);
}

/* A cubin that a variable names whole, as in code=$(ARCH): no flag beside it could follow that variable. */
static gboolean is_cubin_by_variable(const Mention *mention)
{
    Span place = place_listed(mention->flag->first, mention->flag->last);
    g_autofree char *written = span_text(place);
    return mention->cubin && !mention->ptx && !span_holds(entry_of(mention), digits_of(mention)) &&
           regex_finds("code=\\W*\\$", written) && !regex_finds(CUBIN_CODE, written);
}

gboolean flags_drop_arch(Edits *edits, const GPtrArray *flags, gboolean bare, const Change *change)
{
    int limit = arch_number(change->value);
    int replacement = change->replacement ? arch_number(change->replacement) : 0;
    Range range = replacement && limit > replacement ? (Range){ limit, G_MAXINT } : (Range){ 0, limit };
    g_autoptr(GArray) mentions = mentions_in(flags, bare);
    gboolean covered = !replacement;
    gboolean emptied = change->oldest > 0;
    gboolean has_ptx = FALSE;
    int highest = -1;
    for (guint i = 0; i < mentions->len; i++) {
        const Mention *mention = mention_at(mentions, i);
        if (is_dropped(mention, range))
            highest = MAX(highest, mention->number);
        else
            covered |= runs_on(mention, replacement);
    }
    for (guint i = 0; i < mentions->len; i++) {
        emptied &= is_dropped(mention_at(mentions, i), range);
        has_ptx |= mention_at(mentions, i)->number == highest && mention_at(mentions, i)->ptx;
    }
    for (guint i = 0; !has_ptx && i < mentions->len; i++)
        emptied &= !is_cubin_by_variable(mention_at(mentions, i));
    /* A -code of cubins alone has no room for the PTX that would take the oldest to newer GPUs. */
    gboolean with_code = has_code_flag(flags);
    replacement = emptied && (has_ptx || !with_code) ? change->oldest : replacement;
    gboolean written = highest >= 0;
    /* After the last that stays below it, so that a sorted list stays sorted. */
    const Mention *below = NULL;
    for (guint i = 0; written && !covered && i < mentions->len; i++)
        if (!is_dropped(mention_at(mentions, i), range) && mention_at(mentions, i)->number < replacement &&
            mention_at(mentions, i)->cubin)
            below = mention_at(mentions, i);
    if (below && below->number > highest)
        covered = bare ? add_to_numbers(edits, below, replacement) : add_beside(edits, below, replacement);
    const char *head = NULL;
    for (guint i = 0; i < mentions->len; i++) {
        const Mention *mention = mention_at(mentions, i);
        if (!is_dropped(mention, range))
            continue;
        /* -arch and -code belong together: neither goes. */
        gboolean paired = with_code && flag_is_among(mention->flag, ARCH_FLAGS);
        gboolean flag_stays = (paired || (!covered && highest_in(mentions, mention->flag, NULL) == highest)) &&
                              !kept_beside(mentions, mention->flag, range);
        gboolean stays = flag_stays && highest_in(mentions, mention->flag, mention) == mention->number;
        if (flag_stays && !stays) {
            written &= remove_from_commas(edits, mention, &head);
            continue;
        }
        if (!stays && replacement && is_last_of_variable(mentions, mention, range)) {
            written &= renumber(edits, mention, replacement);
            continue;
        }
        written &= stays ? renumber(edits, mention, replacement) : drop_mention(edits, mentions, mention, range, &head);
        if (stays)
            rename_variable(edits, mention, replacement);
        if (stays && emptied && !has_ptx && mention->cubin && !with_code)
            written &= reach_newer_gpus(edits, mention, bare, change);
    }
    return written;
}

/* set_target_properties() takes one argument for each value. */
static gboolean is_among_properties(Span span)
{
    const char *bracket = g_strrstr_len(span.script->bytes, (gssize)span.start, "(");
    g_autofree char *rest = bracket ? g_strndup(bracket, (gsize)(span.script->bytes + span.start - bracket)) : NULL;
    return rest && strstr(rest, "PROPERTIES");
}

static gboolean add_to_numbers(Edits *edits, const Mention *last, int number)
{
    Span entry = place_listed(last->flag->last, last->flag->last);
    g_autofree char *text = respelled(entry, last, number);
    if (!text)
        return FALSE;
    const char *bytes = entry.script->bytes;
    gboolean quoted = bytes[entry.end] == '"' || bytes[entry.end] == '\'';
    if ((!quoted && entry.script->syntax == SYNTAX_CMAKE && !is_among_properties(entry)) ||
        (entry.script->syntax == SYNTAX_LISTS && !strchr(text, '.') && entry.start > 0 &&
         bytes[entry.start - 1] == bytes[entry.end]))
        return edits_add_words_after(edits, entry, text);
    g_autofree char *more = g_strconcat(quoted && bytes[entry.start - (entry.start > 0)] == ' ' ? " " : ";", text,
                                        quoted ? "" : "\"", NULL);
    return edits_wrap(edits, entry, quoted ? "" : "\"", more);
}

static char *another_flag(const Flag *flag, int number)
{
    const char *joint = flag->first == flag->last ? "=" : " ";
    int name = (int)strcspn(flag->text, "= ");
    if (flag_is_among(flag, " -gencode --generate-code "))
        return g_strdup_printf("%.*s%sarch=compute_%d,code=sm_%d", name, flag->text, joint, number, number);
    if (flag_is_among(flag, " --offload-arch --cuda-gpu-arch "))
        return g_strdup_printf("%.*s=sm_%d", name, flag->text, number);
    return NULL;
}

static gboolean add_beside(Edits *edits, const Mention *last, int number)
{
    /* An entry that makes a -code makes its -arch too, and nvcc takes one of those. */
    Span entry = flag_is_among(last->flag, CODE_FLAGS) ? (Span){ 0 } : entry_of(last);
    g_autofree char *text = entry.script ? respelled(entry, last, number) : NULL;
    if (text)
        return edits_add_words_after(edits, entry, text);
    if (flag_is_among(last->flag, " -gpu -ta -Mcuda ")) {
        g_autofree char *more = g_strdup_printf(",cc%d", number);
        return edits_insert(edits, digits_of(last).script, digits_of(last).end, more);
    }
    g_autofree char *flag = another_flag(last->flag, number);
    Span place = place_listed(last->flag->first, last->flag->last);
    if (!flag || !place.script || place.script->syntax != SYNTAX_CMAKE)
        return flag && edits_add_words_after(edits, place, flag);
    /* With =, it is one word to CMake in a list and in a string alike. */
    g_autofree char *joined = g_strconcat(" ", g_strdelimit(flag, " ", '='), NULL);
    return starts_line(place.script->bytes, place.start) ? edits_add_words_after(edits, place, joined + 1)
                                                         : edits_insert(edits, place.script, place.end, joined);
}

gboolean flags_add_arch(Edits *edits, const GPtrArray *flags, gboolean bare, const Change *change)
{
    int number = arch_number(change->value);
    g_autoptr(GArray) mentions = mentions_in(flags, bare);
    if (!mentions->len)
        return FALSE;
    /* After the last one below it, so that a sorted list stays sorted. */
    const Mention *last = mention_at(mentions, mentions->len - 1);
    for (guint i = 0; i < mentions->len; i++) {
        const Mention *mention = mention_at(mentions, i);
        if (mention->number == number && !mention->suffix && mention->cubin)
            return TRUE;
        if (mention->number < number && (last->number > number || mention->number >= last->number))
            last = mention;
    }
    if (bare ? add_to_numbers(edits, last, number) : add_beside(edits, last, number))
        return TRUE;
    gboolean written = TRUE;
    for (guint i = 0; i < mentions->len; i++)
        written &= renumber(edits, mention_at(mentions, i), number);
    return written;
}
