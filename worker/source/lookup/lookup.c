#include "worker/source/lookup/lookup.h"

#include <string.h>

#include "worker/model/symbols/symbol_name.h"
#include "worker/source/region.h"
#include "worker/source/unit.h"
#include "worker/source/usage.h"

#define MOST_LOOKUPS 200

static void lookup_free(gpointer data)
{
    Lookup *lookup = data;
    signature_free(lookup->signature);
    g_ptr_array_unref(lookup->declarations);
    g_free(lookup->condition);
    g_free(lookup);
}

gboolean lookup_has_c_linkage(SourceIndex *index, const Declaration *declaration)
{
    return declaration->file->language == LANGUAGE_C ||
           (declaration_merged_traits(index, declaration) & TRAIT_EXTERN_C) != 0;
}

gboolean lookup_is_filled(SourceIndex *index, const Lookup *lookup)
{
    const Declaration *variable = lookup->declaration;
    if (!variable || variable->kind != DECLARATION_VARIABLE || source_file_is_fortran(variable->file) ||
        (token_is(variable->file, variable->name_at + 1, "[") && token_is(variable->file, variable->name_at + 2, "]")))
        return FALSE;
    gboolean constant =
        declaration_has(variable, TRAIT_CONST) ||
        token_find(variable->file, variable->first, variable->name_at, "__constant__") < variable->name_at;
    /* Only the device's constants can be written, from the host. */
    if (declaration_has(variable, TRAIT_CONST) &&
        token_find(variable->file, variable->first, variable->name_at, "__constant__ __device__") == variable->name_at)
        return FALSE;
    g_autoptr(GPtrArray) uses = usage_find(index, variable);
    EACH (const Use, use, uses)
        if (usage_fills(index, use, variable) && !(constant && usage_is_on_device(index, use)))
            return TRUE;
    return FALSE;
}

static const Message *message_about(const Evidence *evidence, const Finding *finding, const OffendingSymbol *symbol)
{
    const Message *first = evidence_message(evidence, finding);
    if (symbol == finding_symbol(finding) && first)
        return first;
    EACH (const Message, message, evidence->messages)
        if (g_strcmp0(message->symbol, symbol->name) == 0)
            return message;
    return first;
}

static gboolean sees_a_definition(SourceIndex *index, const Lookup *lookup, const SourceFile *file)
{
    EACH (const Declaration, declaration, lookup->declarations)
        if (declaration_has(declaration, TRAIT_DEFINITION) && source_index_sees(index, file, declaration->file))
            return TRUE;
    return FALSE;
}

/* With no object to go by: a compiled source that names it and cannot define it, best of all in device code. */
static const SourceFile *guess_user(const Evidence *evidence, const Lookup *lookup)
{
    const SourceFile *user = NULL;
    g_autoptr(GHashTable) asked = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) uses = usage_find(evidence->sources, lookup->declarations->pdata[0]);
    EACH (const Use, use, uses) {
        gboolean on_device = usage_is_on_device(evidence->sources, use);
        gboolean promising = on_device || (!user && g_hash_table_add(asked, (gpointer)use->file));
        g_autoptr(GPtrArray) readers = promising ? unit_readers(evidence, use->file) : NULL;
        EACH (const SourceFile, reader, readers) {
            if (sees_a_definition(evidence->sources, lookup, reader))
                continue;
            if (on_device)
                return reader;
            user = user ? user : reader;
        }
    }
    return user;
}

static const SourceFile *find_user(const Evidence *evidence, const Lookup *lookup)
{
    const SourceFile *user = unit_of_input(evidence, lookup->message->input);
    EACH (const char, input, lookup->symbol->wanted_by)
        user = user ? user : unit_of_input(evidence, input);
    const Command *failed = evidence_failed_command(evidence);
    if (!user && failed && failed->sources->len == 1)
        user = source_index_file(evidence->sources, failed->sources->pdata[0]);
    if (user)
        return user;
    user = lookup->declarations->len ? guess_user(evidence, lookup) : NULL;
    return user ? user : source_of_message(evidence, lookup->message);
}

static guint find_model(const Evidence *evidence, const Lookup *lookup)
{
    if (lookup->message->kind == MESSAGE_UNDEFINED_HOST || lookup->message->kind == MESSAGE_DUPLICATE_HOST)
        return 0;
    const Command *command = lookup->user ? unit_compile(evidence, lookup->user) : NULL;
    command = command ? command : evidence_failed_command(evidence);
    const Directive *region = lookup->user ? region_between(lookup->user, 0, lookup->user->size) : NULL;
    if (!command || command->tool == TOOL_NVCC || (command->cuda && !region))
        return TRAIT_DEVICE;
    if (command->openacc != command->openmp)
        return command->openacc ? TRAIT_OPENACC : TRAIT_OPENMP;
    return region ? region_model(region) : command->openacc ? TRAIT_OPENACC : TRAIT_DEVICE;
}

static gboolean is_seen(SourceIndex *index, const Lookup *lookup, const Declaration *declaration)
{
    return !lookup->user || source_index_sees(index, lookup->user, declaration->file);
}

static const Declaration *find_declaration(SourceIndex *index, const Lookup *lookup)
{
    const Declaration *any = NULL;
    EACH (const Declaration, declaration, lookup->declarations) {
        if (declaration_has(declaration, TRAIT_DEFINITION))
            continue;
        if (is_seen(index, lookup, declaration))
            return declaration;
        any = any ? any : declaration;
    }
    return any;
}

/* A compiler names what it cannot use on the device loosely: often with no scope and no parameters. */
static void lookup_refused(const Evidence *evidence, Lookup *lookup)
{
    SourceIndex *index = evidence->sources;
    g_autoptr(GPtrArray) namesakes = signature_namesakes(index, lookup->signature);
    int best = -1;
    EACH (const Declaration, candidate, namesakes) {
        if (!declaration_has(candidate, TRAIT_DEFINITION) ||
            (declaration_merged_traits(index, candidate) & (lookup->model | TRAIT_KERNEL)) ||
            (declaration_is_local(candidate) && !is_seen(index, lookup, candidate)))
            continue;
        int score = 4 * g_ptr_array_find(lookup->declarations, candidate, NULL) +
                    2 * signature_has_scope(lookup->signature, candidate) + is_seen(index, lookup, candidate);
        if (score > best) {
            best = score;
            lookup->definition = candidate;
            lookup->cause = CAUSE_HOST_ONLY_DEFINITION;
        }
    }
}

/* The definition that the compile of this source read, or NULL. */
static const Declaration *definition_in(SourceIndex *index, const Lookup *lookup, const SourceFile *source,
                                        const Declaration *but)
{
    EACH (const Declaration, declaration, lookup->declarations)
        if (declaration != but && declaration_has(declaration, TRAIT_DEFINITION) &&
            (!source || source_index_sees(index, source, declaration->file)))
            return declaration;
    return NULL;
}

/* A generated kernel is traced to the function that holds its region. */
static gboolean lookup_generated_kernel(SourceIndex *index, Lookup *lookup)
{
    const char *name = lookup->symbol->name;
    if (!g_str_has_prefix(name, "nvkernel_") && !strstr(name, "__omp_offloading_") && !g_str_has_prefix(name, "__xl_"))
        return FALSE;
    g_autofree char *origin = symbol_name_origin(name);
    if (!origin)
        return FALSE;
    lookup->rival = definition_in(index, lookup, lookup->user, NULL);
    signature_free(lookup->signature);
    g_ptr_array_unref(lookup->declarations);
    lookup->signature = signature_new(index, origin);
    lookup->declarations = signature_declarations(index, lookup->signature);
    lookup->declaration = find_declaration(index, lookup);
    return TRUE;
}

static void lookup_duplicate(const Evidence *evidence, Lookup *lookup)
{
    SourceIndex *index = evidence->sources;
    const SourceFile *other = unit_of_input(evidence, lookup->message->other_input);
    gboolean generated = lookup_generated_kernel(index, lookup);
    /* The object of a source that the link compiles itself has a temporary name, which tells nothing. */
    const Command *link = evidence_failed_command(evidence);
    EACH (const char, path, !other && link ? link->sources : NULL) {
        const SourceFile *source = source_index_file(index, path);
        if (source && source != lookup->user && definition_in(index, lookup, source, NULL))
            other = source;
    }
    lookup->definition = definition_in(index, lookup, other, NULL);
    if (!lookup->definition || (other && other == lookup->user))
        return;
    if (!generated)
        lookup->rival = definition_in(index, lookup, lookup->user, lookup->definition);
    if (lookup->rival && !generated && lookup->rival->file == lookup->definition->file)
        lookup->rival = NULL;
    g_autoptr(GPtrArray) readers = unit_readers(evidence, lookup->definition->file);
    if (readers->len > 1 || (lookup->rival && unit_compile(evidence, lookup->rival->file)))
        lookup->cause = generated ? CAUSE_DUPLICATE_OFFLOAD_KERNEL : CAUSE_MULTIPLE_DEFINITION;
}

static void lookup_differing(const Evidence *evidence, Lookup *lookup)
{
    lookup->definition = definition_in(evidence->sources, lookup, NULL, NULL);
    if (!lookup->definition)
        return;
    EACH (const Declaration, declaration, lookup->declarations)
        if (!source_index_sees(evidence->sources, lookup->definition->file, declaration->file))
            lookup->declaration = declaration;
    if (lookup->declaration)
        lookup->cause = CAUSE_SIGNATURE_MISMATCH;
}

static Lookup *lookup_new(const Evidence *evidence, const Finding *finding, const OffendingSymbol *symbol,
                          const Message *message)
{
    Lookup *lookup = g_new0(Lookup, 1);
    lookup->symbol = symbol;
    lookup->message = message;
    lookup->signature = signature_new(evidence->sources, symbol->name);
    lookup->declarations = signature_declarations(evidence->sources, lookup->signature);
    lookup->user = find_user(evidence, lookup);
    lookup->model = find_model(evidence, lookup);
    lookup->declaration = find_declaration(evidence->sources, lookup);
    switch (message->kind) {
    case MESSAGE_UNRESOLVED_IN_COMPILE:
    case MESSAGE_UNDEFINED_DEVICE:
    case MESSAGE_UNDEFINED_HOST:
        lookup_missing(evidence, lookup);
        break;
    case MESSAGE_DUPLICATE_DEVICE:
    case MESSAGE_DUPLICATE_HOST:
        lookup_duplicate(evidence, lookup);
        break;
    case MESSAGE_SYMBOL_DIFFERS:
        lookup_differing(evidence, lookup);
        break;
    default:
        if (finding_allows(finding, CAUSE_HOST_ONLY_DEFINITION))
            lookup_refused(evidence, lookup);
    }
    return lookup;
}

GPtrArray *lookup_finding(const Evidence *evidence, const Finding *finding)
{
    GPtrArray *lookups = g_ptr_array_new_with_free_func(lookup_free);
    EACH (const OffendingSymbol, symbol, evidence->sources ? finding->symbols : NULL) {
        const Message *message = message_about(evidence, finding, symbol);
        if (!message || lookups->len == MOST_LOOKUPS)
            break;
        g_ptr_array_add(lookups, lookup_new(evidence, finding, symbol, message));
    }
    return lookups;
}
