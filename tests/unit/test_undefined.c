/* Where an undefined symbol is, and the link for uploaded files, on inputs that the test makes up. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "worker/diagnose/symbols/symbols.h"
#include "worker/diagnose/symbols/undefined.h"
#include "worker/object/object.h"

/* Each symbol is a letter as nm prints it (U, T, W or t), then its name. A `*` puts it on the device. */
static void add_symbols(Input *input, const char *symbols)
{
    g_auto(GStrv) words = g_strsplit(symbols, " ", -1);
    for (char **word = words; *word; word++) {
        gboolean device = **word == '*';
        const char *text = *word + device;
        Symbol symbol = {
            .name = input_keep(input, text + 1, strlen(text + 1)),
            .device = device,
            .defined = *text != 'U',
            .binding = *text == 't'   ? BINDING_LOCAL
                       : *text == 'W' ? BINDING_WEAK
                                      : BINDING_GLOBAL,
        };
        input_add_symbol(input, &symbol);
        if (device && !input->relocatable) {
            Module *module = input_add_module(input, "__nv_relfatbin");
            input->relocatable = module->relocatable = TRUE;
            input->producer = PRODUCER_FATBIN;
            g_array_append_vals(module->images, &(Image){ .arch.number = 90 }, 1);
        }
    }
}

static void add_input(Evidence *evidence, const char *path, const char *symbols)
{
    gboolean archive = g_str_has_suffix(path, ".a");
    Input *input = input_new(path, archive ? INPUT_ARCHIVE : strstr(path, ".so") ? INPUT_SHARED_LIBRARY : INPUT_OBJECT);
    g_ptr_array_add(evidence->inputs, input);
    if (archive) {
        Input *member = input_new(path, INPUT_OBJECT);
        member->member = g_strdup("part.o");
        g_ptr_array_add(input->members, member);
        input = member;
    }
    add_symbols(input, symbols);
}

/* The first symbol of `main.o` is the one that is wanted. */
static const struct {
    const char *link;
    const char *main;
    const char *path;
    const char *other;
    const char *causes;
    const char *detail;
} wants[] = {
    { "g++ libx.a main.o", "U_Z1fv", "libx.a", "T_Z1fv", "library-order", "before main.o on the command" },
    { "g++ main.o", "U_Z1fv Tmain", "x.o", "T_Z1fv", "input-not-linked", NULL },
    { "g++ main.o", "U_Z1fv Tmain", "x.o", "T_Z1fv Tmain", "input-not-linked declared-not-defined internal-linkage",
      NULL },
    { "g++ main.o x.o", "U_Z4stepv", "x.o", "t_ZL4stepv Tg", "internal-linkage", NULL },
    { "g++ main.o libx.so", "U_Z4stepv", "libx.so", "t_Z4stepv", "internal-linkage", "not exported" },
    { "g++ main.o x.o", "Usolve_", "x.o", "Tsolve", "linkage-mismatch", "one side is named as Fortran names it" },
    { "g++ main.o x.o", "Usolve", "x.o", "T__flow_MOD_solve", "linkage-mismatch",
      "one side is named as Fortran names it" },
    { "g++ main.o x.o", "Usolve", "x.o", "T_Z5solvei", "linkage-mismatch", "only the declaration has C linkage" },
    { "g++ main.o x.o", "U_Z5countRKSs", "x.o", "T_Z5countRKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE",
      "cxx-abi-mismatch", "compiled for another C++ library ABI" },
    { "g++ main.o x.o", "U_Z4namev", "x.o", "T_Z4nameB5cxx11v", "cxx-abi-mismatch",
      "compiled for another C++ library ABI" },
    { "gcc main.o", "U__cxa_guard_acquire", "x.o", "Tg", "cxx-abi-mismatch", NULL },
    { "g++ main.o", "UcublasCreate_v2", "x.o", "Tg", "cuda-library-missing", NULL },
    { "g++ -lcublas main.o", "UcublasCreate_v2", "x.o", "Tg", "library-order", NULL },
    { "nvcc main.o", "UcudaGetDeviceProperties_v2", "x.o", "Tg", "toolkit-mismatch", NULL },
    { "nvcc -arch=sm_90 main.o x.o", "*U_ZNK3Vec3dotERKS_", "x.o", "*T_ZN3Vec3dotERKS_", "signature-mismatch",
      "takes (Vec const&), not (Vec const&) const" },
    { "nvcc -arch=sm_90 main.o x.o", "*U_ZN3VecmlEd", "x.o", "*T_ZN3VecmlEf", "signature-mismatch",
      "takes (float), not (double)" },
    { "nvcc -arch=sm_90 main.o x.o", "*U_ZN1a4stepEi", "x.o", "*T_ZN1b4stepEi",
      "signature-mismatch declared-not-defined", "named b::step, not a::step" },
    { "nvcc -arch=sm_90 main.o x.o", "*U_Z4stepi *U_Z4stepf", "x.o", "*T_Z4stepf",
      "declared-not-defined signature-mismatch input-not-linked internal-linkage", "takes (float), not (int)" },
    { "nvcc -arch=sm_90 main.o x.o", "*U_ZN4GridIiE2atEi", "x.o", "*W_ZN4GridIfE2atEi", "template-not-instantiated",
      "instantiated for other arguments" },
    { "nvcc -arch=sm_90 main.o x.o", "*U_Z4rampIiET_S0_", "x.o", "*Tg",
      "template-not-instantiated input-not-linked declared-not-defined", NULL },
    { "nvcc -arch=sm_80 main.o x.o", "*U_Z4stepi", "x.o", "*T_Z4stepi", "arch-mismatch", NULL },
    { "nvcc -arch=sm_90 main.o libx.so", "*U_Z4stepi", "libx.so", "*T_Z4stepi", "device-code-in-shared-library", NULL },
    { "nvcc -arch=sm_90 main.o", "*Urand", "x.o", "Tg", "host-only-definition", NULL },
};

static const struct {
    const char *link;
    const char *main;
    const char *path;
    const char *other;
    const char *forecast;
} links[] = {
    { "g++ main.o libx.a", "Uf Uputs", "libx.a", "Tf", NULL },
    { "g++ libx.a main.o", "Uf Uputs", "libx.a", "Tf",
      "/usr/bin/ld: main.o:(.text+0x0): undefined reference to `f'\n" },
    { "g++ main.o libx.a", "Tf", "libx.a", "Tf", NULL },
    { "g++ main.o x.o", "Wf", "x.o", "Tf", NULL },
    { "nvcc main.o", "UcudaMalloc UcuInit", "x.o", "Tg",
      "/usr/bin/ld: main.o:(.text+0x0): undefined reference to `cuInit'\n" },
    { "nvcc main.o -lcuda", "UcuInit", "x.o", "Tg", NULL },
    { "nvcc -arch=sm_90 libx.a main.o", "*Uf", "libx.a", "*Tf", NULL },
    { "nvcc -arch=sm_90 main.o", "*Uf", "x.o", "*Tf", "nvlink error   : Undefined reference to 'f' in 'main.o'\n" },
    { "nvcc -arch=sm_90 main.o x.o", "*Tf", "x.o", "*Tf",
      "nvlink error   : Multiple definition of 'f' in 'x.o', first defined in 'main.o'\n" },
};

static void test_forecasts_what_a_link_prints(void **state G_GNUC_UNUSED)
{
    for (gsize i = 0; i < G_N_ELEMENTS(links); i++) {
        g_autoptr(Evidence) evidence = evidence_new(EVIDENCE_OBJECTS);
        add_input(evidence, "main.o", links[i].main);
        add_input(evidence, links[i].path, links[i].other);
        g_autoptr(Command) link = command_parse(links[i].link, "");
        g_autofree char *forecast = symbols_forecast_link(evidence, link);
        if (g_strcmp0(forecast, links[i].forecast) != 0)
            fail_msg("%s: %s", links[i].link, forecast);
    }
}

static void test_ranks_the_causes(void **state G_GNUC_UNUSED)
{
    for (gsize i = 0; i < G_N_ELEMENTS(wants); i++) {
        g_autoptr(Evidence) evidence = evidence_new(EVIDENCE_OBJECTS);
        add_input(evidence, "main.o", wants[i].main);
        add_input(evidence, wants[i].path, wants[i].other);
        g_autoptr(Command) link = command_parse(wants[i].link, "");
        g_autoptr(LinkMap) map = link_map_new(evidence, link);
        const Symbol *symbol = evidence_input(evidence, "main.o")->symbols->pdata[0];
        Want want = { map, symbol->name, symbol->device, link_map_wanter(map, symbol->name, symbol->device) };

        g_autoptr(GPtrArray) holdings = holdings_find(&want);
        Suspects ranking = undefined_rank(&want, holdings);
        g_autoptr(GPtrArray) ids = strings_new();
        for (const Cause *cause = ranking.causes; *cause != CAUSE_UNKNOWN; cause++)
            strings_add(ids, cause_id(*cause));
        g_autofree char *causes = strings_join(ids, " ");
        if (!g_str_equal(causes, wants[i].causes))
            fail_msg("%s: %s", wants[i].main, causes);
        if (wants[i].detail)
            assert_string_equal(((Holding *)holdings->pdata[0])->detail, wants[i].detail);
    }
}

static void expect_first_holder(const char *object, const char *wanted)
{
    g_autoptr(Evidence) evidence = evidence_new(EVIDENCE_SOURCES);
    add_input(evidence, "main.o", "U_Z1fv Tmain");
    add_input(evidence, object, "T_Z1fv");
    add_input(evidence, "libx.so", "T_Z1fv");
    g_autoptr(Command) link = command_parse("g++ main.o", "");
    g_autoptr(LinkMap) map = link_map_new(evidence, link);
    g_autoptr(GPtrArray) holdings = holdings_find(&(Want){ .map = map, .name = "_Z1fv" });
    assert_string_equal(((Holding *)holdings->pdata[0])->unit->file->path, wanted);
}

static void test_names_the_library_where_cmake_made_the_object(void **state G_GNUC_UNUSED)
{
    expect_first_holder("x.o", "x.o");
    expect_first_holder("CMakeFiles/x.dir/x.cu.o", "libx.so");
}

static void test_finds_what_the_host_linker_spelled(void **state G_GNUC_UNUSED)
{
    g_autoptr(Evidence) evidence = evidence_new(EVIDENCE_OBJECTS);
    add_input(evidence, "x.o", "t_ZL4stepv");
    add_input(evidence, "main.o", "U_Z4stepv U_Z5countRKSs UcuInit");
    g_autoptr(LinkMap) map = link_map_new(evidence, NULL);
    assert_string_equal(link_map_mangled(map, "step()", FALSE), "_Z4stepv");
    assert_string_equal(link_map_mangled(map, "count(std::string const&)", FALSE), "_Z5countRKSs");
    assert_string_equal(link_map_mangled(map, "cuInit@libcuda.so.1", FALSE), "cuInit");
    assert_null(link_map_mangled(map, "step(int)", FALSE));
}

static void expect_link(const Evidence *evidence, const char *const *lines, const char *wanted)
{
    g_autoptr(Evidence) log = evidence_new(EVIDENCE_LOG);
    for (gint64 i = 0; lines[i]; i++) {
        Command *command = command_parse(lines[i], "");
        command->line = i + 1;
        g_ptr_array_add(log->commands, command);
    }
    g_autofree char *link = object_infer_link(evidence, log);
    assert_string_equal(link, wanted);
}

static void test_infers_the_link(void **state G_GNUC_UNUSED)
{
    g_autoptr(Evidence) evidence = evidence_new(EVIDENCE_OBJECTS);
    evidence->arch = 90;
    add_input(evidence, "a/util.o", "*Tf");
    expect_link(evidence, (const char *[]){ NULL }, "nvcc -arch=sm_90 -dlink a/util.o -o app_dlink.o");
    add_input(evidence, "lib/libx.a", "Tg");
    add_input(evidence, "b/util.o", "Th");
    add_input(evidence, "main.o", "Tmain");
    add_input(evidence, "test.o", "Tmain");
    const char *inferred = "nvcc -arch=sm_90 a/util.o b/util.o main.o lib/libx.a -o app";
    expect_link(evidence, (const char *[]){ NULL }, inferred);
    expect_link(evidence, (const char *[]){ "g++ unrelated.o -o other", NULL }, inferred);

    expect_link(
        evidence,
        (const char *[]){ "/opt/cuda/bin/nvcc -ccbin /opt/gcc/bin/g++ -arch sm_80 /p/main.o /p/b/util.o -L /p/lib "
                          "-lx -Xlinker -rpath -Xlinker /p/lib -o /p/bin/run",
                          NULL },
        "nvcc -arch sm_80 main.o b/util.o -Llib -lx -o run");
    expect_link(evidence,
                (const char *[]){ "nvcc -dlink ../a/util.o -o gpu/link.o",
                                  "/usr/bin/c++ main.o ../a/util.o gpu/link.o /opt/cuda/lib64/libcublas.so.12 -o app",
                                  NULL },
                "nvcc -dlink a/util.o -o link.o && g++ main.o a/util.o link.o -lcublas -o app");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_ranks_the_causes),
        cmocka_unit_test(test_forecasts_what_a_link_prints),
        cmocka_unit_test(test_names_the_library_where_cmake_made_the_object),
        cmocka_unit_test(test_finds_what_the_host_linker_spelled),
        cmocka_unit_test(test_infers_the_link),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
