/*
 * The mask of a warp function that had none. The old ones took whichever lanes arrived, so the mask must be those: all
 * of them where no branch on the way depends on the lane, or else a vote on each branch that does. Anything else is
 * left to a person. Lanes that have left the kernel do not count.
 *
 * __activemask() is no way out. Since sm_70, lanes do not meet again by themselves after a loop on atomicCAS or on
 * volatile memory, so it would drop some of them without a word.
 */
#include "common/regex.h"
#include "worker/port/lanes.h"
#include "worker/port/port.h"
#include "worker/source/region.h"

typedef struct {
    guint from;
    guint to;
} Condition;

static Condition condition_of(const SourceFile *file, guint branch)
{
    Condition condition = { branch + 2, token_skip(file, branch + 1) - 1 };
    if (token_is(file, branch, "for")) {
        condition.from = token_find(file, condition.from, condition.to, ";") + 1;
        condition.to = token_find(file, condition.from, condition.to, ";");
    }
    return condition;
}

/* A vote evaluates the condition once more, so that must have no side effects. No line may part a pragma from a loop.
 */
static gboolean takes_vote(const SourceFile *file, guint branch)
{
    Condition condition = condition_of(file, branch);
    g_autofree char *text = condition.from < condition.to ? token_span(file, condition.from, condition.to) : NULL;
    EACH (const Directive, directive, file->directives)
        if (directive_is(directive, "pragma") && directive->offset > token_at(file, branch - 1)->offset &&
            directive->offset < token_at(file, branch)->offset)
            return FALSE;
    return text && !regex_finds("\\w\\s*\\(|\\+\\+|--|(?<![=!<>])=(?!=)|\\n", text);
}

/* Returns the mask of those among `lanes` that take the branch to the token `at`. A loop votes on every pass. */
static char *vote_on(Editor *editor, const SourceFile *file, guint branch, guint at, const char *lanes)
{
    Condition condition = condition_of(file, branch);
    g_autofree char *text = token_span(file, condition.from, condition.to);
    gboolean is_if = token_is(file, branch, "if");
    gboolean in_else = is_if && at > statement_last(file, condition.to + 1);
    guint line = token_at(file, branch)->line;
    gboolean shares_line = FALSE;
    for (guint before = branch - 1; token_at(file, before)->line == line; before--)
        shares_line |= token_in(file, before, "if for while");
    char *name =
        g_strdup_printf("%slanes_%u", in_else ? "other_" : "", shares_line ? token_at(file, branch)->offset : line);
    g_autofree char *vote = !is_if ? g_strdup_printf("unsigned %s = %s;", name, lanes)
                                   : g_strdup_printf("const unsigned %s = __ballot_sync(%s, %s%s%s);", name, lanes,
                                                     in_else ? "!(" : "", text, in_else ? ")" : "");
    g_autofree char *lines = layout_like(file, branch, vote);
    editor_lines_above(editor, file, branch, lines);
    g_autofree char *each_pass = g_strdup_printf("%s = __ballot_sync(%s, %s), ", name, name, text);
    if (!is_if)
        editor_insert_before(editor, file, condition.from, each_pass);
    return name;
}

static char *mask_at(Editor *editor, const SourceFile *file, guint at)
{
    g_autoptr(GArray) branches = lanes_branches(editor->index, file, at);
    for (guint i = 0; branches && i < branches->len; i++)
        if (!takes_vote(file, g_array_index(branches, guint, i)))
            return NULL;
    char *mask = branches ? g_strdup("0xffffffff") : NULL;
    for (guint i = 0; branches && i < branches->len; i++)
        text_take(&mask, vote_on(editor, file, g_array_index(branches, guint, i), at, mask));
    return mask;
}

gboolean port_warp_function(Editor *editor, const SourceFile *file, guint at, const Dropped *dropped)
{
    g_autofree char *mask = token_is(file, at + 1, "(") ? mask_at(editor, file, at) : NULL;
    if (!mask)
        return FALSE;
    g_autofree char *text = g_strdup_printf("%s(%s, ", dropped->successor, mask);
    editor_replace(editor, file, token_at(file, at)->offset, token_at(file, at + 2)->offset, text);
    return TRUE;
}
