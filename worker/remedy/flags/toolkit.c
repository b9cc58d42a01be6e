/* Remedies for a build that looks for the toolkit, its headers or its host compiler in the wrong place. */
#include <string.h>

#include "common/regex.h"

#include "worker/model/fix/draft.h"
#include "worker/port/port.h"
#include "worker/remedy/flags/flags.h"

#define USUAL_HOME "/usr/local/cuda"

#define COMPILER "(?:gcc|g\\+\\+|gfortran|clang(?:\\+\\+)?)"

/* Starts a pattern that is not to match in one. */
#define COMMENT_LINE "^[ \\t]*#(?![ \\t]*(?:define|include)\\b).*(*SKIP)(*F)|"

/* What follows a toolkit's folder in a path. */
#define TOOLKIT_PART "(?:/targets/[\\w-]+)?/(?:bin/+nvcc|include|lib(?:64)?)\\b"

static void propose_include_folder(const Evidence *evidence, const Command *failed, const char *header, Cause cause,
                                   GPtrArray *remedies)
{
    static const char *const folders[] = { "include", "include/cccl", "extras/CUPTI/include" };
    for (gsize i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_build_filename(evidence->toolkit->root, folders[i], header, NULL);
        if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
            continue;
        const char *const homes[] = { USUAL_HOME, evidence->toolkit->root };
        for (gsize home = 0; home < G_N_ELEMENTS(homes); home++) {
            g_autofree char *flag = g_strdup_printf("-I%s/%s", homes[home], folders[i]);
            remedy_change(remedies_add(remedies, cause, "Compile with %s", flag), CHANGE_ADD_FLAG, failed, flag);
        }
    }
}

/* "/usr/local/cuda-9.2": a folder that a message or a command takes for the toolkit's, and that is not there. */
static char *missing_home(const Fault *fault)
{
    g_autoptr(GString) text = g_string_new(fault->message->text);
    g_autofree char *line = fault->failed ? command_line((const char *const *)fault->failed->argv) : NULL;
    g_string_append_printf(text, "\n%s", line ? line : "");
    g_autoptr(GPtrArray) homes = regex_capture_all(
        "(?<![\\w.)/])(?:-[IL])?(?|(/[\\w.+/-]+?)/+bin/+nvcc\\b|(/[\\w.+/-]*?(?i:cuda)[\\w.+/-]*?)" TOOLKIT_PART ")",
        text->str);
    EACH (const char, account, fault->evidence->accounts)
        g_ptr_array_extend_and_steal(
            homes,
            regex_capture_all(
                "\"(?:CUDA_TOOLKIT_ROOT_DIR|CUDAToolkit_ROOT|CMAKE_CUDA_COMPILER)\",\"(/[^\"]+?)(?:/bin/nvcc)?/?\"",
                account));
    EACH (const char, home, homes)
        if (!g_file_test(home, G_FILE_TEST_IS_DIR))
            return g_strdup(home);
    return NULL;
}

/* The folder after its first slash, which a variable's users may supply. Its version may be a variable too. */
static Regex *spellings_of(const char *home)
{
    g_autofree char *stem = regex_substitute("\\d[\\d.]*\\z", home, "");
    g_autofree char *escaped = g_regex_escape_string(stem + 1, -1);
    g_autofree char *pattern =
        g_strdup_printf(COMMENT_LINE "(?:(?<![\\w)}/])(?:-[IL])?/|=['\"]?)\\K%s(?:\\Q%s\\E|\\$[({]\\w+[)}])(?![\\w.-])",
                        escaped, home + strlen(stem));
    return regex_new(pattern, NULL);
}

/* An untitled remedy that replaces every match, or NULL for none. Takes over the paths and the pattern. */
static Remedy *replace_in(const Fault *fault, GPtrArray *taken_paths, Regex *taken_pattern, const char *replacement)
{
    g_autoptr(GPtrArray) paths = taken_paths;
    g_autoptr(Regex) pattern = taken_pattern;
    Remedy *remedy = NULL;
    EACH (const char, path, pattern ? paths : NULL) {
        g_autofree char *text = fault_build_file_text(fault->evidence, path);
        for (gsize at = 0; text && regex_match_from(pattern, text, strlen(text), at); at = regex_end(pattern)) {
            remedy = remedy ? remedy : remedies_add(fault->remedies, fault->cause, "%s", "");
            remedy_edit(remedy, path, regex_start(pattern), regex_end(pattern) - regex_start(pattern), replacement);
        }
    }
    return remedy;
}

static const char *usual_home(const Evidence *evidence)
{
    return evidence->environment && !g_file_test(USUAL_HOME, G_FILE_TEST_IS_DIR) ? evidence->toolkit->root : USUAL_HOME;
}

/* -L$(CUDA_PATH)/lib64 became -L/lib64: the makefile counts on a variable that only its author's shell set. */
static void propose_default_home(const Fault *fault)
{
    g_autoptr(GPtrArray) rootless =
        fault->failed ? command_flags_matching(fault->failed, "^-[IL] ?" TOOLKIT_PART) : NULL;
    g_autoptr(GPtrArray) paths = rootless && rootless->len ? fault_build_files(fault->evidence) : NULL;
    EACH (const char, path, paths) {
        g_autofree char *text = fault_build_file_text(fault->evidence, path);
        g_autofree char *name = regex_capture(COMMENT_LINE "\\$\\((\\w*CUDA\\w*)\\)" TOOLKIT_PART, text);
        g_autofree char *setting =
            name ? g_strdup_printf(COMMENT_LINE "\\b%s\\s*[:?+]*=|^-?include\\s(?!.*\\bd(?:eps?)?\\b)", name) : NULL;
        if (!name || regex_finds(setting, text))
            continue;
        g_autofree char *line = g_strdup_printf("%s ?= %s\n", name, usual_home(fault->evidence));
        Remedy *remedy = remedies_add(fault->remedies, fault->cause, "Give %s a default", name);
        remedy_edit(remedy, path, makefile_heading_end(text), 0, line);
        remedy->rank = -1;
    }
}

/* cuda-$(CUDA_VERSION): the project's own setting gets the version that is installed beside the missing one. */
static void propose_installed_version(const Fault *fault, const char *home)
{
    const char *root = fault->evidence->toolkit->root;
    g_auto(GStrv) old = regex_capture_groups("\\A(.*?)(\\d[\\d.]*)\\z", home);
    if (!old || !g_str_has_prefix(root, old[1]))
        return;
    g_autofree char *pattern = g_strdup_printf(
        "^(?:export +)?(\\w+) *[:?]?= *['\"]?\\K\\Q%s\\E(?![\\w.])(?=(?s).*\\Q%s\\E\\$[({]\\1[)}])", old[2], old[1]);
    const char *version = root + strlen(old[1]);
    Remedy *remedy = replace_in(fault, fault_build_files(fault->evidence), regex_new(pattern, NULL), version);
    if (remedy)
        text_take(&remedy->title, g_strdup_printf("Use the toolkit in %s", root));
}

static void propose_usual_home(const Fault *fault, const char *home)
{
    const Evidence *evidence = fault->evidence;
    const char *usual = usual_home(evidence);
    GPtrArray *paths = fault_build_files(evidence);
    g_autoptr(GPtrArray) sources = evidence->sources ? port_built_files(evidence) : NULL;
    EACH (const SourceFile, file, sources)
        if (strstr(file->text, home))
            strings_add_once(paths, file->path);
    Remedy *remedy = replace_in(fault, paths, spellings_of(home), usual + 1);
    if (remedy)
        text_take(&remedy->title, g_strdup_printf("Use the toolkit in %s", usual));
    if (remedy && !evidence->environment)
        remedy->advice =
            g_strdup_printf("The build expects the toolkit in `%s`, and this worker has none there. If your "
                            "machine does, leave that part of the fix out.",
                            home);
}

/* Only the project's one copy: of several, none is known to be the right one. */
void flags_include_own_header(const Fault *fault)
{
    const char *header = fault->message ? fault->message->value : NULL;
    if (!header || fault->message->kind != MESSAGE_HEADER_NOT_FOUND || !fault->failed || !fault->evidence->upload)
        return;
    g_autofree char *ending = g_strconcat("/", header, NULL);
    g_autoptr(GPtrArray) paths = folder_list(fault->evidence->upload);
    g_autoptr(GPtrArray) folders = strings_new();
    EACH (const char, path, paths)
        if (g_str_equal(path, header) || g_str_has_suffix(path, ending))
            g_ptr_array_add(folders, g_strndup(path, strlen(path) - MIN(strlen(path), strlen(ending))));
    if (folders->len != 1)
        return;
    g_autofree char *relative = path_from_directory(fault->failed->directory, folders->pdata[0]);
    g_autofree char *flag = g_strconcat("-I", relative, NULL);
    remedy_change(remedies_add(fault->remedies, fault->cause, "Compile with %s", flag), CHANGE_ADD_FLAG, fault->failed,
                  flag);
}

void toolkit_host_compiler(const Fault *fault)
{
    const Evidence *evidence = fault->evidence;
    const Command *failed = fault->failed;
    GPtrArray *remedies = fault->remedies;
    Cause cause = fault->cause;
    if (!evidence->toolkit || !failed || failed->tool != TOOL_NVCC)
        return;
    g_autoptr(GPtrArray) named = command_flags_matching(failed, "^(-ccbin|--compiler-bindir)[= ]");
    if (named->len)
        remedy_change(remedies_add(remedies, cause, "Let nvcc use its default host compiler"), CHANGE_REMOVE_FLAG,
                      failed, named->pdata[0]);
    const Compiler *usual = toolchain_compiler(evidence->toolchain, "g++");
    EACH (const Compiler, compiler, evidence->toolchain->compilers) {
        if (!g_str_has_prefix(compiler->name, "g++-") ||
            (!named->len && usual && g_strcmp0(usual->version, compiler->version) == 0))
            continue;
        g_autofree char *flag = g_strconcat("-ccbin=", compiler->name, NULL);
        Remedy *remedy = remedies_add(remedies, cause, "Use %s as the host compiler", compiler->name);
        if (named->len)
            remedy_change(remedy, CHANGE_REPLACE_FLAG, failed, named->pdata[0])->replacement = g_strdup(flag);
        else
            remedy_change(remedy, CHANGE_ADD_FLAG, failed, flag);
    }
}

/* "g++-5": a version of a compiler that a message or the failed command names, and that is not installed. */
static char *missing_compiler(const Fault *fault)
{
    gboolean is_refused = fault->failed && fault->cause == CAUSE_HOST_COMPILER_UNSUPPORTED;
    g_autofree char *line = is_refused ? command_line((const char *const *)fault->failed->argv) : NULL;
    const char *text = line ? line : fault->message ? fault->message->value : NULL;
    g_autofree char *path =
        regex_capture("(?:\\A|-ccbin[= ]|-bindir[= ])((?:/usr(?:/local)?/bin/)?" COMPILER "-\\d[\\d.]*)(?!\\S)", text);
    if (!path || toolchain_compiler(fault->evidence->toolchain, path_name(path)) ||
        (*path == '/' && g_file_test(path, G_FILE_TEST_EXISTS)))
        return NULL;
    return g_strdup(path_name(path));
}

/* gcc-5 goes with g++-5, or the two would be of different versions. */
void toolkit_installed_compiler(const Fault *fault)
{
    const Evidence *evidence = fault->evidence;
    g_autofree char *missing = evidence->upload && evidence->toolchain ? missing_compiler(fault) : NULL;
    if (!missing)
        return;
    const char *version = strrchr(missing, '-');
    /* The version may also be the whole value of a variable that follows the name: g++$(SUFFIX). */
    g_autofree char *pattern = g_strdup_printf("(?<![\\w.])(?<!\\w-)" COMPILER "\\K\\Q%s\\E(?![\\w.-])|"
                                               "^(\\w+) *[:?]?=\\K *\\Q%s\\E(?=\\s(?s:.*)" COMPILER "\\$[({]\\1\\b)",
                                               version, version);
    Remedy *remedy = replace_in(fault, fault_build_files(evidence), regex_new(pattern, NULL), "");
    if (!remedy)
        return;
    text_take(&remedy->title, g_strdup_printf("Use the default %.*s", (int)(version - missing), missing));
    remedy->advice = g_strdup_printf("The build asks for `%s`, which the machine that tried it does not have. Where "
                                     "the build must keep that version, install it instead.",
                                     missing);
}

/* OpenCV 4 renamed its pkg-config file, and moved its headers one folder down. */
void flags_find_opencv(const Fault *fault)
{
    static const char folder[] = "/usr/include/opencv4";
    const Message *message = fault->message;
    gboolean is_missed = message && (message->kind == MESSAGE_HEADER_NOT_FOUND
                                         ? regex_finds("\\Aopencv2/", message->value)
                                         : message->kind == MESSAGE_UNDEFINED_HOST && strstr(message->text, "cv::"));
    if (!is_missed || !fault->failed || !fault->evidence->upload || !g_file_test(folder, G_FILE_TEST_IS_DIR))
        return;
    Remedy *remedy = replace_in(fault, fault_build_files(fault->evidence),
                                regex_new(COMMENT_LINE "pkg-config\\b[^`)\\n]* \\Kopencv(?![\\w.-])", NULL), "opencv4");
    if (remedy)
        text_take(&remedy->title, g_strdup("Ask pkg-config for opencv4"));
    g_autofree char *header = g_build_filename(folder, message->value, NULL);
    g_autofree char *flag = g_strconcat("-I", folder, NULL);
    if (message->kind == MESSAGE_HEADER_NOT_FOUND && g_file_test(header, G_FILE_TEST_IS_REGULAR))
        remedy_change(remedies_add(fault->remedies, fault->cause, "Compile with %s", flag), CHANGE_ADD_FLAG,
                      fault->failed, flag);
}

void toolkit_find(const Fault *fault)
{
    const Message *message = fault->message;
    if (!fault->evidence->toolkit || !message)
        return;
    g_autofree char *home = missing_home(fault);
    if (home && fault->evidence->environment)
        propose_installed_version(fault, home);
    if (home)
        propose_usual_home(fault, home);
    else if (fault->evidence->upload)
        propose_default_home(fault);
    if (!fault->failed || message->kind != MESSAGE_HEADER_NOT_FOUND || !message->value)
        return;
    propose_include_folder(fault->evidence, fault->failed, message->value, fault->cause, fault->remedies);
    flags_include_own_header(fault);
}
