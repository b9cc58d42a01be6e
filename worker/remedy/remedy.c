#include "worker/remedy/remedy.h"

#include "worker/port/port.h"
#include "worker/remedy/edit/menders.h"
#include "worker/remedy/flags/flags.h"
#include "worker/remedy/link/links.h"
#include "worker/remedy/offload/offload.h"
#include "worker/remedy/rescue/rescues.h"

#define ANY_CAUSE CAUSE_COUNT

/* One of its functions is set. */
typedef struct {
    Cause cause;
    int rank; /* added to that of what it proposes; among equals, the earlier row is tried first */
    Proposer *propose;
    Proposer *relink; /* needs the link that failed */
    Proposer *rescue; /* likewise, and reworks uploaded binaries */
    Mender *mend;     /* edits the sources for one symbol */
    Filler *fill;     /* of OpenACC and OpenMP builds */
    gboolean sure;    /* its best remedy is no guess, and may be tried together with others */
} Row;

static const Row rows[] = {
    { CAUSE_API_REMOVED, .propose = port_dropped, .sure = TRUE },
    { CAUSE_API_REMOVED, -1, .propose = port_cudnn_algorithms, .sure = TRUE },
    { CAUSE_ARCH_MISMATCH, .propose = archs_agree },
    { CAUSE_ARCH_MISMATCH, .relink = links_redo_uploaded_device_link },
    { CAUSE_ARCH_MISMATCH, .rescue = rescue_by_retargeting },
    { CAUSE_ARCH_TOO_LOW, .propose = archs_raise },
    { CAUSE_ARCH_UNSUPPORTED, .fill = offload_retarget_gcc },
    { CAUSE_ARCH_UNSUPPORTED, .fill = offload_retarget_clang },
    { CAUSE_ARCH_UNSUPPORTED, .propose = archs_drop_unsupported, .sure = TRUE },
    { CAUSE_BAD_FLAG, -1, .fill = offload_respell_flags },
    { CAUSE_BAD_FLAG, .propose = archs_name_one },
    { CAUSE_BAD_FLAG, .propose = flags_mend_rejected, .sure = TRUE },
    { CAUSE_COMPILED_AS_HOST, .propose = settings_cuda_compiler },
    { CAUSE_CUDA_LIBRARY_MISSING, .propose = toolkit_find },
    { CAUSE_CXX_ABI_MISMATCH, .propose = settings_one_abi },
    { CAUSE_DECLARED_NOT_DEFINED, .mend = mend_by_defining },
    { CAUSE_DECLARED_NOT_DEFINED, .mend = mend_condition },
    { CAUSE_DECLARED_NOT_DEFINED, .rescue = rescue_missing_variable },
    { CAUSE_DEVICE_CODE_IN_SHARED_LIBRARY, .relink = links_make_static },
    { CAUSE_DEVICE_CODE_IN_SHARED_LIBRARY, .rescue = rescue_shared_library },
    { CAUSE_DEVICE_LINK_MISSING, .propose = settings_clang_link },
    { CAUSE_DEVICE_LINK_MISSING, .relink = links_add_inputs },
    { CAUSE_DEVICE_LINK_MISSING, .relink = links_add_device_link },
    { CAUSE_DEVICE_LINK_MISSING, .rescue = rescue_shared_library },
    { CAUSE_DEVICE_LINKED_TWICE, .relink = links_redo_device_link },
    { CAUSE_DEVICE_RUNTIME_MISSING, .propose = settings_device_runtime },
    { CAUSE_DUPLICATE_OFFLOAD_KERNEL, .mend = mend_kernel_in_own_source },
    { CAUSE_DUPLICATE_OFFLOAD_KERNEL, 1, .mend = mend_kernel_in_user },
    { CAUSE_DUPLICATE_OFFLOAD_KERNEL, .rescue = rescue_by_merging },
    { CAUSE_FOREIGN_DEVICE_CODE, .fill = offload_foreign_bridge },
    { CAUSE_FRAMEWORK_MISMATCH, .propose = port_dropped, .sure = TRUE },
    { CAUSE_HOST_COMPILER_UNSUPPORTED, .propose = toolkit_host_compiler },
    { CAUSE_HOST_FALLBACK, .fill = offload_end_fallback },
    { CAUSE_HOST_LTO_CONFLICT, .propose = settings_no_host_lto },
    { CAUSE_HOST_ONLY_DEFINITION, .propose = settings_device_version },
    { CAUSE_HOST_ONLY_DEFINITION, .mend = mend_with_qualifiers },
    { CAUSE_HOST_ONLY_DEFINITION, .mend = mend_with_directive },
    { CAUSE_INPUT_NOT_LINKED, .relink = links_add_inputs },
    { CAUSE_INPUT_NOT_LINKED, .relink = links_add_sources },
    { CAUSE_INTERNAL_LINKAGE, .propose = settings_template_stubs },
    { CAUSE_INTERNAL_LINKAGE, .mend = mend_c_inline },
    { CAUSE_INTERNAL_LINKAGE, .mend = mend_by_exporting },
    { CAUSE_INTERNAL_LINKAGE, .mend = mend_by_including },
    { CAUSE_INTERNAL_LINKAGE, 1, .mend = mend_by_moving_to_header },
    { CAUSE_INTERNAL_LINKAGE, .rescue = rescue_local_function },
    { CAUSE_LIBRARY_ORDER, .relink = links_reorder },
    { CAUSE_LINKAGE_MISMATCH, .mend = mend_c_linkage },
    { CAUSE_LINKAGE_MISMATCH, .mend = mend_fortran_linkage },
    { CAUSE_LINKAGE_MISMATCH, .rescue = rescue_by_bridge },
    { CAUSE_LTO_MISMATCH, .propose = settings_device_lto },
    { CAUSE_LTO_MISMATCH, .rescue = rescue_lto_library },
    { CAUSE_MISSING_INCLUDE, .propose = port_missing_includes, .sure = TRUE },
    { CAUSE_MULTIPLE_DEFINITION, -1, .mend = mend_header_definition },
    { CAUSE_MULTIPLE_DEFINITION, .propose = mend_defining_macro },
    { CAUSE_MULTIPLE_DEFINITION, -1, .mend = mend_included_source },
    { CAUSE_MULTIPLE_DEFINITION, .relink = links_drop_doubles },
    { CAUSE_MULTIPLE_DEFINITION, 1, .mend = mend_rival_definitions },
    { CAUSE_MULTIPLE_DEFINITION, .propose = mend_tentative_definitions },
    { CAUSE_MULTIPLE_DEFINITION, .rescue = rescue_by_merging },
    { CAUSE_NO_KERNEL_IMAGE, .propose = archs_agree },
    { CAUSE_NO_KERNEL_IMAGE, .propose = settings_clang_link },
    { CAUSE_NO_KERNEL_IMAGE, .relink = links_redo_uploaded_device_link },
    { CAUSE_NO_KERNEL_IMAGE, .rescue = rescue_by_retargeting },
    { CAUSE_NOT_GPU_RELATED, .propose = flags_include_own_header },
    { CAUSE_NOT_GPU_RELATED, .propose = port_opencv_names, .sure = TRUE },
    { CAUSE_NOT_PIC, .fill = offload_link_without_pie },
    { CAUSE_NOT_PIC, .propose = settings_pic },
    { CAUSE_OFFLOAD_FLAG_MISSING, .fill = offload_add_missing_flag },
    { CAUSE_OFFLOAD_LIBRARY_MISSING, .fill = offload_add_device_libraries },
    { CAUSE_RDC_MISSING, .propose = settings_relocatable },
    { CAUSE_REGISTER_MISMATCH, .propose = settings_register_cap },
    { CAUSE_REGISTER_MISMATCH, .rescue = rescue_under_register_cap },
    { CAUSE_RESOURCE_OVERFLOW, .propose = port_objects_to_global_memory, .sure = TRUE },
    { CAUSE_RESOURCE_OVERFLOW, .propose = settings_code_model },
    { CAUSE_SIGNATURE_MISMATCH, .mend = mend_macro_flag },
    { CAUSE_SIGNATURE_MISMATCH, .mend = mend_parameters },
    { CAUSE_SIGNATURE_MISMATCH, .mend = mend_scope },
    { CAUSE_SIGNATURE_MISMATCH, .mend = mend_declared_type },
    { CAUSE_SIGNATURE_MISMATCH, 1, .mend = mend_parameters_otherwise },
    { CAUSE_SIGNATURE_MISMATCH, .rescue = rescue_by_bridge },
    { CAUSE_STALE_BUILD, .relink = links_redo_uploaded_device_link },
    { CAUSE_TEMPLATE_NOT_INSTANTIATED, .mend = mend_by_instantiating },
    { CAUSE_TEMPLATE_NOT_INSTANTIATED, .mend = mend_by_including },
    { CAUSE_TEMPLATE_NOT_INSTANTIATED, 1, .mend = mend_by_moving_to_header },
    { CAUSE_TOOLKIT_INCOMPLETE, .propose = toolkit_find, .sure = TRUE },
    { CAUSE_TOOLKIT_INCOMPLETE, 1, .propose = port_sample_helpers, .sure = TRUE },
    { CAUSE_TOOLKIT_MISMATCH, .propose = archs_name_one },
    { CAUSE_TOOLKIT_MISMATCH, .propose = toolkit_find },
    { CAUSE_TOOLKIT_MISMATCH, .propose = port_ptx_version },
    { CAUSE_TOOLKIT_MISMATCH, .propose = port_cmake, .sure = TRUE },
    { CAUSE_TOOLKIT_MISMATCH, .rescue = rescue_newer_ptx },
    { CAUSE_WARNING_AS_ERROR, .propose = flags_spare_warnings, .sure = TRUE },
    { ANY_CAUSE, -2, .propose = toolkit_installed_compiler, .sure = TRUE },
    { ANY_CAUSE, -2, .propose = port_guarded_definition, .sure = TRUE },
    { ANY_CAUSE, -2, .propose = port_copied_headers, .sure = TRUE },
    { ANY_CAUSE, -2, .propose = settings_output_folder, .sure = TRUE },
    { ANY_CAUSE, -2, .propose = flags_find_opencv, .sure = TRUE },
    { ANY_CAUSE, -2, .propose = environment_mend },
    { ANY_CAUSE, -1, .propose = flags_add_requested, .sure = TRUE },
    { ANY_CAUSE, .relink = links_supply_library, .sure = TRUE },
};

/* The next steps that a Change leaves, as `-rdc=true` leaves a device link. */
static const char *const follow_ups[] = {
    [CHANGE_RELOCATABLE] = " device-link-missing device-runtime-missing rdc-missing arch-mismatch ",
    [CHANGE_COMPILE_AS_CUDA] = " cuda-library-missing device-link-missing bad-flag no-kernel-image ",
    [CHANGE_ADD_ARCH] = " arch-mismatch no-kernel-image ",
    [CHANGE_DROP_ARCH] = " arch-mismatch no-kernel-image ",
    [CHANGE_DEVICE_LINK] = " not-pic library-order device-runtime-missing ",
    [CHANGE_LINK_DRIVER] = " bad-flag arch-mismatch no-kernel-image ",
    [CHANGE_MAKE_STATIC] = " device-link-missing device-linked-twice library-order ",
    [CHANGE_ADD_SOURCE] = " device-link-missing ",
};

gboolean remedy_leaves(const Remedy *remedy, Cause cause)
{
    for (ChangeKind kind = 0; kind < G_N_ELEMENTS(follow_ups); kind++)
        if (follow_ups[kind] && word_is_among(follow_ups[kind], cause_id(cause)) && remedy_has(remedy, kind))
            return TRUE;
    return FALSE;
}

gboolean remedy_turns_offload_on(const Remedy *remedy)
{
    return remedy->cause == CAUSE_HOST_FALLBACK || remedy->cause == CAUSE_OFFLOAD_FLAG_MISSING;
}

/* A shared library that the build made needs its device link where it is linked, not where it is used. */
static const Command *link_to_change(const Fault *fault)
{
    const OffendingSymbol *symbol = finding_symbol(fault->finding);
    gboolean wants_device_link =
        symbol && symbol->wanted_by->len && g_str_has_prefix(symbol->name, REGISTRATION_PREFIX);
    const Command *maker = wants_device_link ? evidence_maker(fault->evidence, symbol->wanted_by->pdata[0]) : NULL;
    if (maker && maker->shared)
        return maker;
    const Command *link = link_of_finding(fault->evidence, fault->finding);
    return link && (link->status != 0 || fault->evidence->passed || (link->shared && !fault->failed)) ? link : NULL;
}

static void propose_for_link(Proposer *propose, Fault fault, const Command *link)
{
    g_autoptr(LinkMap) map = link ? link_map_new(fault.evidence, link) : NULL;
    const Message *message = fault.message = symbols_message(fault.evidence, fault.finding);
    fault.link = link;
    fault.map = map;
    fault.device = message && (message->kind == MESSAGE_UNDEFINED_DEVICE || message->kind == MESSAGE_DUPLICATE_DEVICE);
    if (link)
        propose(&fault);
}

static void propose_by(const Row *row, const Fault *fault, const GPtrArray *menders)
{
    const Evidence *evidence = fault->evidence;
    if (row->propose)
        row->propose(fault);
    else if (row->relink)
        propose_for_link(row->relink, *fault, link_to_change(fault));
    else if (row->rescue && evidence->kind == EVIDENCE_OBJECTS && evidence->toolkit)
        propose_for_link(row->rescue, *fault, link_of_finding(evidence, fault->finding));
    else if (row->mend && evidence->sources)
        sources_mend(fault, row->mend, menders);
    else if (row->fill)
        offload_propose(fault, row->fill);
}

static int better_first(gconstpointer a, gconstpointer b)
{
    return (*(Remedy *const *)a)->rank - (*(Remedy *const *)b)->rank;
}

static void propose_for(const Evidence *evidence, const Finding *finding, Cause cause, GPtrArray *all)
{
    const Fault fault = { evidence,
                          finding,
                          evidence_message(evidence, finding),
                          evidence_failed_command(evidence),
                          cause,
                          .remedies = remedies_new() };
    g_autoptr(GPtrArray) menders = g_ptr_array_new();
    for (const Row *row = rows; row < rows + G_N_ELEMENTS(rows); row++)
        if (row->cause == cause && row->mend)
            g_ptr_array_add(menders, row->mend);
    for (const Row *row = rows; row < rows + G_N_ELEMENTS(rows); row++) {
        guint first = fault.remedies->len;
        if (row->cause == cause || (row->cause == ANY_CAUSE && cause == finding->cause))
            propose_by(row, &fault, menders);
        for (guint i = first; i < fault.remedies->len; i++) {
            Remedy *remedy = fault.remedies->pdata[i];
            remedy->rank += row->rank;
            remedy->sure = row->sure;
        }
    }
    g_ptr_array_sort(fault.remedies, better_first);
    g_ptr_array_extend_and_steal(all, fault.remedies);
}

GPtrArray *remedy_propose(const Evidence *evidence, const Finding *finding)
{
    GPtrArray *remedies = remedies_new();
    propose_for(evidence, finding, finding->cause, remedies);
    for (guint i = 0; i < finding->alternatives->len; i++)
        propose_for(evidence, finding, g_array_index(finding->alternatives, Cause, i), remedies);
    return remedies;
}
