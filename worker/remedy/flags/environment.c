/* Remedies for a fault that lies in no file of the project: in a variable, on PATH, or in a build folder's cache. */
#include "common/regex.h"
#include "worker/buildsys/cmake/cmake.h"
#include "worker/remedy/flags/flags.h"

/* The variables that tools read by themselves. Any other counts where one of the project's build files names it. */
#define READ_BY_TOOLS " CUDAARCHS TORCH_CUDA_ARCH_LIST CUDAFLAGS NVCC_APPEND_FLAGS NVCC_PREPEND_FLAGS CMAKE_ARGS "
#define ARCH_NUMBER "(?<![\\d.])(\\d{1,2})(\\.?)(\\d)(?![\\d.])"

/* The user's command with a variable set: where the command sets it already, there. */
static char *with_variable(const char *build, const char *name, const char *value)
{
    g_autofree char *quoted = g_str_equal(name, "PATH") ? g_strdup(value) : command_quote(value);
    g_autofree char *assignment = g_strconcat(name, "=", quoted, NULL);
    g_autofree char *pattern = g_strdup_printf("(?<![\\w-])%s=(?:\"[^\"]*\"|'[^']*'|\\S*)", name);
    if (regex_finds(pattern, build))
        return regex_substitute(pattern, build, assignment);
    return g_strdup_printf(command_is_simple(build) ? "%s %s" : "export %s && %s", assignment, build);
}

static void propose_variable(const Fault *fault, const char *name, const char *value)
{
    g_autofree char *build = with_variable(fault->evidence->build, name, value);
    remedy_change(remedies_add(fault->remedies, fault->cause, "Set %s=%s", name, value), CHANGE_COMMAND, NULL, build);
}

static gboolean build_reads(const Evidence *evidence, const char *name)
{
    g_autofree char *pattern = g_strdup_printf("(?:\\$[({]?|ENV\\{|environ\\W+(?:get\\W+)?|getenv\\W+)%s\\b", name);
    g_autoptr(GPtrArray) paths = fault_build_files(evidence);
    EACH (const char, path, paths) {
        g_autofree char *text = fault_build_file_text(evidence, path);
        if (regex_finds(pattern, text))
            return TRUE;
    }
    return word_is_among(READ_BY_TOOLS, name);
}

static int arch_in(const char *text)
{
    g_auto(GStrv) parts = regex_capture_groups(ARCH_NUMBER, text);
    return parts ? (int)g_ascii_strtoll(parts[1], NULL, 10) * 10 + g_ascii_digit_value(*parts[3]) : 0;
}

/* A list of architectures without those that the toolkit refuses; where none would be left, for the GPU. */
static char *without_refused(const Evidence *evidence, const char *value)
{
    g_auto(GStrv) entries = g_strsplit_set(value, "; ", -1);
    g_autoptr(GPtrArray) kept = strings_new();
    for (char **entry = entries; *entry; entry++)
        if (toolkit_supports(evidence->toolkit, arch_in(*entry)))
            strings_add(kept, *entry);
    if (kept->len && !strstr(value, "code="))
        return strings_join(kept, strchr(value, ';') ? ";" : " ");
    g_autofree char *digits = g_strdup_printf("%d$2%d", evidence->arch / 10, evidence->arch % 10);
    return regex_substitute(ARCH_NUMBER, *value == '-' ? value : entries[g_strv_length(entries) - 1], digits);
}

static gboolean names_arch(const char *value, int arch)
{
    g_autofree char *pattern = g_strdup_printf("(?<![\\d.])%d\\.?%d(?![\\d.])", arch / 10, arch % 10);
    return arch && !strchr(value, '/') && regex_finds(pattern, value);
}

static void mend_architecture(const Fault *fault)
{
    const Evidence *evidence = fault->evidence;
    int arch = arch_number(fault->message->value) ? arch_number(fault->message->value) : arch_in(fault->message->value);
    g_autoptr(GPtrArray) variables =
        regex_capture_all("\\b(TORCH_CUDA_ARCH_LIST=(?:\"[^\"]*|'[^']*|\\S*))", evidence->build);
    for (const char *const *variable = evidence->environment; variable && *variable; variable++)
        strings_add(variables, *variable);
    EACH (const char, variable, variables) {
        g_autofree char *name = regex_capture("\\A(\\w+)=", variable);
        const char *value = name ? variable + strlen(name) + strspn(variable + strlen(name), "=\"'") : "";
        if (!names_arch(value, arch) || !build_reads(evidence, name))
            continue;
        g_autofree char *mended = without_refused(evidence, value);
        propose_variable(fault, name, mended);
    }
    g_autofree char *folder = NULL;
    g_autofree char *cached = evidence->environment ? cmake_cached_archs(evidence, fault->failed, &folder) : NULL;
    if (!cached || !names_arch(cached, arch))
        return;
    g_autofree char *mended = without_refused(evidence, cached);
    g_autofree char *build = cmake_command_with_archs(evidence->build, folder, mended);
    Remedy *remedy = remedies_add(fault->remedies, fault->cause, "Configure the build folder for %s", mended);
    remedy_change(remedy, CHANGE_COMMAND, NULL, build);
    /* The project's own files may have put it into the cache. */
    remedy->rank = 3;
}

static void try_other_toolkits(const Fault *fault)
{
    const Evidence *evidence = fault->evidence;
    EACH (const Toolkit, toolkit, evidence->toolchain->toolkits) {
        if (toolkit == evidence->toolkit || !toolkit_supports(toolkit, evidence->arch))
            continue;
        g_autofree char *root = command_quote(toolkit->root);
        g_autofree char *path = g_strconcat(root, "/bin:\"$PATH\"", NULL);
        g_autofree char *first = with_variable(evidence->build, "PATH", path);
        gboolean has_home = g_environ_getenv((char **)evidence->environment, "CUDA_HOME") != NULL;
        g_autofree char *build = has_home ? with_variable(first, "CUDA_HOME", toolkit->root) : g_strdup(first);
        Remedy *remedy = remedies_add(fault->remedies, fault->cause, "Build with the CUDA %s in %s", toolkit->version,
                                      toolkit->root);
        remedy_change(remedy, CHANGE_COMMAND, NULL, build);
        /* A port outlasts the older toolkit; an nvcc that is too old for the GPU is mended by no patch. */
        remedy->rank =
            toolkit_supports(evidence->toolkit, evidence->arch) && fault->cause != CAUSE_TOOLKIT_INCOMPLETE ? 9 : 0;
    }
}

static void try_other_host_compilers(const Fault *fault)
{
    EACH (const Compiler, compiler, fault->evidence->toolchain->compilers) {
        g_autofree char *flag = g_strconcat("-ccbin=", compiler->path, NULL);
        if (g_str_has_prefix(compiler->name, "g++-"))
            propose_variable(fault, "NVCC_APPEND_FLAGS", flag);
    }
}

/* Objects that this run took as they lay may be of other flags or another toolkit than the build now has. */
static void rebuild_objects(const Fault *fault)
{
    g_autoptr(GPtrArray) old = strings_new();
    /* A compiler that links position-independent programs also compiles for them, unless it is told not to. */
    gboolean is_likely = fault->message && strstr(fault->message->text, "making a PIE object");
    EACH (const Command, command, fault->evidence->commands) {
        g_autoptr(GPtrArray) against = command_flags_matching(command, "(?i)-fno-pi[ce]");
        is_likely &= !against->len;
        if (command->learned && command->compiles && (command->cuda || fault->cause == CAUSE_NOT_PIC) &&
            !command->links)
            strings_add(old, command_output(command));
    }
    if (old->len == 0 || (fault->failed && fault->failed->compiles))
        return;
    Remedy *remedy = remedies_add(fault->remedies, CAUSE_STALE_BUILD,
                                  "Delete the objects of the earlier build, and compile them again");
    g_ptr_array_extend_and_steal(remedy_change(remedy, CHANGE_DELETE, NULL, NULL)->words, g_steal_pointer(&old));
    remedy->rank = fault->cause == CAUSE_STALE_BUILD || is_likely ? 0 : 8;
}

void environment_mend(const Fault *fault)
{
    const Evidence *evidence = fault->evidence;
    const char *cause = cause_id(fault->cause);
    if (word_is_among(" stale-build rdc-missing device-link-missing arch-mismatch no-kernel-image toolkit-mismatch "
                      "lto-mismatch not-pic "
                      "register-mismatch ",
                      cause))
        rebuild_objects(fault);
    if (!evidence->build || evidence->kind != EVIDENCE_SOURCES || !evidence->toolkit || !fault->message)
        return;
    if (fault->cause == CAUSE_ARCH_UNSUPPORTED && fault->message->value)
        mend_architecture(fault);
    if (fault->cause == CAUSE_BUILD_ISOLATION && !strstr(evidence->build, "--no-build-isolation")) {
        g_autofree char *build = regex_substitute("\\bpip[\\d.]* (?:install|wheel)\\b|\\buv (?:sync|build)\\b",
                                                  evidence->build, "$0 --no-build-isolation");
        remedy_change(remedies_add(fault->remedies, fault->cause, "Build with --no-build-isolation"), CHANGE_COMMAND,
                      NULL, build);
    }
    /* The rest is about this machine, which on a worker is not the user's. */
    if (!evidence->environment)
        return;
    g_autofree char *gpu = g_strdup_printf("%d.%d", evidence->arch / 10, evidence->arch % 10);
    if (fault->cause == CAUSE_NO_GPU_AT_BUILD)
        propose_variable(fault, "TORCH_CUDA_ARCH_LIST", gpu);
    if (regex_finds("Killed|signal 9|out of memory", fault->message->text) && (evidence->signs & SIGN_PYTHON))
        propose_variable(fault, "MAX_JOBS", "1");
    if (strstr(fault->message->text, "CUDA_HOME"))
        propose_variable(fault, "CUDA_HOME", evidence->toolkit->root);
    if (fault->cause == CAUSE_HOST_COMPILER_UNSUPPORTED && !(fault->failed && command_find(fault->failed, "-ccbin")))
        try_other_host_compilers(fault);
    if (word_is_among(" arch-unsupported toolkit-mismatch toolkit-incomplete host-compiler-unsupported ", cause))
        try_other_toolkits(fault);
}
