/* Changes in CMake projects. */
#include "tests/unit/support/scenario.h"

static const Scenario scenarios[] = {
    { .name = "a target gets the property",
      .files = "== CMakeLists.txt\n"
               "project(p CXX CUDA)\n"
               "add_executable(app a.cu b.cu)[+\n"
               "set_target_properties(app PROPERTIES CUDA_SEPARABLE_COMPILATION ON)+]\n",
      .commands = "*b> nvcc -c /work/a.cu -o CMakeFiles/app.dir/a.cu.o",
      .kind = CHANGE_RELOCATABLE,
      .build = "cmake -B b && cmake --build b" },
    { .name = "all targets get the variable",
      .files = "== CMakeLists.txt\n"
               "project(p CXX CUDA)\n"
               "set(CMAKE_CUDA_ARCHITECTURES 90)[+\n"
               "set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)+]\n"
               "\n"
               "add_library(k k.cu)\n"
               "add_executable(app a.cu)\n",
      .commands = "*b> nvcc -c /work/k.cu -o CMakeFiles/k.dir/k.cu.o\n"
                  "*b> nvcc -c /work/a.cu -o CMakeFiles/app.dir/a.cu.o",
      .kind = CHANGE_RELOCATABLE,
      .build = "cmake -B b && cmake --build b" },
    { .name = "a variable that is set too late moves up",
      .files = "== CMakeLists.txt\n"
               "project(p CUDA)[+\n"
               "set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)+]\n"
               "add_executable(app a.cu)\n"
               "[-set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)\n"
               "-]",
      .commands = "*b> nvcc -c /work/a.cu -o CMakeFiles/app.dir/a.cu.o",
      .kind = CHANGE_RELOCATABLE,
      .build = "cmake -B b && cmake --build b" },
    { .name = "a property that is off is turned on",
      .files = "== CMakeLists.txt\n"
               "project(p CXX CUDA)\n"
               "add_executable(${PROJECT_NAME} a.cu)\n"
               "set_property(TARGET p PROPERTY CUDA_SEPARABLE_COMPILATION [-OFF-][+ON+])\n",
      .commands = "*b> nvcc -c /work/a.cu -o CMakeFiles/p.dir/a.cu.o",
      .kind = CHANGE_RELOCATABLE,
      .build = "cmake -B b && cmake --build b" },
    { .name = "a property joins the others, in a subdirectory",
      .files = "== CMakeLists.txt\n"
               "project(p CXX CUDA)\n"
               "add_subdirectory(lib)\n"
               "== lib/CMakeLists.txt\n"
               "add_library(k STATIC k.cu) # ( not a bracket\n"
               "set_target_properties(k PROPERTIES\n"
               "    CUDA_STANDARD 17[+\n"
               "    POSITION_INDEPENDENT_CODE ON+]\n"
               ")\n",
      .commands = "*b> nvcc -c /work/k.cu -o CMakeFiles/k.dir/k.cu.o",
      .kind = CHANGE_PIC,
      .build = "cmake -B b && cmake --build b" },
    { .name = "a module's function, in capitals",
      .files = "== CMakeLists.txt\n"
               "project(p CXX CUDA)\n"
               "list(APPEND CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR}/cmake)\n"
               "include(Demo)\n"
               "demo(one a.cu)\n"
               "== cmake/Demo.cmake\n"
               "FUNCTION(demo name)\n"
               "  ADD_LIBRARY(${name} ${ARGN})[+\n"
               "  SET_TARGET_PROPERTIES(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)+]\n"
               "ENDFUNCTION()\n",
      .commands = "*b> nvcc -c /work/a.cu -o CMakeFiles/one.dir/a.cu.o",
      .kind = CHANGE_PIC,
      .build = "cmake -B b && cmake --build b" },
    { .name = "FindCUDA has its own variable",
      .files = "== CMakeLists.txt\n"
               "project(p)\n"
               "find_package(CUDA REQUIRED)[+\n"
               "set(CUDA_SEPARABLE_COMPILATION ON)+]\n"
               "cuda_add_executable(app a.cu b.cu)\n",
      .commands = "*b/CMakeFiles/app.dir> nvcc /work/a.cu -c -o /work/b/CMakeFiles/app.dir/app_generated_a.cu.o",
      .kind = CHANGE_RELOCATABLE,
      .build = "cmake -B b && cmake --build b" },
    { .name = "FindCUDA's flags",
      .files = "== CMakeLists.txt\n"
               "find_package(CUDA)\n"
               "[-list(APPEND CUDA_NVCC_FLAGS -gencode arch=compute_20,code=sm_20)\n"
               "-]set(CUDA_NVCC_FLAGS ${CUDA_NVCC_FLAGS};-O3[-;-gencode arch=compute_30,code=sm_30-];-gencode "
               "arch=compute_[-35-][+90+],code=sm_[-35-][+90+])\n"
               "cuda_add_executable(app a.cu)\n",
      .commands = "*b/CMakeFiles/app.dir> nvcc /work/a.cu -c -o /work/b/CMakeFiles/app.dir/app_generated_a.cu.o",
      .kind = CHANGE_DROP_ARCH,
      .value = "sm_72",
      .replacement = "sm_90",
      .build = "cmake -B b && cmake --build b" },
    { .name = "a list with a flag on each line stays so",
      .files = "== CMakeLists.txt\n"
               "find_package(CUDA)\n"
               "set(CUDA_NVCC_FLAGS\n"
               "[-    -gencode=arch=compute_35,code=sm_35\n"
               "-]    -gencode=arch=compute_75,code=sm_75\n"
               "[+    -gencode=arch=compute_90,code=sm_90\n"
               "+])\n"
               "cuda_add_executable(app a.cu)\n",
      .commands = "*b/CMakeFiles/app.dir> nvcc /work/a.cu -c -o /work/b/CMakeFiles/app.dir/app_generated_a.cu.o",
      .kind = CHANGE_DROP_ARCH,
      .value = "sm_72",
      .replacement = "sm_90",
      .build = "cmake -B b && cmake --build b" },
    { .name = "a continued string loses its last line with the backslash",
      .files = "== CMakeLists.txt\n"
               "project(p CXX CUDA)\n"
               "set(CMAKE_CUDA_FLAGS \"-O3 \\\n"
               "    -gencode arch=compute_75,code=sm_75 \\\n"
               "    [--gencode arch=compute_70,code=sm_70-][+-gencode=arch=compute_90,code=sm_90+]\")\n"
               "add_executable(app a.cu)\n",
      .commands = "*b> nvcc -O3 -gencode arch=compute_75,code=sm_75 -gencode arch=compute_70,code=sm_70 "
                  "-c /work/a.cu -o CMakeFiles/app.dir/a.cu.o",
      .kind = CHANGE_DROP_ARCH,
      .value = "sm_72",
      .replacement = "sm_90",
      .build = "cmake -B b && cmake --build b" },
    { .name = "a branch that did not run keeps its architecture, and one that is emptied goes",
      .files = "== CMakeLists.txt\n"
               "project(p CXX CUDA)\n"
               "set(TOOLKIT 13)\n"
               "if(TOOLKIT VERSION_LESS 11)\n"
               "  string(APPEND CMAKE_CUDA_FLAGS \" -gencode arch=compute_30,code=sm_30\")\n"
               "endif()\n"
               "\n"
               "[-string(APPEND CMAKE_CUDA_FLAGS \" -gencode arch=compute_50,code=sm_50\")\n"
               "string(APPEND CMAKE_CUDA_FLAGS \" -gencode arch=compute_52,code=sm_52\")\n"
               "\n"
               "if(TOOLKIT VERSION_GREATER 8)\n"
               "  string(APPEND CMAKE_CUDA_FLAGS \" -gencode arch=compute_60,code=sm_60\")\n"
               "  string(APPEND CMAKE_CUDA_FLAGS \" -gencode arch=compute_61,code=sm_61\")\n"
               "endif()\n"
               "\n"
               "-]string(APPEND CMAKE_CUDA_FLAGS \" -gencode arch=compute_90,code=sm_90\")\n"
               "add_executable(app a.cu)\n",
      .commands = "*b> nvcc -gencode arch=compute_50,code=sm_50 -gencode arch=compute_52,code=sm_52 "
                  "-gencode arch=compute_60,code=sm_60 -gencode arch=compute_61,code=sm_61 "
                  "-gencode arch=compute_90,code=sm_90 -c /work/a.cu -o CMakeFiles/app.dir/a.cu.o",
      .kind = CHANGE_DROP_ARCH,
      .value = "sm_72",
      .replacement = "sm_90",
      .build = "cmake -B b && cmake --build b" },
    { .name = "of two lists of architectures, the one that was used changes",
      .files = "== CMakeLists.txt\n"
               "string(REGEX MATCH \"[0-9]+\" TOOLKIT \"V13.0\")\n"
               "if(TOOLKIT VERSION_LESS 11)\n"
               "  set(CMAKE_CUDA_ARCHITECTURES 35 60)\n"
               "else()\n"
               "  set(CMAKE_CUDA_ARCHITECTURES[- 60-] 90)\n"
               "endif()\n"
               "project(p CXX CUDA)\n"
               "add_executable(app a.cu)\n",
      .commands = "*b> nvcc -gencode arch=compute_60,code=sm_60 -gencode arch=compute_90,code=sm_90 "
                  "-c /work/a.cu -o CMakeFiles/app.dir/a.cu.o",
      .kind = CHANGE_DROP_ARCH,
      .value = "sm_72",
      .replacement = "sm_90",
      .build = "cmake -B b && cmake --build b" },
    { .name = "a library joins the call in the target's own branch",
      .files = "== CMakeLists.txt\n"
               "project(p CXX CUDA)\n"
               "option(GPU \"on the GPU\" ON)\n"
               "if(GPU)\n"
               "  add_executable(app a.cu)\n"
               "  target_link_libraries(app z[+ m+])\n"
               "else()\n"
               "  other_executable(app a.cu)\n"
               "  target_link_libraries(app other)\n"
               "endif()\n",
      .commands = "*b> g++ CMakeFiles/app.dir/a.cu.o -o app -lz",
      .kind = CHANGE_ADD_LIBRARY,
      .value = "-lm",
      .build = "cmake -B b && cmake --build b" },
    { .name = "a line at the end asks whether its target exists",
      .files = "== CMakeLists.txt\n"
               "project(p CXX CUDA)\n"
               "foreach(name app tool)\n"
               "  if(NOT SKIP_${name})\n"
               "    add_executable(${name} a.cu)\n"
               "  endif()\n"
               "endforeach()\n"
               "[+if(TARGET app)\n"
               "  target_link_libraries(app PRIVATE m)\n"
               "endif()\n"
               "+]",
      .commands = "*b> g++ CMakeFiles/app.dir/a.cu.o -o app",
      .kind = CHANGE_ADD_LIBRARY,
      .value = "-lm",
      .build = "cmake -B b && cmake --build b" },
    { .name = "a list of architectures behind a variable",
      .files = "== CMakeLists.txt\n"
               "project(p CXX CUDA)\n"
               "[+# A build folder that was configured earlier still holds the old default.\n"
               "if(\"$CACHE{GPUS}\" STREQUAL \"60;70-real;90\")\n  unset(GPUS CACHE)\nendif()\n+]"
               "set(GPUS \"[-60;70-real;-]90\" CACHE STRING \"GPUs, such as 60\")\n"
               "add_executable(app a.cu)\n"
               "set_target_properties(app PROPERTIES CUDA_ARCHITECTURES \"${GPUS}\" VERSION 2)\n",
      .commands = "*b> nvcc -c /work/a.cu -o CMakeFiles/app.dir/a.cu.o",
      .kind = CHANGE_DROP_ARCH,
      .value = "sm_72",
      .replacement = "sm_90",
      .build = "cmake -B b && cmake --build b" },
    { .name = "an architecture joins the list",
      .files = "== CMakeLists.txt\n"
               "project(p CXX CUDA)\n"
               "set(CMAKE_CUDA_ARCHITECTURES 80-real 86-real[+ 90-real+])\n"
               "add_executable(app a.cu)\n",
      .commands = "*b> nvcc -c /work/a.cu -o CMakeFiles/app.dir/a.cu.o",
      .kind = CHANGE_ADD_ARCH,
      .value = "sm_90",
      .build = "cmake -B b && cmake --build b" },
    { .name = "an architecture in the command",
      .files = "== CMakeLists.txt\n"
               "if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)\n"
               "  set(CMAKE_CUDA_ARCHITECTURES 52)\n"
               "endif()\n"
               "project(p CUDA)\n",
      .commands = "*b/CMakeFiles/CMakeScratch/TryCompile-x> nvcc -c main.cu -o CMakeFiles/cmTC_1.dir/main.cu.o",
      .kind = CHANGE_DROP_ARCH,
      .value = "sm_72",
      .replacement = "sm_90",
      .build = "cmake -B b -DCMAKE_CUDA_ARCHITECTURES=[-61-][+90+] && cmake --build b" },
    { .name = "a list in the command gets quotes",
      .files = "== CMakeLists.txt\n"
               "project(p CXX CUDA)\n"
               "add_executable(app a.cu)\n",
      .commands = "*b> nvcc -c /work/a.cu -o CMakeFiles/app.dir/a.cu.o",
      .kind = CHANGE_ADD_ARCH,
      .value = "sm_90",
      .build = "mkdir b; cd b; cmake .. -DCMAKE_CUDA_ARCHITECTURES=[+\"+]86-real[+;90-real\"+]; make" },
    { .name = "an architecture in a preset",
      .files = "== CMakeLists.txt\n"
               "project(p CXX CUDA)\n"
               "== CMakePresets.json\n"
               "{\"configurePresets\": [{\"name\": \"gpu\", \"cacheVariables\": {\"CMAKE_CUDA_ARCHITECTURES\": "
               "\"[-52;70-][+90+]\"}}]}\n",
      .commands = "*b> nvcc -c /work/a.cu -o CMakeFiles/app.dir/a.cu.o",
      .kind = CHANGE_DROP_ARCH,
      .value = "sm_72",
      .replacement = "sm_90",
      .build = "cmake --preset gpu" },
    { .name = "an option for one language of two",
      .files = "== CMakeLists.txt\n"
               "project(p CXX CUDA)\n"
               "add_executable(app m.cpp a.cu)[+\n"
               "target_compile_options(app PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)+]\n",
      .commands = "*b> nvcc -c /work/a.cu -o CMakeFiles/app.dir/a.cu.o",
      .kind = CHANGE_ADD_FLAG,
      .value = "--extended-lambda",
      .build = "cmake -B b && cmake --build b" },
    { .name = "an option of the link joins the others",
      .files = "== CMakeLists.txt\n"
               "project(p CXX CUDA)\n"
               "add_executable(app a.c)\n"
               "target_link_options(app PRIVATE -no-pie[+ -fopenmp+])\n",
      .commands = "*b> c++ CMakeFiles/app.dir/a.c.o -o app",
      .kind = CHANGE_ADD_FLAG,
      .value = "-fopenmp",
      .build = "cmake -B b && cmake --build b" },
    { .name = "the standard is a setting",
      .files = "== CMakeLists.txt\n"
               "project(p CXX CUDA)\n"
               "set(CMAKE_CUDA_STANDARD [-11-][+17+])\n"
               "add_executable(app a.cu)\n",
      .commands = "*b> nvcc -std=c++11 -c /work/a.cu -o CMakeFiles/app.dir/a.cu.o",
      .kind = CHANGE_REPLACE_FLAG,
      .value = "-std=c++11",
      .replacement = "-std=c++17",
      .build = "cmake -B b && cmake --build b" },
    { .name = "a flag leaves a string",
      .files = "== CMakeLists.txt\n"
               "project(p CXX CUDA)\n"
               "set(CMAKE_CUDA_FLAGS \"${CMAKE_CUDA_FLAGS}[- -maxrregcount 32-] -O3\")\n"
               "add_executable(app a.cu)\n"
               "[-target_compile_options(app PRIVATE \"SHELL:-maxrregcount 32\")\n"
               "-]",
      .commands = "*b> nvcc -c /work/a.cu -o CMakeFiles/app.dir/a.cu.o",
      .kind = CHANGE_REMOVE_FLAG,
      .value = "-maxrregcount 32",
      .build = "cmake -B b && cmake --build b" },
    { .name = "a definition goes",
      .files = "== CMakeLists.txt\n"
               "project(p CXX CUDA)\n"
               "add_executable(app a.cpp)\n"
               "target_compile_definitions(app PRIVATE FAST[- _GLIBCXX_USE_CXX11_ABI=0-])\n",
      .commands = "*b> c++ -c /work/a.cpp -o CMakeFiles/app.dir/a.cpp.o",
      .kind = CHANGE_REMOVE_FLAG,
      .value = "-D_GLIBCXX_USE_CXX11_ABI=0",
      .build = "cmake -B b && cmake --build b" },
    { .name = "a source is compiled as CUDA, which is enabled",
      .files = "== CMakeLists.txt\n"
               "project(p LANGUAGES CXX[+ CUDA+])[+\n"
               "set(CMAKE_CUDA_ARCHITECTURES 90)+]\n"
               "add_executable(app a.cpp)[+\n"
               "set_source_files_properties(a.cpp PROPERTIES LANGUAGE CUDA)+]\n",
      .commands = "*b> c++ -c /work/a.cpp -o CMakeFiles/app.dir/a.cpp.o",
      .kind = CHANGE_COMPILE_AS_CUDA,
      .path = "a.cpp",
      .build = "cmake -B b && cmake --build b" },
    { .name = "a source joins its list",
      .files = "== CMakeLists.txt\n"
               "project(p CXX CUDA)\n"
               "set(SOURCES\n"
               "    ${CMAKE_SOURCE_DIR}/s/a.cu[+\n"
               "    ${CMAKE_SOURCE_DIR}/s/b.cu+]\n"
               ")\n"
               "add_executable(app ${SOURCES})\n",
      .commands = "*b> c++ CMakeFiles/app.dir/s/a.cu.o -o app",
      .kind = CHANGE_ADD_SOURCE,
      .path = "s/b.cu",
      .build = "cmake -B b && cmake --build b" },
    { .name = "a library of the project is linked by its target",
      .files = "== CMakeLists.txt\n"
               "project(p CXX CUDA)\n"
               "add_library(k k.cu)\n"
               "add_executable(app a.cu)\n"
               "target_link_libraries(app m[+ k+])\n",
      .commands = "b> ar qc libk.a CMakeFiles/k.dir/k.cu.o\n"
                  "*b> c++ CMakeFiles/app.dir/a.cu.o -o app",
      .kind = CHANGE_ADD_INPUT,
      .value = "b/libk.a",
      .build = "cmake -B b && cmake --build b" },
    { .name = "a library of the toolkit is an imported target",
      .files = "== CMakeLists.txt\n"
               "project(p CUDA)[+\n"
               "find_package(CUDAToolkit REQUIRED)+]\n"
               "add_executable(app a.cu)[+\n"
               "target_link_libraries(app PRIVATE CUDA::cuda_driver)+]\n",
      .commands = "*b> c++ CMakeFiles/app.dir/a.cu.o -o app",
      .kind = CHANGE_ADD_LIBRARY,
      .value = "-lcuda",
      .build = "cmake -B b && cmake --build b" },
    { .name = "a source leaves a glob",
      .files = "== CMakeLists.txt\n"
               "project(p CXX CUDA)\n"
               "file(GLOB SOURCES *.cu)\n"
               "[+list(REMOVE_ITEM SOURCES ${CMAKE_CURRENT_SOURCE_DIR}/k.cu)\n"
               "+]add_executable(app ${SOURCES})\n"
               "== a.cu\n"
               "== k.cu\n",
      .commands = "b> nvcc -c /work/k.cu -o CMakeFiles/app.dir/k.cu.o\n"
                  "*b> c++ CMakeFiles/app.dir/a.cu.o CMakeFiles/app.dir/k.cu.o -o app",
      .kind = CHANGE_REMOVE_INPUT,
      .value = "b/CMakeFiles/app.dir/k.cu.o",
      .build = "cmake -B b && cmake --build b" },
    { .name = "the program resolves device symbols",
      .files = "== CMakeLists.txt\n"
               "project(p CXX CUDA)\n"
               "add_executable(app a.cpp)\n"
               "set_target_properties(app PROPERTIES CUDA_RESOLVE_DEVICE_SYMBOLS [-OFF-][+ON+])\n",
      .commands = "*b> c++ CMakeFiles/app.dir/a.cpp.o -o app libk.a",
      .kind = CHANGE_DEVICE_LINK,
      .words = "b/libk.a",
      .build = "cmake -B b && cmake --build b" },
    { .name = "a shared library becomes static",
      .files = "== CMakeLists.txt\n"
               "project(p CXX CUDA)\n"
               "add_library(k [-SHARED-][+STATIC+] k.cu)\n"
               "add_executable(app a.cu)\n",
      .commands = "b> c++ -shared -o libk.so CMakeFiles/k.dir/k.cu.o\n"
                  "*b> c++ CMakeFiles/app.dir/a.cu.o -o app libk.so",
      .kind = CHANGE_MAKE_STATIC,
      .path = "b/libk.so",
      .build = "cmake -B b && cmake --build b" },
    { .name = "a list is followed through a function's parsed arguments and a loop",
      .files = "== CMakeLists.txt\n"
               "project(p CXX CUDA)\n"
               "function(gpu_program name)\n"
               "  cmake_parse_arguments(ARG \"\" \"KIND\" \"GPUS\" ${ARGN})\n"
               "  if(ARG_KIND STREQUAL \"program\")\n"
               "    add_executable(${name} a.cu)\n"
               "  endif()\n"
               "  foreach(gpu ${ARG_GPUS})\n"
               "    target_compile_options(${name} PRIVATE -gencode=arch=compute_${gpu},code=sm_${gpu})\n"
               "  endforeach()\n"
               "endfunction()\n"
               "gpu_program(app KIND program GPUS[- 60-] 90)\n",
      .commands = "*b> nvcc -gencode=arch=compute_60,code=sm_60 -gencode=arch=compute_90,code=sm_90 "
                  "-c /work/a.cu -o CMakeFiles/app.dir/a.cu.o",
      .kind = CHANGE_DROP_ARCH,
      .value = "sm_72",
      .replacement = "sm_90",
      .build = "cmake -B b && cmake --build b" },
    { .name = "a target whose name is computed",
      .files = "== CMakeLists.txt\n"
               "project(p CXX CUDA)\n"
               "string(TOLOWER APP_X name)\n"
               "add_library(${name} a.cu)\n"
               "[+set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)\n"
               "+]",
      .commands = "*b> nvcc -c /work/a.cu -o CMakeFiles/app_x.dir/a.cu.o",
      .kind = CHANGE_PIC,
      .build = "cmake -B b && cmake --build b" },
    { .name = "an option that the host compiler rejects is kept for CUDA",
      .files = "== CMakeLists.txt\n"
               "add_executable(app m.cpp a.cu)\n"
               "target_compile_options(app PRIVATE -O2 [+$<$<COMPILE_LANGUAGE:CUDA>:+]--use_fast_math[+>+])\n",
      .commands = "*b> c++ -O2 --use_fast_math -c /work/m.cpp -o CMakeFiles/app.dir/m.cpp.o",
      .kind = CHANGE_REMOVE_FLAG,
      .value = "--use_fast_math",
      .cause = CAUSE_BAD_FLAG,
      .build = "cmake -B b" },
    { .name = "FindCUDA's device link needs its flags as a list",
      .files = "== CMakeLists.txt\n"
               "find_package(CUDA)\n"
               "set(CUDA_NVCC_FLAGS \"${CUDA_NVCC_FLAGS} -O3 -arch=sm_90\")[+\n"
               "separate_arguments(CUDA_NVCC_FLAGS)\n"
               "set(CUDA_SEPARABLE_COMPILATION ON)+]\n"
               "cuda_add_executable(app a.cu b.cu)\n",
      .commands = "*b/CMakeFiles/app.dir> nvcc /work/a.cu -c -o /work/b/CMakeFiles/app.dir/app_generated_a.cu.o",
      .kind = CHANGE_RELOCATABLE,
      .build = "cmake -B b" },
    { .name = "a library stops linking its device code by itself",
      .files = "== CMakeLists.txt\n"
               "add_library(k k.cu)\n"
               "set_target_properties(k PROPERTIES CUDA_RESOLVE_DEVICE_SYMBOLS [-ON-][+OFF+])\n"
               "add_executable(app a.cu)\n"
               "target_link_libraries(app k)\n",
      .commands = "b> ar qc libk.a CMakeFiles/k.dir/k.cu.o CMakeFiles/k.dir/cmake_device_link.o\n"
                  "*b> nvcc -dlink CMakeFiles/app.dir/a.cu.o -o CMakeFiles/app.dir/cmake_device_link.o",
      .kind = CHANGE_ADD_INPUT,
      .value = "b/libk.a",
      .build = "cmake -B b" },
    { .name = "a property's list stays one argument",
      .files = "== CMakeLists.txt\n"
               "set(CMAKE_CUDA_ARCHITECTURES 90)\n"
               "add_library(k k.cu)\n"
               "set_target_properties(k PROPERTIES CUDA_ARCHITECTURES [+\"+]80-real[+;90-real\"+] VERSION 1)\n",
      .commands = "*b> nvcc -c /work/k.cu -o CMakeFiles/k.dir/k.cu.o",
      .kind = CHANGE_ADD_ARCH,
      .value = "sm_90",
      .build = "cmake -B b" },
};

int main(void)
{
    return scenarios_run("apply_cmake", scenarios, G_N_ELEMENTS(scenarios));
}
