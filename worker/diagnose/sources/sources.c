/* Settles a finding by what the sources declare and define. */
#include <string.h>

#include "common/regex.h"
#include "worker/diagnose/diagnose.h"
#include "worker/diagnose/sources/sources_wording.h"
#include "worker/diagnose/symbols/symbols.h"
#include "worker/diagnose/symbols/undefined.h"
#include "worker/diagnose/words/advice.h"
#include "worker/model/facts/libraries.h"
#include "worker/source/dropped.h"
#include "worker/source/unit.h"
#include "worker/source/usage.h"

/* A sure cause about a library, a step or a toolkit stands, whatever the sources hold under that name. */
static gboolean is_open_to_sources(const Finding *finding)
{
    Cause cause = finding->cause;
    return finding->alternatives->len || cause == CAUSE_UNKNOWN || source_fault(cause);
}

static void rule_out_sources(const Evidence *evidence, Finding *finding)
{
    g_autoptr(GArray) left = g_array_new(FALSE, FALSE, sizeof(Cause));
    for (guint i = 0; i <= finding->alternatives->len; i++) {
        Cause cause = i ? g_array_index(finding->alternatives, Cause, i - 1) : finding->cause;
        if (!source_fault(cause) || !source_fault(cause)->in_definition)
            g_array_append_val(left, cause);
    }
    if (!left->len || left->len > finding->alternatives->len)
        return;
    finding->cause = g_array_index(left, Cause, 0);
    g_array_set_size(finding->alternatives, 0);
    for (guint i = 1; i < left->len; i++)
        finding_add_alternative(finding, g_array_index(left, Cause, i));
    advice_word(evidence, finding);
}

static void add_holder(OffendingSymbol *symbol, const Lookup *lookup, gboolean overruled)
{
    Relation relation = source_fault(lookup->cause)->relation;
    if (overruled)
        g_ptr_array_set_size(symbol->holders, 0);
    if (!symbol->wanted_by->len && lookup->user && relation != RELATION_DEFINES)
        strings_add(symbol->wanted_by, lookup->user->path);
    if (symbol->holders->len || !lookup->definition || lookup->condition)
        return;
    Holder *holder = record_new(&holder_type);
    holder->input = g_strdup(lookup->definition->file->path);
    holder->relation = relation;
    holder->detail = g_strdup_printf("at line %u", declaration_line(lookup->definition));
    g_ptr_array_add(symbol->holders, holder);
}

/* A compiler may refuse one function twice, under two spellings. */
static gboolean repeats_earlier(const GPtrArray *lookups, guint index)
{
    const Lookup *lookup = lookups->pdata[index];
    for (guint i = 0; i < index && lookup->message->kind == MESSAGE_COMPILE_ERROR; i++)
        if (((const Lookup *)lookups->pdata[i])->definition == lookup->definition)
            return TRUE;
    return FALSE;
}

static void settle_symbols(const Evidence *evidence, Finding *finding, const GPtrArray *lookups)
{
    const Lookup *first = lookups->pdata[0];
    gboolean overruled = finding->cause != first->cause;
    /* A symbol with another fault surfaces, as a finding of its own, once this one is mended. */
    for (guint i = lookups->len; i-- > 0;) {
        const Lookup *lookup = lookups->pdata[i];
        gboolean other_fault = lookup->cause != first->cause && lookup->cause != CAUSE_UNKNOWN;
        if ((other_fault && first->cause != CAUSE_RDC_MISSING) || repeats_earlier(lookups, i))
            g_ptr_array_remove_index(finding->symbols, i);
        else if (lookup->cause == first->cause)
            add_holder(finding->symbols->pdata[i], lookup, overruled);
    }
    if (overruled || finding->alternatives->len || first->cause == CAUSE_RDC_MISSING)
        advice_settle(evidence, finding, first->cause);
    sources_word(evidence, finding, first);
}

/* GCC refuses a loop directive in a function that is no routine, and names only the line. */
static void name_routine_of_loop(const Evidence *evidence, const Message *message, Finding *finding)
{
    if (!message->file || finding_symbol(finding) ||
        !strstr(message->text, "must be associated with an OpenACC compute"))
        return;
    const SourceFile *file = source_of_message(evidence, message);
    const Declaration *function = NULL;
    EACH (const Declaration, declaration, file ? file->declarations : NULL)
        if (declaration->kind == DECLARATION_FUNCTION && declaration_line(declaration) <= message->file_line &&
            message->file_line <= token_at(file, declaration->last)->line)
            function = declaration;
    g_autoptr(GPtrArray) uses = function ? usage_find(evidence->sources, function) : NULL;
    EACH (const Use, use, uses) {
        if (usage_is_on_device(evidence->sources, use)) {
            symbols_add(finding, function->name);
            advice_settle(evidence, finding, CAUSE_HOST_ONLY_DEFINITION);
            return;
        }
    }
}

/* GCC's device linker stops at the first symbol, and a link for each of the others would use up the trials. */
static void name_unreported_symbols(const Evidence *evidence, const Message *message, Finding *finding)
{
    if (message->kind != MESSAGE_UNDEFINED_DEVICE || !strstr(message->text, "unresolved symbol") ||
        !finding_allows(finding, CAUSE_HOST_ONLY_DEFINITION))
        return;
    g_autoptr(GPtrArray) inputs = unit_inputs(evidence);
    EACH (const Input, input, inputs) {
        EACH (const Symbol, wanted, input->producer == PRODUCER_GCC_OFFLOAD ? input->symbols : NULL) {
            if (!wanted->device || wanted->defined || input->kind != INPUT_OBJECT ||
                finding_names(finding, wanted->name) || unit_any_defines(evidence, wanted->name, TRUE) ||
                !unit_any_defines(evidence, wanted->name, FALSE))
                continue;
            g_ptr_array_add(symbols_add(finding, wanted->name)->wanted_by, input_name(input));
        }
    }
}

/* The project declares it by hand, or holds a copy of the library's header. */
static gboolean is_of_a_library(const Lookup *lookup)
{
    return !lookup->model && !lookup->definition && undefined_library(lookup->symbol->name);
}

/* A missing file counts as a submodule's where it lies in one, or where an include folder does. */
static gboolean settle_submodule(const Evidence *evidence, const Message *message, Finding *finding)
{
    enum {
        LARGEST_LIST = 1 << 20
    };
    g_autofree char *list = folder_read_text(evidence->upload, ".gitmodules", LARGEST_LIST);
    g_autoptr(GPtrArray) folders = regex_capture_all("^\\s*path\\s*=\\s*(\\S+)", list);
    g_autoptr(GPtrArray) paths = folders->len ? folder_list(evidence->upload) : NULL;
    const Command *failed = evidence_failed_command(evidence);
    gboolean lacks_header = message->kind == MESSAGE_HEADER_NOT_FOUND && message->value;
    EACH (const char, folder, lacks_header || !failed ? folders : NULL) {
        g_autofree char *inside = g_strconcat(folder, "/", NULL);
        g_autofree char *pattern = g_strdup_printf("(?i)(?<![\\w.-])\\Q%s\\E(?![\\w-])", path_name(folder));
        gboolean is_needed = regex_finds(pattern, lacks_header ? message->value : message->text);
        for (char **word = lacks_header && failed && !library_find(message->value) ? failed->argv : NULL; word && *word;
             word++)
            is_needed |= strstr(*word, folder) != NULL;
        /* CMake names the file only below its message, but its trace does too. */
        EACH (const char, account, strstr(message->text, "Cannot find source file") ? evidence->accounts : NULL)
            is_needed |= strstr(account, inside) != NULL;
        EACH (const char, path, paths)
            is_needed &= !g_str_has_prefix(path, inside);
        if (!is_needed)
            continue;
        advice_settle(evidence, finding, CAUSE_SUBMODULE_MISSING);
        text_take(&finding->summary,
                  g_strdup_printf("The build needs `%s`, a git submodule that is not checked out.", folder));
        return TRUE;
    }
    return FALSE;
}

void diagnose_sources(const Evidence *evidence, Finding *finding)
{
    const Message *message = evidence_message(evidence, finding);
    if (!evidence->sources || !message || finding->rule || settle_submodule(evidence, message, finding))
        return;
    const Dropped *dropped = dropped_in_message(evidence, message);
    if (dropped) {
        sources_word_dropped(evidence, finding, message, dropped);
        return;
    }
    const char *ptx = dropped_ptx_source(evidence, message);
    if (ptx && message->value && message->limit) {
        finding_settle(
            finding, CAUSE_TOOLKIT_MISMATCH,
            g_strdup_printf("%s asks for PTX %s, and this toolkit knows only %s.", ptx, message->value, message->limit),
            g_strdup("Lower its `.version`, or build with a newer toolkit."));
        return;
    }
    name_routine_of_loop(evidence, message, finding);
    name_unreported_symbols(evidence, message, finding);
    g_autoptr(GPtrArray) lookups = is_open_to_sources(finding) ? lookup_finding(evidence, finding) : NULL;
    const Lookup *first = lookups && lookups->len ? lookups->pdata[0] : NULL;
    if (first && is_of_a_library(first))
        return;
    if (first && first->cause != CAUSE_UNKNOWN)
        settle_symbols(evidence, finding, lookups);
    else if (first && first->definition && unit_any_defines(evidence, first->symbol->name, FALSE))
        rule_out_sources(evidence, finding);
}
