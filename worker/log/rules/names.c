/* What the name in a message says about its cause: a symbol, a library, a header or a program. */
#include <string.h>

#include "common/regex.h"
#include "worker/log/rule.h"
#include "worker/model/facts/dropped.h"
#include "worker/model/facts/headers.h"
#include "worker/model/symbols/symbol_name.h"

#define KIND(name) (1U << MESSAGE_##name)
#define ON_DEVICE (KIND(UNDEFINED_DEVICE) | KIND(UNRESOLVED_IN_COMPILE))
#define ON_HOST KIND(UNDEFINED_HOST)
#define DUPLICATE (KIND(DUPLICATE_DEVICE) | KIND(DUPLICATE_HOST))

/* A row's pattern is tried on the name as spelled, and on an LF followed by the demangled name. The first row wins. */
typedef struct {
    guint kinds;
    const char *pattern; /* NULL fits any message; `API` one about a GPU library's function */
    const char *causes;
    const char *gloss;
} NameRule;

static const char API[] = "";

#define MATH                                                                                                           \
    "(?:a?(?:sin|cos|tan)h?|atan2|sincos|exp(?:2|10|m1)?|log(?:2|10|1p|b)?|pow|sqrt|cbrt|hypot|erfc?"                  \
    "|[lt]gamma|fmod|floor|ceil|l?l?round|trunc|fm(?:in|ax|a)|ldexp|frexp|scalbn|nextafter|remainder"                  \
    "|[jy][01n]|c(?:abs|exp|log|sqrt|pow|sin|cos))[fl]?"
#define NEEDS_NEWER                                                                                                    \
    "Build with CUDA {came_in} or later, the first to have it[; this build uses {cuda}]. {select_toolkit}"
#define NOT_THERE "the library {value|that it needs} is not installed, or not where the linker or loader looks"
#define GPU_LIBRARY                                                                                                    \
    "(?i)^(?:.*[/\\\\:])?(?:lib)?(?:cuda|cu(?:blas|fft|rand|solver|sparse|dnn|tensor|pti|file|libos|dss|til"           \
    "|inj)|npp|nccl|nv(?:rtc|JitLink|ToolsExt|tx|jpeg|infer|onnx|parsers|caffe|shmem|cuvid|idia-|ml|vm|comp|cuda"      \
    "|ptxcompiler)|amdhip|hip[a-z]+|roc[a-z]+|mpi_gtl)"

static const NameRule name_rules[] = {
    /* Defined twice, or in two ways */
    { DUPLICATE, "cudaRegisterLinkedBinary|fatbinwrap", "device-linked-twice", NULL },
    { DUPLICATE, "nvkernel_|omp_offloading_|^_*xl_.*_OL_\\d", "duplicate-offload-kernel", NULL },
    { DUPLICATE, "^\\w+_\\d+_gpu\\b", "duplicate-offload-kernel multiple-definition", NULL },
    { DUPLICATE, NULL, "multiple-definition", NULL },
    { KIND(SYMBOL_DIFFERS), "\\$\\d+$", "toolchain-bug",
      "`nvlink` confuses two local copies of {symbol}, a known fault of debug builds\n"
      "Compile without `-G`, mark the function `__forceinline__`, or move to a newer toolkit." },
    { KIND(SYMBOL_DIFFERS), NULL, "signature-mismatch", NULL },

    /* Undefined, and known by name */
    { ON_HOST, "\\bpwgen::|_ZN5pwgen", "cuda-library-missing",
      "TensorRT's plugin library was linked with the stub of `libnvinfer`, which lacks its inner functions\n"
      "Take TensorRT's `stubs` folder off the link, so that the real library is found. In a cross build, keep it and add "
      "`-Wl,--allow-shlib-undefined`." },
    { ON_DEVICE, "^nvshmemi_ibgda", "cuda-library-missing",
      "the NVSHMEM on the link was built without IBGDA, which {symbol} belongs to\n"
      "Build NVSHMEM with `NVSHMEM_IBGDA_SUPPORT=1`, or install a package that has it, and link that `libnvshmem_device.a`." },
    { ON_HOST, "cudaRegisterLinkedBinary", "device-link-missing", NULL },
    { ON_HOST, "fatbinwrap.*cuda_device_runtime", "device-runtime-missing toolkit-mismatch", NULL },
    { ON_HOST, "fatbinwrap", "stale-build device-linked-twice input-not-linked", NULL },
    { ON_HOST, "^_*hip_(?:fatbin|gpubin_handle)", "device-link-missing",
      "objects compiled with `-fgpu-rdc` were linked without it\nLink with `hipcc -fgpu-rdc --hip-link`." },
    { ON_DEVICE, "^_*cuda(?:CDP|LaunchDevice|GetParameterBuffer)|^cuda[A-Z]\\w+$", "device-runtime-missing", NULL },
    { ON_HOST,
      "^_*(?:acc_compiled|Mcuda_compiled|pgi_uacc_|pgi_cuda|pgiLaunch|pgf90_dev_|GOACC_|GOMP_|tgt_|kmpc_"
      "|pgi_mcuda|xlsmp|xlcuf|lomp_|nvomp_|cray[_$](?:\\w+_)?acc|cray\\$mt_|FortranACUF|offload_(?:func|var)|start_omp_offloading|stop_omp_offloading"
      "|nv_(?:acc|omp|cuda)_)|^(?:omp|acc)_[a-z_]+(?:@.*)?$",
      "offload-flag-missing", NULL },
    { ON_HOST,
      "^_*(?:gxx_personality|cxa_|Unwind_Resume|dso_handle)|\\n(?:operator (?:new|delete)"
      "|std::(?:ios_base::Init|terminate|cout|cerr)|vtable for __cxxabiv1)",
      "cxx-abi-mismatch",
      "the C++ run-time library is not linked, and nvcc's objects always need it\n"
      "Link with a C++ driver (`g++` or `nvcc`), or add `-lstdc++` after the objects; for NVHPC's "
      "Fortran, `-c++libs`." },
    { ON_HOST, "@(?:GLIBCXX|CXXABI)_|\\nstd::(?:__throw_|__exception_ptr|filesystem)", "cxx-abi-mismatch",
      "the `libstdc++` on the link is missing, or older than the compiler that made the objects\n"
      "Link with the newest of the C++ compilers that made the inputs, and give nvcc the same one with "
      "`-ccbin`." },
    { ON_HOST, "^_*(?:std_[a-z_]+\\d*|Cnd_\\w+|Thrd_\\w+|CxxFrameHandler\\d|GSHandlerCheck_EH\\d)$",
      "cxx-abi-mismatch not-gpu-related",
      "an input was compiled by a newer Visual Studio than the one that links it\n"
      "Link with the newest toolset that made any of the inputs." },
    { ON_HOST, "^(?:(?:thread|block)Idx|(?:block|grid)Dim|__syncthreads)$", "compiled-as-host", NULL },
    { ON_HOST, "cxx11|std::string\\b|(?<!class )std::basic_string<|std::__1::", "cxx-abi-mismatch", NULL },
    { ON_HOST, "\\n.*\\bat::Tensor(?:Base)?::(?:mutable_|const_)?data(?:_ptr)?<long>", "template-not-instantiated",
      "PyTorch has `data_ptr<int64_t>` and no `data_ptr<long>`, which on Windows is another type\n"
      "Write `int64_t` in place of `long`." },
    { ON_HOST,
      "\\n(?:\\w+ for |[^(<]* )?(?:c10|at|torch|caffe2|tensorflow|tsl|xla|paddle|phi|mxnet|pybind11)::"
      "|^_?ZNK?(?:3c10|2at|5torch|6caffe2|10tensorflow)|^(?:THP?|_?Py)[A-Z]",
      "framework-mismatch cxx-abi-mismatch input-not-linked", NULL },
    { ON_HOST, "^_*nvJitLink\\w+_\\d+_\\d+", "toolkit-mismatch",
      "the `libnvJitLink` that is loaded is older than the library that needs it\n"
      "Take the other toolkit's folder off `LD_LIBRARY_PATH`, or install an `nvidia-nvjitlink` package "
      "of the same version as the other CUDA libraries." },
    { ON_HOST,
      "^(?:cuda(?:SetupArgument|ConfigureCall|Launch|(?:Un)?[Bb]indTexture\\w*)|cusparse[SDCZ]"
      "(?:csr(?:mv|mm2?|2csc|gemm|sv_\\w+)|hyb\\w+))$",
      "toolkit-mismatch cuda-library-missing", NULL },
    { ON_HOST,
      "^_*cuda(?:P(?:ush|op)CallConfiguration|RegisterFatBinaryEnd)|^__cuda(?:Get|Launch)Kernel"
      "|^cudaGetDeviceProperties_v2",
      "toolkit-mismatch cuda-library-missing", NULL },
    { ON_HOST, "^cuda(?:Graph[A-Z]|MallocAsync|FreeAsync|MemPool|LaunchKernelEx|GetDriverEntryPoint|\\w+_v[23]$)",
      "toolkit-mismatch cuda-library-missing", "\n[{!loading}" NEEDS_NEWER "]" },
    { ON_HOST, API, "cuda-library-missing", NULL },
    { ON_HOST, "\\ncudaError(?:_t)? cuda[A-Z]", "cuda-library-missing", NULL },
    { ON_HOST, "\\nnvdla::|^Nv(?:Rm|Media|Os|Sci)[A-Z]", "cuda-library-missing",
      "{symbol} is in the Jetson's own driver libraries, which the link does not find\n"
      "In a container build, make `nvidia` Docker's default runtime, which mounts them; or link with "
      "`-Wl,--allow-shlib-undefined`." },
    { ON_HOST, "^\\.omp_offloading\\.", "offload-flag-missing toolchain-bug", NULL },
    { ON_HOST, "^_cu(?:da|blas|fft|rand)?[A-Z]\\w+@\\d+$", "cuda-library-missing", NULL },
    { ON_HOST, "^cu(?:blas|fft|rand|sparse|solver|tensor)[a-z]\\w*_$",
      "cuda-library-missing linkage-mismatch offload-flag-missing", NULL },
    { ON_HOST, "^(?:cudafor|cublas|cufft|curand|cusparse|openacc)\\w*_$", "offload-flag-missing cuda-library-missing",
      NULL },
    { ON_DEVICE, "^nvshmem|\\n[^(<]*\\bnvshmem[ix]?_", "cuda-library-missing", NULL },
    { ON_DEVICE, "^cublas[A-Z]", "toolkit-mismatch host-only-definition",
      "device code calls cuBLAS, whose device library CUDA 10 removed\n"
      "Call cuBLAS from the host, or use cuBLASDx or CUTLASS in the kernel." },
    { ON_DEVICE | ON_HOST, "^__(?:ocml_|ockl_|nv_[a-z0-9]+$)", "offload-library-missing toolchain-bug", NULL },
    { ON_HOST, "^__(?:[fgpr][sdv]_[a-z0-9]+_\\d|mth_i_|c_m(?:copy|set|zero)\\d|pgdbg_|pgi_|nv_init_env)",
      "not-gpu-related offload-flag-missing input-not-linked",
      "{symbol} belongs to NVHPC's own run-time libraries, which the link lacks\n"
      "Link with the NVHPC compiler that made the objects, or build them all with one compiler." },
    { ON_HOST,
      "^_*(?:gfortran_|pgf90|for_[a-z])|^(?:main|MAIN_+|(?:P?MPI|ompi|H5|nc|gl[uf]?[a-z]*|X)_?[A-Z_]\\w*|" MATH
      "|pthread_\\w+|dl(?:open|sym|close|error)|shm_\\w+|clock_gettime"
      "|[sdcz](?:ge|sy|tr|he|po|la|or|un|st)[a-z]{2,3}_)(?:@.*)?$|@[A-Z]|\\n(?:[^(<]* )?(?:boost|cv|google|absl|fmt"
      "|YAML|gflags|testing|llvm)::",
      "not-gpu-related input-not-linked",
      "a library of the host is missing from the link, or is of another version\n"
      "[{!loading}Link the library that has {symbol}, after the objects[: `{host_flags}`]. If it is on the link already, two "
      "versions of it are mixed: keep the one whose headers were compiled, and take the other's folder off the link"
      "[{?conda}, usually by leaving the conda environment].]|Build against the version of that library that is loaded at run "
      "time, which `ldd` shows; or put the folder of the one that it was built with first on {loader_path}." },

    { ON_DEVICE, "^_*(?:atomic_|sync_)\\w+_\\d+$|^_*(?:gfortran_|FortranA)|^__(?:mul|div)[sd]c3$",
      "offload-library-missing", NULL },
    { ON_DEVICE, "^_*sync_(?:fetch|lock|val|bool)_", "unsupported-in-device-code toolchain-bug offload-library-missing",
      NULL },
    { KIND(UNDEFINED_DEVICE), "^(?:" MATH "|__\\w+_finite)$", "offload-library-missing host-only-definition", NULL },
    { ON_DEVICE,
      "^_*(?:cxa_|gxx_personality|Unwind_|assert_fail|stack_chk|pgf90|pghpf|f90io)"
      "|^(?:abort|exit|printf|puts|f(?:printf|open|close|flush|write|puts)|stderr|stdout)$"
      "|\\noperator (?:new|delete)|\\nstd::(?:__throw_|basic_ostream|ostream|cout|cerr|terminate)",
      "unsupported-in-device-code host-only-definition", NULL },
    { ON_DEVICE, "^_*(?:kmpc_|tgt_|l?omp_|llvm_omp|pgi_|QM(?:iso_|__fortran|omp_lib)|ZN4ompx)",
      "toolchain-bug offload-library-missing offload-flag-missing", NULL },
    { ON_DEVICE, "^_*cyg_profile|^_*(?:mcount|gcov_|llvm_profile|asan_|ubsan_)", "host-only-definition",
      "the instrumentation that a host flag asks for was put into device code too, where its hooks do "
      "not exist\n"
      "Keep that flag from the device compile: with Clang, put `-Xarch_host` before it." },
    { ON_DEVICE, "\\n(?:std::)?" MATH "\\((?:float|double|int|long|, )+\\)$", "host-only-definition rdc-missing",
      "device code calls an overload of a math function that only the host's library has\n"
      "Cast the arguments so that all are `float` or all are `double`: `pow(x, (double)n)`." },

    /* Undefined, and the project's own: only the shape of the name ranks the causes */
    { KIND(UNDEFINED_DEVICE), "_INTERNAL_", "host-only-definition internal-linkage toolchain-bug", NULL },
    { KIND(UNDEFINED_DEVICE), "^_[a-z]\\w*_\\d{1,2}_?$",
      "host-only-definition device-code-in-shared-library input-not-linked", NULL },
    { KIND(UNRESOLVED_IN_COMPILE), "\\n[^(]*<.*>[^(]*\\(",
      "rdc-missing template-not-instantiated toolchain-bug host-only-definition", NULL },
    { KIND(UNRESOLVED_IN_COMPILE), NULL, "rdc-missing host-only-definition declared-not-defined", NULL },
    { KIND(UNDEFINED_DEVICE), "\\n[^(]*<.*>[^(]*\\(",
      "template-not-instantiated rdc-missing input-not-linked host-only-definition "
      "device-code-in-shared-library declared-not-defined",
      NULL },
    { KIND(UNDEFINED_DEVICE), "\\n[^(]*::[^(]*$|^_?ZN\\d\\w*[a-z]E$",
      "declared-not-defined device-code-in-shared-library input-not-linked rdc-missing host-only-definition", NULL },
    { KIND(UNDEFINED_DEVICE), NULL,
      "input-not-linked rdc-missing host-only-definition device-code-in-shared-library "
      "declared-not-defined signature-mismatch internal-linkage linkage-mismatch",
      NULL },
    { ON_HOST, "\\n[^(]*\\w<.*> ?\\(",
      "template-not-instantiated input-not-linked internal-linkage declared-not-defined", NULL },
    { ON_HOST, "\\n[^(]*\\w<.*>::", "template-not-instantiated declared-not-defined input-not-linked", NULL },
    { ON_HOST, "\\n[^(]*::|\\nvtable for", "input-not-linked declared-not-defined signature-mismatch library-order",
      NULL },
    { ON_HOST, "\\n.*\\(", "input-not-linked linkage-mismatch signature-mismatch declared-not-defined library-order",
      NULL },
    { ON_HOST, NULL, "linkage-mismatch input-not-linked library-order declared-not-defined", NULL },

    { KIND(LIBRARY_NOT_FOUND), "(?i)^(?:.*[/\\\\])?(?:lib)?cudadevrt", "cuda-library-missing toolkit-incomplete",
      NULL },
    { KIND(LIBRARY_NOT_FOUND), "(?i)cublas_device", "toolkit-mismatch cuda-library-missing",
      "CUDA 10 removed `cublas_device`\n"
      "Take it off the link; if CMake adds it, update CMake to 3.12.2 or later." },
    { KIND(LIBRARY_NOT_FOUND), "CUDA_nppi(?:com)?_LIB|^nppi(?:com)?$", "toolkit-mismatch cuda-library-missing",
      "newer toolkits no longer have the library {value}\n"
      "Move to a release of the project that knows your toolkit, or to the toolkit that it names." },
    { KIND(LIBRARY_NOT_FOUND), "(?:^|/)lib(?:cu|np|nv)(?!da\\.|idia)\\w+\\.so\\.\\d",
      "cuda-library-missing toolkit-mismatch", NOT_THERE },
    { KIND(LIBRARY_NOT_FOUND), GPU_LIBRARY, "cuda-library-missing", NOT_THERE },
    { KIND(LIBRARY_NOT_FOUND), "lib(?:torch|c10|tensorflow)", "framework-mismatch not-gpu-related", NULL },
    { KIND(LIBRARY_NOT_FOUND), "omptarget\\.(?:so|rtl\\.(?:cuda|amd)|devicertl)|gomp-plugin|libacc[a-z]+",
      "toolkit-incomplete offload-library-missing cuda-library-missing", NULL },
    { KIND(LIBRARY_NOT_FOUND), "(?i)cuda|gpu|kernel", "input-not-linked toolkit-incomplete not-gpu-related",
      "the library {value} was not built, or is not where the linker or loader looks\n"
      "If it is the project's own, look further up for why it was skipped: often no toolkit was found." },
    { KIND(LIBRARY_NOT_FOUND), NULL, "not-gpu-related input-not-linked",
      NOT_THERE
      "\n"
      "[{?loading}Put the folder that holds {value} on {loader_path}, or install that very version.]|Install its development "
      "package, or name its folder with `-L`.[ {apt}]" },

    { KIND(HEADER_NOT_FOUND),
      "(?i)(?:^|/)(?:third[_-]?party|3rd[_-]?party|extern(?:al)?s?|deps|submodules?|vendor)/|^(?:cutlass|cute|glm|moderngpu|tiny-cuda-nn)/",
      "submodule-missing not-gpu-related", NULL },
    { KIND(HEADER_NOT_FOUND), "^(?:crtdefs|corecrt|vcruntime|basetsd|io)\\.h$", "toolkit-incomplete",
      "MSVC's own headers are not on the include path, as outside Visual Studio's prompts\n"
      "Run the build from the x64 Native Tools Command Prompt, or after `vcvars64.bat`. If {value} is still not found, "
      "add the Windows SDK and the C++ build tools in the Visual Studio Installer." },
    { KIND(HEADER_NOT_FOUND), "^Python\\.h$", "not-gpu-related",
      "Python's headers are not installed\nInstall them for the Python that builds: `apt install python3-dev`, or "
      "`python3.N-dev` for another version." },
    { KIND(HEADER_NOT_FOUND), "^(?:dynlink_\\w+\\.h|(?:thrust|cub)/.*(?:detail|experimental)/(?!config\\.h).*)$",
      "api-removed toolkit-incomplete", "this toolkit no longer has {value}" },
    { KIND(HEADER_NOT_FOUND), "^(?:cooperative_groups/|cuda_(?:bf16|fp[468]|pipeline|awbarrier)|cuda/[a-z_]+$)",
      "toolkit-mismatch toolkit-incomplete", "this toolkit is too old to have {value}\n[" NEEDS_NEWER "]" },
    { KIND(HEADER_NOT_FOUND), "^(?:cub|thrust)/", "toolkit-incomplete not-gpu-related",
      "the header {value} is not on the include path\n"
      "CUDA has CUB since 11.0, and since 13.0 keeps CUB and Thrust in `include/cccl`, which only nvcc searches by itself. "
      "If the project brings its own copy, fetch its submodules." },
    { KIND(HEADER_NOT_FOUND), "^(?:cudnn|nccl|NvInfer|nvshmem|cutensor)", "toolkit-incomplete cuda-library-missing",
      NULL },
    { KIND(HEADER_NOT_FOUND),
      "^(?:cuda|cu(?:blas|fft|rand|solver|sparse|pti|Complex|file)|nv(?:rtc|ml|jpeg|tx3|JitLink|vm)|npp"
      "|crt/|nv/|hip/|cooperative_groups|driver_types|vector_types|device_launch"
      "|host_defines|builtin_types|mma\\.h)",
      "toolkit-incomplete", NULL },
    { KIND(HEADER_NOT_FOUND), "^(?:c(?:math|stdlib|stddef|stdint|limits)|(?:math|stdlib)\\.h|bits/c\\+\\+config\\.h)$",
      "host-compiler-unsupported bad-flag not-gpu-related",
      "the compiler does not find {value}, a header of its own standard library\n"
      "Take any `-isystem /usr/include` off the command. For Clang, install the `libstdc++` headers of the newest "
      "GCC on the machine, or choose one with `--gcc-install-dir`." },
    { KIND(HEADER_NOT_FOUND), "(?:^|/)(?:helper_(?:cuda\\w*|functions|timer|string|math|image|gl)|cutil\\w*)\\.h",
      "toolkit-incomplete",
      "{value} belongs to NVIDIA's samples, which the toolkit no longer ships\n"
      "Get the `cuda-samples` repository, and add its `Common` folder with `-I`." },
    { KIND(HEADER_NOT_FOUND), "^/.*(?i:cuda).*/include/", "toolkit-incomplete",
      "a source includes {value} by its whole path, and there is no toolkit there\n"
      "Include the header by its name alone, or correct the path." },
    { KIND(HEADER_NOT_FOUND), "^__clang_(?:cuda|hip)|^openacc\\.h$", "toolkit-incomplete not-gpu-related", NULL },
    { KIND(HEADER_NOT_FOUND), NULL, "not-gpu-related",
      "the header {value|that is included} is not installed, or not on the include path\n"
      "[{?host_package}Install the development package that has {value}, or name its folder with `-I`.[ {apt}]"
      "[ The build then needs `{host_flags}`.] If the project brings its own copy, run `git submodule "
      "update --init --recursive`.]|Search the machine for {value}, and name its folder with `-I`. If it is "
      "nowhere, fetch the project's submodules (`git submodule update --init --recursive`), or install its package." },

    { KIND(PROGRAM_NOT_FOUND), "(?:^:|\\w\\w:/|;|^None).*nvcc", "toolkit-incomplete",
      "the build looks for nvcc at {value}, because `CUDA_HOME` holds a list and not one folder\n"
      "Set it to the toolkit's folder alone, with no `:` or `;`: `export CUDA_HOME=/usr/local/cuda`." },
    { KIND(PROGRAM_NOT_FOUND), "^/.*/bin/nvcc$", "toolkit-incomplete",
      "the build looks for nvcc at {value}, and it is not there\n"
      "Point `CUDA_HOME`, or the path in the build file, at the toolkit that you have: the folder above the `bin` that "
      "`which nvcc` shows. If there is none, install the whole toolkit: a driver, a `runtime` container image or conda's "
      "`cudatoolkit` has no nvcc." },
    { KIND(PROGRAM_NOT_FOUND),
      "(?:^|[/\\\\])(?:nvcc|cicc|ptxas|nvlink|fatbinary|cudafe\\+\\+|bin2c|cuobjdump|nvdisasm|nvprune"
      "|hipcc|nvc\\+*|nvfortran|pg(?:cc|c\\+\\+|f90|fortran)|clang-(?:offload|linker|nvlink)-\\w+)"
      "(?:\\.exe)?$",
      "toolkit-incomplete",
      "the toolkit's {value} is not installed, or not on `PATH`\nInstall the whole toolkit: a driver, a `runtime` container image or a single conda package is not "
      "enough. Put the toolkit's own `bin` on `PATH`, and mind that `sudo` resets that." },
    { KIND(PROGRAM_NOT_FOUND), NULL, "not-gpu-related",
      "{value|a program} is not installed, or not on `PATH`\nInstall {value}, or put its folder on `PATH`." },

    /* Names that a compiler does not know */
    { KIND(COMPILE_ERROR),
      "^(?:__(?:reduce_\\w+_sync|match_\\w+_sync|dp[24]a\\w*|ldg|nanosleep|funnelshift\\w+"
      "|h(?:add|sub|mul|div|fma|neg|max|min|abs|[gl][te]|eq|ne)2?\\w*|\\w*bfloat16\\w*|\\w*half2\\w*"
      "|cluster\\w+|pipeline_\\w+|shfl_\\w*sync)|h2?(?:exp|log|sqrt|rsqrt|sin|cos|rcp)\\w*"
      "|atomic[A-Z][a-zA-Z]+(?:_block|_system)?|wmma|nvcuda)$",
      "arch-too-low toolkit-mismatch", NULL },
    { KIND(COMPILE_ERROR), "^(?:(?:thread|block)Idx|(?:block|grid)Dim|__syncthreads|__(?:global|device|shared)__)$",
      "compiled-as-host not-gpu-related", NULL },
    { KIND(COMPILE_ERROR),
      "^(?:cuda(?:Malloc|Free|Memcpy|Memset|DeviceSynchronize|GetLastError|Success|Error_t|Stream_t"
      "|SetDevice)|dim3|[a-z]+[234])$",
      "not-gpu-related compiled-as-host",
      "{symbol} is used without `#include <cuda_runtime.h>`, which only nvcc adds by itself" },
    { KIND(COMPILE_ERROR), "^(?:cudnn[A-Z]|CUDNN_)", "toolkit-mismatch api-removed not-gpu-related",
      "the `cudnn.h` that this build finds does not have {symbol}\n"
      "Install the cuDNN that the project names, usually a newer one, and remove any older `cudnn.h` from the include "
      "path. Or build without cuDNN, where the project allows that." },
    { KIND(COMPILE_ERROR), "^(?:nccl[A-Z]|NCCL_)", "toolkit-mismatch not-gpu-related",
      "the `nccl.h` that this build finds is too old to have {symbol}\n"
      "Install a newer NCCL, and point the build at it, usually with `NCCL_HOME` or `NCCL_ROOT`." },
    { KIND(COMPILE_ERROR),
      "^(?:cu(?:da|blas|dnn|sparse|solver|fft|rand)?[A-Z]|CU(?:DA|BLAS|DNN|SPARSE|SOLVER|FFT)?_|CU[a-z]"
      "|nccl[A-Z]|nv(?:ml|rtc|tx)[A-Z]|__nv_)",
      "toolkit-mismatch api-removed not-gpu-related",
      "the headers that this build finds are too old to have {symbol}\n"
      "[" NEEDS_NEWER "]|Build with a newer toolkit[ than CUDA {cuda}], since none is known to have dropped that name. "
      "{select_toolkit} To keep yours, take an older release of the project." },
    { KIND(COMPILE_ERROR), "^(?:hip|roc|miopen)[a-z]*[A-Z_]|^(?:HIP|ROC)[A-Z]*_|^__hip_",
      "toolkit-mismatch not-gpu-related",
      "the installed ROCm does not have {symbol}\n"
      "Install the ROCm release that the project names, usually a newer one, or take the project's branch for yours. "
      "`hipconfig --version` shows which is used." },
    { KIND(COMPILE_ERROR), "^__|^half2?$", "toolkit-mismatch arch-too-low host-compiler-unsupported not-gpu-related",
      "\n[" NEEDS_NEWER "]" },
};

static gboolean name_rule_fits(const NameRule *rule, const char *spelled, const char *demangled)
{
    if (rule->pattern == API)
        return symbol_name_library(spelled) != NULL;
    return !rule->pattern || regex_finds(rule->pattern, spelled) || regex_finds(rule->pattern, demangled);
}

void rule_classify(Message *message)
{
    gboolean links_for_gpu =
        g_strcmp0(message->tool, "lld") == 0 || regex_finds("amdgcn|nvptx|\\bgfx\\d", message->input);
    if (message->kind == MESSAGE_UNDEFINED_HOST && links_for_gpu)
        message->kind = MESSAGE_UNDEFINED_DEVICE;
    const char *spelled = message->symbol ? message->symbol : message->value ? message->value : "";
    g_autofree char *plain = symbol_name_demangle(spelled);
    g_autofree char *demangled = g_strconcat("\n", plain, NULL);
    for (const NameRule *rule = name_rules; rule < name_rules + G_N_ELEMENTS(name_rules); rule++) {
        if (!(rule->kinds & 1U << message->kind) || !name_rule_fits(rule, spelled, demangled))
            continue;
        rule_set_causes(message, rule->causes);
        message->gloss = rule->gloss;
        /* Scripts go on after a program that they lack, but no GPU build does without the toolkit's. */
        if (message->kind == MESSAGE_PROGRAM_NOT_FOUND && message_cause(message) == CAUSE_TOOLKIT_INCOMPLETE)
            message->weight = WEIGHT_ERROR;
        return;
    }
    rule_guess(message);
}

void rule_apply_facts(Message *message)
{
    const Dropped *dropped = dropped_in_words(message);
    g_autofree char *header = dropped ? NULL : header_wanted(message);
    if (!dropped && !header)
        return;
    rule_set_causes(message, cause_id(dropped ? dropped_cause(dropped) : CAUSE_MISSING_INCLUDE));
    message->gloss = NULL;
}
