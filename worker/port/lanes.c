/* Which lanes of a warp reach a place in device code. Where that cannot be told, a value counts as differing by lane.
 */
#include "worker/port/lanes.h"

#include "common/regex.h"
#include "worker/source/dropped.h"
#include "worker/source/region.h"
#include "worker/source/usage.h"

enum {
    DEEPEST = 8,
    MOST_STEPS = 200000
};

typedef struct {
    SourceIndex *index;
    guint steps;
    GHashTable *asking; /* the variables and functions that are being looked at further up */
} Lanes;

/* The branches around a token that only some lanes take. */
typedef struct {
    guint count;
    guint plain_count;
    guint plain[DEEPEST]; /* outermost first: each `if`, `for` and `while` among them that only its condition decides */
} Branches;

static gboolean varies(Lanes *lanes, const Declaration *function, guint from, guint to, int depth);
static Branches branches_around(Lanes *lanes, const Declaration *function, guint from, guint at, int depth);

static gboolean is_warp_size(const SourceFile *file, guint at)
{
    g_autofree char *word = token_text(file, at);
    return regex_finds("(?i)\\A(?:32u?|\\w*warp_?size_?|warp)\\z", word);
}

/* What follows a thread's number and makes it its warp's: `/ 32`, `>> 5`, `< 32`. */
static gboolean is_per_warp(const SourceFile *file, guint after)
{
    if (token_is(file, after, ">") && token_is(file, after + 1, ">"))
        return token_is(file, after + 2, "5");
    return token_in(file, after, "/ <") && is_warp_size(file, after + 1) &&
           (token_is(file, after, "/") || token_in(file, after + 2, ") ; ? &"));
}

/* Where the value of an assignment to the name at `at` starts; 0 if it is none. */
static guint assigned_at(const SourceFile *file, guint at)
{
    if (token_in(file, at - 1, ". ->") || !usage_assigns(&(Use){ file, at, NULL }))
        return 0;
    return at + 1;
}

static guint expression_end(const SourceFile *file, guint from)
{
    return token_find(file, from, file->code_end, "; , ) }");
}

/* TRUE for threadIdx.x plus whole blocks, in any variables. */
static gboolean counts_threads(const Declaration *function, guint from, guint to, int depth)
{
    const SourceFile *file = function->file;
    g_autofree char *text = token_join(file, from, to);
    g_autofree char *rest = regex_substitute("block(?:Idx|Dim) \\. \\w \\* block(?:Idx|Dim) \\. \\w|[ +()=]", text, "");
    if (g_str_equal(rest, "threadIdx.x"))
        return TRUE;
    guint assignments = 0;
    gboolean counts = FALSE;
    for (guint at = function->head_end; depth < DEEPEST && at < function->last; at++) {
        if (token_is(file, at, rest) && assigned_at(file, at)) {
            counts = counts_threads(function, at + 1, expression_end(file, at + 1), depth + 1);
            assignments++;
        }
    }
    return counts && assignments == 1;
}

static gboolean argument_varies(Lanes *lanes, const Declaration *function, guint parameter, int depth)
{
    guint number = 0;
    while (token_argument(function->file, function->parameters - 1, number + 1) <= parameter)
        number++;
    g_autoptr(GPtrArray) uses = usage_find(lanes->index, function);
    EACH (const Use, use, uses) {
        const SourceFile *file = use->file;
        guint call = token_is(file, use->at + 1, "<") ? token_skip_angles(file, use->at + 1) - 1 : use->at;
        if (!use->within || varies(lanes, use->within, token_argument(file, call, number),
                                   token_argument(file, call, number + 1) - 1, depth + 1))
            return TRUE;
    }
    return FALSE;
}

/* An array of a thread's own, unlike a pointer or shared memory, can hold another value for each lane. */
static gboolean declares_own_array(const SourceFile *file, guint at)
{
    return token_is(file, at + 1, "[") && token_is_word(file, at - 1) && !token_in(file, at - 1, "return else") &&
           token_find(file, token_statement_start(file, at), at, "__shared__") == at;
}

/* TRUE where the variable starts an argument for a parameter that is a reference, and not a constant one. */
static gboolean is_passed_by_reference(const Lanes *lanes, const SourceFile *file, guint at)
{
    if (!token_in(file, at - 1, "( ,"))
        return FALSE;
    guint call = token_at(file, token_find(file, at, file->code_end, ") ;"))->partner - 1;
    guint number = 0;
    while (call < at && number < token_argument_count(file, call) && token_argument(file, call, number) < at)
        number++;
    g_autoptr(GPtrArray) callees = call < at ? usage_callees(lanes->index, file, call, call + 1) : NULL;
    EACH (const Declaration, callee, callees) {
        guint name = callee->parameters - 1;
        g_autofree char *parameter = number < token_argument_count(callee->file, name)
                                         ? token_join(callee->file, token_argument(callee->file, name, number),
                                                      token_argument(callee->file, name, number + 1) - 1)
                                         : NULL;
        if (regex_finds("\\A(?!.*\\bconst\\b).*&", parameter))
            return TRUE;
    }
    return FALSE;
}

/* Where a local variable ends that is plainly declared at `at`, as in `int i = 0`; else 0. */
static guint scope_end(const Declaration *function, guint at)
{
    const SourceFile *file = function->file;
    guint type = at;
    while (token_is_word(file, type - 1) && !token_in(file, type - 1, "return else do static __shared__"))
        type--;
    if (at < function->head_end || type == at || !token_in(file, at + 1, "= ; , ["))
        return 0;
    if (token_is(file, type - 1, "(") && token_is(file, type - 2, "for"))
        return statement_last(file, type - 2);
    return token_in(file, type - 1, "; { }") ? token_find(file, at, function->last, "}") : 0;
}

/* The branches that hold its whole life are taken by all the lanes that have it. */
static gboolean variable_varies(Lanes *lanes, const Declaration *function, guint use, int depth)
{
    const SourceFile *file = function->file;
    g_autofree char *name = token_text(file, use);
    guint first = use;
    while (first > function->parameters && !(token_is(file, first, name) && scope_end(function, first) >= use))
        first--;
    guint last = first > function->parameters ? scope_end(function, first) : function->last;
    g_autofree char *key = g_strdup_printf("%p %s %u", (gconstpointer)function, name, first);
    if (!g_hash_table_add(lanes->asking, g_strdup(key)))
        return FALSE;
    gboolean found = FALSE;
    gboolean is_own_array = FALSE;
    for (guint at = first; !found && at < last; at++) {
        if (!token_is(file, at, name) || token_in(file, at - 1, ". ->"))
            continue;
        if (at > first && scope_end(function, at) && scope_end(function, at) < last) {
            at = scope_end(function, at);
            continue;
        }
        is_own_array |= at > function->head_end && declares_own_array(file, at);
        gboolean is_own = is_own_array || !token_is(file, at + 1, "[");
        if (at < function->head_end)
            found = token_in(file, at + 1, ", ) = [") && !declaration_has(function, TRAIT_KERNEL) &&
                    argument_varies(lanes, function, at, depth);
        else if (is_own && assigned_at(file, at))
            found = varies(lanes, function, at + 1, expression_end(file, at + 1), depth + 1) ||
                    branches_around(lanes, function, first, at, depth + 1).count;
        else
            found = (is_own && token_is(file, at - 1, "&") && token_in(file, at - 2, "( , =")) ||
                    (is_own_array && token_in(file, at + 1, ", )")) ||
                    (is_own && is_passed_by_reference(lanes, file, at));
        /* An output of inline assembly, such as the lane's number. */
        found |= token_is(file, at - 1, "(") && token_at(file, at - 2)->kind == TOKEN_STRING;
    }
    g_hash_table_remove(lanes->asking, key);
    return found;
}

/* A macro or a function of the project that knows which thread it is. */
static gboolean knows_the_thread(const Lanes *lanes, const char *name)
{
    /* %laneid and %lanemask_lt with its kin are registers of PTX. */
    static const char of_thread[] = "threadIdx|laneid|lanemask|atomic";
    g_autoptr(GPtrArray) found = source_index_find(lanes->index, name);
    EACH (const Declaration, callee, found) {
        g_autofree char *body =
            callee->kind == DECLARATION_FUNCTION ? token_span(callee->file, callee->head_end, callee->last) : NULL;
        if (regex_finds(of_thread, body))
            return TRUE;
    }
    g_autofree char *macro = g_strdup_printf("#\\s*define\\s+%s\\b(?:.|\\\\\\r?\\n)*(?:%s)", name, of_thread);
    g_autoptr(GPtrArray) files = source_index_files_with(lanes->index, name);
    EACH (const SourceFile, file, files)
        if (regex_finds(macro, file->text))
            return TRUE;
    return FALSE;
}

/* TRUE unless the expression surely has one value in all lanes of a warp. */
static gboolean varies(Lanes *lanes, const Declaration *function, guint from, guint to, int depth)
{
    const SourceFile *file = function->file;
    for (guint at = from; at < to; at++) {
        if (depth > DEEPEST || ++lanes->steps > MOST_STEPS)
            return TRUE;
        guint end = token_is(file, at, "threadIdx") ? at + 3 : token_skip(file, at);
        g_autofree char *word = token_text(file, at);
        gboolean votes = regex_finds("\\A__(?:any|all|ballot|syncthreads_\\w+?)(?:_sync)?\\z", word);
        if (votes || (is_per_warp(file, end) && counts_threads(function, at, end, 0)))
            at = (votes ? token_skip(file, at + 1) : end) - 1;
        else if (regex_finds("\\A(?:threadIdx|atomic\\w+|clock\\w*|curand\\w*|thread_rank|this)\\z", word) ||
                 (token_is_word(file, at) && !token_in(file, at - 1, ". ->") &&
                  (variable_varies(lanes, function, at, depth) || knows_the_thread(lanes, word))))
            return TRUE;
    }
    return FALSE;
}

/* TRUE if some lanes jump from between `from` and `at` past it: out of the function, or of the loop that ends at
 * `last`. */
static gboolean is_jumped_over(Lanes *lanes, const Declaration *function, guint from, guint to, const char *jumps,
                               int depth)
{
    const SourceFile *file = function->file;
    guint switch_last = 0;
    for (guint at = from; at < to; at++) {
        /* An inner loop or `switch` keeps its own jumps. */
        if (strstr(jumps, "break") && token_in(file, at, "for while do"))
            at = statement_last(file, at);
        else if (token_is(file, at, "switch"))
            switch_last = MAX(switch_last, statement_last(file, at));
        if (!token_in(file, at, jumps) || (at < switch_last && token_is(file, at, "break")))
            continue;
        g_autofree char *key = g_strdup_printf("%p jump %u", (gconstpointer)function, at);
        gboolean some = g_hash_table_add(lanes->asking, g_strdup(key)) &&
                        branches_around(lanes, function, from, at, depth + 1).count;
        g_hash_table_remove(lanes->asking, key);
        if (some)
            return TRUE;
    }
    return FALSE;
}

/* Those that start before `from` do not count. */
static Branches branches_around(Lanes *lanes, const Declaration *function, guint from, guint at, int depth)
{
    const SourceFile *file = function->file;
    Branches branches = { .count = depth > DEEPEST || lanes->steps > MOST_STEPS };
    gboolean is_jump = token_in(file, at, "break continue return goto");
    for (guint start = MAX(from, function->head_end); !(depth > DEEPEST) && start < at; start++) {
        guint last = token_in(file, start, "if for while switch do") ? statement_last(file, start) : 0;
        guint body = token_is(file, start, "do") ? start + 1 : token_skip(file, start + 1);
        gboolean is_if = token_is(file, start, "if");
        if (last < at || (at < body && (is_if || depth)))
            continue;
        guint condition = token_is(file, start, "do") ? token_at(file, last - 1)->partner : start + 1;
        if (!varies(lanes, function, condition, token_skip(file, condition), depth + 1) &&
            (is_if || is_jump || !is_jumped_over(lanes, function, body, last, "break continue", depth)))
            continue;
        branches.count++;
        g_autofree char *text = is_if ? NULL : token_join(file, body, last);
        if (token_in(file, start, "if for while") && token_in(file, start - 1, "; { }") && at >= body &&
            !regex_finds("\\b(?:break|continue|goto|return)\\b", text) && branches.plain_count < DEEPEST)
            branches.plain[branches.plain_count++] = start;
    }
    /* In `a && f()` and `a ? f() : b`, what stands before decides who calls. */
    guint first = token_statement_start(file, at);
    first = token_is(file, first, "if") && token_skip(file, first + 1) <= at ? token_skip(file, first + 1) : first;
    for (guint sign = first; sign < at; sign++) {
        gboolean decides =
            token_is(file, sign, "?") || (token_in(file, sign, "& |") && token_in(file, sign + 1, "& |"));
        guint open = sign;
        while (decides && open > first && !token_in(file, open - 1, "( , ="))
            open = MIN(open - 1, token_at(file, open - 1)->partner);
        if (decides && token_find(file, sign, at + 1, ") ,") > at && varies(lanes, function, open, sign, depth + 1))
            branches.count++;
    }
    const char *leaving = declaration_has(function, TRAIT_KERNEL) ? "goto" : "return goto";
    if (!is_jump && !depth &&
        is_jumped_over(lanes, function, function->head_end, token_statement_start(file, at), leaving, depth))
        branches.count++;
    return branches;
}

static gboolean all_lanes_reach(Lanes *lanes, const SourceFile *file, guint at, int depth);

static gboolean all_lanes_call(Lanes *lanes, const char *name, int depth)
{
    if (depth > DEEPEST)
        return FALSE;
    g_autoptr(GPtrArray) uses =
        usage_find(lanes->index, &(Declaration){ .name = (char *)name, .traits = TRAIT_IN_CLASS });
    g_autofree char *key = g_strconcat("calls ", name, NULL);
    gboolean all = TRUE;
    if (!g_hash_table_add(lanes->asking, g_strdup(key)))
        return TRUE;
    EACH (const Use, use, uses)
        all = all && all_lanes_reach(lanes, use->file, use->at, depth + 1);
    g_hash_table_remove(lanes->asking, key);
    return all;
}

/* No program gets past a barrier that only some lanes reach. */
static gboolean always_meets_barrier(const Declaration *function)
{
    const SourceFile *file = function->file;
    for (guint at = function->head_end + 1; at < function->last; at = statement_last(file, at) + 1) {
        g_autofree char *statement = token_join(file, at, statement_last(file, at) + 1);
        if (regex_finds("\\A(?:(?:while|if) \\( )?__syncthreads", statement))
            return TRUE;
        if (regex_finds("\\b(?:return|goto)\\b", statement))
            return FALSE;
    }
    return FALSE;
}

static gboolean all_lanes_enter(Lanes *lanes, const Declaration *function, int depth)
{
    return declaration_has(function, TRAIT_KERNEL) || always_meets_barrier(function) ||
           all_lanes_call(lanes, function->name, depth);
}

/* In a macro, that is a question about the places that use it, if it has no branch of its own. */
static gboolean all_lanes_reach(Lanes *lanes, const SourceFile *file, guint at, int depth)
{
    const Declaration *function = declaration_around(file, at);
    if (function && function->kind == DECLARATION_FUNCTION)
        return at < function->head_end ||
               (!branches_around(lanes, function, 0, at, 0).count && all_lanes_enter(lanes, function, depth));
    guint offset = token_at(file, at)->offset;
    EACH (const Directive, directive, file->directives) {
        g_autofree char *macro = regex_capture("\\Adefine (\\w+)", directive->text);
        if (macro && directive->offset <= offset && offset < directive->end)
            return !regex_finds("\\b(?:if|while(?! ?\\( ?0))\\b|\\?|threadIdx", directive->text) &&
                   all_lanes_call(lanes, macro, depth);
    }
    return at < file->code_end;
}

GArray *lanes_branches(SourceIndex *index, const SourceFile *file, guint at)
{
    g_autoptr(GHashTable) asking = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Lanes lanes = { index, 0, asking };
    const Declaration *function = declaration_around(file, at);
    Branches branches = { 0 };
    if (!all_lanes_reach(&lanes, file, at, 0)) {
        branches = function ? branches_around(&lanes, function, 0, at, 0) : branches;
        if (!branches.count || branches.plain_count < branches.count || !all_lanes_enter(&lanes, function, 0))
            return NULL;
    }
    return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(guint)), branches.plain, branches.count);
}
