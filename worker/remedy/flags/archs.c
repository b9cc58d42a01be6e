/* Remedies that change which GPUs are built for. None drops the one that the result must run on. */
#include <string.h>

#include "worker/remedy/flags/flags.h"

#include "common/regex.h"

static gboolean builds_cuda(const Command *command)
{
    if (command->tool == TOOL_GCC || command->tool == TOOL_AR || command->tool == TOOL_LD)
        return FALSE;
    return command->cuda || command->archs->len || (command->tool == TOOL_NVCC && command->device_links);
}

static gboolean asks_between(const Command *command, int lowest, int highest)
{
    for (guint i = 0; i < command->archs->len; i++) {
        int number = g_array_index(command->archs, Arch, i).number;
        if (number >= lowest && number <= highest)
            return TRUE;
    }
    return FALSE;
}

/* The nearest architecture below or above `bound` that the command asks for, or 0. */
static int nearest_asked(const Command *command, int bound, int direction)
{
    int nearest = 0;
    for (guint i = 0; i < command->archs->len; i++) {
        int number = g_array_index(command->archs, Arch, i).number;
        if ((number - bound) * direction > 0 && (!nearest || (nearest - number) * direction > 0))
            nearest = number;
    }
    return nearest;
}

static Change *arch_change(Remedy *remedy, ChangeKind kind, int arch)
{
    g_autofree char *name = g_strdup_printf("sm_%d", arch);
    return remedy_change(remedy, kind, NULL, name);
}

static void propose_drop(const Evidence *evidence, Cause cause, int dropped, int replacement, GPtrArray *remedies)
{
    gboolean too_new = dropped > replacement;
    Remedy *remedy =
        remedies_add(remedies, cause, "Stop building for sm_%d and %s", dropped, too_new ? "newer" : "older");
    Change *change = arch_change(remedy, CHANGE_DROP_ARCH, dropped);
    change->replacement = g_strdup_printf("sm_%d", replacement);
    change->oldest = cause == CAUSE_ARCH_UNSUPPORTED && !too_new ? arch_number(evidence->toolkit->archs->pdata[0]) : 0;
    /* A command may name one only as the step to a newer one: arch=compute_61,code=sm_86. */
    g_autofree char *step = g_strdup_printf("compute_%d\\b", dropped);
    EACH (const Command, command, evidence->commands) {
        g_autoptr(GPtrArray) steps = command_flags_matching(command, step);
        if (builds_cuda(command) &&
            (steps->len || asks_between(command, too_new ? dropped : 1, too_new ? G_MAXINT : dropped)))
            g_ptr_array_add(change->commands, (gpointer)command);
        /* A device link keeps no PTX, so the oldest would not reach the GPU. */
        if (command->relocatable)
            change->oldest = 0;
    }
}

static Remedy *propose_add(Cause cause, int arch, const GPtrArray *commands, GPtrArray *remedies)
{
    if (commands->len == 0)
        return NULL;
    Remedy *remedy = remedies_add(remedies, cause, "Build for sm_%d", arch);
    g_ptr_array_extend(arch_change(remedy, CHANGE_ADD_ARCH, arch)->commands, (GPtrArray *)commands, NULL, NULL);
    return remedy;
}

static void propose_add_to(const Command *command, Cause cause, int arch, GPtrArray *remedies)
{
    g_autoptr(GPtrArray) commands = g_ptr_array_new();
    g_ptr_array_add(commands, (gpointer)command);
    propose_add(cause, arch, commands, remedies);
}

/*
 * One that lies between those that the toolkit knows, such as a name that it changed. A flag that names another
 * architecture too stays, and so do the flags of a command that has no other for the GPU.
 */
static void propose_removing_one(const Command *failed, int rejected, int gpu, GPtrArray *remedies)
{
    gboolean served = FALSE;
    for (guint i = 0; i < failed->archs->len; i++) {
        const Arch *arch = &g_array_index(failed->archs, Arch, i);
        served |= arch->number != rejected && arch_runs_on(arch, gpu);
    }
    if (!served)
        return;
    g_autofree char *pattern = g_strdup_printf("^--?[a-z-]+[= ](?!.*_(?!%d)\\d).*_%d[af]?\\b", rejected, rejected);
    g_autoptr(GPtrArray) flags = command_flags_matching(failed, pattern);
    Remedy *remedy =
        flags->len ? remedies_add(remedies, CAUSE_ARCH_UNSUPPORTED, "Stop building for sm_%d", rejected) : NULL;
    EACH (const char, flag, flags)
        remedy_change(remedy, CHANGE_REMOVE_FLAG, failed, flag);
}

static void propose_for_unsupported(const Evidence *evidence, const Command *failed, const Message *message,
                                    GPtrArray *remedies)
{
    const GPtrArray *known = evidence->toolkit->archs;
    int lowest = arch_number(known->pdata[0]);
    int highest = arch_number(known->pdata[known->len - 1]);
    int too_old = nearest_asked(failed, lowest, -1);
    int too_new = nearest_asked(failed, highest, 1);
    int rejected = message ? arch_number(message->value) : 0;
    if (failed->archs->len && rejected < lowest)
        too_old = MAX(too_old, rejected);
    if (too_old || too_new)
        propose_drop(evidence, CAUSE_ARCH_UNSUPPORTED, too_old ? too_old : too_new, evidence->arch, remedies);
    else if (failed->archs->len == 0)
        propose_add_to(failed, CAUSE_ARCH_UNSUPPORTED, evidence->arch, remedies);
    else if (rejected && rejected != evidence->arch)
        propose_removing_one(failed, rejected, evidence->arch, remedies);
    if (rejected && !too_old && !too_new && rejected != evidence->arch && asks_between(failed, rejected, rejected))
        propose_drop(evidence, CAUSE_ARCH_UNSUPPORTED, rejected, evidence->arch, remedies);
}

static void propose_for_too_low(const Evidence *evidence, const Command *failed, const Message *message,
                                GPtrArray *remedies)
{
    /* wgmma and its kin exist only in the variant of an architecture that runs on no other GPU. */
    g_autofree char *variant = regex_capture(
        "(?:wgmma|setmaxnreg|tcgen05).* not supported on \\.target 'sm_(90|10\\d)'", message ? message->text : NULL);
    if (variant) {
        Remedy *remedy = remedies_add(remedies, CAUSE_ARCH_TOO_LOW, "Build for sm_%sa", variant);
        g_autoptr(GPtrArray) flags =
            command_flags_matching(failed, "^--?(arch|gpu-architecture|gencode|generate-code)[= ]");
        g_autofree char *flag = g_strdup_printf("-gencode=arch=compute_%sa,code=sm_%sa", variant, variant);
        EACH (const char, old, flags)
            remedy_change(remedy, old == flags->pdata[0] ? CHANGE_REPLACE_FLAG : CHANGE_REMOVE_FLAG, failed, old)
                ->replacement = g_strdup(flag);
        remedy->advice = g_strdup_printf("Code for sm_%sa runs on sm_%s GPUs and on no other.", variant, variant);
        return;
    }
    int required = message && message->kind == MESSAGE_ARCH_REQUIRED ? arch_number(message->value) : 0;
    int target = MAX(required, evidence->arch);
    int too_low = nearest_asked(failed, required ? required : target, -1);
    if (!too_low)
        propose_add_to(failed, CAUSE_ARCH_TOO_LOW, target, remedies);
    /* Where the message does not say what is needed, as few as possible go. */
    for (int arch = required ? too_low : nearest_asked(failed, 0, 1); arch && arch <= too_low;
         arch = nearest_asked(failed, arch, 1))
        propose_drop(evidence, CAUSE_ARCH_TOO_LOW, arch, target, remedies);
    if (required || nearest_asked(failed, target, 1))
        return;
    /* Where no GPU was requested, the build may move to a newer one. Where one was, the trial refuses that. */
    static const int steps[] = { 80, 90 };
    for (gsize i = 0; i < G_N_ELEMENTS(steps); i++)
        if (steps[i] > target && failed->archs->len)
            propose_drop(evidence, CAUSE_ARCH_TOO_LOW, target, steps[i], remedies);
        else if (steps[i] > target)
            propose_add_to(failed, CAUSE_ARCH_TOO_LOW, steps[i], remedies);
}

static gboolean links_device_code(const Evidence *evidence, const Command *link)
{
    gboolean found = link->device_links && link->compiles && link->relocatable;
    EACH (const char, entry, link->device_links ? link->inputs : NULL) {
        const Input *input = evidence_link_input(evidence, link, entry);
        found |= input && input->kind != INPUT_SHARED_LIBRARY && input->relocatable;
    }
    return found;
}

/* A device link keeps no PTX, so only its cubins count. */
static gboolean serves(const Evidence *evidence, const Command *command, int arch)
{
    gboolean cubins_only = links_device_code(evidence, command);
    if (!command->compiles && !cubins_only)
        return TRUE;
    int fallback = arch_number(evidence->toolkit->default_arch);
    if (command->archs->len == 0)
        return command_has(command, "-arch=all") || command_has(command, "-arch=all-major") ||
               arch_runs_on(&(Arch){ fallback, 0, cubins_only ? ARCH_CUBIN : ARCH_PTX }, arch);
    for (guint i = 0; i < command->archs->len; i++) {
        const Arch *asked = &g_array_index(command->archs, Arch, i);
        if (arch_runs_on(asked, arch) && (!cubins_only || asked->form == ARCH_CUBIN))
            return TRUE;
    }
    return FALSE;
}

static Remedy *propose_serving(const Evidence *evidence, Cause cause, int arch, GPtrArray *remedies)
{
    g_autoptr(GPtrArray) lacking = g_ptr_array_new();
    EACH (const Command, command, evidence->commands)
        if (builds_cuda(command) && !serves(evidence, command, arch))
            g_ptr_array_add(lacking, (gpointer)command);
    return propose_add(cause, arch, lacking, remedies);
}

static void propose_for_mismatch(const Evidence *evidence, const Command *failed, Cause cause, GPtrArray *remedies)
{
    propose_serving(evidence, cause, evidence->arch, remedies);
    if (!failed || !failed->device_links)
        return;
    /* The link is also for GPUs that some input is not for. */
    for (int arch = nearest_asked(failed, 0, 1); arch; arch = nearest_asked(failed, arch, 1)) {
        Remedy *remedy = arch == evidence->arch ? NULL : propose_serving(evidence, cause, arch, remedies);
        if (remedy)
            remedy->rank = 1;
    }
    int lower = nearest_asked(failed, evidence->arch, -1);
    if (lower) {
        Remedy *remedy = remedies_add(remedies, cause, "Stop linking for sm_%d and older", lower);
        Change *change = arch_change(remedy, CHANGE_DROP_ARCH, lower);
        change->replacement = g_strdup_printf("sm_%d", evidence->arch);
        g_ptr_array_add(change->commands, (gpointer)failed);
        remedy->rank = 2;
    }
}

static gboolean knows_archs(const Fault *fault)
{
    return fault->evidence->toolkit && fault->evidence->toolkit->archs->len && fault->evidence->arch;
}

void archs_agree(const Fault *fault)
{
    if (knows_archs(fault))
        propose_for_mismatch(fault->evidence, fault->failed, fault->cause, fault->remedies);
}

void archs_drop_unsupported(const Fault *fault)
{
    if (knows_archs(fault) && fault->failed && (builds_cuda(fault->failed) || fault->failed->tool == TOOL_NVCC))
        propose_for_unsupported(fault->evidence, fault->failed, fault->message, fault->remedies);
}

void archs_raise(const Fault *fault)
{
    if (knows_archs(fault) && fault->failed && builds_cuda(fault->failed))
        propose_for_too_low(fault->evidence, fault->failed, fault->message, fault->remedies);
}

void archs_name_one(const Fault *fault)
{
    const Command *failed = fault->failed;
    int arch = fault->evidence->arch;
    if (!knows_archs(fault) || !fault->message)
        return;
    /* CMake stopped before any compile, for want of an architecture. */
    if (strstr(fault->message->text, "CUDA_ARCHITECTURES"))
        arch_change(remedies_add(fault->remedies, fault->cause, "Build for sm_%d", arch), CHANGE_ADD_ARCH, arch);
    /* Clang's own default is older than the toolkit's ptxas knows. */
    else if (failed && failed->tool != TOOL_NVCC && builds_cuda(failed) &&
             fault->message->kind == MESSAGE_ARCH_REJECTED && failed->archs->len == 0)
        propose_add_to(failed, fault->cause, arch, fault->remedies);
}
