#include "worker/model/facts/headers.h"

#include "common/regex.h"

#define UNKNOWN_NAME                                                                                                   \
    "is undefined(?! in device)|not (?:been )?declared|does not name a|undeclared|unknown type name|no member|not a "  \
    "member|not a template|no template named|implicit declaration|incomplete type|identifier not found"

/* The first row that fits wins. In `header`, `$1` is the pattern's group. */
static const struct {
    const char *scope; /* which the message must name; NULL where the name alone is telling */
    const char *names;
    const char *header;
} declarers[] = {
    { "thrust", "(?:stable_)?sort(?:_by_key)?|is_sorted\\w*", "thrust/sort.h" },
    { "thrust", "transform_(?:in|ex)clusive_scan", "thrust/transform_scan.h" },
    { "thrust", "(?:in|ex)clusive_scan(?:_by_key)?", "thrust/scan.h" },
    { "thrust", "(?:make_)?(\\w+_iterator)", "thrust/iterator/$1.h" },
    { "thrust", "(?:min|max|minmax)_element|min|max", "thrust/extrema.h" },
    { "thrust", "(?:lower|upper)_bound|binary_search|equal_range", "thrust/binary_search.h" },
    { "thrust", "set_\\w+", "thrust/set_operations.h" },
    { "thrust", "(?:all|any|none)_of", "thrust/logical.h" },
    { "thrust", "device|host|seq|cuda", "thrust/execution_policy.h" },
    { "thrust",
      "plus|minus|multiplies|divides|negate|equal_to|less\\w*|greater\\w*|maximum|minimum|logical_\\w+|placeholders",
      "thrust/functional.h" },
    { "thrust", "(?:make_)?(tuple|pair)", "thrust/$1.h" },
    { "thrust", "get|tie", "thrust/tuple.h" },
    { "thrust", "device_pointer_cast|raw_pointer_cast", "thrust/device_ptr.h" },
    { "thrust", "default_random_engine|minstd_rand|\\w+_distribution", "thrust/random.h" },
    { "thrust",
      "(transform_reduce|inner_product|adjacent_difference|for_each|sequence|tabulate|distance|advance|swap|complex|"
      "equal|mismatch|host_vector|device_(?:vector|ptr|malloc|free|new|delete))",
      "thrust/$1.h" },
    { "thrust",
      "(?:stable_)?(unique|remove|replace|reverse|reduce|count|find|copy|fill|generate|gather|scatter|merge|partition|"
      "shuffle|transform)(?:_\\w+)?",
      "thrust/$1.h" },
    { "cub", "(?:Block|Warp|Device)[A-Z]\\w+", "cub/cub.cuh" },

    { NULL, "u?int(?:8|16|32|64|ptr|max|_fast\\d+|_least\\d+)_t|U?INT\\d+_(?:MAX|MIN|C)|SIZE_MAX", "cstdint" },
    { NULL, "L?(?:FLT|DBL)_(?:MAX|MIN|EPSILON|DIG|MANT_DIG)", "cfloat" },
    { NULL, "U?(?:INT|LONG|LLONG|SHRT|CHAR)_(?:MAX|MIN)|CHAR_BIT|PATH_MAX", "climits" },
    { NULL, "size_t|ptrdiff_t|offsetof", "cstddef" },
    { NULL, "(?:f|s|sn)?printf|f(?:open|close|read|write|flush|gets|puts|scanf)|sscanf|stderr|stdout|FILE|perror",
      "cstdio" },
    { NULL, "mem(?:cpy|set|move|cmp)|str(?:n?cmp|n?cpy|n?cat|len|r?chr|str|tok|dup|error)", "cstring" },
    { NULL,
      "malloc|calloc|realloc|exit|abort|ato[ifl]|strto[dlf]|s?rand|RAND_MAX|getenv|qsort|EXIT_(?:FAILURE|SUCCESS)",
      "cstdlib" },
    { NULL, "sqrtf?|powf?|fabsf?|floorf?|ceilf?|isnan|isinf|M_PI|INFINITY|HUGE_VALF?", "cmath" },
    { NULL, "assert", "cassert" },
    { NULL, "clock(?:_t|_gettime)?|CLOCKS_PER_SEC|time(?:_t|spec)?|(?:local|gm|strf|diff|mk|c|asc)time|nanosleep",
      "ctime" },
    { NULL, "gettimeofday|timeval", "sys/time.h" },
    { NULL, "errno|E(?:INTR|AGAIN|NOENT|INVAL|NOMEM|EXIST|RANGE)", "cerrno" },
    { NULL, "is(?:alpha|alnum|x?digit|space|upper|lower|print|punct)|to(?:upper|lower)", "cctype" },
    { NULL, "signal|sigaction|kill|raise|SIG(?:INT|TERM|KILL|ABRT|SEGV)", "csignal" },
    { NULL, "va_(?:list|start|end|arg)", "cstdarg" },
    { NULL, "wait(?:pid)?|WEXITSTATUS", "sys/wait.h" },
    { NULL, "f?stat|mkdir", "sys/stat.h" },
    { NULL, "O_(?:RDONLY|WRONLY|RDWR|CREAT)", "fcntl.h" },
    { NULL, "pthread_\\w+", "pthread.h" },
    { NULL, "u?sleep|getpid|getopt|getcwd|opt(?:arg|ind)|sysconf|fork|pipe|read|write|close|access|unlink|gethostname",
      "unistd.h" },
    { NULL, "CUDART_(?:INF|NAN|PI)\\w*", "math_constants.h" },
    { NULL, "cudaProfilerSt(?:art|op)", "cuda_profiler_api.h" },
    { NULL, "__half2?|__float2half\\w*|__half2float", "cuda_fp16.h" },
    { "std", "numeric_limits", "limits" },
    { "std", "(?:runtime|logic|range|overflow|length|domain)_error|invalid_argument|out_of_range", "stdexcept" },
    { "std", "(?:unique|shared|weak)_ptr|make_(?:unique|shared)", "memory" },
    { "std", "function|bind|hash|greater|less|plus|multiplies", "functional" },
    { "std",
      "(?:stable_)?sort|find(?:_if)?|(?:min|max)_element|copy(?:_n|_if)?|fill(?:_n)?|transform|reverse|unique|remove(?:"
      "_if)?|(?:lower|upper)_bound|clamp|shuffle|for_each|count(?:_if)?|generate|(?:all|any)_of|min|max",
      "algorithm" },
    { "std", "accumulate|iota|partial_sum|inner_product|gcd|lcm", "numeric" },
    { "std", "cout|cerr|cin|endl", "iostream" },
    { "std", "[io]?stringstream", "sstream" },
    { "std", "[io]?fstream", "fstream" },
    { "std", "setw|setprecision|setfill", "iomanip" },
    { "std", "to_string|sto(?:i|d|f|l|ul)|string", "string" },
    { "std", "exchange|move|forward|pair|make_pair", "utility" },
    { "std", "mt19937\\w*|random_device|default_random_engine|\\w+_distribution", "random" },
    { "std", "(?:back_inserter|[io]stream_iterator)", "iterator" },
    { "std", "this_thread", "thread" },
    { "std", "lock_guard|unique_lock", "mutex" },
    { "std",
      "(array|vector|map|set|list|deque|queue|stack|tuple|optional|variant|atomic|thread|mutex|chrono|unordered_map|"
      "unordered_set|string_view|bitset|complex|condition_variable)",
      "$1" },
    { "at::cuda", "getCurrentCUDA\\w+|getCurrentDeviceProperties", "ATen/cuda/CUDAContext.h" },
    { "at::cuda", "(?:Optional)?CUDAGuard", "c10/cuda/CUDAGuard.h" },
};

char *header_wanted(const Message *message)
{
    if (!message || message->kind != MESSAGE_COMPILE_ERROR || !message->symbol ||
        !regex_finds(UNKNOWN_NAME, message->text))
        return NULL;
    /* nvcc writes its stubs itself. */
    if (strstr(message->text, "cudafe1.stub.c"))
        return NULL;
    g_autofree char *scope = regex_capture("(?|namespace [\"']([\\w:]+)|member of '([\\w:]+)|'(std)::)", message->text);
    const char *name = message->symbol + (g_str_has_prefix(message->symbol, "std::") ? strlen("std::") : 0);
    for (gsize i = 0; i < G_N_ELEMENTS(declarers); i++) {
        const char *wanted = declarers[i].scope;
        if (scope ? !g_str_has_prefix(scope, wanted ? wanted : "std") : wanted != NULL)
            continue;
        g_autofree char *whole = g_strdup_printf("\\A(?:%s)\\z", declarers[i].names);
        if (regex_finds(whole, name))
            return regex_substitute(whole, name, declarers[i].header);
    }
    return NULL;
}

char *header_of_old_opencv(const Message *message)
{
    static const char *const homes[][2] = {
        { "\\ACV_(?:LOAD_IMAGE|IMWRITE)_", "opencv2/imgcodecs/legacy/constants_c.h" },
        { "\\ACV_CAP_", "opencv2/videoio/legacy/constants_c.h" },
        { "\\ACV_(?:WINDOW|WND|EVENT)_", "opencv2/highgui/highgui_c.h" },
        { "\\ACV_(?:[A-Z][A-Za-z]+2[A-Z]\\w+|AA|FILLED|(?:INTER|THRESH|RETR|CHAIN|FONT)_\\w+)\\z",
          "opencv2/imgproc/imgproc_c.h" },
    };
    gboolean is_unknown = message->kind == MESSAGE_COMPILE_ERROR && regex_finds(UNKNOWN_NAME, message->text);
    for (gsize i = 0; is_unknown && i < G_N_ELEMENTS(homes); i++)
        if (regex_finds(homes[i][0], message->symbol))
            return g_strdup(homes[i][1]);
    return NULL;
}
