/* The front ends of nvcc, Clang, GCC and MSVC, on what device code may and may not do. */
#include "worker/log/rule.h"

#define COMPILE_ERROR .kind = MESSAGE_COMPILE_ERROR
#define QUOTED_SYMBOL "\\(?[\"'](?<symbol>[^\"']+)[\"']"
#define CUDA_WORD                                                                                                      \
    "(?<symbol>(?:thread|block)Idx|(?:block|grid)Dim|warpSize|_*(?:global|device|host|shared|constant"                 \
    "|forceinline|managed)__|__syncthreads|__syncwarp|__threadfence|__launch_bounds__)"
#define DEVICE_INTRINSIC                                                                                               \
    "(?<symbol>atomic(?:Add|Sub|Min|Max|CAS|Exch|Inc|Or|And)|__(?:shfl|ballot|any|all|match)\\w*"                      \
    "|__(?:ldg|popc|ffs|clz|umulhi)\\w*|__\\w+_as_\\w+|tex[123]D\\w*|rsqrtf?)"
/* The ways in which GCC, Clang and MSVC say that they do not know a name. */
#define HOST_DOES_NOT_KNOW(name)                                                                                       \
    "(?:['\"]" name "['\"]:? (?:was not declared|has not been declared|does not name a type|undeclared"                \
    "|identifier not found)|(?:undeclared identifier|unknown type name|no arguments to|C2065:"                         \
    "|C3861:) ['\"]" name "['\"])"

const Rule compile_rules[] = {
    RULE("separate compilation mode|from __device__ or __global__|only allowed on the compute_35"
         "|reference to __global__",
         "kernel launch from \\S+ or \\S+ functions requires separate compilation"
         "|calling a _*global_* function ?" QUOTED_SYMBOL
         "\\)? from a .* is only allowed on|reference to __global__ function " QUOTED_SYMBOL
         " in __(?:global|device)__",
         "device-runtime-missing", COMPILE_ERROR),
    RULE("static-global-template-stub=true\"", ERROR_TAG "when \"-static-global-template-stub=true", "internal-linkage",
         COMPILE_ERROR),
    RULE("whole program|separate compilation|relocatable device code|requires -rdc",
         ERROR_TAG ".*(?:whole program (?:compilation )?mode|requires? (?:separate compilation|relocatable device code"
                   "|-rdc=true))",
         "rdc-missing", COMPILE_ERROR, .gloss = "this code needs relocatable device code, which is off"),
    RULE("[-Werror", ERROR_TAG ".*\\[-Werror(?:=|,-W)(?<value>[\\w+-]+)=?\\]", "warning-as-error", COMPILE_ERROR),
    RULE("error #", "error #(?<value>177|550|186|68|69|128|1215|1444|20012|20208|20236|611|997)-D", "warning-as-error",
         COMPILE_ERROR),
    RULE("calling a constexpr", "calling a constexpr _*host_* function ?" QUOTED_SYMBOL, "host-only-definition",
         COMPILE_ERROR,
         .gloss = "device code calls {symbol}, a `constexpr` function of the host\n"
                  "Compile with `--expt-relaxed-constexpr`, or mark the function `__host__ __device__`."),
    RULE("requires --ex", "requires --(?:expt-)?extended-lambda", "bad-flag unsupported-in-device-code", COMPILE_ERROR,
         .gloss = "a lambda is marked `__device__`, which nvcc takes only with a flag\n"
                  "Compile with `--extended-lambda`."),
    RULE("calling a __host__|calling a host|in device code|reference to __host__",
         "(?:calling a _*host_* function ?|identifier |reference to __host__ \\w+ )\\(?[\"']"
         "(?<symbol>(?:std::)?(?:abort|exit|fprintf|fflush|fopen|stderr|stdout|cout|cerr|endl|__throw_\\w+"
         "|basic_ostream[^\"']*|operator ?<<[^\"']*)) ?[\"'](?:\\)? from| is undefined in device| in __)",
         "unsupported-in-device-code", COMPILE_ERROR),
    RULE("calling a __host__|calling a host|in device code|from device code|reference to __host__",
         "calling a _*host_* function(?: ?\\(\"(?<symbol>[^\"]+)\"\\))?|identifier " QUOTED_SYMBOL
         " is undefined in device code|reference to __host__ (?:function|variable) " QUOTED_SYMBOL
         "|an entity undefined in device code|(?:a host variable|scope variables such as) ?" QUOTED_SYMBOL
         ".* (?:in|from) device code",
         "host-only-definition", COMPILE_ERROR),
    RULE("device code|dynamic initialization|cannot use '|variable-length|in __device__|a __device__"
         "|on the device|for __shared__|cannot have ellipsis|dynamic alloca|unsupported call"
         "|unsupported indirect|unsupported initializer",
         "device code does not support|dynamic initialization is not supported for"
         "|cannot use '(?:throw|try)' in|cannot use variable-length arrays in|" ERROR_TAG
         ".*(?:not (?:supported|allowed) in(?:side)? (?:device code|a? ?__device__)|cannot (?:be )?use.* in "
         "(?:device code|__device__)|is not supported on the device|function cannot have ellipsis"
         "|dynamic alloca|unsupported (?:indirect )?call to|unsupported initializer for address space"
         "|initializer not allowed for __shared__)",
         "unsupported-in-device-code", COMPILE_ERROR),
    RULE("Cannot select|Module has a",
         "(?:error in backend|LLVM ERROR): (?:Cannot select.*(?:stack(?:save|restore)|dynamic_stackalloc)"
         "|Module has a(?: nontrivial|liases))",
         "unsupported-in-device-code toolchain-bug",
         .gloss = "device code has a variable-length array, an alias or a global constructor, which this Clang cannot "
                  "compile for the GPU\n"
                  "Give arrays in device code a fixed size, and initialise device variables with constants; or move "
                  "to a newer Clang."),
    RULE("Cannot select", "(?:error in backend|LLVM ERROR): Cannot select: intrinsic %(?<symbol>llvm\\.\\S+)",
         "arch-too-low toolchain-bug toolkit-mismatch"),
    RULE("Cannot select", "(?:error in backend|LLVM ERROR): Cannot select", "toolchain-bug unsupported-in-device-code"),
    RULE("LLVM ERROR|not an enabled type",
         "LLVM ERROR: unsupported|REAL\\(KIND=1[06]\\) is not an enabled type for this target",
         "unsupported-in-device-code toolchain-bug"),
    RULE("extended __|extended lambda", ERROR_TAG ".*\\bextended (?:__host__ )?(?:__device__ )?lambda",
         "unsupported-in-device-code not-gpu-related", COMPILE_ERROR),
    RULE("cannot overload __", ERROR_TAG "(?:__\\w+__ )+function " QUOTED_SYMBOL " cannot overload __",
         "signature-mismatch", COMPILE_ERROR,
         .gloss = "{symbol} is declared and defined with different `__host__` and `__device__` marks\n"
                  "Give both the same marks: nvcc lets this pass, and Clang does not."),
    RULE("C' linkage|C’ linkage|different language linkage|linkage specification is",
         ERROR_TAG "(?:conflicting declaration of '(?:[^'(]*[ *&])?(?<symbol>\\w+)[^']*' with 'C' linkage"
                   "|declaration of " QUOTED_SYMBOL
                   " has a different language linkage|linkage specification is incompatible)",
         "linkage-mismatch not-gpu-related", COMPILE_ERROR,
         .gloss = "{symbol|a function} is declared both with and without `extern \"C\"`\n"
                  "Declare it in one header only, and include that outside any `extern \"C\"` block."),
    RULE("redeclared with", ERROR_TAG "a __\\w+__ .*function ?" QUOTED_SYMBOL ".* redeclared with",
         "signature-mismatch", COMPILE_ERROR),

    RULE("error:|error :|error C", ERROR_TAG ".{0,30}?" HOST_DOES_NOT_KNOW(DEVICE_INTRINSIC),
         "compiled-as-host arch-too-low", COMPILE_ERROR),
    RULE("error:|error :|error C", ERROR_TAG ".{0,30}?" HOST_DOES_NOT_KNOW(CUDA_WORD), "compiled-as-host",
         COMPILE_ERROR),
    RULE("expected primary-expression|expected expression|C2059",
         ERROR_TAG "(?:expected (?:primary-)?expression|syntax error: ?'<').*<< ?<", "compiled-as-host", COMPILE_ERROR),
    RULE("expected constructor|expected '=', |expected ‘=’, |expected unqualified|expected initializer",
         ERROR_TAG "expected (?:constructor|'=', |unqualified-id|initializer).* before \\S+ (?:token )?(?:\\d+ \\| )?"
                   "(?:\\w+ )*(?<symbol>__(?:global|device|host|constant)__)",
         "compiled-as-host", COMPILE_ERROR),
    RULE("__\" has already been",
         ERROR_TAG "variable \"(?:\\w+::)*(?<symbol>__(?:global|device|host)__)\" has already been defined",
         "compiled-as-host", COMPILE_ERROR),
    RULE("expected primary-expression|C2059",
         ERROR_TAG "(?:expected primary-expression before '<' token|syntax error ?: ?'<')",
         "compiled-as-host not-gpu-related", COMPILE_ERROR),
    RULE("unimplemented for this system|__CUDACC__ macro|__CUDACC__ is not|__CUDACC__ not|compiled with nvcc"
         "|requires a CUDA compiler|compiled by nvcc",
         ERROR_TAG ".*(?:unimplemented for this system|__CUDACC__ (?:macro )?(?:as expected|is not|not defined)"
                   "|(?i:must be compiled (?:with|by) nvcc|requires a CUDA compiler))",
         "compiled-as-host", COMPILE_ERROR),

    RULE("constant value|'altStackMem'|sysconf(int)",
         ERROR_TAG
         "(?:expression must have a constant value.*SIGSTKSZ|size of array 'altStackMem'|call to .*sysconf\\(int\\))",
         "not-gpu-related", COMPILE_ERROR,
         .gloss = "the code needs `SIGSTKSZ` to be a constant, and since glibc 2.34 it is none\n"
                  "Update the library that uses it. An old Catch also builds with `-DCATCH_CONFIG_NO_POSIX_SIGNALS`, "
                  "and an old doctest with `-DDOCTEST_CONFIG_NO_POSIX_SIGNALS`."),
    RULE("stub.c", "cudafe1\\.stub\\.c:[\\d:]+ error: '(?<symbol>(?!_|unnamed)\\w+)' was not declared in this scope",
         "unsupported-in-device-code toolchain-bug", COMPILE_ERROR,
         .gloss = "nvcc's pass for the device sees {symbol}, but its pass for the host does not\n"
                  "Look for an `#if` on `__CUDA_ARCH__` around the kernel, and move it inside the kernel's body: the "
                  "host's pass does not define that macro."),
    RULE("\"atomicAdd|\"__shfl|cannot overload",
         "function \"(?<symbol>atomicAdd|__shfl\\w*)[^\"]*\" has already been defined|cannot overload .*"
         "(?<symbol>atomicAdd)",
         "api-removed", COMPILE_ERROR),
    RULE("function \"atomic",
         "no instance of overloaded function \"(?<symbol>atomic(?:Add|CAS|Max|Min))\".* types are: \\("
         "(?:double|_*half2?|(?:__)?nv_bfloat16\\d?|unsigned short|float[24]) ?\\*",
         "arch-too-low", COMPILE_ERROR),
    RULE("function \"atomic|call to 'atomic",
         "no (?:instance of overloaded function|matching function for call to) [\"']"
         "(?<symbol>atomicAdd)[\"']( .*types are)?",
         "arch-too-low not-gpu-related", COMPILE_ERROR),
    RULE("only supported for sm_|requires sm_|needs target feature|compute capability|requires compute_"
         "|on the compute_|architecture compute_|for compute_|lower than compute_",
         ERROR_TAG ".*(?:(?:only (?:supported|allowed) (?:for|on)(?: the)?|requires?|architectures lower than) "
                   "(?:architecture )?(?<value>(?:sm|compute)_\\d+)|needs target feature \\(?(?<value>sm_\\d+)"
                   "|(?i:(?:requires?|at least|minimum).{0,30}compute capability|compute capability.{0,20}"
                   "(?:or higher|required)))",
         "arch-too-low", .kind = MESSAGE_ARCH_REQUIRED),
    RULE("name followed by|must be a namespace name",
         "name followed by \"::\" must be a class.*\\bw?mma\\b|name must be a namespace name.*nvcuda", "arch-too-low",
         COMPILE_ERROR),
    RULE("conversion function from|no operator \"",
         ERROR_TAG "(?:more than one conversion function from|no operator \"\\S+\" matches.*types are:) \"?(?:const )?"
                   "(?:__)?(?:half2?|nv_bfloat16)\\b",
         "arch-too-low toolkit-mismatch bad-flag", COMPILE_ERROR,
         .gloss = "the code computes with half-precision values, whose operators need sm_53, and for bfloat16 sm_80\n"
                  "Compile only for architectures that have them. PyTorch also turns them off with "
                  "`-D__CUDA_NO_HALF_OPERATORS__`, which `-U` takes back."),
    { 0 },
};
