/* From a comparison of the headers of CUDA 12.0 to 13.2, and from the release notes of earlier toolkits. */
#include "worker/model/facts/dropped.h"

#include <string.h>

#include "common/regex.h"
#include "worker/model/facts/versions.h"

#define FUNCTIONAL "cuda/std/functional"
#define RENAMED(old, since, new)                                                                                       \
    {                                                                                                                  \
        old, since, SUCCESSOR_NAME, .successor = (new)                                                                 \
    }
#define UNSUFFIXED(name, suffix) RENAMED(name suffix, "CUDA 13", name)
#define MACRO_OF_CUB(old, definition)                                                                                  \
    {                                                                                                                  \
        old, "CUDA 13", SUCCESSOR_MACRO, .successor = (definition)                                                     \
    }
#define OF_CUB(old, new, in)                                                                                           \
    {                                                                                                                  \
        old, "CUDA 13", SUCCESSOR_NAME, new, "cub", .header = (in)                                                     \
    }
#define WARP(old, new)                                                                                                 \
    {                                                                                                                  \
        old, "CUDA 13", SUCCESSOR_WARP_SYNC, .successor = (new)                                                        \
    }
#define FIELD_OF_DEVICE(old, new)                                                                                      \
    {                                                                                                                  \
        old, "CUDA 13", SUCCESSOR_ATTRIBUTE, new, .scope = "cudaDeviceProp"                                            \
    }
#define EDGE_DATA(function, at, of)                                                                                    \
    {                                                                                                                  \
        function, "CUDA 13", SUCCESSOR_ARGUMENT, "NULL", .said = "cudaGraphEdgeData|CUgraphEdgeData|too few arg",      \
                                                         .argument = (at), .count = (of)                               \
    }
#define CHANGED(function, message, sentence)                                                                           \
    {                                                                                                                  \
        function, "CUDA 13", SUCCESSOR_CALL, .said = (message), .words = (sentence)                                    \
    }
#define WITHOUT_FAILED_INDEX(function)                                                                                 \
    CHANGED(function, "too many arg|no instance of overloaded|no matching function|size_t ?\\*",                       \
            "Leave out the argument `failIdx`: the call no longer tells which copy failed.")
#define NO_EDGE_DATA "Pass `NULL` for the edge data that now follows the dependencies."
#define MOVED(old, since, new)                                                                                         \
    {                                                                                                                  \
        old, since, SUCCESSOR_HEADER, .successor = (new)                                                               \
    }
#define GONE(old, since, sentence)                                                                                     \
    {                                                                                                                  \
        old, since, SUCCESSOR_NONE, .successor = (sentence)                                                            \
    }
#define OLD_CUFFT "CUFFT_VER_MAJOR < 12"
#define TORCH_CONTEXT "ATen/cuda/CUDAContext.h"
#define TORCH_ALLOCATOR "c10/cuda/CUDACachingAllocator.h"

const Dropped dropped_table[] = {
    /* The runtime and the driver */
    RENAMED("cudaThreadSynchronize", "CUDA 13", "cudaDeviceSynchronize"),
    RENAMED("cudaThreadExit", "CUDA 13", "cudaDeviceReset"),
    RENAMED("cudaThreadSetLimit", "CUDA 13", "cudaDeviceSetLimit"),
    RENAMED("cudaThreadGetLimit", "CUDA 13", "cudaDeviceGetLimit"),
    RENAMED("cudaThreadSetCacheConfig", "CUDA 13", "cudaDeviceSetCacheConfig"),
    RENAMED("cudaThreadGetCacheConfig", "CUDA 13", "cudaDeviceGetCacheConfig"),
    UNSUFFIXED("cudaGetDeviceProperties", "_v2"),
    UNSUFFIXED("cudaEventElapsedTime", "_v2"),
    UNSUFFIXED("cudaMemAdvise", "_v2"),
    UNSUFFIXED("cudaMemPrefetchAsync", "_v2"),
    UNSUFFIXED("cudaGraphAddDependencies", "_v2"),
    UNSUFFIXED("cudaGraphRemoveDependencies", "_v2"),
    UNSUFFIXED("cudaGraphGetEdges", "_v2"),
    UNSUFFIXED("cudaGraphAddNode", "_v2"),
    UNSUFFIXED("cudaGraphNodeGetDependencies", "_v2"),
    UNSUFFIXED("cudaGraphNodeGetDependentNodes", "_v2"),
    UNSUFFIXED("cudaStreamGetCaptureInfo", "_v3"),
    UNSUFFIXED("cudaStreamUpdateCaptureDependencies", "_v2"),
    UNSUFFIXED("cudaSignalExternalSemaphoresAsync", "_v2"),
    UNSUFFIXED("cudaWaitExternalSemaphoresAsync", "_v2"),
    RENAMED("cudaDevAttrMaxTimelineSemaphoreInteropSupported", "CUDA 13",
            "cudaDevAttrTimelineSemaphoreInteropSupported"),
    RENAMED("CU_TARGET_COMPUTE_10", "CUDA 9", "(CUjit_target)10"),
    RENAMED("CU_TARGET_COMPUTE_11", "CUDA 9", "(CUjit_target)11"),
    RENAMED("CU_TARGET_COMPUTE_12", "CUDA 9", "(CUjit_target)12"),
    RENAMED("CU_TARGET_COMPUTE_13", "CUDA 9", "(CUjit_target)13"),
    RENAMED("CU_TARGET_COMPUTE_20", "CUDA 12", "(CUjit_target)20"),
    RENAMED("CU_TARGET_COMPUTE_21", "CUDA 12", "(CUjit_target)21"),
    GONE("CU_TARGET_COMPUTE_101[AF]?", "CUDA 13", "Write `110` for `101`: that GPU's architecture was renumbered."),
    RENAMED("CUdevSmResourceSplit_flags", "CUDA 13.1", "CUdevSmResourceSplitByCount_flags"),
    GONE("CU_DEV_RESOURCE_TYPE_MAX", "CUDA 13.1", "Name the types of resource that the code handles."),
    FIELD_OF_DEVICE("clockRate", "cudaDevAttrClockRate"),
    FIELD_OF_DEVICE("memoryClockRate", "cudaDevAttrMemoryClockRate"),
    FIELD_OF_DEVICE("computeMode", "cudaDevAttrComputeMode"),
    FIELD_OF_DEVICE("deviceOverlap", "cudaDevAttrGpuOverlap"),
    FIELD_OF_DEVICE("kernelExecTimeoutEnabled", "cudaDevAttrKernelExecTimeout"),
    FIELD_OF_DEVICE("singleToDoublePrecisionPerfRatio", "cudaDevAttrSingleToDoublePrecisionPerfRatio"),
    FIELD_OF_DEVICE("maxTexture1DLinear", "cudaDevAttrMaxTexture1DLinearWidth"),
    { "memoryType", "CUDA 11", SUCCESSOR_NONE, .scope = "cudaPointerAttributes",
      .successor =
          "Use its `type`, which also tells managed and unregistered memory: the call no longer fails for those." },
    { "isManaged", "CUDA 11", SUCCESSOR_NONE, "Compare its `type` with `cudaMemoryTypeManaged`.",
      .scope = "cudaPointerAttributes" },
    { "cudaMemPrefetchAsync", "CUDA 13", SUCCESSOR_LOCATION, "0", .said = "cudaMemLocation", .argument = 2 },
    { "cudaMemAdvise", "CUDA 13", SUCCESSOR_LOCATION, .said = "cudaMemLocation", .argument = 3 },
    { "cuCtxCreate", "CUDA 13", SUCCESSOR_ARGUMENT, "NULL", .said = "CUctxCreateParams|too few arg", .argument = 1,
      .count = 3 },
    EDGE_DATA("cudaGraphAddDependencies", 3, 4),
    EDGE_DATA("cudaGraphRemoveDependencies", 3, 4),
    EDGE_DATA("cudaGraphGetEdges", 3, 4),
    EDGE_DATA("cudaGraphAddNode", 3, 5),
    EDGE_DATA("cudaGraphNodeGetDependencies", 2, 3),
    EDGE_DATA("cudaGraphNodeGetDependentNodes", 2, 3),
    EDGE_DATA("cuGraphAddDependencies", 3, 4),
    EDGE_DATA("cuGraphRemoveDependencies", 3, 4),
    EDGE_DATA("cuGraphGetEdges", 3, 4),
    EDGE_DATA("cuGraphAddNode", 3, 5),
    EDGE_DATA("cuGraphNodeGetDependencies", 2, 3),
    EDGE_DATA("cuGraphNodeGetDependentNodes", 2, 3),
    EDGE_DATA("cuStreamGetCaptureInfo", 5, 6),
    EDGE_DATA("cuStreamUpdateCaptureDependencies", 2, 4),
    /* These have default arguments, so their number does not tell an old call from a new one. */
    CHANGED("cudaStreamGetCaptureInfo", "cudaGraphEdgeData", NO_EDGE_DATA),
    CHANGED("cudaStreamUpdateCaptureDependencies", "cudaGraphEdgeData|too few arg", NO_EDGE_DATA),
    CHANGED("cuMemAdvise", "CUmemLocation", "Pass a `CUmemLocation` in place of the device."),
    CHANGED("cuMemPrefetchAsync", "CUmemLocation", "Pass a `CUmemLocation` and the flags `0` in place of the device."),
    WITHOUT_FAILED_INDEX("cudaMemcpyBatchAsync"),
    WITHOUT_FAILED_INDEX("cudaMemcpy3DBatchAsync"),
    WITHOUT_FAILED_INDEX("cuMemcpyBatchAsync"),
    WITHOUT_FAILED_INDEX("cuMemcpy3DBatchAsync"),
    GONE("cu(?:da)?StreamGetCaptureInfo_v2", "CUDA 13", "Call it without `_v2`. " NO_EDGE_DATA),
    GONE("cuCtxCreate_v[23]", "CUDA 13",
         "Call `cuCtxCreate`, whose second argument is a `CUctxCreateParams *` or `NULL`."),
    GONE("cudaExternalSemaphore(?:Signal|Wait)Params_v1", "CUDA 13",
         "Use the structure without `_v1`, and zero it first."),
    GONE("cudaLaunchCooperativeKernelMultiDevice|cudaLaunchParams|cooperativeMultiDeviceLaunch|this_multi_grid|"
         "multi_grid_group|cudaDevAttrCooperativeMultiDeviceLaunch|cudaCooperativeLaunchMultiDevice\\w+",
         "CUDA 13", "Launch on each device with `cudaLaunchCooperativeKernel`, and join them with events."),
    GONE("cudaSetDoubleFor(?:Device|Host)", "CUDA 13", "Delete the call: every GPU that is left has doubles."),
    GONE("cudaConfigureCall|cudaSetupArgument|cudaLaunch", "CUDA 10.1", "Launch with `cudaLaunchKernel`."),
    GONE("cudaProfilerInitialize", "CUDA 12", "Delete the call, and profile with Nsight Systems."),
    { "cudaDeviceSynchronize", "CUDA 12", SUCCESSOR_NONE, .said = "cudaDeviceSynchronize.*(?:from a __|in device code)",
      .successor = "A kernel can no longer wait for the kernels that it launched. Move what follows the wait into a "
                   "kernel of its own, and launch that into `cudaStreamTailLaunch`; or build with CUDA 11." },
    { "texture|surface|textureReference|surfaceReference|cuda(?:Bind|Unbind)(?:Texture|Surface)\\w*|cudaGet(?:Texture|"
      "Surface)Reference",
      "CUDA 12", .succession = SUCCESSOR_OBJECT },

    /* Device code */
    WARP("__shfl", "__shfl_sync"),
    WARP("__shfl_up", "__shfl_up_sync"),
    WARP("__shfl_down", "__shfl_down_sync"),
    WARP("__shfl_xor", "__shfl_xor_sync"),
    WARP("__ballot", "__ballot_sync"),
    WARP("__any", "__any_sync"),
    WARP("__all", "__all_sync"),
    WARP("ballot", "__ballot_sync"),
    WARP("any", "__any_sync"),
    WARP("all", "__all_sync"),
    { "atomicAdd", "CUDA 8", SUCCESSOR_BUILT_IN, "defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600",
      .said = "atomicAdd.*(?:already been defined|redefin)|(?:redefinition|cannot overload).*atomicAdd" },
    RENAMED("int_as_float", "CUDA 12", "__int_as_float"),
    RENAMED("float_as_int", "CUDA 12", "__float_as_int"),
    RENAMED("uint_as_float", "CUDA 12", "__uint_as_float"),
    RENAMED("float_as_uint", "CUDA 12", "__float_as_uint"),
    RENAMED("saturate", "CUDA 12", "__saturatef"),
    RENAMED("mul24", "CUDA 12", "__mul24"),
    RENAMED("umul24", "CUDA 12", "__umul24"),

    /* Headers */
    MOVED("nvToolsExt.h", "CUDA 12.9", "nvtx3/nvToolsExt.h"),
    MOVED("nvToolsExtCuda.h", "CUDA 12.9", "nvtx3/nvToolsExtCuda.h"),
    MOVED("nvToolsExtCudaRt.h", "CUDA 12.9", "nvtx3/nvToolsExtCudaRt.h"),
    MOVED("texture_fetch_functions.h", "CUDA 13", "cuda_runtime.h"),
    MOVED("cuda_texture_types.h", "CUDA 13", "cuda_runtime.h"),
    MOVED("cuda_surface_types.h", "CUDA 13", "cuda_runtime.h"),
    MOVED("surface_functions.h", "CUDA 13", "cuda_runtime.h"),
    MOVED("math_functions.hpp", "CUDA 9.1", "cuda_runtime.h"),
    MOVED("device_functions.hpp", "CUDA 9.1", "cuda_runtime.h"),
    MOVED("sm_11_atomic_functions.h", "CUDA 7", "cuda_runtime.h"),
    MOVED("sm_12_atomic_functions.h", "CUDA 7", "cuda_runtime.h"),
    MOVED("sm_13_double_functions.h", "CUDA 7", "cuda_runtime.h"),
    MOVED("thrust/system/cuda/experimental/pinned_allocator.h", "CUDA 12", "thrust/system/cuda/memory.h"),
    MOVED("thrust/limits.h", "CUDA 13", "cuda/std/limits"),
    MOVED("thrust/optional.h", "CUDA 13", "cuda/std/optional"),
    MOVED("cub/iterator/counting_input_iterator.cuh", "CUDA 13", "thrust/iterator/counting_iterator.h"),
    MOVED("cub/iterator/constant_input_iterator.cuh", "CUDA 13", "thrust/iterator/constant_iterator.h"),
    MOVED("cub/iterator/transform_input_iterator.cuh", "CUDA 13", "thrust/iterator/transform_iterator.h"),
    MOVED("cub/iterator/discard_output_iterator.cuh", "CUDA 13", "thrust/iterator/discard_iterator.h"),
    MOVED("thrust/type_traits/remove_cvref.h", "CUDA 13", "cuda/std/type_traits"),
    MOVED("thrust/type_traits/void_t.h", "CUDA 13", "cuda/std/type_traits"),
    MOVED("cub/util_deprecated.cuh", "CUDA 12.9", "cub/config.cuh"),
    MOVED("cub/util_compiler.cuh", "CUDA 13", "cub/config.cuh"),
    GONE("cub/iterator/tex_ref_input_iterator\\.cuh", "CUDA 12.8", "Use `cub::TexObjInputIterator`."),
    GONE("cub/device/device_spmv\\.cuh", "CUDA 13", "Use `cusparseSpMV`."),
    GONE("cub/grid/grid_barrier\\.cuh", "CUDA 13", "Use `cooperative_groups::this_grid().sync()`."),
    GONE("cub/host/mutex\\.cuh", "CUDA 13", "Use `std::mutex`."),
    GONE("thrust/(?:async/\\w+|event|future)\\.h", "CUDA 13",
         "Call the plain algorithm with `thrust::cuda::par_nosync.on(stream)`."),

    /* Thrust and CUB */
    { "unary_function", "CUDA 13", SUCCESSOR_BASE, .scope = "thrust" },
    { "binary_function", "CUDA 13", SUCCESSOR_BASE, .scope = "thrust" },
    { "identity", "CUDA 13", SUCCESSOR_REWRITE, "::cuda::std::identity", "thrust", FUNCTIONAL, "identity\\s*<[^<>;]*>",
      "_if\\b|_of\\b|partition|<bool>", .words = "Use `cuda::std::identity`, which does not convert its argument." },
    { "not1", "CUDA 13", SUCCESSOR_NAME, "thrust::not_fn", .scope = "thrust" },
    { "not2", "CUDA 13", SUCCESSOR_NAME, "thrust::not_fn", .scope = "thrust" },
    { "optional", "CUDA 13", SUCCESSOR_NAME, "::cuda::std::optional", "thrust", .header = "cuda/std/optional" },
    { "nullopt", "CUDA 13", SUCCESSOR_NAME, "::cuda::std::nullopt", "thrust", .header = "cuda/std/optional" },
    { "numeric_limits", "CUDA 13", SUCCESSOR_NAME, "::cuda::std::numeric_limits", "thrust",
      .header = "cuda/std/limits" },
    { "make_optional", "CUDA 13", SUCCESSOR_NAME, "::cuda::std::make_optional", "thrust",
      .header = "cuda/std/optional" },
    { "nullopt_t", "CUDA 13", SUCCESSOR_NAME, "::cuda::std::nullopt_t", "thrust", .header = "cuda/std/optional" },
    { "(?:conjunction|disjunction|negation)(?:_v|_value)?|remove_cvref(?:_t)?|void_t", "CUDA 12.9", SUCCESSOR_NONE,
      "Use the trait of `<cuda/std/type_traits>`, in the namespace `cuda::std`.", .scope = "thrust" },
    { "(?:unary|binary)_(?:negate|traits)", "CUDA 13", SUCCESSOR_NONE,
      "Negate with `thrust::not_fn`, and ask for a result's type with `decltype`.", .scope = "thrust" },
    { "null_type", "CUDA 13", SUCCESSOR_NONE, "Leave it out: a tuple is variadic now.", .scope = "thrust" },
    { "pinned_allocator", "CUDA 12", SUCCESSOR_NONE, "Use `thrust::cuda::universal_host_pinned_allocator`.",
      .scope = "thrust" },
    OF_CUB("Sum", "::cuda::std::plus<>", FUNCTIONAL),
    OF_CUB("Difference", "::cuda::std::minus<>", FUNCTIONAL),
    OF_CUB("Division", "::cuda::std::divides<>", FUNCTIONAL),
    OF_CUB("Equality", "::cuda::std::equal_to<>", FUNCTIONAL),
    OF_CUB("Inequality", "::cuda::std::not_equal_to<>", FUNCTIONAL),
    OF_CUB("Max", "::cuda::maximum<>", "cuda/functional"),
    OF_CUB("Min", "::cuda::minimum<>", "cuda/functional"),
    OF_CUB("CountingInputIterator", "thrust::counting_iterator", "thrust/iterator/counting_iterator.h"),
    OF_CUB("ConstantInputIterator", "thrust::constant_iterator", "thrust/iterator/constant_iterator.h"),
    OF_CUB("LaneId", "::cuda::ptx::get_sreg_laneid", "cuda/ptx"),
    OF_CUB("WarpId", "::cuda::ptx::get_sreg_warpid", "cuda/ptx"),
    OF_CUB("LaneMaskLt", "::cuda::ptx::get_sreg_lanemask_lt", "cuda/ptx"),
    OF_CUB("LaneMaskLe", "::cuda::ptx::get_sreg_lanemask_le", "cuda/ptx"),
    OF_CUB("LaneMaskGt", "::cuda::ptx::get_sreg_lanemask_gt", "cuda/ptx"),
    OF_CUB("LaneMaskGe", "::cuda::ptx::get_sreg_lanemask_ge", "cuda/ptx"),
    OF_CUB("CTA_SYNC", "__syncthreads", NULL),
    OF_CUB("CTA_SYNC_AND", "__syncthreads_and", NULL),
    OF_CUB("CTA_SYNC_OR", "__syncthreads_or", NULL),
    OF_CUB("ThreadTrap", "__trap", NULL),
    OF_CUB("DivideAndRoundUp", "::cuda::ceil_div", "cuda/cmath"),
    OF_CUB("WARP_SYNC", "__syncwarp", NULL),
    OF_CUB("Swap", "::cuda::std::swap", "cuda/std/utility"),
    MACRO_OF_CUB("CUB_MAX", "(a, b) ((a) < (b) ? (b) : (a))"),
    MACRO_OF_CUB("CUB_MIN", "(a, b) ((a) > (b) ? (b) : (a))"),
    MACRO_OF_CUB("CUB_QUOTIENT_FLOOR", "(n, step) ((n) / (step))"),
    MACRO_OF_CUB("CUB_QUOTIENT_CEILING", "(n, step) (((n) + (step) - 1) / (step))"),
    MACRO_OF_CUB("CUB_ROUND_DOWN_NEAREST", "(n, step) ((n) / (step) * (step))"),
    MACRO_OF_CUB("CUB_ROUND_UP_NEAREST", "(n, step) (((n) + (step) - 1) / (step) * (step))"),
    GONE("CUB_ALIGN|CUB_STATIC_ASSERT", "CUDA 12.8", "Use C++'s own `alignas` or `static_assert`."),
    { "TransformInputIterator", "CUDA 13", SUCCESSOR_REWRITE, "thrust::transform_iterator<$2, $3, $1, $1>", "cub",
      "thrust/iterator/transform_iterator.h", "\\w+\\s*<\\s*((?:[^<>,;]|<(?1)>)+),\\s*((?1)),\\s*((?1))>",
      .words = "Use `thrust::transform_iterator`, whose arguments are the function and then the iterator." },
    { "FpLimits", "CUDA 13", SUCCESSOR_NONE, "Use `cuda::std::numeric_limits`, with `max()` and `lowest()`.",
      .scope = "cub" },
    { "Int2Type", "CUDA 13", SUCCESSOR_NONE, "Use `cuda::std::integral_constant<int, N>`.", .scope = "cub" },
    { "DiscardOutputIterator", "CUDA 13", SUCCESSOR_NONE, "Use `thrust::discard_iterator`.", .scope = "cub" },
    { "If|Equals|EnableIf|IsPointer|IsVolatile|RemoveQualifiers", "CUDA 12.8", SUCCESSOR_NONE,
      "Use the trait of `<cuda/std/type_traits>`: `conditional`, `is_same`, `enable_if`, `is_pointer`, `is_volatile` "
      "or `remove_cv`.",
      .scope = "cub" },
    { "WARP_(?:ANY|ALL|BALLOT)|SHFL_IDX_SYNC", "CUDA 13", SUCCESSOR_NONE,
      "Call `__any_sync`, `__all_sync`, `__ballot_sync` or `__shfl_sync`, and move the mask from the last argument to "
      "the first.",
      .scope = "cub" },
    { "TexRefInputIterator", "CUDA 12.8", SUCCESSOR_NONE, "Use `cub::TexObjInputIterator`.", .scope = "cub" },
    { "Mutex", "CUDA 13", SUCCESSOR_NONE, "Use `std::mutex`.", .scope = "cub" },
    { "AliasTemporaries|ArrayWrapper|BAR|(?:Make)?BinaryFlip|EmptyKernel|IterateThread(?:Load|Store)|KernelConfig|"
      "(?:Mem|Reg)BoundScaling|(?:Make)?PolicyWrapper|ValueCache",
      "CUDA 13", SUCCESSOR_NONE,
      "It was one of CUB's own helpers and has no public successor: keep a version of it in the project.",
      .scope = "cub" },
    { "GridBarrier\\w*", "CUDA 13", SUCCESSOR_NONE, "Use `cooperative_groups::this_grid().sync()`.", .scope = "cub" },
    { "DeviceSpmv", "CUDA 13", SUCCESSOR_NONE, "Use `cusparseSpMV`.", .scope = "cub" },
    { "BF[EI]|PRMT|IADD3|SH[LR]_ADD|F(?:MUL|FMA)_RZ", "CUDA 13", SUCCESSOR_NONE,
      "Use the intrinsic or the plain expression; `<cuda/bit>` has `bitfield_extract` and `bitfield_insert`.",
      .scope = "cub" },

    /* The math libraries */
    GONE("cusparse[SDCZ](?:csr|hyb|csc)mv(?:_mp)?", "CUDA 11",
         "Describe the operands with `cusparseCreateCsr` and `cusparseCreateDnVec`, and call `cusparseSpMV`."),
    GONE("cusparse[SDCZ](?:csrmm2?|gemmi)", "CUDA 11",
         "Describe the operands with `cusparseCreateCsr` and `cusparseCreateDnMat`, and call `cusparseSpMM`."),
    GONE("cusparse[SDCZX]csrgemm\\w*|csrgemm2Info_t", "CUDA 11", "Use `cusparseSpGEMM`."),
    GONE("cusparse[SDCZX]csrs[vm]\\w*|csrs[vm]2Info_t|cusparse\\w*SolveAnalysisInfo\\w*", "CUDA 12",
         "Use `cusparseSpSV` for a vector, or `cusparseSpSM` for a matrix."),
    GONE("cusparse[SDCZ]csr2csc", "CUDA 11",
         "Use `cusparseCsr2cscEx2`, with a buffer of the size that `cusparseCsr2cscEx2_bufferSize` gives."),
    GONE("cusparse[SDCZ](?:dense2cs[rc]|cs[rc]2dense)", "CUDA 12",
         "Use `cusparseDenseToSparse_convert` or `cusparseSparseToDense`."),
    GONE("cusparse[SDCZ](?:gtsv(?:_nopivot|StridedBatch)?|csrgeam)", "CUDA 11",
         "Use the function of the same name with a `2`, which takes a buffer."),
    GONE("cusparse[SDCZ](?:gthr|axpyi|sctr|roti|doti)", "CUDA 12",
         "Use `cusparseGather`, `cusparseAxpby`, `cusparseScatter`, `cusparseRot` or `cusparseSpVV`."),
    GONE("cusparse\\w*(?:hyb|HybMat)\\w*", "CUDA 11", "The HYB format is gone: keep the matrix as CSR."),
    RENAMED("CUSPARSE_MV_ALG_DEFAULT", "CUDA 12", "CUSPARSE_SPMV_ALG_DEFAULT"),
    RENAMED("CUSPARSE_MM_ALG_DEFAULT", "CUDA 12", "CUSPARSE_SPMM_ALG_DEFAULT"),
    RENAMED("CUSPARSE_CSRMV_ALG1", "CUDA 12", "CUSPARSE_SPMV_CSR_ALG1"),
    RENAMED("CUSPARSE_CSRMV_ALG2", "CUDA 12", "CUSPARSE_SPMV_CSR_ALG2"),
    RENAMED("CUSPARSE_COOMV_ALG", "CUDA 12", "CUSPARSE_SPMV_COO_ALG1"),
    RENAMED("CUSPARSE_CSRMM_ALG1", "CUDA 12", "CUSPARSE_SPMM_CSR_ALG1"),
    RENAMED("CUSPARSE_CSR2CSC_ALG2", "CUDA 12", "CUSPARSE_CSR2CSC_ALG1"),
    { "CUFFT_INCOMPLETE_PARAMETER_LIST", "CUDA 13", SUCCESSOR_CASE, .successor = OLD_CUFFT },
    { "CUFFT_PARSE_ERROR", "CUDA 13", SUCCESSOR_CASE, .successor = OLD_CUFFT },
    { "CUFFT_LICENSE_ERROR", "CUDA 13", SUCCESSOR_CASE, .successor = OLD_CUFFT },
    GONE("cufftSetCompatibilityMode", "CUDA 9.1", "Delete the call: cuFFT always has FFTW's layout now."),
    GONE("cudnnGetConvolution\\w+Algorithm|CUDNN_CONVOLUTION_\\w+_(?:FASTEST|WORKSPACE|LIMIT)|cudnnConvolution\\w+"
         "Preference_t",
         "cuDNN 8",
         "Call the function of the same name with `_v7`, and take the first algorithm that it returns; or build with "
         "cuDNN 7."),
    GONE("cudnnSetRNNDescriptor(?:_v[56])?|cudnnRNNForward(?:Training|Inference)", "cuDNN 9",
         "Use `cudnnSetRNNDescriptor_v8` and `cudnnRNNForward`, or build with cuDNN 8."),

    /* PyTorch */
    RENAMED("AT_CHECK", "PyTorch 1.5", "TORCH_CHECK"),
    RENAMED("CHECK_EQ", "PyTorch 1.13", "TORCH_CHECK_EQ"),
    RENAMED("CHECK_NE", "PyTorch 1.13", "TORCH_CHECK_NE"),
    RENAMED("CHECK_LT", "PyTorch 1.13", "TORCH_CHECK_LT"),
    RENAMED("CHECK_LE", "PyTorch 1.13", "TORCH_CHECK_LE"),
    RENAMED("CHECK_GT", "PyTorch 1.13", "TORCH_CHECK_GT"),
    RENAMED("CHECK_GE", "PyTorch 1.13", "TORCH_CHECK_GE"),
    { "THArgCheck", "PyTorch 1.11", SUCCESSOR_REWRITE, "TORCH_CHECK($1,",
      .pattern = "\\w+\\(((?:[^(),]|(\\((?:[^()]|(?2))*\\)))+),\\s*\\d+\\s*,",
      .words = "Use `TORCH_CHECK`, without the number of the argument." },
    RENAMED("THAssert", "PyTorch 1.11", "TORCH_INTERNAL_ASSERT"),
    { "THCudaCheck", "PyTorch 1.11", SUCCESSOR_NAME, "C10_CUDA_CHECK", .header = "c10/cuda/CUDAException.h" },
    { "THCCeilDiv", "PyTorch 1.11", SUCCESSOR_NAME, "at::ceil_div", .header = "ATen/ceil_div.h" },
    { "THCudaMalloc", "PyTorch 1.11", SUCCESSOR_REWRITE, "c10::cuda::CUDACachingAllocator::raw_alloc(", NULL,
      TORCH_ALLOCATOR, .pattern = "\\w+\\(\\s*\\w+\\s*,\\s*" },
    { "THCudaFree", "PyTorch 1.11", SUCCESSOR_REWRITE, "c10::cuda::CUDACachingAllocator::raw_delete(", NULL,
      TORCH_ALLOCATOR, .pattern = "\\w+\\(\\s*\\w+\\s*,\\s*" },
    { "THCState_getCurrentStream", "PyTorch 1.5", SUCCESSOR_REWRITE, "at::cuda::getCurrentCUDAStream()", NULL,
      TORCH_CONTEXT, .pattern = "\\w+\\(\\s*\\w+\\s*\\)" },
    { "THCState", "PyTorch 1.11", SUCCESSOR_STATEMENT,
      .only_in = "\\A(?:extern\\s+)?THCState\\s*\\*\\s*\\w+\\s*(?:=[^;]*)?\\z" },
    { "type", "PyTorch 2.6", SUCCESSOR_REWRITE, "scalar_type()", .pattern = "type\\(\\s*\\)(?=\\s*,)",
      .only_in = "\\A(?:return\\s+)?AT_DISPATCH_\\w+\\s*\\([^\\[]*\\z", .said = "DeprecatedTypeProperties",
      .words = "In `AT_DISPATCH_...`, write `tensor.scalar_type()` in place of `tensor.type()`." },
    { "data", "PyTorch 2", SUCCESSOR_REWRITE, "data_ptr", .pattern = "(?<=\\.)data(?=<[\\w: ]+>\\(\\s*\\))",
      .said = "Tensor.*\\bdata\\b.*(?:deprecated|template)",
      .words = "Write `tensor.data_ptr<T>()` in place of `tensor.data<T>()`." },
    { "IntList", "PyTorch 2", SUCCESSOR_NAME, "at::IntArrayRef", .scope = "at" },
    MOVED("THC/THC.h", "PyTorch 1.11", TORCH_CONTEXT),
    MOVED("THC/THCGeneral.h", "PyTorch 1.11", TORCH_CONTEXT),
    MOVED("THC/THCNumerics.cuh", "PyTorch 1.11", "ATen/NumericUtils.h"),
    MOVED("THC/THCBlas.h", "PyTorch 1.11", "ATen/cuda/CUDABlas.h"),
    MOVED("TH/TH.h", "PyTorch 1.11", "ATen/ATen.h"),
    GONE("THC?/.*|THC[A-Zu]\\w+|TH[A-Z][a-z]\\w+_\\w+", "PyTorch 1.11",
         "Port it to ATen (`at::Tensor`, `at::cuda::blas`), take a newer release of the project, or build against "
         "PyTorch 1.10."),

    /* TensorRT */
    GONE("getNbBindings|getBinding(?:Index|Name|Dimensions|DataType)|bindingIsInput|setBindingDimensions|enqueueV2",
         "TensorRT 10",
         "Go by the tensors' names (`getNbIOTensors`, `getTensorShape`, `setTensorAddress`, `enqueueV3`), or build "
         "with TensorRT 8.6."),
    GONE("setMaxWorkspaceSize|setMaxBatchSize|buildEngineWithConfig|buildCudaEngine|addFullyConnected|addConvolution|"
         "addPooling",
         "TensorRT 10",
         "Use `setMemoryPoolLimit`, `buildSerializedNetwork` and the `Nd` layers, or build with TensorRT 8.6."),
    { "destroy", "TensorRT 10", SUCCESSOR_NONE, "Write `delete` in place of `destroy()`, or build with TensorRT 8.6.",
      .scope = "nvinfer1" },
    GONE("NvCaffeParser\\.h|NvUffParser\\.h|NvUtils\\.h", "TensorRT 10",
         "Convert the model to ONNX, or build with TensorRT 8.6."),
    { 0 },
};

gboolean dropped_changes_arguments(const Dropped *dropped)
{
    return dropped->succession == SUCCESSOR_ARGUMENT || dropped->succession == SUCCESSOR_CALL;
}

static gboolean is_about(const Dropped *dropped, const Message *message, const char *name)
{
    /* These words are anybody's, and some messages fit several functions: the sources must tell. */
    if (dropped->succession == SUCCESSOR_WARP_SYNC && dropped->name[0] != '_')
        return FALSE;
    if (dropped->succession == SUCCESSOR_LOCATION || dropped_changes_arguments(dropped))
        return strstr(message->text, dropped->name) && regex_finds(dropped->said, message->text);
    if (dropped->said)
        return regex_finds(dropped->said, message->text);
    if (!name || (dropped->scope && !strstr(message->text, dropped->scope)))
        return FALSE;
    if (dropped->succession != SUCCESSOR_NONE && dropped->succession != SUCCESSOR_OBJECT)
        return g_str_equal(dropped->name, name);
    g_autofree char *whole = g_strdup_printf("\\A(?:%s)\\z", dropped->name);
    return regex_finds(whole, name);
}

const Dropped *dropped_in_words(const Message *message)
{
    if (!message || (message->kind != MESSAGE_COMPILE_ERROR && message->kind != MESSAGE_HEADER_NOT_FOUND))
        return NULL;
    const char *name = message->kind == MESSAGE_HEADER_NOT_FOUND ? message->value : message->symbol;
    for (const Dropped *dropped = dropped_table; dropped->name; dropped++)
        if (is_about(dropped, message, name))
            return dropped;
    return NULL;
}

Cause dropped_cause(const Dropped *dropped)
{
    return g_ascii_tolower(*dropped->since) == 'c' ? CAUSE_API_REMOVED : CAUSE_FRAMEWORK_MISMATCH;
}

int dropped_cuda(const Dropped *dropped)
{
    return g_str_has_prefix(dropped->since, "CUDA ") ? version_parse(dropped->since + strlen("CUDA ")) : 0;
}

char *dropped_advice(const Dropped *dropped)
{
    const char *successor = dropped->successor;
    switch (dropped->words ? SUCCESSOR_NONE : dropped->succession) {
    case SUCCESSOR_NONE:
        return g_strdup(dropped->words ? dropped->words : successor);
    case SUCCESSOR_STATEMENT:
    case SUCCESSOR_BASE:
        return g_strdup_printf("Take `%s` out: nothing needs it any longer.", dropped->name);
    case SUCCESSOR_CASE:
        return g_strdup_printf("Put its `case` under `#if %s`: nothing returns it any longer.", successor);
    case SUCCESSOR_WARP_SYNC:
        return g_strdup_printf(
            "Call `%s`, with the mask of the lanes that make the call as its first argument. That is "
            "`0xffffffff` only where the whole warp arrives. Elsewhere, take a `__ballot_sync` of the condition before "
            "the branch: `__activemask()` leaves out lanes that arrive later.",
            successor);
    case SUCCESSOR_ATTRIBUTE:
        return g_strdup_printf("Call `cudaDeviceGetAttribute(&value, %s, device)` instead.", successor);
    case SUCCESSOR_LOCATION:
        return g_strdup("Pass a `cudaMemLocation` in place of the device's number.");
    case SUCCESSOR_ARGUMENT:
        return g_strdup_printf("Pass `%s` for its new argument number %u.", successor, dropped->argument + 1);
    case SUCCESSOR_BUILT_IN:
        return g_strdup_printf("Keep the project's own version under `#if %s`.", successor);
    case SUCCESSOR_MACRO:
        return g_strdup_printf("Define it in the project: `#define %s%s`.", dropped->name, successor);
    case SUCCESSOR_HEADER:
        return g_strdup_printf("Include `<%s>` instead.", successor);
    case SUCCESSOR_OBJECT:
        return g_strdup("Port the references to objects (`cudaTextureObject_t`, `cudaCreateTextureObject`), or build "
                        "with CUDA 11.8.");
    default:
        return g_strdup_printf("Use `%s` instead%s%s%s.", successor, dropped->header ? ", from `<" : "",
                               dropped->header ? dropped->header : "", dropped->header ? ">`" : "");
    }
}
