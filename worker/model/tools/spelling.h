/* How each toolchain spells a Change on a command line. */
#pragma once

#include "worker/model/fix/change.h"

/* Captures the flag or the file that "-arch $(UNSET) -c" takes for its value. */
#define SWALLOWED_WORD "\\A\\S+ (-\\S+|\\S+\\.[a-z]+)\\z"

/* The flags that turn on CHANGE_RELOCATABLE, CHANGE_PIC or CHANGE_DEVICE_LTO for this command; NULL if unknown. */
const char *spelling_setting(ChangeKind kind, const Command *command);
/* The flags that build for one architecture, in the form that this command already uses. */
char *spelling_arch(const Command *command, int arch);
/* The flag that turns OpenACC, or else OpenMP, on for a GPU; NULL where the compiler has no such model. */
const char *spelling_offload(const Command *command, gboolean openacc);
/* The flag that lets offloaded code and CUDA code call each other; NULL if there is none. */
const char *spelling_cuda_interop(const Command *command);
/* The flag that hands a library ("m") to the device's linker; NULL if unknown. */
char *spelling_device_library(const Command *command, const char *library);
