#include "worker/trial/proof.h"

#include "worker/object/object.h"
#include "worker/project/infer.h"
#include "worker/source/index.h"

enum {
    MOST_NAMED_FILES = 5
};

static gboolean has_device_code(const Input *input)
{
    EACH (const Input, member, input->members)
        if (has_device_code(member))
            return TRUE;
    /* nvcc's link leaves an empty device link in every program. */
    gboolean is_stub = input->modules && input->modules->len > 0;
    EACH (const Module, module, input->modules)
        is_stub &= module->linked && !module->kernel && !module->opaque;
    return input->producer != PRODUCER_NONE && !is_stub;
}

static gboolean any_device_code(const Evidence *evidence)
{
    EACH (const Input, input, evidence->inputs)
        if (has_device_code(input))
            return TRUE;
    return FALSE;
}

static gboolean any_link(const Evidence *evidence)
{
    EACH (const Command, command, evidence->commands)
        if (command->links)
            return TRUE;
    return FALSE;
}

/* Where the build keeps its outputs outside the project, only its commands show what they hold. */
static gboolean asks_for_arch(const Command *command, int arch)
{
    for (guint i = 0; i < command->archs->len; i++)
        if (arch_runs_on(&g_array_index(command->archs, Arch, i), arch))
            return TRUE;
    return command->archs->len == 0;
}

/* Its result cannot be read, but keeps what its objects hold. */
static gboolean passes_code_outside(const Command *link, int arch)
{
    const char *output = command_output(link);
    return output && g_path_is_absolute(output) && asks_for_arch(link, arch);
}

static gboolean holds_code_for_arch(const Evidence *evidence)
{
    gboolean links = FALSE;
    EACH (const Command, command, evidence->commands)
        links |= command->links && !passes_code_outside(command, evidence->arch);
    EACH (const Input, input, evidence->inputs) {
        gboolean is_part = input->kind == INPUT_OBJECT || input->kind == INPUT_ARCHIVE;
        if ((!links || !is_part) && object_runs_on(input, evidence->arch))
            return TRUE;
    }
    return FALSE;
}

static const char *failed_output(const Attempt *failing)
{
    const Command *failed = evidence_failed_command(failing->evidence);
    return failed ? command_output(failed) : NULL;
}

/* An edit that makes the build skip the step that failed, or do nothing, mends nothing. */
static gboolean does_the_work(const Attempt *failing, const Attempt *attempt)
{
    const Command *failed = evidence_failed_command(failing->evidence);
    if (attempt->evidence->commands->len == 0)
        return FALSE;
    EACH (const char, source, failed ? failed->sources : NULL)
        if (folder_has(failing->draft->upload, source) && !evidence_compile_of(attempt->evidence, source))
            return FALSE;
    /* A compile looks like a link where a flag without a value took its -c. */
    return !failed || !failed->links || command_has(failed, "-c") || any_link(attempt->evidence);
}

gboolean proof_links(const Attempt *failing, const Attempt *attempt)
{
    /* A program that only calls the toolkit's libraries has no device code of its own to hold. */
    gboolean needs_code = any_device_code(failing->evidence) || any_device_code(attempt->evidence);
    EACH (const Command, command, needs_code ? NULL : attempt->evidence->commands)
        if (command->cuda && !asks_for_arch(command, attempt->evidence->arch))
            return FALSE;
    return does_the_work(failing, attempt) && (!needs_code || holds_code_for_arch(attempt->evidence));
}

static gboolean is_built(const Evidence *evidence, const SourceFile *edited)
{
    if (evidence_compile_of(evidence, edited->path))
        return TRUE;
    EACH (const Command, command, evidence->commands) {
        if (command->makefiles && strings_contain(command->makefiles, edited->path))
            return TRUE;
        EACH (const char, source, command->sources) {
            const SourceFile *compiled = source_index_file(evidence->sources, source);
            if (compiled && source_index_sees(evidence->sources, compiled, edited))
                return TRUE;
        }
    }
    return FALSE;
}

void proof_note_unbuilt_edits(const Attempt *attempt, GPtrArray *limits)
{
    const Evidence *evidence = attempt->evidence;
    if (!evidence->sources)
        return;
    g_autoptr(GPtrArray) paths = draft_paths(attempt->draft);
    g_autoptr(GPtrArray) unbuilt = strings_new();
    EACH (const char, path, paths) {
        const SourceFile *edited = source_index_file(evidence->sources, path);
        /* The index does not follow Fortran's `include` lines. */
        if (edited && edited->language != LANGUAGE_FORTRAN && !is_built(evidence, edited))
            g_ptr_array_add(unbuilt, g_strdup_printf("`%s`", path));
    }
    if (unbuilt->len == 0)
        return;
    g_autofree char *names = strings_enumerate(unbuilt, MOST_NAMED_FILES);
    remarks_add(
        limits, "edit-not-built",
        "The patch also edits %s, which this build was not seen to compile. The proof does not cover that part.",
        names);
}

gboolean proof_can_run(const Toolchain *toolchain, int arch, GPtrArray *limits)
{
    const GPtrArray *gpus = toolchain->gpus;
    EACH (const Gpu, gpu, gpus)
        if (arch_number(gpu->arch) == arch)
            return TRUE;
    if (gpus->len == 0)
        remarks_add(limits, "no-gpu",
                    "The machine that built it has no GPU that can be watched, so the program was not run.");
    else
        remarks_add(limits, "other-gpu", "The GPU at hand is %s, not sm_%d, so the program was not run.",
                    ((const Gpu *)gpus->pdata[0])->arch, arch);
    return FALSE;
}

gboolean proof_run(const Workbench *bench, const Attempt *failing, const Attempt *attempt, Verdict *verdict,
                   Outcome *outcome, GError **error)
{
    *outcome = OUTCOME_LINKED;
    if (!proof_can_run(bench->runner->toolchain, attempt->evidence->arch, verdict->limits))
        return TRUE;
    const char *directory = attempt->draft->directory;
    g_autofree char *run =
        bench->job->run ? g_strdup(bench->job->run) : infer_run(attempt->evidence, directory, failed_output(failing));
    if (!run) {
        remarks_add(verdict->wanted, "run",
                    "The build makes no program. Give a `run` command to have one tried on a GPU.");
        return TRUE;
    }
    RunRequest request = {
        .kind = RUN_PROGRAM,
        .script = run,
        .folder = attempt->folder,
        .directory = *directory ? directory : NULL,
        .alias = bench->observation->alias,
        .toolkit = bench->toolkit,
    };
    g_autoptr(RunResult) result = bench->runner->run(bench->runner, &request, error);
    if (!result)
        return FALSE;
    *outcome = result->outcome;
    verdict->gpu_run = g_steal_pointer(&result->gpu_run);
    if (!bench->job->run && proof_of(*outcome) < PROOF_RAN)
        remarks_add(verdict->wanted, "run", "The program was run as `%s`. If it needs arguments, give a `run` command.",
                    run);
    return TRUE;
}

Proof proof_of(Outcome outcome)
{
    if (outcome == OUTCOME_MATCHED)
        return PROOF_MATCHED;
    return outcome == OUTCOME_RAN || outcome == OUTCOME_MISMATCHED ? PROOF_RAN : PROOF_LINKED;
}

char *proof_explain(Outcome outcome, const GpuRun *run)
{
    if (!run || outcome == OUTCOME_RAN || outcome == OUTCOME_MATCHED)
        return NULL;
    if (outcome == OUTCOME_MISMATCHED)
        return g_strdup("it did not print what `expect` says");
    if (outcome == OUTCOME_TIMED_OUT)
        return g_strdup("it did not end in time");
    if (run->errors->len)
        return g_strdup_printf("it met a CUDA error (%s)", (const char *)run->errors->pdata[0]);
    return run->status ? g_strdup_printf("it exited with status %d", (int)run->status)
                       : g_strdup("it launched no kernel");
}

gboolean proof_shows_host_fallback(const Attempt *attempt, Outcome outcome, const GpuRun *run)
{
    gboolean offloads = FALSE;
    EACH (const Input, input, attempt->evidence->inputs)
        offloads |= input->producer == PRODUCER_GCC_OFFLOAD || input->producer == PRODUCER_CLANG_OFFLOAD;
    EACH (const Command, command, attempt->evidence->commands)
        offloads |= command->openacc;
    return offloads && run && outcome == OUTCOME_LINKED;
}
