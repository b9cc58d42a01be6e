/* CMake and configure scripts. */
#include "worker/log/situations/situation.h"

const Situation configure_situations[] = {
    SITUATION("CMake (?<limit>[\\d.]*\\d)(?:\\.\\.\\.[\\d.]*\\d)? or higher is required|CUDA_STANDARD is set to "
              "invalid value|providing .FindCUDAToolkit\\.cmake|Could not create named generator|Policy .CMP\\d+. "
              "is not known|The source directory .\\S*/build. does not exist",
              "not-gpu-related", "this CMake is too old for the project",
              "Install a newer CMake[, {limit} or later]: `pip install cmake`, conda and cmake.org have one. Check "
              "with `cmake --version` that it is the one that runs, and start in a new build folder."),
    SITUATION(
        "does not contain a CMakeLists\\.txt|add_subdirectory given source|(?:third_?party|3rdparty"
        "|extern\\w*|deps)/(?!\\S+:\\d+:)\\S+.* (?:No such file|does not exist)|(?i:submodule).*(?:missing|not (?:found"
        "|init)|update)",
        "submodule-missing not-gpu-related",
        "a folder of the project is empty or missing, as a submodule is that was never fetched",
        "Run `git submodule update --init --recursive` in the project, and configure again. A downloaded "
        "archive has no submodules: use `git clone --recursive` in its place."),
    SITUATION("(?:package configuration file provided by|providing) \"(?:Find)?(?<value>(?i:hip|roc|amd|hsa|miopen"
              "|rccl)[\\w-]*)|Could NOT find (?<value>HIP|(?i:roc)\\w+)|find ROCm root",
              "toolkit-incomplete", "CMake does not find ROCm's {value|folder}",
              "Install that part of ROCm with its development files (`rocm-hip-sdk` has them all; in Spack, list "
              "it among the externals), and pass `-DCMAKE_PREFIX_PATH=/opt/rocm`."),
    SITUATION("(?:package configuration file provided by|providing) \"(?:Find)?(?:Torch|Caffe2)", "not-gpu-related",
              "CMake does not find PyTorch",
              "Pass `-DCMAKE_PREFIX_PATH=` with the unpacked libtorch, or with what "
              "`torch.utils.cmake_prefix_path` prints."),
    SITUATION("(?:package configuration file provided by|providing) \"(?:Find)?(?!CUDA\\.)(?<value>[\\w+-]+)|Could "
              "NOT find (?!(?i:cuda|cudnn|nccl|cutensor|nvshmem|tensorrt))(?<value>\\w+)",
              "not-gpu-related", "CMake does not find {value}",
              "Install {value} with its development files.[ {apt}] If you have it, pass its folder as "
              "`-DCMAKE_PREFIX_PATH=` or `-D{value}_DIR=`, in a new build folder."),
    SITUATION("Failed to detect a default CUDA arch|CMAKE_CUDA_ARCHITECTURES must be non-empty|Failed to extract "
              "nvcc|find CUDA library root",
              NULL, "CMake found no nvcc that works, and so no default architecture",
              "Delete the build folder, and configure with `-DCMAKE_CUDA_COMPILER=` and the full path of nvcc, "
              "usually `/usr/local/cuda/bin/nvcc`, and with `-DCMAKE_CUDA_ARCHITECTURES={number|XY}` for your GPU."),
    SITUATION("Found unsuitable version .(?<value>[\\d.]+)., but required is exact\\s+version .(?<limit>[\\d.]*\\d)",
              "toolkit-mismatch",
              "a library that the project uses, often OpenCV, was built with CUDA {limit}, and CMake finds {value}",
              "Pass `-DCUDA_TOOLKIT_ROOT_DIR=/usr/local/cuda-{limit}` in a new build folder, or build that library "
              "again with this toolkit."),
    SITUATION("requires enabled 'cudev' module", "not-gpu-related",
              "OpenCV's CUDA modules are in `opencv_contrib`, which this build does not have",
              "Check out `opencv_contrib` at the same version as OpenCV, and pass `-DOPENCV_EXTRA_MODULES_PATH=` "
              "with its `modules` folder. If that is set already, update both."),
    SITUATION("DNN module requires CC 5\\.3", "arch-too-low", "OpenCV's CUDA backend needs sm_53 or later",
              "Pass `-DCUDA_ARCH_BIN={dotted|X.Y}` with your GPU's number alone."),
    SITUATION("CUDA_cublas_LIBRARY \\(ADV", NULL,
              "CMake does not find cuBLAS, which CUDA 10.1 and 10.2 install outside the toolkit's folder",
              "Install `libcublas-dev` for your CUDA, and update CMake to 3.14 or later. Or pass its path as "
              "`-DCUDA_cublas_LIBRARY=`, often `/usr/lib/x86_64-linux-gnu/libcublas.so`."),
    SITUATION("(?i)(?:could not|cannot|can't|unable to) find cudnn|^CUDNN_\\w+ \\(ADV|cudnn.{0,20}not found",
              "cuda-library-missing toolkit-incomplete", "the build does not find cuDNN, or cannot read its version",
              "Install cuDNN with its headers, which is no part of the toolkit, and name it with "
              "`-DCUDNN_INCLUDE_DIR=` and `-DCUDNN_LIBRARY=`, or `CUDNN_ROOT`. Since cuDNN 8 the version is in "
              "`cudnn_version.h`: copy every `cudnn*.h`, and update a project that reads only `cudnn.h`."),
    SITUATION("(?i)unsupported cuda (?:toolkit )?version|cuda (?:version )?\\S*\\d\\S* is (?:not (?:yet )?"
              "|un)supported|cuda version.{0,20} too new|unknown cuda version",
              "toolkit-mismatch", "the project, or a dependency of it, does not know this CUDA version",
              "Update the project, and the dependency that prints this, to a release that knows your toolkit. If "
              "there is none, install a toolkit that it names, and put that first on `PATH`."),
    SITUATION("(?i)(?:(?:requires?|needs?|only supported (?:on|with)) (?:at least |a minimum of )?(?:CUDA|nvcc)(?: "
              "toolkit)?(?: version)? ?(?:>=? ?)?(?<limit>\\d+(?:\\.\\d+)?)\\b|CUDA (?:version )?(?:>=? "
              "?)?(?<limit>\\d+(?:\\.\\d+)?)\\+? (?:or (?:above|later|newer|higher|greater) )?is required"
              "|CUDA\\w*: Found unsuitable version .[\\d.]+., but required is at\\s+least .(?<limit>[\\d.]*\\d))",
              "toolkit-mismatch",
              "the toolkit that the build finds is older than the CUDA {limit} that the project needs",
              "Build with CUDA {limit} or later; the version that `nvidia-smi` or PyTorch shows is not the "
              "toolkit's, and `nvcc --version` is. {select_toolkit}"),
    SITUATION("failed checking for nvcc", NULL,
              "the configure script's test of nvcc failed, usually on the old architecture that it asks for",
              "Put nvcc on `PATH`, and configure with `--nvccflags=\"-gencode arch=compute_{number"
              "|75},code=sm_{number|75}\"`."),
    SITUATION("CMAKE_CUDA_(?:COMPILE_\\w+|LINK_EXECUTABLE|DEVICE_LINK_\\w+)|[Cc]an ?not determine link(?:er)? "
              "language",
              "input-not-linked not-gpu-related", "CUDA is not among the project's languages at this place",
              "Name it in the top `CMakeLists.txt`, with `project(NAME LANGUAGES CXX CUDA)` or "
              "`enable_language(CUDA)`, and configure in a new build folder."),
    SITUATION("CUDA_(?:CUDA|cuda_driver|DRIVER)_LIBRARY\\b|^CUDA::cuda_driver", NULL,
              "CMake does not find `libcuda`, which comes with the driver and so is missing in a container build "
              "or on a login node",
              "Use the toolkit's stub: configure with `-DCMAKE_LIBRARY_PATH=/usr/local/cuda/lib64/stubs`, or name "
              "its `libcuda.so` in `-DCUDA_CUDA_LIBRARY=`."),
    SITUATION("(?i)(?:could not|cannot|unable to) find (?:tensorrt|nvinfer)|^(?:TensorRT|TRT|nvinfer)\\w+(?: "
              "\\(ADV|-NOTFOUND)",
              "cuda-library-missing toolkit-incomplete",
              "the build does not find TensorRT's headers and libraries, which pip's package lacks",
              "Unpack TensorRT's tar or zip archive for your CUDA, and name that folder in the project's variable "
              "(`TensorRT_DIR`, `TensorRT_ROOT` or `TENSORRT_ROOT`), in a new build folder. Or install all of "
              "`tensorrt-dev`."),
    SITUATION("(?i)(?:could not|cannot|unable to) find nccl|^NCCL_\\w+ \\(ADV|nccl\\.h.?: No such", NULL,
              "the build does not find NCCL, which is no part of the toolkit",
              "Install NCCL for your CUDA with its headers (`libnccl-dev`, or conda's `nccl`), and name its folder "
              "in the project's variable, usually `NCCL_HOME` or `NCCL_ROOT`."),
    SITUATION("^(?<value>CUDA_(?!cublas_device|nppi(?:com)?_)\\w+_LIBRARY) \\(ADV", NULL,
              "CMake does not find a library of the toolkit, for {value}",
              "Pass `-DCUDA_TOOLKIT_ROOT_DIR=` with a whole toolkit, in a new build folder, or that library's path "
              "as `-D{value}=`. If the toolkit lacks it, install its development package."),
    SITUATION("\\bmpi\\.h.?: No such|'mpi\\.h' file not", "not-gpu-related",
              "MPI's headers are not on the include path",
              "Load or install an MPI (`libopenmpi-dev`), and compile with its wrapper (`mpicxx`; for nvcc, "
              "`-ccbin mpicxx`), or name its folder in the project's variable, often `MPI_HOME`."),
    SITUATION("(?:mkdir|cannot (?:create|open|remove|write)|can't create|could not create|Errno 13).*Permission "
              "denied",
              "not-gpu-related", "the build may not write where it wants to",
              "Copy the project to a folder of your own, or make that folder writable (`chown`). To install "
              "without root, give a prefix in your home folder, or use a virtual environment."),
    SITUATION(
        "(?:can't create|cannot open output file|opening (?:dependency|output) file) (?<value>\\S+)/[^\\s/]+: No such",
        "not-gpu-related", "the folder {value}, which the build writes to, does not exist",
        "Git keeps no empty folder. Create it with `mkdir -p {value}`, best in the rule that writes there."),
    SITUATION("ptxas fatal *: 32-Bit compilation is no longer", "api-removed", "the device code holds a 32-bit address",
              "Look for inline PTX that passes an address in global memory with the constraint `\"r\"`: a pointer "
              "takes `\"l\"`. If the build has `-m32`, remove that."),
    SITUATION("(?:^|: )(?<value>[^\\s:]+): Permission denied|execute '(?<value>[^']+)'.*Permission denied",
              "not-gpu-related", "the build may not run or read {value}",
              "Check its mode with `ls -l`, and give it `chmod +x` if it is a script. If it is a folder or empty, "
              "the variable that should name a program is wrong."),
    SITUATION("CMake Error: Unknown argument (?<value>\\S+)", "not-gpu-related",
              "CMake does not take the argument {value}",
              "A variable needs `-D` before its name. If it is an option of CMake's own, install a newer CMake."),
    SITUATION("FindCUDA says CUDA version is|Found two conflicting CUDA", "toolkit-mismatch",
              "nvcc and the CUDA headers that CMake found are of two toolkits",
              "Put one toolkit's `bin` first on `PATH`, and name the same one in `-DCMAKE_CUDA_COMPILER=` and "
              "`-DCUDA_TOOLKIT_ROOT_DIR=`, in a new build folder. A distribution's `/usr/bin/nvcc` is the usual "
              "second one."),
    SITUATION("(?:architecture|Value) '(?:compute_)?(?<value>native|all|all-major)'", NULL,
              "this nvcc is too old for the architecture {value}, which came with CUDA 11.5 and 11.6",
              "Name your GPU's architecture in its place, as `-arch=sm_{number|XY}` (for CMake, "
              "`-DCMAKE_CUDA_ARCHITECTURES={number|XY}`), or build with CUDA 11.6 or later. {select_toolkit}"),
    SITUATION("make\\S*: \\*\\*\\* \\[.*\\] \\S+ 127$", "toolkit-incomplete not-gpu-related unknown",
              "make could not start a program of this recipe",
              "Check that the first word of the failing command is installed and on `PATH`. For a `.cu` file that "
              "is nvcc, usually in `/usr/local/cuda/bin`."),
    SITUATION("make\\S*: \\*\\*\\* \\[.*\\.o(?:bj)?\\] \\S+ 139$", "toolchain-bug", "the compiler crashed",
              "Move to a newer toolkit[ than CUDA {cuda}], with a host compiler that it supports. A lower "
              "optimisation level for that file may also get round it."),
    SITUATION("(?:\\*\\*\\* .?|[Ee]rror:? .*?|message\\): .*?)\\b(?<value>[A-Z][A-Z\\d]*_[A-Z\\d_]+)\\W? "
              "(?:(?:environment )?variable )?(?:is not (?:set|defined|specified)|must be (?:set|defined"
              "|specified)|not (?:set|defined))|^KeyError: .(?<value>[A-Z][A-Z\\d_]+).$",
              "not-gpu-related toolkit-incomplete", "the build needs the variable {value}",
              "Set it before the build, with `export {value}=...`, or for CMake `-D{value}=...`; the project's "
              "instructions say what it takes.",
              .is_last_resort = TRUE),
    SITUATION("^configure: error: (?:.*(?i:cuda|nvcc|cublas))", NULL,
              "the configure script does not find the toolkit, or its test of it failed",
              "Name the toolkit's folder, usually with `--with-cuda=/usr/local/cuda`, and put its `bin` on `PATH`. "
              "The end of `config.log` shows the command that failed. Without a driver, add `-L` for its "
              "`lib64/stubs` to `LDFLAGS`.",
              .is_last_resort = TRUE),
    SITUATION("^configure: error: ", "not-gpu-related unknown", "a test of the configure script failed",
              "Search `config.log` for the last `error`: it shows the command that failed, and why. Usually a "
              "compiler, a flag or a library's development package is wrong or missing.",
              .is_last_resort = TRUE),
    SITUATION("cuda_arch=none|(?:specify|select|set) (?:a |the )?.?cuda_arch|cuda_arch.? must be", "no-gpu-at-build",
              "Spack was not given the GPU's architecture", "Add `cuda_arch={number|XY}` to the spec, after `+cuda`."),
    SITUATION("nvidia-smi.{0,30}(?:failed|not found|No such file)|No such file or directory: 'nvidia-smi"
              "|CUDA_COMPUTE_CAP",
              "no-gpu-at-build", "the build asks `nvidia-smi` for the GPU's architecture, and there is none here",
              "Name the architecture yourself: `CUDA_COMPUTE_CAP={number|XY}` for Rust crates, "
              "`TORCH_CUDA_ARCH_LIST` for PyTorch, or the project's own option."),
    SITUATION("Unable to find libclang", "not-gpu-related", "bindgen needs `libclang`",
              "Install it (`apt install libclang-dev`, or LLVM on Windows), and if needed set `LIBCLANG_PATH`."),
    SITUATION("(?i)\\b(?:requires?|needs?) (?:at least )?(?<value>(?:py)?torch|python|gcc|g\\+\\+|clang|cmake"
              "|tensorflow|cudnn|nccl|tensorrt|rocm|bazel) ?(?:version )?(?:>=? ?|v)?(?<limit>\\d[\\d.]*\\d|\\d+)"
              "|\\b(?<value>(?:py)?torch|python|gcc|clang|cudnn|nccl|tensorrt|rocm|bazel) (?:version )?(?:>=? ?"
              "|must be (?:at least|>=) )?(?<limit>\\d[\\d.]*\\d|\\d+)\\+? (?:or (?:later|newer|higher|above) )?is "
              "required",
              NULL, "the project needs {value} {limit} or later",
              "Install that version, check that it is the one that the build finds, and build from a clean folder. "
              "Or take an older release of the project.",
              .is_last_resort = TRUE),
    SITUATION("Could not find compiler set in environment variable (?<value>\\w+)|(?<value>CMAKE_\\w+_COMPILER):.* "
              "is not a full path",
              "toolkit-incomplete not-gpu-related", "the compiler that {value} names does not exist",
              "Install it, or set {value} to the full path of one that you have, and configure in a new build "
              "folder.[{?HIP} `hipcc` comes with `rocm-hip-sdk`.]"),
    SITUATION("CMake Error at \\S*(?:share/cmake[^/]*|CMake/share/[^/]*)/Modules/(?!Find)",
              "not-gpu-related toolkit-incomplete unknown", "one of CMake's own modules failed",
              "Install the newest CMake, which knows today's compilers, and configure in a new build folder with "
              "the full paths of the compilers.",
              .is_last_resort = TRUE),
    SITUATION("(?i)(?:could not|cannot|can't) (?:open|create) output file", "not-gpu-related",
              "the tool cannot write its output",
              "Check that the folder exists and is yours: a build under `sudo` leaves folders that only root may "
              "write, so delete the build folder or `chown -R` it. Check the free space too."),
    { 0 },
};
