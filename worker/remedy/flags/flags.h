/* The remedies that change a build's flags and settings. */
#pragma once

#include "worker/remedy/fault.h"

/* archs.c */
Proposer archs_drop_unsupported, archs_raise, archs_agree, archs_name_one;
/* rejected.c */
Proposer flags_mend_rejected, flags_add_requested, flags_spare_warnings;
/* environment.c */
Proposer environment_mend;
/* device.c */
Proposer settings_relocatable, settings_device_runtime, settings_clang_link, settings_template_stubs,
    settings_device_lto, settings_register_cap;
/* host.c */
Proposer settings_no_host_lto, settings_pic, settings_one_abi, settings_cuda_compiler, settings_device_version,
    settings_code_model, settings_output_folder;
/* toolkit.c */
Proposer toolkit_find, flags_include_own_header, flags_find_opencv, toolkit_host_compiler, toolkit_installed_compiler;
