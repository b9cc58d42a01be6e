"""Patches to build files, through a real server: each must be the expected few lines, and must mend the user's build."""
import shutil
import unittest

import harness
import projects
from projects import Project, causes

CMAKE = "cmake -S . -B build && cmake --build build"
NINJA = "cmake -S . -B build -G Ninja && cmake --build build"
C_SOURCES = {"main.c": "int answer(void);\nint main(void) { return answer(); }\n",
             "lib/answer.c": "int answer(void) { return 0; }\n"}
KERNEL = "extern __device__ int twice(int);\n__global__ void k(int *p) { *p = twice(*p); }\n"
CUDA_SOURCES = {"twice.cu": "__device__ int twice(int x) { return 2 * x; }\n",
                "main.cu": KERNEL + "int main() { k<<<1, 1>>>(0); }\n"}
needs_cmake = unittest.skipUnless(shutil.which("cmake") and shutil.which("ninja"), "cmake or ninja is not installed")


class Patches(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = cls.enterClassContext(harness.Server())

    def mend(self, files, command, expected_causes, added):
        """`added` are all the lines that the patch adds."""
        project = self.enterContext(Project(files))
        build = project.submit(self.server, build=command)
        self.assertEqual(causes(build), expected_causes)
        project.apply(self.server, build)
        lines = build["verdict"]["fix"]["patch"].split("\n")
        self.assertEqual([line[1:] for line in lines if line.startswith("+") and not line.startswith("+++")], added)
        project.check(command)

    def test_a_source_joins_the_list_in_an_included_makefile_of_a_sub_make(self):
        self.mend({**C_SOURCES, "lib/other.c": "int other;\n",
                   "Makefile": "app: main.o\n\t$(MAKE) -C lib\n\t$(CC) main.o lib/libx.a -o $@\n",
                   "lib/Makefile": "include files.mk\nlibx.a: $(SOURCES:.c=.o)\n\t$(AR) rcs $@ $^\n",
                   "lib/files.mk": "SOURCES = other.c\r\n"},
                  "make", ["input-not-linked"], ["SOURCES = other.c answer.c\r"])

    @projects.needs_nvcc
    def test_a_dropped_function_that_c_calls_undeclared_is_ported(self):
        files = {"main.c": "#include <cuda_runtime.h>\nint main(void) {\n    return cudaThreadSynchronize();\n}\n"}
        self.mend(files, "nvcc -arch=sm_90 -Xcompiler -Wno-error=implicit-function-declaration main.c", ["api-removed"], ["    return cudaDeviceSynchronize();"])

    @projects.needs_nvcc
    def test_a_toolkits_path_in_an_include_is_corrected(self):
        files = {"main.c": '#include "/usr/local/cuda-9.9/include/cuda.h"\nint main(void) { return 0; }\n'}
        self.mend(files, "cc main.c", ["toolkit-incomplete"], ['#include "/usr/local/cuda/include/cuda.h"'])

    @projects.needs_nvcc
    def test_a_toolkits_path_is_corrected_though_its_first_slash_is_written_elsewhere(self):
        files = {"main.c": "#include <cuda.h>\n", "build.sh": "KIT='usr/local/cuda-9.9'\ncc -I/$KIT/include -c main.c\n"}
        self.mend(files, "sh build.sh", ["toolkit-incomplete"], ["KIT='usr/local/cuda'"])

    @projects.needs_nvcc
    def test_an_architecture_flag_that_swallows_the_next_word_gets_a_value(self):
        for flags, added in ("-O2 -arch $(GPU)", "GPU ?= sm_90"), ("-O2", "\tnvcc $(FLAGS) -arch=sm_90 -c $<"):
            with self.subTest(flags):
                recipe = "nvcc $(FLAGS) -c $<" if "GPU" in flags else "nvcc $(FLAGS) -arch -c $<"
                files = {"k.cu": "__global__ void k() {}\n", "Makefile": f"FLAGS = {flags}\nk.o: k.cu\n\t{recipe}\n"}
                self.mend(files, "make", ["bad-flag"], [added])

    def test_an_old_test_framework_is_spared_its_signal_stack(self):
        files = {"catch.hpp": "#include <signal.h>\n#ifndef CATCH_CONFIG_NO_POSIX_SIGNALS\nconstexpr long size = MINSIGSTKSZ;\n#endif\n",
                 "check.cpp": '#include "catch.hpp"\n', "Makefile": "CXXFLAGS = -O2\ncheck.o:\n"}
        self.mend(files, "make", ["not-gpu-related"], ["CXXFLAGS = -O2 -DCATCH_CONFIG_NO_POSIX_SIGNALS"])

    @unittest.skipUnless(shutil.which("gfortran"), "gfortran is not installed")
    def test_calls_that_a_newer_gfortran_refuses_are_allowed_again(self):
        files = {"main.f90": "call send(1)\ncall send(1.0)\nend\n", "Makefile": "FFLAGS = -O2\nmain.o: main.f90\n\tgfortran $(FFLAGS) -c $<\n"}
        self.mend(files, "make", ["not-gpu-related"], ["FFLAGS = -O2 -fallow-argument-mismatch"])

    @unittest.skipUnless(shutil.which("gfortran"), "gfortran is not installed")
    def test_a_flag_for_fortran_stays_out_of_a_variable_that_c_shares(self):
        files = {"main.f90": "call send(1)\ncall send(1.0)\nend\n", "send.c": "void send_(void *data) { (void)data; }\n",
                 "Makefile": "FLAGS = -O2\nall: send.o main.o\nsend.o: send.c\n\tgcc $(FLAGS) -c $<\n"
                             "main.o: main.f90\n\tgfortran $(FLAGS) -c $<\n"}
        self.mend(files, "make", ["not-gpu-related"], ["\tgfortran $(FLAGS) -fallow-argument-mismatch -c $<"])

    @needs_cmake
    @projects.needs_nvcc
    @projects.slow
    def test_a_list_of_architectures_that_is_handed_on_unquoted_becomes_one(self):
        lists = ("cmake_minimum_required(VERSION 3.18)\nproject(p CUDA)\nadd_library(base INTERFACE)\n"
                 "set_target_properties(base PROPERTIES CUDA_ARCHITECTURES 60 61 70 75 80)\nget_target_property(ARCHS base CUDA_ARCHITECTURES)\n"
                 "add_executable(app main.cu)\nset_target_properties(app PROPERTIES CUDA_ARCHITECTURES ${ARCHS})\n")
        self.mend({"main.cu": "__global__ void k() {}\nint main() { k<<<1, 1>>>(); }\n", "CMakeLists.txt": lists}, CMAKE, ["arch-unsupported"],
                  ["set_target_properties(base PROPERTIES CUDA_ARCHITECTURES 75)"])

    @needs_cmake
    def test_a_source_joins_those_of_its_folder(self):
        lists = "cmake_minimum_required(VERSION 3.18)\nproject(p C)\nset(OWN\n  lib/other.c\n)\nadd_executable(app ${OWN} main.c)\n"
        self.mend({**C_SOURCES, "lib/other.c": "int other;\n", "CMakeLists.txt": lists}, CMAKE, ["input-not-linked"], ["  lib/answer.c"])

    @needs_cmake
    def test_the_programs_of_one_loop_get_the_library_and_not_its_object(self):
        lists = ("cmake_minimum_required(VERSION 3.18)\nproject(p C)\nset(CMAKE_POSITION_INDEPENDENT_CODE ON)\nadd_library(parts OBJECT lib/answer.c)\n"
                 "add_library(answer SHARED $<TARGET_OBJECTS:parts>)\nforeach(name one two)\n  add_executable(${name} main.c)\n"
                 "  add_dependencies(${name} answer)\n  target_link_libraries(${name} PRIVATE m)\nendforeach()\n")
        self.mend({**C_SOURCES, "CMakeLists.txt": lists}, CMAKE, ["input-not-linked"], ["  target_link_libraries(${name} PRIVATE m answer)"])

    def test_a_library_moves_in_a_script(self):
        script = 'set -e\nLIBS="-L. -lanswer"\ncc -c main.c lib/answer.c\nar rcs libanswer.a answer.o\ncc $LIBS main.o -o app\n'
        self.mend({**C_SOURCES, "build.sh": script}, "sh build.sh", ["library-order"], ["cc main.o $LIBS -o app"])

    @needs_cmake
    def test_a_library_of_a_subdirectory_is_linked_by_its_target_under_ninja(self):
        self.mend({**C_SOURCES, "lib/CMakeLists.txt": "add_library(answer answer.c)\n",
                   "CMakeLists.txt": "cmake_minimum_required(VERSION 3.13)\nproject(app C)\nadd_subdirectory(lib)\n"
                                     "add_executable(${PROJECT_NAME} main.c)\n"},
                  NINJA, ["input-not-linked"], ["target_link_libraries(${PROJECT_NAME} PRIVATE answer)"])

    def test_cmakes_warning_about_an_empty_architecture_does_not_hide_the_fault(self):
        warning = 'CMake Warning (dev) in CMakeLists.txt:\n  CUDA_ARCHITECTURES is empty for target "app".\n'
        self.mend({**C_SOURCES, "warning.txt": warning, "build.sh": "cat warning.txt\ncc main.c -o app\n"},
                  "sh build.sh", ["input-not-linked"], ["cc main.c lib/answer.c -o app"])

    @projects.needs_nvcc
    def test_an_architecture_of_the_command_is_changed_there(self):
        project = self.enterContext(Project({"main.cu": "__global__ void k() {}\nint main() { k<<<1, 1>>>(); }\n",
                                             "Makefile": "SM = 90\napp:\n\tnvcc -arch=sm_$(SM) main.cu -o $@\n"}))
        fix = project.submit(self.server, build="make SM=13")["verdict"]["fix"]
        self.assertEqual((fix["build"], fix["patch"]), ("make SM=75", None))

    @projects.needs_nvcc
    @projects.slow
    def test_a_host_link_gets_relocatable_code_and_a_rule_for_the_device_link(self):
        makefile = ("NVCCFLAGS = -arch=sm_90\nOBJS = main.o twice.o\napp: $(OBJS)\n"
                    "\t$(CXX) $^ -L/usr/local/cuda/lib64 -lcudart -o $@\n%.o: %.cu\n\tnvcc $(NVCCFLAGS) -c $<\n")
        self.mend({**CUDA_SOURCES, "Makefile": makefile}, "make", ["rdc-missing"],
                  ["NVCCFLAGS = -arch=sm_90 -rdc=true", "app: $(OBJS) app_dlink.o", "", "app_dlink.o: $(OBJS)",
                   "\tnvcc $(NVCCFLAGS) -dlink $^ -o $@"])

    @projects.needs_nvcc
    @needs_cmake
    @projects.slow
    def test_a_shared_library_that_cmake_leaves_off_the_device_link_becomes_static(self):
        lists = ("cmake_minimum_required(VERSION 3.18)\nproject(app CUDA)\nset(CMAKE_CUDA_ARCHITECTURES 90)\n"
                 "set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)\nadd_library(twice SHARED twice.cu)\n"
                 "add_executable(app main.cu)\ntarget_link_libraries(app twice)\n")
        for command in (CMAKE, NINJA):
            with self.subTest(command):
                self.mend({**CUDA_SOURCES, "CMakeLists.txt": lists}, command, ["device-code-in-shared-library"],
                          ["add_library(twice STATIC twice.cu)"])

    @projects.needs_nvcc
    @needs_cmake
    @projects.slow
    def test_findcuda_gets_its_own_settings(self):
        lists = ("cmake_minimum_required(VERSION 3.5)\nproject(app)\nfind_package(CUDA REQUIRED)\n"
                 'set(CUDA_NVCC_FLAGS "-O2 -arch=sm_90")\ncuda_add_executable(app main.cu twice.cu)\n')
        self.mend({**CUDA_SOURCES, "CMakeLists.txt": lists}, CMAKE, ["rdc-missing"],
                  ["separate_arguments(CUDA_NVCC_FLAGS)", "set(CUDA_SEPARABLE_COMPILATION ON)"])


if __name__ == "__main__":
    unittest.main()
