/* Headers, host compilers and frameworks that do not go with the toolkit, and the errors that no other row knows. */
#include "worker/log/rule.h"

#define COMPILE_ERROR .kind = MESSAGE_COMPILE_ERROR
/* How the front end of nvcc and nvc++ names a place; GCC and Clang would write file:line. */
#define FRONT_END_PLACE "(?:\\(\\d+\\)|\", line \\d+) ?: (?:catastrophic )?error"
#define SYSTEM_HEADER                                                                                                  \
    "(?:include/(?:\\S*/)?c\\+\\+/|include/g\\+\\+-v|/lib/gcc/\\S*/include|/usr/include/(?:\\S+-gnu/)?"                \
    "(?:bits/|std\\w+\\.h|math\\.h)|sysroot/usr/include/|VC.Tools.MSVC.|/lib/clang/)[^(:]*"

const Rule version_rules[] = {
    RULE(
        "unsupported GNU version|unsupported clang version|unsupported Microsoft|unsupported ICC"
        "|unsupported pgc|unsupported xlC|unsupported nvc|STL1002|STL1001|of the host compiler"
        "|unsupported Intel|can be used to override|is not supported on|maximum required version|minimum required version",
        "unsupported (?:GNU|clang|Microsoft Visual Studio|ICC|pgc\\+\\+|nvc\\+\\+|xlC) "
        "(?:version|configuration)(?:.*?later than (?<limit>[\\d.]*\\d))?|\\bSTL100[12]\\b"
        "|unsupported Intel \\w+ compiler|unsupported-compiler'? can be used to override|version \\('\\w+'\\) of the host compiler|libc\\+\\+ is not supported on"
        "|(?:g\\+\\+|c\\+\\+|gcc|clang)\\S* \\([\\d.]+\\) is "
        "(?:greater|less) than the m..imum required version by CUDA",
        "host-compiler-unsupported",
        .gloss = "this toolkit does not support the host compiler's version[: {limit} is the newest that it takes]"),
    RULE("exception specification is|exception specification in",
         "exception specification is incompatible with that of previous function \""
         "(?<symbol>(?:sin|cos|rsqrt)\\w*)\"",
         "host-compiler-unsupported", COMPILE_ERROR,
         .gloss = "this glibc declares {symbol} differently from the toolkit's `crt/math_functions.h`\n"
                  "Move to a toolkit that supports your glibc (CUDA 13.0 for glibc 2.41), or build in a container "
                  "with an older one. As a stopgap, add `noexcept(true)` to those declarations in "
                  "`crt/math_functions.h`."),
    RULE(
        "detected CUDA version",
        "detected CUDA version \\((?<value>[\\d.]+)\\) mismatches the version(?:.*\\((?<limit>[\\d.]+)\\))?",
        "toolkit-mismatch",
        .gloss =
            "the toolkit is CUDA {value}, and the installed PyTorch was built for CUDA {limit|of another version}\n"
            "{torch_fix} CUDA {limit|of PyTorch's version} (conda has it, and needs no root), and point `CUDA_HOME` at it."),
    RULE(
        "compile PyTorch|to use ATen|to use PyTorch",
        "#error .*C\\+\\+ ?(?<value>\\d\\d).* to (?:compile|use) (?:PyTorch|ATen)", "framework-mismatch", COMPILE_ERROR,
        .gloss =
            "this PyTorch needs C++{value}, and the build forces an older standard\n"
            "Change each `-std=` in `setup.py` or the call of `load` to `-std=c++{value}`; with CMake, set "
            "`CMAKE_CXX_STANDARD` and `CMAKE_CUDA_STANDARD`. If the flag is right already, the host compiler is too old."),
    RULE("not expanded with", "std_function\\.h.*parameter packs not expanded", "host-compiler-unsupported",
         COMPILE_ERROR,
         .gloss = "`nvcc` before 11.6.2 miscompiles `std_function.h` of GCC 11.3 and later\n"
                  "Move to CUDA 11.7 or later, or give nvcc GCC 10 with `-ccbin g++-10`."),
    RULE("error:|error :|error #",
         SYSTEM_HEADER FRONT_END_PLACE
         "[^:]*: (?:identifier \"(?<symbol>_[^\"]+)\" is undefined|type name is not allowed"
         "|invalid combination of type|attribute \"__malloc__\"|argument of type \"const void \\*\""
         "|invalid argument to attribute|argument list for class template \"std::pair)",
         "host-compiler-unsupported", COMPILE_ERROR),
    RULE("macro '__noinline__", "host_defines\\.h.*note: expanded from macro '__noinline__",
         "host-compiler-unsupported", .role = ROLE_TAIL),
    RULE(
        "cudafe++' died|died with status", "cudafe\\+\\+'? died |died with status 0xC0000",
        "toolchain-bug host-compiler-unsupported",
        .gloss =
            "nvcc's front end crashed, as it does with a 32-bit `cl.exe` or on headers that are too new for it\n"
            "[{?Windows}Build from the x64 Native Tools Command Prompt, or after `vcvars64.bat`, so that `where cl` shows "
            "`Hostx64\\x64`. If it does already: {msvc_fix}]"),
    RULE("identifier 'noinline'", "undeclared identifier 'noinline'", "host-compiler-unsupported", COMPILE_ERROR,
         .gloss = "the toolkit's `__noinline__` macro breaks the headers of GCC 12 and later under this Clang\n"
                  "Move to a newer Clang, or give it the library of GCC 11 with `--gcc-install-dir`."),
    RULE("_Float|__builtin_ia32|__ieee128",
         ERROR_TAG "(?:identifier |unknown type name )?[\"'](?<symbol>_Float\\d+x?|__builtin_ia32\\w+|__Float\\d+x\\w+"
                   "|__ieee128)[\"']|" ERROR_TAG "(?<symbol>__float128) is not supported",
         "host-compiler-unsupported", COMPILE_ERROR),
    RULE("error:|error :|error #",
         SYSTEM_HEADER FRONT_END_PLACE "(?!.*(?:static assertion|no instance|no operator|cannot be ref))",
         "host-compiler-unsupported not-gpu-related", COMPILE_ERROR),
    RULE("error:",
         "c\\+\\+/\\S*(?:stl_pair\\.h|tuple|chrono|basic_string\\.tcc):\\d+:\\d+: error: "
         "(?:mismatched argument pack|body of constexpr|cannot call member function|wrong number of template"
         "|could not convert template|expansion pattern)",
         "host-compiler-unsupported", COMPILE_ERROR),

    RULE("is not a template|no template named|undefined template",
         ERROR_TAG "(?:(?<symbol>texture|surface) is not a template|no template named '(?<symbol>texture|surface)')",
         "api-removed", COMPILE_ERROR),
    RULE("has no member|no member named",
         "(?:class|struct) \"(?:cudaDeviceProp|cudaPointerAttributes)\" has no member \"(?<symbol>\\w+)"
         "|(?:cudaDeviceProp|cudaPointerAttributes)'\\}? has no member named '(?<symbol>\\w+)"
         "|no member named '(?<symbol>\\w+)' in '(?:struct )?cudaDeviceProp",
         "toolkit-mismatch api-removed", COMPILE_ERROR),
    RULE("has no member|no member named|is not a member of",
         "namespace \"(?:thrust|cub|cuda|nvcuda|cooperative_groups)\\b[^\"]*\" has no member(?: class)? \""
         "(?<symbol>\\w+)|'(?<symbol>\\w+)' is not a member of '(?:thrust|cub)'",
         "toolkit-mismatch api-removed missing-include", COMPILE_ERROR,
         .gloss =
             "the Thrust, CUB and libcu++ that this build finds do not declare {symbol}\n"
             "The name is newer than the CCCL that your toolkit[, CUDA {cuda},] brings, or its header is not included. "
             "Build with the toolkit that the project names, or put a newer CCCL first on the include path with `-I`."),
    RULE("not compatible with this|are incompatible|mismatches the version|CUDA versions|compiled with different"
         "|Found two conflicting|requires CUDA|or above is required|or later is required"
         "|only supported on CUDA|or newer is required|requires at least CUDA|unsuitable version"
         "|unsupported CUDA version|Cuda that does not",
         "version of CUB in your include path is not compatible"
         "|CUDA compiler and CUDA toolkit headers are incompatible|detected CUDA version \\("
         "(?<value>[\\d.]+)\\) mismatches the version(?:.*\\((?<limit>[\\d.]+)\\))?"
         "|Found two conflicting CUDA|compiled with different(?: ?CUDA (?:major )?versions|$)"
         "|(?:Error|error|ERROR).*(?:(?:requires|only supported on) (?:at least )?CUDA (?:version )?"
         "(?:>= ?)?\\d|CUDA [\\d.]+ or (?:above|later|newer|higher) is required"
         "|version of Cuda that does not match|(?i:unsupported CUDA version))"
         "|Could NOT find CUDA\\w*: Found unsuitable version",
         "toolkit-mismatch"),
    RULE("__CUDACC_VER__ is|__cudaLaunch\"",
         "__CUDACC_VER__ is no longer supported|macro \"(?<symbol>__cudaLaunch)\" passed", "toolkit-mismatch",
         COMPILE_ERROR),
    RULE("requires at least C++|You need C++|C++17 or later|C++14 or later|compatible compiler is required"
         "|requires compiler and library support",
         ERROR_TAG ".*(?:(?:requires at least|You need) C\\+\\+ ?(?<value>\\d\\d)"
                   "|C\\+\\+(?<value>\\d\\d) or later compatible compiler is required"
                   "|requires compiler and library support for the ISO C\\+\\+ 20(?<value>\\d\\d))",
         "bad-flag toolkit-mismatch", COMPILE_ERROR,
         .gloss =
             "a header needs C++{value}, and the build asks for an older standard\n"
             "Compile with `-std=c++{value}`, in place of the `-std` that the build has now[{?Python} in `setup.py`]. "
             "With CMake, set `CMAKE_CUDA_STANDARD` and `CMAKE_CXX_STANDARD`."),
    RULE(
        "DeprecatedTypeProperties\"|DeprecatedTypeProperties'|DeprecatedTypeProperties’|has no member"
        "|is not a member of",
        ERROR_TAG
        ".*?(?:DeprecatedTypeProperties|(?:namespace|class) \"(?:at|c10|torch|tensorflow|nvinfer1)\\b[^\"]*\" has no member(?: \"(?<symbol>\\w+))?"
        "|(?:'(?<symbol>\\w+)' )?is not a member of '(?:at|c10|torch|tensorflow|nvinfer1)\\b"
        "|'class (?:at|c10|torch|tensorflow|nvinfer1)::[^']*' has no member(?: named '(?<symbol>\\w+))?)",
        "framework-mismatch not-gpu-related", COMPILE_ERROR),

    RULE("abstract class type|looser exception|marked 'override'|marked ‘override’",
         ERROR_TAG "(?:invalid new-expression of abstract class type '[^']*Plugin|looser exception spec.*nvinfer1"
                   "|.*nvinfer1.*marked 'override')",
         "framework-mismatch", COMPILE_ERROR,
         .gloss =
             "the plugin was written for another version of TensorRT, whose interface differs\n"
             "Build against the TensorRT that the project names (most such plugins need 7), or take a newer release "
             "of the project. TensorRT 8 made the methods `noexcept` and changed `enqueue`; 10 changed them again."),
    RULE(
        "has no member|no member named|is not a member of|in namespace",
        "(?:namespace|class) \"[^\"]+\" has no member(?: class)? \"(?<symbol>\\w+)|'(?<symbol>\\w+)' (?:is not a member "
        "of|in namespace '[^']+' does not name)|no (?:member|type|template) named '(?<symbol>\\w+)'",
        NULL, COMPILE_ERROR),
    RULE("No such file|file not found|open source file|open include file|C1083|Aucun fichier|nicht gefunden"
         "|没有那个文件|No existe el|Нет такого|File o directory|inexistente|そのような",
         "(?:error|erreur fatale|Fehler|错误|ошибка|fatal|エラー) ?: "
         "(?<value>[^\\s:]+(?:\\.(?:h|hh|hpp|hxx|cuh|inc|inl)|(?<=/)[A-Za-z_]+)|(?<=: )[a-z_]+(?=: No such)) ?: "
         "|error: '(?<value>[^']+)' file not found|(?:cannot|could not) open source file \"(?<value>[^\"]+)"
         "|C1083:[^'\"]*['\"](?<value>[^'\"]+)",
         NULL, .kind = MESSAGE_HEADER_NOT_FOUND),
    RULE("error:|error :|error C|error #",
         ERROR_TAG "(?:identifier \"(?<symbol>[^\"]+)\" is undefined|'(?<symbol>[^']+)':? (?:was not declared"
                   "|has not been declared|does not name a type|undeclared|identifier not found)"
                   "|(?:use of undeclared identifier|unknown type name|implicit declaration of function"
                   "|call to undeclared function|no matching function for call to) '(?<symbol>[^']+)')",
         NULL, COMPILE_ERROR),
    RULE(
        "kind of name for", "could not determine kind of name for C\\.(?<symbol>\\w+)", "api-removed toolkit-mismatch",
        COMPILE_ERROR, .in_binding = TRUE,
        .gloss =
            "the Go binding uses {symbol}, which this toolkit's headers do not have\n"
            "Update the binding to a release for your CUDA, or take that name out of it; or build with the toolkit that it names."),
    /* As people retell it, without the place. */
    RULE("declared in this scope",
         "['\"`]?(?<symbol>\\w+_\\w+|[a-z]+[A-Z]\\w+)['\"`]? (?:was not|has not been) declared in this scope", NULL,
         COMPILE_ERROR, .weight = WEIGHT_VAGUE),
    RULE("arguments to function", ERROR_TAG "too (?:few|many) arguments to function '(?:[^'(]* )?(?<symbol>\\w+)", NULL,
         COMPILE_ERROR),
    RULE(
        "arguments in function call",
        ERROR_TAG
        "too (?:few|many) arguments in function call .*?\\b(?<symbol>(?:cu(?:da|blas|dnn|sparse|solver|fft|rand)?|nccl)[A-Z]\\w+)\\(",
        "api-removed toolkit-mismatch not-gpu-related", COMPILE_ERROR,
        .gloss = "{symbol} takes other arguments in this toolkit than the source gives it"),
    { 0 },
};
