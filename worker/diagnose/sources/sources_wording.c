#include "worker/diagnose/sources/sources_wording.h"

#include <string.h>

#include "common/regex.h"
#include "worker/source/unit.h"

#define LONGEST_QUOTE 300

/* The parts that every sentence is made of. */
struct Words {
    const Evidence *evidence;
    const Lookup *lookup;
    Finding *finding;
    const char *name;
    const char *user;
    char *declared_at;
    char *defined_at;
    char *more; /* " (and 3 more symbols)" */
};

static char *place_of(const Declaration *declaration)
{
    return declaration ? g_strdup_printf("%s:%u", declaration->file->path, declaration_line(declaration))
                       : g_strdup("the caller");
}

/* The head of a declaration, on one line. */
static char *quote(const Declaration *declaration)
{
    g_autofree char *head = token_span(declaration->file, declaration->first, declaration->head_end);
    g_autofree char *line = regex_substitute("\\s+", head, " ");
    return text_valid(line, LONGEST_QUOTE);
}

static void say(const Words *words, char *summary, char *advice)
{
    g_autofree char *sentence = summary;
    finding_settle(words->finding, words->lookup->cause, g_strdup_printf("%s%s.", sentence, words->more), advice);
}

static void locate(Finding *finding, const Declaration *declaration)
{
    if (declaration)
        finding_add_location(finding, declaration->file->path, declaration_line(declaration));
}

static void word_undefined(const Words *words)
{
    const Lookup *lookup = words->lookup;
    if (lookup->condition) {
        const char *advice =
            path_is_stand_in(lookup->condition)
                ? "The definition in %s stands in for the real one, so `-D%s` would link and compute something else. "
                  "Write the real one."
                : "Decide whether %s is meant to be compiled with `-D%s`, or write a definition for builds without it.";
        say(words,
            g_strdup_printf("%s uses `%s`, whose definition at %s is compiled only when `%s` is defined", words->user,
                            words->name, words->defined_at, lookup->condition),
            g_strdup_printf(advice, lookup->definition->file->path, lookup->condition));
        return;
    }
    const Declaration *declaration = lookup->declaration;
    const SourceFile *home = unit_home(words->evidence, declaration, lookup->user);
    const char *where = home ? home->path : "one source file";
    g_autofree char *head = quote(declaration);
    if (home && home != declaration->file)
        finding_add_location(words->finding, home->path, 0);
    locate(words->finding, declaration);
    char *advice =
        declaration->kind == DECLARATION_FUNCTION
            ? g_strdup_printf("Write the body of `%s` in %s, or link the library or source that has it. No fix is "
                              "offered: an empty body would link and compute nothing.",
                              head, where)
        : lookup_is_filled(words->evidence->sources, lookup)
            ? g_strdup_printf("Define it once, in %s: `%s` only declares it.", where, head)
            : g_strdup_printf("Define it once, in %s, with its size and its values: `%s` only declares it. No fix is "
                              "offered, because the sources do not show what it should hold.",
                              where, head);
    say(words,
        g_strdup_printf("%s uses `%s`, which is declared at %s and defined in none of the sources", words->user,
                        words->name, words->declared_at),
        advice);
    g_autoptr(GPtrArray) namesakes = signature_namesakes(words->evidence->sources, lookup->signature);
    g_autoptr(GPtrArray) places = strings_new();
    EACH (const Declaration, other, namesakes) {
        g_autofree char *name = declaration_full_name(other);
        if (declaration_has(other, TRAIT_DEFINITION))
            g_ptr_array_add(places, g_strdup_printf("`%s` at %s:%u", name, other->file->path, declaration_line(other)));
    }
    g_autofree char *list = strings_enumerate(places, 3);
    g_autofree char *doubt = g_strdup_printf(
        "The project also defines %s. That may compute something else: decide whether it is what the caller means.",
        list);
    finding_add_advice(words->finding, places->len ? doubt : NULL);
}

static void word_not_linked(const Words *words)
{
    g_autoptr(GPtrArray) suppliers =
        lookup_suppliers(words->evidence, words->lookup->symbol->name, words->lookup->user);
    g_autofree char *names = strings_enumerate(suppliers, 5);
    if (suppliers->len > 1)
        say(words,
            g_strdup_printf("%s uses `%s`, which %s each define, and none of them is linked", words->user, words->name,
                            names),
            g_strdup("Decide which one is meant, and add it to the link. No fix is offered: each would link."));
    else if (suppliers->len)
        say(words,
            g_strdup_printf("%s uses `%s`, which %s defines, but that file is not linked", words->user, words->name,
                            names),
            g_strdup_printf("Compile %s, and add it to the link.", names));
}

static const char *mark_for(const Lookup *lookup)
{
    gboolean function = lookup->definition->kind == DECLARATION_FUNCTION;
    gboolean fortran = source_file_is_fortran(lookup->definition->file);
    if (lookup->model == TRAIT_OPENMP)
        return fortran ? "!$omp declare target" : "#pragma omp declare target";
    if (lookup->model == TRAIT_OPENACC && fortran)
        return function ? "!$acc routine seq" : "!$acc declare";
    if (lookup->model == TRAIT_OPENACC)
        return function ? "#pragma acc routine seq" : "#pragma acc declare";
    if (fortran)
        return function ? "attributes(device)" : "device";
    return function ? "__host__ __device__" : "__device__";
}

static void word_host_only(const Words *words)
{
    const Lookup *lookup = words->lookup;
    const Declaration *definition = lookup->definition;
    if (declaration_merged_traits(words->evidence->sources, definition) & TRAIT_DEVICE &&
        lookup->model == TRAIT_DEVICE) {
        say(words,
            g_strdup_printf("%s uses `%s` on the GPU, but %s is not compiled as CUDA, so only a host version exists",
                            words->user, words->name, definition->file->path),
            g_strdup_printf("Compile %s with the CUDA compiler (`nvcc -x cu -dc`).", definition->file->path));
        return;
    }
    locate(words->finding, definition);
    gboolean pointer = definition->kind == DECLARATION_VARIABLE && declaration_has(definition, TRAIT_POINTER);
    say(words,
        g_strdup_printf("%s uses `%s` on the GPU, but %s defines it for the host only", words->user, words->name,
                        words->defined_at),
        g_strdup_printf("Mark it `%s`, where both its definition and its users see the mark.%s", mark_for(lookup),
                        pointer ? " It is a pointer, so the program must also copy what it points to into the GPU's "
                                  "memory; no fix is offered for that."
                        : definition->kind == DECLARATION_FUNCTION
                            ? " Whatever it calls must be able to run on the GPU too."
                            : ""));
}

static void word_linkage(const Words *words)
{
    const Lookup *lookup = words->lookup;
    gboolean into_fortran = source_file_is_fortran(lookup->definition->file);
    gboolean fortran = into_fortran || (lookup->user && source_file_is_fortran(lookup->user));
    gboolean for_c = !into_fortran && lookup_has_c_linkage(words->evidence->sources, lookup->definition);
    locate(words->finding, for_c ? lookup->declaration : lookup->definition);
    say(words,
        g_strdup_printf("%s uses `%s`, but %s defines it under its %s name", words->user, words->name,
                        words->defined_at,
                        into_fortran ? "Fortran"
                        : for_c      ? "C"
                                     : "C++"),
        fortran
            ? g_strdup("Give the Fortran side `bind(C, name=\"...\")` with the C name. Fortran passes every "
                       "argument by address, unless the interface gives it `value`: both sides must agree on that.")
            : g_strdup_printf("Put `extern \"C\"` on the %s at %s, and give both sides the same parameters.",
                              for_c ? "declaration" : "definition", for_c ? words->declared_at : words->defined_at));
}

static void word_signature(const Words *words)
{
    const Lookup *lookup = words->lookup;
    if (lookup->flag) {
        say(words,
            g_strdup_printf(
                "%s uses `%s`, but %s defines it with other types, since only one of the two is compiled with `%s`",
                words->user, words->name, words->defined_at, lookup->flag),
            g_strdup("Compile both with the same macros."));
        return;
    }
    g_autofree char *declared = lookup->declaration ? quote(lookup->declaration) : g_strdup(words->name);
    g_autofree char *defined = quote(lookup->definition);
    g_autofree char *full_name = declaration_full_name(lookup->definition);
    locate(words->finding, lookup->declaration);
    locate(words->finding, lookup->definition);
    if (!signature_has_scope(lookup->signature, lookup->definition))
        say(words,
            g_strdup_printf("%s uses `%s`, but what %s defines is `%s%s`", words->user, words->name, words->defined_at,
                            *lookup->definition->scope ? "" : "::", full_name),
            g_strdup_printf("Put the definition and the declaration at %s in the same namespace or class.",
                            words->declared_at));
    else
        say(words,
            g_strdup_printf("%s declares `%s`, but %s defines `%s`", words->declared_at, declared, words->defined_at,
                            defined),
            g_strdup("Make the two agree. Where one has a parameter that the other lacks, the callers must pass it, "
                     "or the body must use it."));
}

static void word_internal(const Words *words)
{
    const Declaration *definition = words->lookup->definition;
    guint traits = declaration_merged_traits(words->evidence->sources, definition);
    if ((traits & (TRAIT_KERNEL | TRAIT_TEMPLATE | TRAIT_STATIC | TRAIT_UNNAMED_NAMESPACE)) ==
        (TRAIT_KERNEL | TRAIT_TEMPLATE)) {
        say(words,
            g_strdup_printf(
                "%s launches `%s`, but CUDA 13 keeps the instances of the kernel template at %s to that file",
                words->user, words->name, words->defined_at),
            g_strdup("Compile with `-static-global-template-stub=false` or `-rdc=true`, or move the template into a "
                     "header."));
        return;
    }
    const char *how = traits & TRAIT_UNNAMED_NAMESPACE ? "in an unnamed namespace"
                      : traits & TRAIT_STATIC          ? "static"
                      : traits & TRAIT_INLINE          ? "inline"
                                                       : "const and not extern";
    locate(words->finding, definition);
    say(words,
        g_strdup_printf("%s uses `%s`, but its definition at %s is %s, so no other file can link to it", words->user,
                        words->name, words->defined_at, how),
        g_strdup_printf("Make it an ordinary definition, or put it in a header that %s includes.", words->user));
}

static void word_template(const Words *words)
{
    locate(words->finding, words->lookup->definition);
    say(words,
        g_strdup_printf("%s uses `%s`, but the template at %s is never instantiated for those arguments", words->user,
                        words->name, words->defined_at),
        g_strdup_printf("Add an explicit instantiation to %s, or let %s see the template's definition.",
                        words->lookup->definition->file->path, words->user));
}

static void word_duplicate(const Words *words)
{
    const Lookup *lookup = words->lookup;
    const char *path = lookup->definition->file->path;
    g_autofree char *rival_at = place_of(lookup->rival);
    locate(words->finding, lookup->definition);
    if (lookup->cause == CAUSE_DUPLICATE_OFFLOAD_KERNEL)
        say(words,
            g_strdup_printf("`%s` at %s holds an offloaded region, and each source that includes %s generates its "
                            "kernel under the same name",
                            words->name, words->defined_at, path),
            g_strdup("Move the function's body into one source file; instantiate it there if it is a template."));
    else if (!lookup->rival)
        say(words,
            g_strdup_printf("`%s` is defined at %s, and so in every source that includes %s", words->name,
                            words->defined_at, path),
            g_strdup_printf("Let the other files see only a declaration, and compile the definition once."));
    else
        say(words, g_strdup_printf("`%s` is defined both at %s and at %s", words->name, words->defined_at, rival_at),
            g_strdup("Delete one, or if they are different things, rename one or make both `static`."));
    if (lookup->cause == CAUSE_MULTIPLE_DEFINITION)
        locate(words->finding, lookup->rival);
}

static void word_flag_missing(const Words *words)
{
    const Command *compile = unit_compile(words->evidence, words->lookup->definition->file);
    const char *model = words->lookup->model == TRAIT_OPENACC ? "OpenACC" : "OpenMP";
    say(words,
        g_strdup_printf("%s uses `%s` on the GPU, but %s is compiled without %s, so its directive is ignored",
                        words->user, words->name, (const char *)compile->sources->pdata[0], model),
        g_strdup_printf("Compile it with the %s flags that %s is compiled with.", model, words->user));
}

static const SourceFault faults[] = {
    { CAUSE_DECLARED_NOT_DEFINED, RELATION_DEFINES, TRUE, word_undefined },
    { CAUSE_HOST_ONLY_DEFINITION, RELATION_HOST_ONLY, TRUE, word_host_only },
    { CAUSE_LINKAGE_MISMATCH, RELATION_OTHER_LINKAGE, TRUE, word_linkage },
    { CAUSE_SIGNATURE_MISMATCH, RELATION_OTHER_SIGNATURE, TRUE, word_signature },
    { CAUSE_INTERNAL_LINKAGE, RELATION_LOCAL, TRUE, word_internal },
    { CAUSE_TEMPLATE_NOT_INSTANTIATED, RELATION_LOCAL, TRUE, word_template },
    { CAUSE_MULTIPLE_DEFINITION, RELATION_DEFINES, FALSE, word_duplicate },
    { CAUSE_DUPLICATE_OFFLOAD_KERNEL, RELATION_DEFINES, FALSE, word_duplicate },
    { CAUSE_OFFLOAD_FLAG_MISSING, RELATION_HOST_ONLY, FALSE, word_flag_missing },
    { CAUSE_INPUT_NOT_LINKED, RELATION_NOT_LINKED, FALSE, word_not_linked },
    { CAUSE_RDC_MISSING, RELATION_NOT_RELOCATABLE, FALSE, NULL },
    { CAUSE_FOREIGN_DEVICE_CODE, RELATION_OTHER_COMPILER, FALSE, NULL },
};

const SourceFault *source_fault(Cause cause)
{
    for (gsize i = 0; i < G_N_ELEMENTS(faults); i++)
        if (faults[i].cause == cause)
            return &faults[i];
    return NULL;
}

void sources_word(const Evidence *evidence, Finding *finding, const Lookup *lookup)
{
    guint others = finding->symbols->len - 1;
    g_autofree char *declared_at = place_of(lookup->declaration);
    g_autofree char *defined_at = place_of(lookup->definition);
    g_autofree char *more =
        others ? g_strdup_printf(" (likewise %u more symbol%s)", others, others > 1 ? "s" : "") : g_strdup("");
    const char *user = lookup->user ? lookup->user->path : "The program";
    const char *name = lookup->signature->fortran ? lookup->signature->name : lookup->signature->demangled;
    Words words = { evidence, lookup, finding, name, user, declared_at, defined_at, more };
    if (source_fault(lookup->cause)->word) {
        g_ptr_array_set_size(finding->locations, 0);
        source_fault(lookup->cause)->word(&words);
    }
}

void sources_word_dropped(const Evidence *evidence, Finding *finding, const Message *message, const Dropped *dropped)
{
    const SourceFile *file = source_of_message(evidence, message);
    gboolean is_pattern = dropped->succession == SUCCESSOR_NONE || dropped->succession == SUCCESSOR_OBJECT;
    const char *name = !is_pattern ? dropped->name : message->symbol ? message->symbol : message->value;
    const char *fate = dropped->succession == SUCCESSOR_BUILT_IN    ? "defines itself"
                       : dropped->said && dropped->argument         ? "declares with other parameters"
                       : dropped->succession == SUCCESSOR_WARP_SYNC ? "does not have for this GPU"
                                                                    : "no longer has in this form";
    char *summary = g_strdup_printf("%s uses `%s%s%s`, which %s %s.", file ? file->path : "The project",
                                    dropped->scope ? dropped->scope : "", dropped->scope ? "::" : "",
                                    name ? name : dropped->name, dropped->since, fate);
    finding_settle(finding, dropped_cause(dropped), summary, dropped_advice(dropped));
    g_ptr_array_set_size(finding->locations, 0);
    if (file)
        finding_add_location(finding, file->path, message->file_line);
}
