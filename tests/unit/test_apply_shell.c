/* Changes in shell scripts and in the user's command. */
#include "tests/unit/support/scenario.h"

static const Scenario scenarios[] = {
    { .name = "a flag joins a quoted variable",
      .files = "== build.sh\n"
               "#!/bin/sh\n"
               "FLAGS=\"-O2[+ -rdc=true+]\"\n"
               "cat <<END\n"
               "nvcc $FLAGS -c a.cu\n"
               "END\n"
               "nvcc $FLAGS -c a.cu > log 2>&1 || exit 1\n",
      .commands = "*nvcc -O2 -c a.cu",
      .kind = CHANGE_RELOCATABLE,
      .build = "./build.sh" },
    { .name = "a bare value gets quotes",
      .files = "== build.sh\n"
               "FLAGS=[--O2-][+\"-O2 -rdc=true\"+]\n"
               "nvcc $FLAGS -c a.cu\n",
      .commands = "*nvcc -O2 -c a.cu",
      .kind = CHANGE_RELOCATABLE,
      .build = "sh build.sh" },
    { .name = "an array, a function and a sourced file",
      .files = "== tools/build.sh\n"
               "cd \"$(dirname \"$0\")/../src\"\n"
               ". ../tools/env.sh\n"
               "compile() {\n"
               "    local name=$1\n"
               "    \"${NVCC:-nvcc}\" \"${NVCC_FLAGS[@]}\" -c \"$name\" -o \"${name%.cu}.o\"\n"
               "}\n"
               "for f in *.cu; do compile \"$f\"; done\n"
               "== tools/env.sh\n"
               "NVCC_FLAGS=(\n"
               "    -O2\n"
               "    -arch=sm_90[+\n"
               "    -Xcompiler -fPIC+]\n"
               ")\n"
               "== src/a.cu\n",
      .commands = "*src> nvcc -O2 -arch=sm_90 -c a.cu -o a.o",
      .kind = CHANGE_PIC,
      .build = "bash tools/build.sh" },
    { .name = "a default value, in the branch that is taken",
      .files = "== build.sh\n"
               "case \"$1\" in\n"
               "debug) SM=35 ;;\n"
               "release | fast) SM=${SM:-[-50-][+90+]} ;;\n"
               "esac\n"
               "if [ -z \"$SM\" ]; then SM=30; fi\n"
               "nvcc -arch=sm_$SM a.cu\n",
      .commands = "*nvcc -arch=sm_50 a.cu",
      .kind = CHANGE_DROP_ARCH,
      .value = "sm_72",
      .replacement = "sm_90",
      .build = "sh build.sh release" },
    { .name = "a loop that gathers -gencode",
      .files = "== build.sh\n"
               "for sm in[- 60-] 90; do\n"
               "    GPU=\"$GPU -gencode arch=compute_$sm,code=sm_$sm\"\n"
               "done\n"
               "nvcc $GPU a.cu\n",
      .commands = "*nvcc -gencode arch=compute_60,code=sm_60 -gencode arch=compute_90,code=sm_90 a.cu",
      .kind = CHANGE_DROP_ARCH,
      .value = "sm_72",
      .replacement = "sm_90",
      .build = "sh build.sh" },
    { .name = "a condition that would hold nothing goes",
      .files = "== build.sh\n"
               "GPU=\"-gencode arch=compute_90,code=sm_90\"\n"
               "[-if [ -z \"$MODERN\" ]; then\n"
               "    GPU=\"$GPU -gencode arch=compute_60,code=sm_60\"\n"
               "fi\n"
               "-]nvcc $GPU a.cu\n",
      .commands = "*nvcc -gencode arch=compute_90,code=sm_90 -gencode arch=compute_60,code=sm_60 a.cu",
      .kind = CHANGE_DROP_ARCH,
      .value = "sm_72",
      .replacement = "sm_90",
      .build = "sh build.sh" },
    { .name = "a function that calls itself does not hide what follows it",
      .files = "== build.sh\n"
               "walk() { for d in a b; do probe \"$1/$d\" || continue; walk \"$1/$d\"; done; }\n"
               "walk src\n"
               "SM=[-35-][+90+]\n"
               "nvcc -arch=sm_$SM a.cu\n",
      .commands = "*nvcc -arch=sm_35 a.cu",
      .kind = CHANGE_DROP_ARCH,
      .value = "sm_72",
      .replacement = "sm_90",
      .build = "sh build.sh" },
    { .name = "another -gencode joins the variable",
      .files = "== build.sh\n"
               "GPU=\"-gencode arch=compute_86,code=sm_86[+ -gencode arch=compute_90,code=sm_90+]\"\n"
               "nvcc $GPU a.cu\n",
      .commands = "*nvcc -gencode arch=compute_86,code=sm_86 a.cu",
      .kind = CHANGE_ADD_ARCH,
      .value = "sm_90",
      .build = "sh build.sh" },
    { .name = "a source joins the loop that also lists the objects",
      .files = "== build.sh\n"
               "for f in a[+ b+]; do\n"
               "    nvcc -dc $f.cu -o $f.o\n"
               "    objects=\"$objects $f.o\"\n"
               "done\n"
               "nvcc $objects -o app\n",
      .commands = "nvcc -dc a.cu -o a.o\n"
                  "*nvcc a.o -o app",
      .kind = CHANGE_ADD_SOURCE,
      .path = "b.cu",
      .build = "sh build.sh" },
    { .name = "a source gets a line of its own",
      .files = "== build.sh\n"
               "OPT=-O2\n"
               "if true; then\n"
               "  nvcc $OPT -dc a.cu\n"
               "[+  nvcc $OPT -dc b.cu -o b.o\n"
               "+]  nvcc a.o[+ b.o+] -o app\n"
               "fi\n",
      .commands = "nvcc -O2 -dc a.cu\n"
                  "*nvcc a.o -o app",
      .kind = CHANGE_ADD_SOURCE,
      .path = "b.cu",
      .build = "sh build.sh" },
    { .name = "two device links become one",
      .files = "== build.sh\n"
               "nvcc -dlink a.o c.o[+ b.o+] -o a_gpu.o\n"
               "[-nvcc -dlink b.o c.o -o b_gpu.o\n"
               "-]g++ a.o b.o c.o a_gpu.o[- b_gpu.o-] \\\n"
               "    -o app\n",
      .commands = "nvcc -dlink a.o c.o -o a_gpu.o\n"
                  "nvcc -dlink b.o c.o -o b_gpu.o\n"
                  "*g++ a.o b.o c.o a_gpu.o b_gpu.o -o app",
      .kind = CHANGE_DEVICE_LINK,
      .words = "a.o b.o c.o",
      .build = "sh build.sh" },
    { .name = "a device link goes before the archive that it serves",
      .files = "== build.sh\n"
               "nvcc -arch=sm_90 -dc k.cu\n"
               "[+nvcc -arch=sm_90 -dlink libk.a -o app_dlink.o\n"
               "+]g++ main.o[+ app_dlink.o+] -L. -lk -o app\n",
      .commands = "nvcc -arch=sm_90 -dc k.cu\n"
                  "*g++ main.o -L. -lk -o app",
      .kind = CHANGE_DEVICE_LINK,
      .words = "libk.a",
      .build = "sh build.sh" },
    { .name = "a script that a recipe runs",
      .files = "== Makefile\n"
               "all:\n"
               "\tsh go.sh\n"
               "== go.sh\n"
               "nvcc -O2[+ -rdc=true+] a.cu b.cu\n",
      .commands = "*all: nvcc -O2 a.cu b.cu",
      .kind = CHANGE_RELOCATABLE },
    { .name = "the command is the compile",
      .files = "== a.cu\n",
      .commands = "nvcc -arch=sm_90 -dc a.cu\n"
                  "*g++ a.o -o app",
      .kind = CHANGE_DEVICE_LINK,
      .words = "a.o",
      .build = "nvcc -arch=sm_90 -dc a.cu && [+nvcc -arch=sm_90 -dlink a.o -o app_dlink.o && +]g++ a.o[+ app_dlink.o+] "
               "-o app" },
    { .name = "the command overrides a variable of make",
      .files = "== Makefile\n"
               "SM = 80\n"
               "a:\n"
               "\tnvcc -arch=sm_$(SM) a.cu\n",
      .commands = "*a: nvcc -arch=sm_35 a.cu",
      .kind = CHANGE_DROP_ARCH,
      .value = "sm_72",
      .replacement = "sm_90",
      .make = "make -j 4 SM=35",
      .build = "make -j 4 SM=[-35-][+90+]" },
    { .name = "the command sets the environment",
      .files = "== build.sh\n"
               "nvcc -arch=\"${ARCH:-sm_80}\" a.cu\n",
      .commands = "*nvcc -arch=sm_35 a.cu",
      .kind = CHANGE_DROP_ARCH,
      .value = "sm_72",
      .replacement = "sm_90",
      .build = "ARCH=sm_[-35-][+90+] sh build.sh" },
    { .name = "a command that no file spells",
      .files = "== build.py\n"
               "run([\"nvcc\", \"a.cu\"])\n",
      .commands = "*nvcc a.cu",
      .kind = CHANGE_RELOCATABLE,
      .build = "python3 build.py",
      .refused = TRUE },
    { .name = "a glob finds the device link's object by itself",
      .files = "== build.sh\n"
               "nvcc -arch=sm_90 -dc k.cu -o out/k.o\n"
               "[+nvcc -arch=sm_90 -dlink out/k.o -o out/app_dlink.o\n"
               "+]g++ out/*.o -o app\n"
               "== !out/k.o\n"
               "== !out/m.o\n",
      .commands = "nvcc -arch=sm_90 -dc k.cu -o out/k.o\n"
                  "*g++ out/k.o out/m.o -o app",
      .kind = CHANGE_DEVICE_LINK,
      .words = "out/k.o",
      .build = "sh build.sh" },
    { .name = "a variable from the environment stays with its word",
      .files = "== build.sh\n"
               "clang -O2 --cuda-path=$CUDA12[+ -fopenmp+] main.c -o app\n",
      .commands = "*clang -O2 --cuda-path=/opt/cuda main.c -o app",
      .kind = CHANGE_ADD_FLAG,
      .value = "-fopenmp",
      .build = "sh build.sh" },
    { .name = "a source leaves a loop to be compiled as CUDA",
      .files = "== build.sh\n"
               "for f in main[- run-]; do g++ -O2 -c $f.cpp; done\n"
               "[+nvcc -arch=sm_90 -x cu -c run.cpp -o run.o\n"
               "+]g++ main.o run.o -o app\n",
      .commands = "g++ -O2 -c main.cpp\n"
                  "*g++ -O2 -c run.cpp",
      .kind = CHANGE_COMPILE_AS_CUDA,
      .path = "run.cpp",
      .build = "sh build.sh" },
};

int main(void)
{
    return scenarios_run("apply_shell", scenarios, G_N_ELEMENTS(scenarios));
}
