/* Flags and architectures in Makefiles. */
#include "tests/unit/support/scenario.h"

static const Scenario scenarios[] = {
    { .name = "a setting goes into the variable of flags",
      .files = "== Makefile\n"
               "NVCCFLAGS = -O2 -arch=sm_90[+ -rdc=true+] # tuned\n"
               "ifdef DEBUG\n"
               "NVCCFLAGS += -G\n"
               "endif\n"
               "%.o: %.cu\n"
               "\tnvcc $(NVCCFLAGS) -c $< -o $@\n"
               "== a.cu\n",
      .commands = "*a.o: nvcc -O2 -arch=sm_90 -c a.cu -o a.o",
      .kind = CHANGE_RELOCATABLE },
    { .name = "the second draft changes the recipe alone",
      .files = "== Makefile\n"
               "NVCCFLAGS = -O2\n"
               "%.o: %.cu\n"
               "\tnvcc $(NVCCFLAGS)[+ -rdc=true+] -c $< -o $@\n"
               "== a.cu\n",
      .commands = "*a.o: nvcc -O2 -c a.cu -o a.o",
      .kind = CHANGE_RELOCATABLE,
      .draft = 1 },
    { .name = "a variable that the host compiler reads gets no flag of nvcc",
      .files = "== Makefile\n"
               "CFLAGS = -O2\n"
               ".cu.o:\n"
               "\t@nvcc $(CFLAGS)[+ -rdc=true+] -c $<\n"
               "b.o: b.c\n"
               "\tgcc $(CFLAGS) -c b.c\n"
               "== a.cu\n",
      .commands = "*a.o: nvcc -O2 -c a.cu",
      .kind = CHANGE_RELOCATABLE },
    { .name = "a project that writes -dc gets -dc",
      .files = "== Makefile\n"
               "a.o: a.cu\n"
               "\tnvcc [--c-][+-dc+] $<\n"
               "b.o: b.cu\n"
               "\tnvcc -dc $<\n",
      .commands = "b.o: nvcc -dc b.cu\n"
                  "*a.o: nvcc -c a.cu",
      .kind = CHANGE_RELOCATABLE },
    { .name = "with no commands, compiles that never ran are changed too",
      .files = "== Makefile\n"
               "a.o: a.cu\n"
               "\tnvcc[+ -rdc=true+] -c $<\n"
               "b.o: b.cu\n"
               "\tnvcc -rdc=[-false-][+true+] -c $<\n",
      .commands = "a.o: nvcc -c a.cu",
      .kind = CHANGE_RELOCATABLE },
    { .name = "a canned recipe in an included file",
      .files = "== Makefile\n"
               "all:\n"
               "\t$(MAKE) -C lib\n"
               "== lib/Makefile\n"
               "include ../mk/cuda.mk\n"
               "$(foreach f,a b,$(eval $(call rule,$(f))))\n"
               "== mk/cuda.mk\n"
               "define rule\n"
               "o/$(1).o: $(1).cu\n"
               "\tnvcc -O3[+ -Xcompiler -fPIC+] -c $$< -o $$@\n"
               "endef\n",
      .commands = "*lib> o/a.o: nvcc -O3 -c a.cu -o o/a.o",
      .kind = CHANGE_PIC },
    { .name = "a variable that a parent make exports",
      .files = "== Makefile\n"
               "export SM := [-35-][+90+]\n"
               "all:\n"
               "\t$(MAKE) -C lib\n"
               "== lib/Makefile\n"
               "SM ?= 30\n"
               "a.o:\n"
               "\tnvcc -arch=sm_$(SM) -c a.cu\n",
      .commands = "*lib> a.o: nvcc -arch=sm_35 -c a.cu",
      .kind = CHANGE_DROP_ARCH,
      .value = "sm_35",
      .replacement = "sm_90" },
    { .name = "a built-in rule gets its variable",
      .files = "== Makefile\n"
               "CC = gcc[+\n"
               "CXXFLAGS += -fPIC+]\n"
               "\n"
               "# the library\n"
               "liba.so: a.o\n"
               "== a.cpp\n",
      .commands = "*a.o: g++ -c -o a.o a.cpp",
      .kind = CHANGE_PIC },
    { .name = "entries of a foreach, with the highest kept as PTX",
      .files = "== Makefile\n"
               "SMS ?= [-35 50 60-][+90+]\n"
               "$(foreach sm,$(SMS),$(eval GENCODE += -gencode arch=compute_$(sm),code=sm_$(sm)))\n"
               "HIGHEST := $(lastword $(sort $(SMS)))\n"
               "GENCODE += -gencode arch=compute_$(HIGHEST),code=compute_$(HIGHEST)\n"
               "a:\n"
               "\t$(EXEC) nvcc $(GENCODE) a.cu\n",
      .commands = "*a: nvcc -gencode arch=compute_35,code=sm_35 -gencode arch=compute_50,code=sm_50 -gencode "
                  "arch=compute_60,code=sm_60 -gencode arch=compute_60,code=compute_60 a.cu",
      .kind = CHANGE_DROP_ARCH,
      .value = "sm_72",
      .replacement = "sm_90" },
    { .name = "a variable of architectures is not left empty where another flag covers the GPU",
      .files = "== Makefile\n"
               "SM = [-61-][+90+]\n"
               "CODE = -gencode arch=compute_$(SM),code=sm_$(SM)\n"
               "FLAGS = -O3 -arch=sm_80\n"
               "a:\n"
               "\tnvcc $(CODE) $(FLAGS) a.cu\n",
      .commands = "*a: nvcc -gencode arch=compute_61,code=sm_61 -O3 -arch=sm_80 a.cu",
      .kind = CHANGE_DROP_ARCH,
      .value = "sm_72",
      .replacement = "sm_90" },
    { .name = "continued lines of -gencode",
      .files = "== Makefile\n"
               "ARCH = -gencode arch=compute_35,code=sm_35 \\\n"
               "       -gencode arch=compute_90,code=sm_90[- \\\n"
               "       -gencode arch=compute_120,code=sm_120-]\n"
               "a:\n"
               "\tnvcc $(ARCH) a.cu\n",
      .commands = "*a: nvcc -gencode arch=compute_35,code=sm_35 -gencode arch=compute_90,code=sm_90 -gencode "
                  "arch=compute_120,code=sm_120 a.cu",
      .kind = CHANGE_DROP_ARCH,
      .value = "sm_100",
      .replacement = "sm_90" },
    { .name = "a line that would add nothing goes",
      .files = "== Makefile\n"
               "[-ARCH += -gencode=arch=compute_30,code=sm_30\n"
               "-]ARCH += -gencode=arch=compute_90,code=sm_90\n"
               "a:\n"
               "\tnvcc $(ARCH) a.cu\n",
      .commands = "*a: nvcc -gencode=arch=compute_30,code=sm_30 -gencode=arch=compute_90,code=sm_90 a.cu",
      .kind = CHANGE_DROP_ARCH,
      .value = "sm_72",
      .replacement = "sm_90" },
    { .name = "a condition that would hold nothing goes",
      .files = "== Makefile\n"
               "[-ifndef MODERN\n"
               "ARCH += -gencode=arch=compute_30,code=sm_30\n"
               "endif\n"
               "-]ARCH += -gencode=arch=compute_90,code=sm_90\n"
               "a:\n"
               "\tnvcc $(ARCH) a.cu\n",
      .commands = "*a: nvcc -gencode=arch=compute_30,code=sm_30 -gencode=arch=compute_90,code=sm_90 a.cu",
      .kind = CHANGE_DROP_ARCH,
      .value = "sm_72",
      .replacement = "sm_90" },
    { .name = "an architecture on lines that the build never reached",
      .files = "== Makefile\n"
               "a: a.o\n"
               "\tnvcc -arch compute_[-20-][+90+] -code sm_[-20-][+90+] a.o -o a\n"
               "a.o:\n"
               "\tnvcc -arch sm_[-20-][+90+] -c a.cu\n",
      .commands = "*a.o: nvcc -arch sm_20 -c a.cu",
      .kind = CHANGE_DROP_ARCH,
      .value = "sm_72",
      .replacement = "sm_90" },
    { .name = "a list of codes within one flag",
      .files = "== Makefile\n"
               "a:\n"
               "\tnvcc -gencode arch=compute_[-50-][+90+],code=[[-sm_50,-]sm_90] a.cu\n",
      .commands = "*a: nvcc -gencode arch=compute_50,code=[sm_50,sm_90] a.cu",
      .kind = CHANGE_DROP_ARCH,
      .value = "sm_72",
      .replacement = "sm_90" },
    { .name = "a dotted capability",
      .files = "== Makefile\n"
               "CAPABILITY = [-6.1-][+9.0+]\n"
               "a:\n"
               "\tnvcc -arch=sm_$(subst .,,$(CAPABILITY)) a.cu\n",
      .commands = "*a: nvcc -arch=sm_61 a.cu",
      .kind = CHANGE_DROP_ARCH,
      .value = "sm_72",
      .replacement = "sm_90" },
    { .name = "an architecture joins a list in its order",
      .files = "== Makefile\n"
               "SMS = 80[+ 90+] 100\n"
               "a:\n"
               "\tnvcc $(foreach s,$(SMS),-gencode=arch=compute_$s,code=sm_$s) a.cu\n",
      .commands = "*a: nvcc -gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_100,code=sm_100 a.cu",
      .kind = CHANGE_ADD_ARCH,
      .value = "sm_90" },
    { .name = "the branch that was taken is found by what ran",
      .files = "== Makefile\n"
               "ifeq ($(shell nvcc --version | grep -c 13),1)\n"
               "SM = [-52-][+90+]\n"
               "else\n"
               "SM = 35\n"
               "endif\n"
               "a:\n"
               "\tnvcc -arch=sm_$(SM) a.cu\n",
      .commands = "*a: nvcc -arch=sm_52 a.cu",
      .kind = CHANGE_DROP_ARCH,
      .value = "sm_72",
      .replacement = "sm_90" },
    { .name = "a variable of one target",
      .files = "== Makefile\n"
               "F = -O3\n"
               "\n"
               "[-a.o: F += -maxrregcount=32\n"
               "\n"
               "-]%.o: %.cu\n"
               "\tnvcc $(F) -dc $<\n"
               "== a.cu\n",
      .commands = "*a.o: nvcc -O3 -maxrregcount=32 -dc a.cu",
      .kind = CHANGE_REMOVE_FLAG,
      .value = "-maxrregcount=32" },
    { .name = "a variable that would be left empty goes, with its uses",
      .files = "== Makefile\n"
               "[-LTO = -dlto\n"
               "-]F = -O3[- $(LTO)-]\n"
               "a.o:\n"
               "\tnvcc $(F) -c a.cu\n",
      .commands = "*a.o: nvcc -O3 -dlto -c a.cu",
      .kind = CHANGE_REMOVE_FLAG,
      .value = "-dlto" },
    { .name = "an emptied variable that people set themselves is still used",
      .files = "== Makefile\n"
               "[-NVCCFLAGS = -dlto\n"
               "-]a.o:\n"
               "\tnvcc $(NVCCFLAGS) -c a.cu\n",
      .commands = "*a.o: nvcc -dlto -c a.cu",
      .kind = CHANGE_REMOVE_FLAG,
      .value = "-dlto" },
    { .name = "an emptied variable that is added to stays",
      .files = "== Makefile\n"
               "F =[- -dlto-]\n"
               "F += -O3\n"
               "a.o:\n"
               "\tnvcc $(F) -c a.cu\n",
      .commands = "*a.o: nvcc -dlto -O3 -c a.cu",
      .kind = CHANGE_REMOVE_FLAG,
      .value = "-dlto" },
    { .name = "a comment on the dropped architecture goes with it",
      .files = "== Makefile\n"
               "F = -arch=sm_[-50 # CC 5.x runs this-][+90+]\n"
               "G = -arch=sm_[-35-][+90+] # see the table of CUDA 9\n"
               "a.o:\n"
               "\tnvcc $(F) -c a.cu\n"
               "b.o:\n"
               "\tnvcc $(G) -c b.cu\n",
      .commands = "*a.o: nvcc -arch=sm_50 -c a.cu\n*b.o: nvcc -arch=sm_35 -c b.cu",
      .kind = CHANGE_DROP_ARCH,
      .value = "sm_72",
      .replacement = "sm_90" },
    { .name = "a variable that a target hands down",
      .files = "== Makefile\n"
               "all: a.o\n"
               "debug: F = -G[- -dlto-]\n"
               "debug: all\n"
               "a.o:\n"
               "\tnvcc $(F) -c a.cu\n",
      .commands = "*a.o: nvcc -G -dlto -c a.cu",
      .kind = CHANGE_REMOVE_FLAG,
      .value = "-dlto",
      .make = "make debug",
      .build = "make debug" },
    { .name = "a flag that is right for another tool is filtered out",
      .files = "== Makefile\n"
               "CFLAGS = -O2 -pipe\n"
               "a.o:\n"
               "\tnvcc [+$(filter-out -pipe,+]$(CFLAGS)[+)+] -c a.cu\n"
               "b.o:\n"
               "\tcc $(CFLAGS) -c b.c\n",
      .commands = "*a.o: nvcc -O2 -pipe -c a.cu",
      .kind = CHANGE_REMOVE_FLAG,
      .value = "-pipe",
      .cause = CAUSE_BAD_FLAG },
    { .name = "a flag among those handed on",
      .files = "== Makefile\n"
               "a.o:\n"
               "\tnvcc -Xcompiler -O2,[--flto,-]-g -c a.cu\n",
      .commands = "*a.o: nvcc -Xcompiler -O2,-flto,-g -c a.cu",
      .kind = CHANGE_REMOVE_FLAG,
      .value = "-flto" },
    { .name = "warnings that the host compiler shares are forwarded where nvcc gets them",
      .files = "== Makefile\n"
               "WARN = -Wall -Wextra\n"
               "NVFLAGS = -O2 [+$(addprefix -Xcompiler=,+]$(WARN)[+)+]\n"
               "a.o:\n"
               "\tnvcc $(NVFLAGS) -c a.cu\n"
               "b.o:\n"
               "\tcc $(WARN) -c b.c\n",
      .commands = "*a.o: nvcc -O2 -Wall -Wextra -c a.cu",
      .kind = CHANGE_FORWARD_FLAGS,
      .words = "-Wall -Wextra" },
    { .name = "mixed flags that the host compiler shares are forwarded by nvcc itself",
      .files = "== Makefile\n"
               "CFLAGS = -Iinc -Wall\n"
               "a.o:\n"
               "\tnvcc $(CFLAGS)[+ -forward-unknown-to-host-compiler+] -c a.cu\n"
               "b.o:\n"
               "\tcc $(CFLAGS) -c b.c\n",
      .commands = "*a.o: nvcc -Iinc -Wall -c a.cu",
      .kind = CHANGE_FORWARD_FLAGS,
      .words = "-Wall" },
    { .name = "a byte order mark stays",
      .files = "== Makefile\n"
               "﻿STD = [--std=c++03-][+-std=c++17+]\n"
               "a: ; nvcc $(STD) a.cu\n",
      .commands = "*a: nvcc -std=c++03 a.cu",
      .kind = CHANGE_REPLACE_FLAG,
      .value = "-std=c++03",
      .replacement = "-std=c++17" },
    { .name = "a makefile that the build generated is left alone",
      .files = "== !Makefile\n"
               "a:\n"
               "\tnvcc -arch=sm_35 a.cu\n",
      .commands = "*a: nvcc -arch=sm_35 a.cu",
      .kind = CHANGE_DROP_ARCH,
      .value = "sm_35",
      .replacement = "sm_90",
      .refused = TRUE },
    { .name = "so is one that was uploaded but says that it is generated",
      .files = "== Makefile\n"
               "# Makefile.in generated by automake 1.16 from Makefile.am.\n"
               "a:\n"
               "\tnvcc -arch=sm_35 a.cu\n",
      .commands = "*a: nvcc -arch=sm_35 a.cu",
      .kind = CHANGE_RELOCATABLE,
      .refused = TRUE },
    { .name = "variables that refer to themselves end",
      .files = "== Makefile\n"
               "A = $(B)$(B)\n"
               "B = $(A)$(A)\n"
               "include Makefile.none\n"
               "a:\n"
               "\tnvcc[+ -rdc=true+] a.cu $(A)\n",
      .commands = "*a: nvcc a.cu",
      .kind = CHANGE_RELOCATABLE },
    { .name = "what a program printed is known from the command",
      .files = "== Makefile\n"
               "SM := [-$(shell ./detect)-][+90+]\n"
               "a:\n"
               "\tnvcc -gencode arch=compute_$(SM),code=sm_$(SM) a.cu\n",
      .commands = "*a: nvcc -gencode arch=compute_35,code=sm_35 a.cu",
      .kind = CHANGE_DROP_ARCH,
      .value = "sm_72",
      .replacement = "sm_90" },
    { .name = "a link takes over the architectures of the compiles",
      .files = "== Makefile\n"
               "ARCH = -arch=sm_90\n"
               "app: a.o\n"
               "\tnvcc[+ $(ARCH)+] $^ -o $@\n"
               "a.o: a.cu\n"
               "\tnvcc $(ARCH) -O2 -dc $<\n",
      .commands = "a.o: nvcc -arch=sm_90 -O2 -dc a.cu\n"
                  "*app: nvcc a.o -o app",
      .kind = CHANGE_ADD_ARCH,
      .value = "sm_90" },
    { .name = "a built-in rule is spared a flag that nvcc needs",
      .files = "== m.cpp\n"
               "== Makefile\n"
               "CXXFLAGS = -O2 -arch=sm_90\n"
               "a.o: a.cu\n"
               "\tnvcc $(CXXFLAGS) -c $<\n"
               "[+\n"
               "m.o: CXXFLAGS := $(filter-out -arch=sm_90,$(CXXFLAGS))\n"
               "+]",
      .commands = "*m.o: g++ -O2 -arch=sm_90 -c -o m.o m.cpp",
      .kind = CHANGE_REMOVE_FLAG,
      .value = "-arch=sm_90",
      .cause = CAUSE_BAD_FLAG },
    { .name = "the first of continued lines",
      .files = "== Makefile\n"
               "ARCH= [--gencode arch=compute_35,code=sm_35 \\\n"
               "      -]-gencode arch=compute_90,code=sm_90\n"
               "a:\n"
               "\tnvcc $(ARCH) a.cu\n",
      .commands = "*a: nvcc -gencode arch=compute_35,code=sm_35 -gencode arch=compute_90,code=sm_90 a.cu",
      .kind = CHANGE_DROP_ARCH,
      .value = "sm_72",
      .replacement = "sm_90" },
    { .name = "a loop of the shell within a recipe",
      .files = "== Makefile\n"
               "all:\n"
               "\tfor f in a.cu b.cu; do \\\n"
               "\t    nvcc[+ -rdc=true+] -c $$f -o $$f\".o\"; \\\n"
               "\tdone\n",
      .commands = "*all: nvcc -c b.cu -o b.cu.o",
      .kind = CHANGE_RELOCATABLE },
};

int main(void)
{
    return scenarios_run("apply_make_flags", scenarios, G_N_ELEMENTS(scenarios));
}
