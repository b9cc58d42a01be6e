/* Remedies in the settings of the host's compiler and linker, and in which compiler takes a source. */
#include "common/regex.h"
#include "worker/remedy/flags/flags.h"
#include "worker/source/index.h"

#define OLD_ABI "-D_GLIBCXX_USE_CXX11_ABI=0"

static gboolean compiles_cuda_with_host_lto(const Command *command)
{
    g_autoptr(GPtrArray) flags = command_flags_matching(command, "-flto");
    return command_compiles_cuda(command) && flags->len > 0;
}

void settings_no_host_lto(const Fault *fault)
{
    static const char title[] = "Compile the CUDA sources without the host's -flto";
    fault_propose_rewriting(fault, 0, title, "^(-Xcompiler|--compiler-options)[= ]-flto[^, ]*$", NULL, NULL);
    /* Under CMake, nvcc hands a bare -flto on by itself, after any -Xcompiler that would undo it. */
    g_autoptr(GPtrArray) compiles = fault_commands(fault, compiles_cuda_with_host_lto);
    const char *bare = compiles->len ? command_find(compiles->pdata[0], "-flto") : NULL;
    if (bare && command_has(compiles->pdata[0], "-forward-unknown-to-host-compiler"))
        fault_propose(fault, 0, title, CHANGE_REMOVE_FLAG, bare, g_ptr_array_ref(compiles));
    fault_propose(fault, 1, title, CHANGE_ADD_FLAG, "-Xcompiler=-fno-lto",
                  fault_commands(fault, compiles_cuda_with_host_lto));
    const Command *failed = fault->failed;
    /* Objects made with -ffat-lto-objects hold ordinary code too. */
    if (failed && failed->links && fault->evidence->kind == EVIDENCE_OBJECTS)
        fault_propose(fault, 1, "Link without the host's LTO", CHANGE_ADD_FLAG,
                      failed->tool == TOOL_NVCC ? "-Xcompiler=-fno-lto" : "-fno-lto", commands_of_one(failed));
    if (failed && failed->links)
        fault_propose(fault, 2, "Keep the objects apart in the host's LTO", CHANGE_ADD_FLAG,
                      failed->tool == TOOL_NVCC ? "-Xcompiler=-flto-partition=1to1" : "-flto-partition=1to1",
                      commands_of_one(failed));
}

static void add_unless_pic(GPtrArray *commands, const Command *maker)
{
    if (maker && !maker->pic && !maker->shared && !g_ptr_array_find(commands, maker, NULL))
        g_ptr_array_add(commands, (gpointer)maker);
}

void settings_pic(const Fault *fault)
{
    const Command *link = fault->failed;
    if (!link)
        return;
    GPtrArray *makers = commands_of_one(link->compiles && !link->pic ? link : NULL);
    EACH (const char, entry, link->inputs) {
        const Input *input = evidence_link_input(fault->evidence, link, entry);
        if (input && input->kind == INPUT_OBJECT)
            add_unless_pic(makers, evidence_input_maker(fault->evidence, input));
        EACH (const Input, member, input ? input->members : NULL)
            add_unless_pic(makers, evidence_input_maker(fault->evidence, member));
    }
    fault_propose(fault, 0, "Compile position-independent code", CHANGE_PIC, NULL, makers);
    /* nvcc compiles a stub for its device link. */
    if (link->shared && link->device_links && !link->pic)
        fault_propose(fault, 1, "Link position-independent code", CHANGE_PIC, NULL, commands_of_one(link));
    if (!link->shared)
        fault_propose(fault, 1, "Link a program that is not position-independent", CHANGE_ADD_FLAG,
                      link->tool == TOOL_NVCC ? "-Xcompiler=-no-pie" : "-no-pie", commands_of_one(link));
}

static gboolean compiles_with_new_abi(const Command *command)
{
    Language language = command_language(command);
    return (language == LANGUAGE_CXX || language == LANGUAGE_CUDA) && !command_has(command, OLD_ABI);
}

void settings_one_abi(const Fault *fault)
{
    const OffendingSymbol *symbol = finding_symbol(fault->finding);
    if (!symbol || regex_finds("^(__gxx|__cxa|operator |_Z[nd]|vtable for __cxx)", symbol->name))
        return;
    fault_propose_rewriting(fault, 0, "Compile everything for the current C++ ABI", "^" OLD_ABI "$", NULL, NULL);
    fault_propose(fault, 1, "Compile everything for the old C++ ABI", CHANGE_ADD_FLAG, OLD_ABI,
                  fault_commands(fault, compiles_with_new_abi));
}

static void propose_as_cuda(const Fault *fault, const Command *command, const char *source)
{
    Remedy *remedy = remedies_add(fault->remedies, fault->cause, "Compile %s as CUDA", path_name(source));
    remedy_change(remedy, CHANGE_COMPILE_AS_CUDA, command, NULL)->path = g_strdup(source);
}

void settings_cuda_compiler(const Fault *fault)
{
    const char *named = fault->message && fault->message->file ? path_name(fault->message->file) : "";
    EACH (const Command, command, fault->evidence->commands) {
        EACH (const char, source, command->tool == TOOL_AR ? NULL : command->sources) {
            gboolean is_cu = path_language(source) == LANGUAGE_CUDA;
            gboolean failed =
                command == fault->failed && (command->sources->len == 1 || g_str_equal(path_name(source), named));
            if (is_cu ? !command->cuda : failed && (!command->cuda || command->sources->len > 1))
                propose_as_cuda(fault, command, source);
        }
    }
}

/* A C++ source whose `__device__` is a macro that only nvcc fills. */
void settings_device_version(const Fault *fault)
{
    SourceIndex *index = fault->evidence->sources;
    const OffendingSymbol *symbol = finding_symbol(fault->finding);
    if (!index || !symbol)
        return;
    g_autoptr(GPtrArray) definers = source_index_definers(index, symbol->name);
    g_autoptr(GPtrArray) conditional = source_index_files_with(index, "__CUDA");
    EACH (const char, source, definers) {
        const Command *compile = evidence_compile_of(fault->evidence, source);
        const SourceFile *file = source_index_file(index, source);
        gboolean depends_on_nvcc = FALSE;
        EACH (const SourceFile, other, file ? conditional : NULL)
            depends_on_nvcc |= other == file || source_index_sees(index, file, other);
        if (compile && depends_on_nvcc && path_language(source) != LANGUAGE_CUDA &&
            (!compile->cuda || compile->sources->len > 1))
            propose_as_cuda(fault, compile, source);
    }
}

static gboolean compiles_for_host(const Command *command)
{
    return command->compiles;
}

void settings_code_model(const Fault *fault)
{
    if (!fault->message ||
        !regex_finds("relocation (truncated|overflow|.* out of range)|GOTPCREL", fault->message->text))
        return;
    g_autoptr(GPtrArray) compiles = fault_commands(fault, compiles_for_host);
    Remedy *remedy = compiles->len ? remedies_add(fault->remedies, fault->cause, "Allow data beyond 2 GB") : NULL;
    EACH (const Command, command, compiles)
        remedy_change(remedy, CHANGE_ADD_FLAG, command,
                      command->tool == TOOL_NVCC ? "-Xcompiler=-mcmodel=medium" : "-mcmodel=medium");
}

/* Git keeps no empty folder, so a fresh clone lacks the one that the build writes to. */
void settings_output_folder(const Fault *fault)
{
    const char *output = fault->failed && fault->message ? command_output(fault->failed) : NULL;
    g_autofree char *folder = output ? path_from_root(output, "..") : NULL;
    if (!folder || !*folder || *folder == '/' || fault->evidence->kind != EVIDENCE_SOURCES ||
        folder_has_directory(fault->evidence->folder, folder) ||
        !regex_finds("(?i)can(?:'t|not) (?:create|open output)|could not open output|opening (?:dependency|output) "
                     "file|\\.a: No such file",
                     fault->message->text))
        return;
    Remedy *remedy = remedies_add(fault->remedies, fault->cause, "Create the folder %s", folder);
    remedy_change(remedy, CHANGE_MAKE_FOLDER, fault->failed, NULL)->path = g_steal_pointer(&folder);
}
