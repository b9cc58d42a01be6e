/* Remedies for a flag that a tool rejects, and for one that a tool asks for by name. */
#include <string.h>

#include "common/regex.h"
#include "worker/model/tools/spelling.h"
#include "worker/remedy/flags/flags.h"

/* GCC's flags, which nvcc takes only to pass on. */
#define HOST_FLAG                                                                                                      \
    "^-(W(?!l,|reorder$|error[= ][a-z-]*(all-warnings|cross-exec|reorder|default-stream|ext-lambda)|no-deprecated-|"   \
    "default-stream|ext-lambda|missing-launch)\\S+|f(?!tz|mad|atbin|orward|device|random)\\S+|"                        \
    "m(?!64|32|axrreg|inimal)\\S+|O[sg]|Ofast|pthread|pedantic\\S*|pipe|rdynamic|static\\S*|no-pie|pie|ggdb\\d?|"      \
    "g[0-3]|gdwarf\\S*|ansi|-coverage|-param\\S*)$"
#define NVCC_FLAG                                                                                                      \
    "^--?(arch|code|gencode|gpu-architecture|gpu-code|generate-code|rdc|relocatable-device-code|Xcompiler$|Xptxas|"    \
    "Xcudafe|"                                                                                                         \
    "ptxas-options|use_fast_math|lineinfo|maxrregcount|expt-\\S+|extended-lambda|ccbin|cudart|default-stream|G$)"
/* Only these are left out: they warn, tune or describe, or a toolkit has dropped them. Any other may have a meaning. */
#define IDLE_FLAG                                                                                                      \
    "^-(W(?![lpa],)|w$|g(?!pu|encode)|O|pedantic|pipe|v$|M(?!cuda)|m(?:arch|tune|cpu|64|avx|sse|fma)|f(?:PI[CE]|pi["   \
    "ce]|diagnostics|"                                                                                                 \
    "color|message|(?:no-)?(?:stack-protector|omit-frame|unroll|inline|lto|plt|visibility|permissive|strict-alias|"    \
    "tree-))|"                                                                                                         \
    "-?(?:abi[= ]|Xopencc|opencc-options|nvvm$|open64$|keep|verbose|no-align-double|export-dir|dir[= ]|ext[= ]|int[= " \
    "]|"                                                                                                               \
    "diag|display-error|disable-warn|warn|resource-usage|ptxas-options[= ]-abi|Xptxas[= "                              \
    "]-abi|threads|split-compile|compress))"                                                                           \
    "|^/\\w+(:|$)|\\.(h|hh|hpp|cuh|inl|mk)$|^Makefile$"

static const char *const known_flags[] = {
    "-rdc",
    "-dc",
    "-dlink",
    "-dlto",
    "-arch",
    "-code",
    "-gencode",
    "-lineinfo",
    "-maxrregcount",
    "--use_fast_math",
    "--extended-lambda",
    "--expt-extended-lambda",
    "--expt-relaxed-constexpr",
    "--relocatable-device-code",
    "--gpu-architecture",
    "--generate-code",
    "--default-stream",
    "--ptxas-options",
    "--compiler-options",
    "--device-c",
    "--device-link",
    "-Xcompiler",
    "-Xptxas",
    "-Xlinker",
    "-ccbin",
    "-shared",
    "-std",
    "-cudart",
    "-fopenmp",
    "-fopenacc",
    "-fPIC",
};

static const struct {
    const char *pattern;
    const char *replacement; /* $1 is the pattern's group */
} respellings[] = {
    { "^-Wl,(.*)$", "-Xlinker $1" },
    { "^--?std[= ](?:gnu|c)\\+\\+(?:98|0x)$", "-std=c++11" },
    { "^--?std[= ](?:gnu|c)\\+\\+1y$", "-std=c++14" },
    { "^--?std[= ](?:gnu|c)\\+\\+1z$", "-std=c++17" },
    { "^--?std[= ](?:gnu|c)\\+\\+2[a3b6c]$", "-std=c++20" },
    { "^--?std[= ]gnu(\\+\\+\\d+)$", "-std=c$1" },
    { "^(--?std=(?:c|gnu)\\d+)$", "-Xcompiler $1" },
    { "^(-rdc|--relocatable-device-code)(?:[= ](?!true|false)\\w*)$", "$1=true" },
    { "^-arch[= ](?:sm|compute)?[-_]?(\\d+)\\.?(\\d)$", "-arch=sm_$1$2" },
    { "^-gencode[= ](?:arch=)?(?:sm|compute)_?(\\d+)(?:,(?:code=)?(?:sm|compute)_?\\d+)?$",
      "-gencode arch=compute_$1,code=sm_$1" },
};

static gsize edit_distance(const char *a, const char *b)
{
    gsize length = strlen(b);
    g_autofree gsize *row = g_new(gsize, length + 1);
    for (gsize j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        gsize diagonal = row[0]++;
        for (gsize j = 1; j <= length; j++) {
            gsize replaced = diagonal + (g_ascii_tolower(*a) != g_ascii_tolower(b[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replaced, 1 + MIN(row[j], row[j - 1]));
        }
    }
    return row[length];
}

static char *without_typo(const char *flag)
{
    g_autofree char *name = g_strndup(flag, strcspn(flag, "= "));
    const char *bare = name + strspn(name, "-");
    const char *best = NULL;
    gsize least = 1 + strlen(name) / 5;
    for (gsize i = 0; i < G_N_ELEMENTS(known_flags); i++) {
        const char *known = known_flags[i] + strspn(known_flags[i], "-");
        const char *rest = g_str_has_prefix(bare, known) ? bare + strlen(known) : "";
        /* A flag that is joined to its value by a dash. */
        if (*rest && strchr("-_", *rest) && command_takes_value(TOOL_NVCC, known_flags[i]))
            return g_strconcat(known_flags[i], " ", rest + 1, NULL);
        gsize distance = edit_distance(bare, known);
        if (distance < least) {
            least = distance;
            best = known_flags[i];
        }
    }
    return best && !g_str_equal(best, name) ? g_strconcat(best, flag + strlen(name), NULL) : NULL;
}

static void propose_replacing(const Command *command, const char *flag, char *taken, GPtrArray *remedies)
{
    g_autofree char *replacement = taken;
    if (!replacement || g_str_equal(replacement, flag))
        return;
    Remedy *remedy = remedies_add(remedies, CAUSE_BAD_FLAG, "Write %s for %s", replacement, flag);
    remedy_change(remedy, CHANGE_REPLACE_FLAG, command, flag)->replacement = g_steal_pointer(&replacement);
}

static void propose_respelling(const Command *command, const char *flag, GPtrArray *remedies)
{
    for (gsize i = 0; i < G_N_ELEMENTS(respellings); i++)
        propose_replacing(command, flag, regex_substitute(respellings[i].pattern, flag, respellings[i].replacement),
                          remedies);
}

static void propose_for_nvcc(const Evidence *evidence, const Command *command, const char *flag, GPtrArray *remedies)
{
    propose_respelling(command, flag, remedies);
    if (regex_finds(HOST_FLAG, flag)) {
        Remedy *remedy = remedies_add(remedies, CAUSE_BAD_FLAG, "Pass %s on to the host compiler", flag);
        g_ptr_array_extend_and_steal(remedy_change(remedy, CHANGE_FORWARD_FLAGS, command, NULL)->words,
                                     command_flags_matching(command, HOST_FLAG));
    }
    if (!regex_finds("^--?(arch|gpu-architecture|gencode|generate-code|code)\\b", flag) || !evidence->arch)
        return;
    g_autofree char *arch = spelling_arch(command, evidence->arch);
    g_autofree char *swallowed = regex_capture(SWALLOWED_WORD, flag);
    propose_replacing(command, flag, g_strjoin(" ", arch, swallowed, NULL), remedies);
}

static void propose_removing(const Command *command, const GPtrArray *flags, GPtrArray *remedies)
{
    g_autofree char *names = strings_enumerate(flags, 3);
    Remedy *remedy = remedies_add(remedies, CAUSE_BAD_FLAG, "Leave out %s", names);
    remedy->rank = 2;
    EACH (const char, flag, flags)
        remedy_change(remedy, CHANGE_REMOVE_FLAG, command, flag);
}

static void propose_for_host_compiler(const Command *command, const char *flag, GPtrArray *remedies)
{
    propose_replacing(command, flag, regex_capture("^(?:-Xcompiler|--compiler-options)[= ]([^,]+)$", flag), remedies);
    g_autoptr(GPtrArray) foreign = command_flags_matching(command, NVCC_FLAG);
    if (strings_contain(foreign, flag) && foreign->len > 1)
        propose_removing(command, foreign, remedies);
}

/* The flag of the command, with its value, that a message names: tools leave out dashes, or give the value alone. */
static char *rejected_flag(const Command *command, const Message *message)
{
    g_autofree char *option = regex_capture("for option '(gpu-architecture|generate-code|gpu-code)'", message->text);
    if (option || !message->value || message->kind == MESSAGE_ARCH_REJECTED) {
        g_autoptr(GPtrArray) malformed = command_flags_matching(
            command, "^--?(arch|gpu-architecture)[= ](?!(sm|compute)_\\d{2,3}[af]?$|native|all)|"
                     "^--?(gencode|generate-code)[= ](?!arch=compute_\\d{2,3}[af]?,\"?code=\\W*[a-z]+_\\d\\d)");
        if (malformed->len || !message->value)
            return malformed->len ? g_strdup(malformed->pdata[0]) : NULL;
    }
    g_autofree char *name = g_regex_escape_string(message->value + strspn(message->value, "-"), -1);
    static const char *const shapes[] = { "^-*%s($|[= ])", "[= ,]-*%s($|,)", "^-O%s$" };
    for (gsize i = 0; i < G_N_ELEMENTS(shapes); i++) {
        g_autoptr(GString) pattern = g_string_new(shapes[i]);
        g_string_replace(pattern, "%s", name, 1);
        g_autoptr(GPtrArray) flags = command_flags_matching(command, pattern->str);
        if (flags->len)
            return g_strdup(flags->pdata[0]);
    }
    return NULL;
}

void flags_mend_rejected(const Fault *fault)
{
    const Command *command = fault->failed;
    GPtrArray *remedies = fault->remedies;
    g_autofree char *flag = command && fault->message ? rejected_flag(command, fault->message) : NULL;
    if (!flag)
        return;
    guint before = remedies->len;
    if (command->tool == TOOL_NVCC)
        propose_for_nvcc(fault->evidence, command, flag, remedies);
    else
        propose_for_host_compiler(command, flag, remedies);
    if (remedies->len == before)
        propose_replacing(command, flag, without_typo(flag), remedies);
    g_autoptr(GPtrArray) alone = strings_new();
    strings_add(alone, flag);
    if (regex_finds(IDLE_FLAG, flag) || (command->tool == TOOL_GCC && regex_finds(NVCC_FLAG, flag)))
        propose_removing(command, alone, remedies);
}

/* What compilers and their libraries' headers say when they want a flag. */
static const struct {
    const char *pattern;
    const char *flag;
} requests[] = {
    { "expt-relaxed-constexpr", "--expt-relaxed-constexpr" },
    { "extended-lambda", "--extended-lambda" },
    { "(?i)(requires?|need) (at least )?C\\+\\+ ?(11|14|17)|C\\+\\+ ?17 (or \\w+ )?(compatible compiler )?is required",
      "-std=c++17" },
    { "(?i)(requires?|need) (at least )?C\\+\\+ ?20|C\\+\\+ ?20 (or \\w+ )?(compatible compiler )?is required",
      "-std=c++20" },
    { "static-global-template-stub", "-static-global-template-stub=false" },
    /* GCC 10 began to refuse what MPI's old Fortran interface does. */
    { "(?:Type|Rank) mismatch between actual argument", "-fallow-argument-mismatch" },
    /* Old copies of these test frameworks need a constant SIGSTKSZ, which glibc 2.34 no longer has. */
    { "\\bcatch\\w*\\.[ch]pp\\W.*const(?:ant|expr)", "-DCATCH_CONFIG_NO_POSIX_SIGNALS" },
    { "\\bdoctest\\.h\\W.*const(?:ant|expr)", "-DDOCTEST_CONFIG_NO_POSIX_SIGNALS" },
    { "-fallow-invalid-boz|BOZ literal", "-fallow-invalid-boz" },
};

void flags_add_requested(const Fault *fault)
{
    const Command *command = fault->failed;
    for (gsize i = 0; command && (command->sources->len || command_has(command, "-M")) && fault->message &&
                      i < G_N_ELEMENTS(requests);
         i++) {
        if (!regex_finds(requests[i].pattern, fault->message->text))
            continue;
        const char *flag = requests[i].flag;
        g_autoptr(GPtrArray) standards = command_flags_matching(command, "^--?std[= ]");
        Remedy *remedy = remedies_add(fault->remedies, fault->cause, "Compile with %s", flag);
        gboolean replaces = g_str_has_prefix(flag, "-std") && standards->len;
        EACH (const char, standard, replaces ? standards : NULL)
            if (!g_str_equal(standard, flag) &&
                (standard == standards->pdata[0] || g_str_has_prefix(standard, "-std=")))
                remedy_change(remedy, CHANGE_REPLACE_FLAG, command, standard)->replacement = g_strdup(flag);
        if (!replaces)
            remedy_change(remedy, CHANGE_ADD_FLAG, command, flag);
    }
}

/* Only a warning that a general -Werror catches: one that the project names was made an error on purpose. */
void flags_spare_warnings(const Fault *fault)
{
    const Command *command = fault->failed;
    g_autoptr(GPtrArray) strict = command ? command_flags_matching(command, "-Werror") : NULL;
    g_autofree char *given = strict && strict->len ? strings_join(strict, " ") : NULL;
    g_autoptr(GPtrArray) flags = strings_new();
    EACH (const Message, message, given ? fault->evidence->messages : NULL) {
        if (message_cause(message) != CAUSE_WARNING_AS_ERROR || !message->value)
            continue;
        g_autofree char *named = g_strconcat("-Werror=", message->value, NULL);
        const char *prefix = g_ascii_isdigit(*message->value) ? "-diag-suppress="
                             : command->tool == TOOL_NVCC     ? "-Xcompiler=-Wno-error="
                                                              : "-Wno-error=";
        g_autofree char *flag = g_strconcat(prefix, message->value, NULL);
        if (strstr(given, named))
            return;
        strings_add_once(flags, flag);
    }
    g_autofree char *names = strings_enumerate(flags, G_MAXUINT);
    Remedy *remedy = flags->len ? remedies_add(fault->remedies, fault->cause, "Compile with %s", names) : NULL;
    EACH (const char, flag, flags)
        remedy_change(remedy, CHANGE_ADD_FLAG, command, flag);
    if (remedy)
        remedy->advice = g_strdup("Every other warning stays an error. Take the flag out once the code is mended.");
}
