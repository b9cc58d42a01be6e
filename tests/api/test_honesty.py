"""A verdict claims only what was shown: no fix that changes the result, and no failure that is not the user's."""
import os
import unittest

import harness
import projects
from checkout import Checkout
from projects import Project, causes, codes

KERNEL = "__global__ void k(int *p) { %s }\nint main() { k<<<1, 32>>>(0); }\n"
MAIN = "int answer();\nint main() { return answer(); }\n"
MAKEFILE = "app: %s\n\t$(CXX) $^ -o $@\n"


def changed(patch):
    return [line for line in patch.split("\n")[2:] if line.startswith(("+", "-"))]


def added(patch):
    return [line for line in changed(patch) if line.startswith("+")]


class Base(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = cls.enterClassContext(harness.Server())

    def submit(self, files, build="make", **fields):
        self.project = self.enterContext(Project(files))
        return self.project.submit(self.server, build=build, **fields)

    def patch(self, files, build="make", **fields):
        """The patch, once the user's own build has passed with it."""
        self.project_build = self.submit(files, build, **fields)
        self.project.apply(self.server, self.project_build)
        self.project.check(build)
        return self.project_build["verdict"]["fix"]["patch"]

    def assert_no_fix(self, build, *named):
        self.assertIsNone(build["verdict"]["fix"])
        for name in named:
            self.assertIn(name, str(build["verdict"]["findings"]))


class Fixes(Base):
    def test_swapped_parameters_keep_their_meaning(self):
        build = self.submit({"fill.h": "void fill(float *to, int n, float value);\n", "Makefile": MAKEFILE % "main.o fill.o",
                             "fill.cpp": "void fill(float *to, float value, int n) { while (n--) to[n] = value; }\n",
                             "main.cpp": '#include "fill.h"\nint main() { float a[9] = {}; fill(a, 2, 7); return a[1] != 7 || a[2]; }\n'})
        self.project.apply(self.server, build)
        self.project.check("make && ./app")

    def test_a_test_double_is_not_linked(self):
        self.patch({"main.cpp": MAIN, "Makefile": MAKEFILE % "main.o", "tests/answer_stub.cpp": "int answer() { return 1; }\n",
                    "src/real.cpp": "int answer() { return 0; }\n"})
        self.project.check("./app")

    def test_two_equal_candidates_are_named_and_neither_is_chosen(self):
        self.assert_no_fix(self.submit({"main.cpp": MAIN, "Makefile": MAKEFILE % "main.o", "left.cpp": "int answer() { return 1; }\n",
                                        "right.cpp": "int answer() { return 2; }\n"}), "left.cpp", "right.cpp")

    def test_no_macro_is_defined_to_get_a_stub(self):
        self.assert_no_fix(self.submit({"main.cpp": MAIN, "Makefile": MAKEFILE % "main.o other.o",
                                        "other.cpp": "#ifdef UNIT_TEST_STUBS\nint answer() { return 1; }\n#endif\n"}))

    def test_lists_of_variables_that_c_once_merged_are_merged_again(self):
        files = {"set.c": "int low, *spare, high;\nvoid set(void) { high = 7; }\n", "Makefile": "app: main.c set.o\n\t$(CC) $(CFLAGS) $^ -o $@\n",
                 "main.c": "int high, low;\nvoid set(void);\nint main(void) { set(); return high != 7; }\n"}
        self.assertIn("-fcommon", self.patch(files))
        self.project.check("./app")
        self.assert_no_fix(self.submit({**files, "set.c": "float low, high;\nvoid set(void) { high = 7; }\n"}))

    def test_a_namespace_is_not_renamed(self):
        self.assert_no_fix(self.submit({"main.cpp": "namespace gpu { int answer(); }\nint main() { return gpu::answer(); }\n",
                                        "other.cpp": "namespace cpu { int answer() { return 1; } }\n", "Makefile": MAKEFILE % "main.o other.o"}))

    @projects.needs_nvcc
    @projects.slow
    def test_a_misspelt_flag_is_corrected(self):
        patch = self.patch({"a.cu": KERNEL % "", "Makefile": "app:\n\tnvcc -arch=sm_90 --default-stream-per-thread a.cu -o $@\n"})
        self.assertRegex(patch, r"(?m)^\+.*--default-stream[ =]per-thread")

    @projects.needs_nvcc
    @projects.slow
    def test_lanes_that_do_not_arrive_get_no_full_mask(self):
        build = self.submit({"a.cu": KERNEL % "if (p[threadIdx.x] > 0) p[threadIdx.x] = __ballot(1);"}, "nvcc -arch=sm_90 a.cu")
        self.assertEqual(causes(build), ["api-removed"])
        self.assertRegex(build["verdict"]["fix"]["patch"], r"(\w+) = __ballot_sync\(0xffffffff, p\[threadIdx.x\] > 0\);\n.*__ballot_sync\(\1, 1\)")

    @projects.needs_nvcc
    @projects.slow
    def test_a_librarys_only_architecture_becomes_the_oldest_with_ptx(self):
        patch = self.patch({"a.cu": KERNEL % "", "Makefile": "liba.so:\n\tnvcc -gencode arch=compute_35,code=sm_35 -Xcompiler -fPIC -shared a.cu -o $@\n"})
        self.assertNotIn("sm_90", patch)
        self.assertRegex(patch, r"(?m)^\+.*code=\S*compute_\d+")


class Failures(Base):
    @projects.needs_nvcc
    @projects.slow
    def test_another_architecture_is_another_failure(self):
        build = self.submit({"a.cu": KERNEL % "", "Makefile": "SM ?= 21\napp:\n\tnvcc -arch=sm_$(SM) a.cu -o $@\n"},
                            log="nvcc fatal   : Unsupported gpu architecture 'sm_35'\n")
        self.assertIn("not-reproduced", codes(build))
        self.assert_no_fix(build, "sm_35")

    @projects.needs_nvcc
    @projects.slow
    def test_what_only_the_workers_toolkit_rejects_is_no_finding_and_not_in_the_patch(self):
        files = {"twice.cu": "__device__ int twice(int x) { return 2 * x; }\n", "main.cu": "__device__ int twice(int);\n" + KERNEL % "*p = twice(*p);",
                 "Makefile": "ARCHS = -gencode arch=compute_70,code=sm_70 -gencode arch=compute_90,code=sm_90\nFLAGS = -O2\n"
                             "app:\n\tnvcc $(ARCHS) $(FLAGS) main.cu twice.cu -o $@\n"}
        build = self.submit(files, versions="nvcc: Cuda compilation tools, release 12.4, V12.4.131",
                            log="ptxas fatal   : Unresolved extern function '_Z5twicei'\n")
        self.assertEqual(causes(build), ["rdc-missing"])
        self.assertNotRegex(build["verdict"]["fix"]["patch"], r"(?m)^-ARCHS.*\n(?!\+.*sm_70)")

    def test_a_source_that_was_left_out_is_named(self):
        build = self.submit({"main.cpp": MAIN, "Makefile": MAKEFILE % "main.o", "old/answer.cpp": "int answer() { return 1; }\n"}, left_out="answer.cpp")
        self.assertIn("left-out", codes(build))
        self.assert_no_fix(build, "leaves out answer.cpp")

    @projects.needs_nvcc
    @projects.slow
    def test_native_means_the_users_gpu(self):
        build = self.submit({"a.cu": KERNEL % "", "Makefile": "app:\n\tnvcc -arch=native a.cu -o $@\n"})
        self.assertEqual((causes(build), build["verdict"]["fix"]), (["no-failure"], None))

    @projects.needs_nvcc
    @projects.slow
    @unittest.skipIf(os.path.exists("/dev/nvidiactl"), "needs a machine without a GPU")
    def test_a_healthy_project_whose_make_runs_its_tests_is_not_blamed(self):
        test = '#include <cstdio>\nint main() { cudaError_t e = cudaFree(0); puts(cudaGetErrorString(e)); return e != 0; }\n'
        build = self.submit({"a.cu": test, "Makefile": "all:\n\tnvcc -arch=sm_90 a.cu -o app\n\t./app\n"})
        self.assertNotIn("toolkit-mismatch", causes(build))
        self.assertIn("no-gpu", codes(build))

    @projects.needs_nvcc
    @projects.slow
    def test_a_desktop_cubin_does_not_run_on_a_jetson(self):
        build = self.submit({"a.cu": KERNEL % "", "Makefile": "app:\n\tnvcc -gencode arch=compute_80,code=sm_80 a.cu -o $@\n"}, arch="sm_87")
        self.assertEqual(causes(build), ["no-kernel-image"])

    def test_loose_files_that_lost_their_folders_are_named(self):
        build = self.server.submit(files={"Makefile": MAKEFILE % "src/main.o" + "src/main.o: src/main.cpp\n", "main.cpp": MAIN}, build="make", fresh=1)
        self.assertIn("lost-folders", codes(build))
        self.assertIn("src/main.cpp", build["verdict"]["findings"][0]["summary"])

    @projects.needs_nvcc
    @projects.slow
    def test_after_apply_the_same_command_passes(self):
        cmake = ('cmake_minimum_required(VERSION 3.18)\nproject(p CUDA)\nset(GPUS 30 CACHE STRING "")\n'
                 'add_executable(app a.cu)\nset_target_properties(app PROPERTIES CUDA_ARCHITECTURES "${GPUS}")\n')
        separate = {"twice.cu": "__device__ int twice(int x) { return 2 * x; }\n", "main.cu": "__device__ int twice(int);\n" + KERNEL % "*p = twice(*p);",
                    "Makefile": "F = -arch=sm_90\napp: twice.o main.o\n\tnvcc $(F) $^ -o $@\n%.o: %.cu\n\tnvcc $(F) -c $<\n"}
        for files, command in (separate, "make"), ({"a.cu": KERNEL % "", "CMakeLists.txt": cmake}, "cmake -B b && cmake --build b"):
            checkout = Checkout(self, files)
            checkout.run(f'sh "$CAPTURE" --send sources --arch sm_90 --apply \'{command}\'', CULPRIT=self.server.url)
            checkout.check(command)

    def test_a_failure_behind_tee_is_a_failure(self):
        files = {"Makefile": "all:\n", "CMakeLists.txt": 'cmake_minimum_required(VERSION 3.13)\nproject(p NONE)\nmessage(FATAL_ERROR "No solver")\n'}
        for command, words in ("make solver 2>&1 | tee log", "solver"), ("cmake -B b 2>&1 | tee log", "No solver"):
            build = self.submit(files, command)
            self.assertNotIn("no-failure", causes(build))
            self.assert_no_fix(build, words)

    def test_an_architecture_that_does_not_exist_is_refused(self):
        self.assertIn("exists", self.server.post("/api/v1/builds", *harness.multipart("x", arch="sm_900")).expect(400).text)


@projects.needs_nvcc
@projects.slow
class Ports(Base):
    def test_many_faults_take_few_trials(self):
        files = {f"part{n}.cu": f"void wait{n}() {{ cudaThreadSynchronize(); }}\nfloat most{n}() {{ return FLT_MAX; }}\n" for n in range(4)}
        files["main.cu"] = ("texture<float, 1, cudaReadModeElementType> table;\n__global__ void k(float *p) { *p = tex1Dfetch(table, 0); }\n"
                            "int main() { float *p = 0; cudaBindTexture(0, table, p, 4); k<<<1, 1>>>(p); }\n")
        files["Makefile"] = "F = -arch=sm_30\napp: $(patsubst %.cu,%.o,$(wildcard *.cu))\n\tnvcc $(F) $^ -o $@\n%.o: %.cu\n\tnvcc $(F) -c $<\n"
        self.assertIn("cudaTextureObject_t", self.patch(files))
        self.assertCountEqual(set(causes(self.project_build)), ["arch-unsupported", "api-removed", "missing-include"])
        self.assertLessEqual(len(self.project_build["verdict"]["trials"]), 8)

    def test_progress_is_a_partial_patch_in_every_format(self):
        build = self.submit({"a.cu": KERNEL % "*p = nowhere;", "Makefile": "app:\n\tnvcc -arch=sm_30 a.cu -o $@\n"})
        verdict = build["verdict"]
        self.assertEqual((verdict["fix"], verdict["proof"], verdict["partial"]["mends"]), (None, "inspected", 1))
        self.assertIn("nowhere", verdict["findings"][-1]["message"])
        for path in [f"/builds/{build['id']}", *(f"/api/v1/builds/{build['id']}?format={name}" for name in ("text", "markdown", "junit", "sarif", "github"))]:
            self.assertIn("1 of 2 faults", self.server.get(path).text, path)

    def test_the_projects_own_wide_shuffle_gives_way_to_the_toolkits(self):
        own = ("__device__ double __shfl_down(double x, unsigned by, int width = 32)\n{\n"
               "    return __hiloint2double(__shfl_down(__double2hiint(x), by, width), __shfl_down(__double2loint(x), by, width));\n}\n")
        patch = self.patch({"a.cu": own + KERNEL % "*p = __shfl_down(1.0 * *p, 1);", "Makefile": "app:\n\tnvcc -arch=sm_90 a.cu -o $@\n"})
        self.assertIn("+#if __CUDACC_VER_MAJOR__ < 9", patch)

    def test_a_vote_that_some_lanes_jump_over_is_left_to_a_person(self):
        loop = "for (int i = 0; i < 9; i++) { if (p[threadIdx.x] == i) break; *p = __ballot(1); }"
        self.assert_no_fix(self.submit({"a.cu": KERNEL % loop}, "nvcc -arch=sm_90 a.cu"), "__ballot_sync")

    def test_a_compiler_of_a_version_that_is_gone_becomes_the_default_one(self):
        patch = self.patch({"a.cu": KERNEL % "", "Makefile": "HOST = /usr/bin/g++-4.8\napp:\n\tnvcc -ccbin $(HOST) -arch=sm_90 a.cu -o $@\n"})
        self.assertEqual(added(patch), ["+HOST = /usr/bin/g++"])

    def test_ptx_is_added_by_the_projects_own_variable(self):
        patch = self.patch({"a.cu": KERNEL % "", "Makefile": 'CAP = 30\napp:\n\tnvcc -gencode=arch=compute_$(CAP),code=\\"sm_$(CAP)\\" a.cu -o $@\n'})
        self.assertIn('code=\\"compute_$(CAP)\\"', patch)
        self.assertNotIn("90", patch)

    def test_an_architecture_variable_that_nothing_sets_gets_a_default(self):
        for flag, default in [("-gencode arch=compute_$(SM),code=sm_$(SM)", "SM ?= 90"), ("-arch=$(GPU)", "GPU ?= sm_90")]:
            patch = self.patch({"a.cu": KERNEL % "", "Makefile": f"# The app.\napp:\n\tnvcc {flag} a.cu -o $@\n"}, arch="sm_90")
            self.assertEqual(changed(patch), ["+" + default])
        lists = ('cmake_minimum_required(VERSION 3.18)\nproject(app CXX)\nfind_package(CUDA)\n'
                 'set(CUDA_NVCC_FLAGS "-O2 -gencode arch=compute_${SM},code=sm_${SM}")\ncuda_add_executable(app a.cu)\n')
        patch = self.patch({"a.cu": KERNEL % "", "CMakeLists.txt": lists}, "cmake -B out && make -C out", arch="sm_90")
        self.assertEqual(changed(patch), ["+if(NOT SM)", "+    set(SM 90)", "+endif()"])

    def test_a_variable_that_names_one_cubin_gets_the_gpus(self):
        makefile = ("ARCH ?= sm_52\nCOMMA = ,\nF = $(foreach a,$(subst $(COMMA), ,$(ARCH)),-gencode arch=$(patsubst sm_%,compute_%,$(a)),code=$(a))\n"
                    "app:\n\tnvcc $(F) a.cu -o $@\n")
        patch = self.patch({"a.cu": KERNEL % "", "Makefile": makefile}, arch="sm_90")
        self.assertEqual(added(patch), ["+ARCH ?= sm_90"])

    def test_a_toolkit_variable_that_nothing_sets_gets_a_default(self):
        files = {"a.c": "#include <cuda_runtime.h>\nint main() { return cudaFree(0); }\n",
                 "Makefile": "# The app.\n\napp:\n\tgcc -I$(CUDA_TOP)/include a.c -L$(CUDA_TOP)/lib64 -lcudart -o $@\n"}
        self.assertIn(" \n+CUDA_TOP ?= /usr/local/cuda\n app:", self.patch(files))

    def test_a_line_that_would_keep_only_its_comment_goes(self):
        makefile = "".join(f"F += -gencode arch=compute_{n},code=sm_{n} # for {n}\n" for n in (50, 90)) + "app:\n\tnvcc $(F) a.cu -o $@\n"
        self.assertNotIn("\n+F", self.patch({"a.cu": KERNEL % "", "Makefile": makefile}, arch="sm_90"))

    def test_an_arch_follows_its_code(self):
        for flags, mended in [("-arch=compute_61 -code=sm_90 -gencode=arch=compute_61,code=sm_90", "-arch=compute_90 -code=sm_90 -gencode=arch=compute_90,"),
                              ("$(SM:%=--gpu-architecture=compute_%) $(SM:%=--gpu-code=sm_%)", "+SM = 90\n")]:
            self.assertIn(mended, self.patch({"a.cu": KERNEL % "", "Makefile": f"SM = 50\napp:\n\tnvcc {flags} a.cu -o $@\n"}, arch="sm_90"))
            self.assertEqual(len(self.project_build["verdict"]["trials"]), 1)

    def test_an_entry_of_a_table_of_properties_keeps_its_device(self):
        source = "cudaDeviceProp table[8];\nint rate(int which)\n{\n    const cudaDeviceProp &own = table[which];\n    return own.clockRate;\n}\n"
        self.assertIn("(cudaDevAttrClockRate, which)", self.patch({"a.cu": source}, "nvcc -arch=sm_90 -c a.cu"))

    def test_a_function_of_the_c_library_gets_its_header(self):
        self.assertIn("+#include <ctime>", self.patch({"a.cpp": "int main() { return !time(0); }\n"}, "g++ a.cpp"))

    def test_a_standard_changes_in_the_variable_that_holds_it(self):
        patch = self.patch({"a.cu": "#include <cuda/std/utility>\n" + KERNEL % "", "Makefile": "STD = c++11\napp:\n\tnvcc -arch=sm_90 -std=$(STD) a.cu -o $@\n"})
        self.assertEqual(added(patch), ["+STD = c++17"])

    def test_relocatable_code_goes_straight_to_the_gpus_architecture(self):
        makefile = "PTX = compute_35\nSMS = sm_37,sm_50\napp:\n\tnvcc -rdc=true --gpu-code=$(SMS),$(PTX) --gpu-architecture=$(PTX) a.cu -o $@\n"
        patch = self.patch({"a.cu": KERNEL % "", "Makefile": makefile}, arch="sm_90")
        self.assertEqual(added(patch), ["+PTX = compute_90", "+SMS = sm_90"])
        self.assertEqual(len(self.project_build["verdict"]["trials"]), 1)

    @unittest.skipUnless(os.path.exists("/usr/local/cuda/include/cudnn.h"), "needs cuDNN")
    def test_cudnns_old_choice_of_an_algorithm_comes_back_in_a_header(self):
        patch = self.patch({"a.c": (harness.ROOT / "tests/gpu/convolve.c.txt").read_text()}, "nvcc a.c -lcudnn -o app")
        self.assertIn("cudnnGetConvolutionForwardAlgorithm_v7", patch)
        self.assertNotIn("BwdData", patch)

    def test_a_program_without_kernels_needs_no_code_for_the_gpu(self):
        self.patch({"a.cpp": "#include <cuda_runtime.h>\nint main() { cudaThreadSynchronize(); }\n"}, "nvcc a.cpp -o app", arch="sm_90")

    def test_another_program_of_a_collection_is_left_alone(self):
        old = "int main() { cudaThreadSynchronize(); }\n"
        patch = self.patch({"one/a.cu": old, "one/b.cu": old, "two/a.cu": old, "one/Makefile": "a:\n\tnvcc -arch=sm_90 a.cu -o $@\n"}, "make -C one")
        self.assertEqual([line for line in patch.split("\n") if line.startswith("+++")], ["+++ b/one/a.cu", "+++ b/one/b.cu"])

    def test_textures_behind_typedefs_macros_parameters_and_assembly_are_ported(self):
        patch = self.patch({"a.cu": (harness.ROOT / "tests/gpu/textures.cu.txt").read_text()}, "nvcc -arch=sm_90 a.cu")
        for line in ("+typedef TypedTexture<float> Table;", "+void attach(TextureBinding &target", '"l"(image.object)'):
            self.assertIn(line, patch)

    def test_an_extern_texture_needs_relocatable_code_to_be_shared(self):
        files = {"t.h": "extern texture<float> table;\n", "b.cu": '#include "t.h"\n' + KERNEL % "*p = tex1Dfetch(table, 0);",
                 "a.cu": '#include "t.h"\ntexture<float> table;\nvoid load(float *p) { cudaBindTexture(0, table, p); }\n'}
        self.assertIn("+extern TextureBinding table_binding;", self.patch(files, "nvcc -arch=sm_90 -rdc=true a.cu b.cu"))
        self.assert_no_fix(self.submit(files, "nvcc -arch=sm_90 a.cu b.cu"), "cudaTextureObject_t")

    def test_a_texture_reference_that_is_handed_around_becomes_its_binding(self):
        files = {"image.h": "struct textureReference;\nstruct Image {\n    float *data;\n    void bindTexture(textureReference &to);\n};\n",
                 "a.cu": '#include "image.h"\ntexture<float> table;\nvoid Image::bindTexture(textureReference &to) { cudaBindTexture(0, &to, data, &to.channelDesc, 4); }\n'
                         "void release(const textureReference *from) { cudaUnbindTexture(from); }\n"
                         "void load(Image image) { image.bindTexture(table); release(&table); }\n" + KERNEL % "*p = tex1Dfetch(table, 0);"}
        patch = self.patch(files, "nvcc -arch=sm_90 a.cu")
        for line in ("+struct TextureBinding;", "::bindTexture(0, to, data, to.channelDesc, 4)", "unbindTexture(*from)", "release(&table_binding)"):
            self.assertIn(line, patch)

    def test_texture_objects_leave_a_full_constant_memory_alone(self):
        source = "__constant__ float full[16384];\ntexture<float> table;\n" + KERNEL % "*p = tex1Dfetch(table, 0) + full[*p];"
        self.assertIn("+static __device__ cudaTextureObject_t table;", self.patch({"a.cu": source}, "nvcc -arch=sm_90 a.cu"))

    def test_a_counter_of_another_loop_does_not_make_a_branch_depend_on_the_lane(self):
        loops = "for (int i = 1; i < 32; i *= 2) { int n = __shfl_up(*p, i); if (threadIdx.x >= i) for (int i = threadIdx.x; i < 4; i++) p[i] += n; }"
        self.assertIn("__shfl_up_sync(0xffffffff, ", self.patch({"a.cu": KERNEL % loops}, "nvcc -arch=sm_90 a.cu"))

    def test_a_timer_of_the_old_sdk_is_known_in_every_file(self):
        self.patch({"a.cpp": "#include <cutil.h>\n#include <unistd.h>\nfloat stop(unsigned timer);\nint main()\n{\n    unsigned timer;\n"
                             "    CUT_SAFE_CALL(cutCreateTimer(&timer));\n    cutStartTimer(timer);\n    usleep(2000);\n    return stop(timer) < 2;\n}\n",
                    "b.cpp": "#include <cutil.h>\nfloat stop(unsigned timer) { cutStopTimer(timer); return cutGetTimerValue(timer); }\n"},
                   "nvcc a.cpp b.cpp -o app")
        self.project.check("./app")

    def test_a_break_belongs_to_its_own_switch_or_loop(self):
        inner = "switch (threadIdx.x) { case 0: *p = 1; break; } while (*p) if (threadIdx.x) break;"
        self.assertIn("__any_sync(0xffffffff, ", self.patch({"a.cu": KERNEL % f"for (int i = 0; i < 9; i++) {{ *p = __any(i); {inner} }}"}, "nvcc -arch=sm_90 a.cu"))
        skipping = "for (int i = 0; i < 9; i++) { switch (threadIdx.x) { case 0: continue; } *p = __any(i); }"
        self.assert_no_fix(self.submit({"a.cu": KERNEL % skipping}, "nvcc -arch=sm_90 a.cu"), "__any_sync")

    @unittest.skipUnless(os.path.exists("/usr/include/opencv4/opencv2/imgproc.hpp"), "needs OpenCV 4")
    def test_a_project_for_opencv_2_finds_opencv_4(self):
        files = {"a.cpp": "#include <opencv2/imgproc.hpp>\nint main() { cv::Mat m; cv::cvtColor(m, m, CV_BGR2GRAY); }\n",
                 "opencv4.pc": "Name: OpenCV\nDescription: -\nVersion: 4\nCflags: -I/usr/include/opencv4\n",
                 "Makefile": "app:\n\tg++ a.cpp `pkg-config --with-path=. --cflags opencv` -o $@ -lopencv_imgproc -lopencv_core\n"}
        patch = self.patch(files)
        self.assertIn("--cflags opencv4`", patch)
        self.assertIn("+#include <opencv2/imgproc/imgproc_c.h>", patch)
        self.assertIn("-I/usr/include/opencv4", self.patch({**files, "Makefile": "app:\n\tg++ -c a.cpp\n"}))

    def test_a_source_that_cmake_misses_in_an_empty_submodule_names_it(self):
        files = {".gitmodules": '[submodule "x"]\n\tpath = ext/scan\n', "a.c": "int main() {}\n",
                 "CMakeLists.txt": "cmake_minimum_required(VERSION 3.18)\nproject(a C)\nadd_executable(a a.c ext/scan/scan.c)\n"}
        self.assertEqual(causes(self.submit(files, "cmake -B build")), ["submodule-missing"])

    def test_a_function_with_a_barrier_is_entered_by_all_lanes(self):
        function = "__device__ int sum(int x) { x += __shfl_down(x, 1); %s return x; }\n"
        kernel = KERNEL % "if (p[threadIdx.x]) *p = sum(1);"
        self.assertIn("_sync(0xffffffff, ", self.patch({"a.cu": function % "__syncthreads();" + kernel}, "nvcc -arch=sm_90 a.cu"))
        self.assert_no_fix(self.submit({"a.cu": function % "if (x > 9) __syncthreads();" + kernel}, "nvcc -arch=sm_90 a.cu"))

    def test_a_message_means_the_file_in_its_commands_folder(self):
        files = {f"{folder}/main.cu": "int main() {}\n" for folder in "ac"}
        files["b/main.cu"] = "int main() { return FLT_MAX < 1; }\n"
        self.assertIn("+++ b/b/main.cu", self.patch(files, "cd b && nvcc -arch=sm_90 main.cu"))

    def test_a_list_of_codes_keeps_its_commas_in_order(self):
        makefile = "CODE = sm_50,sm_52,sm_60\napp:\n\tnvcc -arch=compute_50 -code=$(CODE) a.cu -o $@\n"
        self.assertIn("+CODE = sm_90\n", self.patch({"a.cu": KERNEL % "", "Makefile": makefile}, arch="sm_90"))

    def test_a_folder_that_git_did_not_keep_is_made(self):
        makefile = "app: obj/a.o\n\tnvcc -arch=sm_90 $^ -o bin/app\nobj/%.o: %.cu\n\t@nvcc -arch=sm_90 -c $< -o $@\n"
        patch = self.patch({"a.cu": KERNEL % "", "Makefile": makefile})
        self.assertEqual(added(patch), ["+\t@mkdir -p bin", "+\t@mkdir -p $(@D)"])

    def test_an_old_copy_of_cub_gives_way_to_the_toolkits(self):
        files = {"ext/cub/cub.cuh": "// Copyright NVIDIA\ntemplate <class T> struct Ref { static texture<T> ref; };\n",
                 "a.cu": "#include <cub/cub.cuh>\n" + KERNEL % "", "Makefile": "app:\n\tnvcc -arch=sm_90 -Iext a.cu -o $@\n"}
        self.assertIn("+\tnvcc -arch=sm_90 a.cu", self.patch(files))
        files["a.cu"], files["Makefile"] = '#include "ext/cub/cub.cuh"\n' + KERNEL % "", files["Makefile"].replace(" -Iext", "")
        self.assertIn("+#include <cub/cub.cuh>", self.patch(files))

    @unittest.skipUnless(os.path.exists("/usr/local/cuda/include/cufft.h"), "needs cuFFT")
    def test_the_case_of_an_error_that_is_gone_stays_for_old_toolkits(self):
        source = ("#include <cufft.h>\nint name(cufftResult error)\n{\n    switch (error) {\n    case CUFFT_PARSE_ERROR:\n        return 1;\n"
                  "    case CUFFT_INVALID_SIZE:\n    case CUFFT_LICENSE_ERROR:\n        return 2;\n    default:\n        return 0;\n    }\n}\n")
        patch = self.patch({"a.cu": source}, "nvcc -arch=sm_90 -c a.cu")
        self.assertIn("         return 1;\n+#endif\n", patch)
        self.assertIn("     case CUFFT_LICENSE_ERROR:\n+#endif\n", patch)

    def test_a_makefiles_include_is_not_taken_for_an_unbuilt_source(self):
        self.patch({"a.cu": KERNEL % "", "flags.inc": "ARCH = sm_30\n", "Makefile": "include flags.inc\napp:\n\tnvcc -arch=$(ARCH) a.cu -o $@\n"})
        self.assertNotIn("edit-not-built", codes(self.project_build))

    def test_a_new_warning_is_spared_alone(self):
        patch = self.patch({"a.cu": KERNEL % "int spare;", "Makefile": "app:\n\tnvcc -arch=sm_90 -Werror all-warnings a.cu -o $@\n"})
        self.assertNotRegex(patch, r"(?m)^\+\tnvcc(?!.*-Werror)")


if __name__ == "__main__":
    unittest.main()
