"""`culprit fix` on a project that is already built, and the port of a project with many faults."""
import json
import re

import harness
import kit
from projects import Project

MAKEFILE = ("NVCCFLAGS = -arch=sm_90\nOBJECTS = {objects}\napp: $(OBJECTS)\n\tnvcc $(NVCCFLAGS) $^ -o $@\n"
            "%.o: %.cu\n\tnvcc $(NVCCFLAGS) -c $<\n%.o: %.cpp\n\tg++ -O2 -c $<\n")
LACKS_A_LIBRARY = "#include <cuda.h>\n__global__ void k() {}\nint main() { k<<<1, 1>>>(); return cuInit(0); }\n"


def built(count, files):
    hosts = {f"part{n}.cpp": f"#include <vector>\nint part{n}(int n) {{ return std::vector<int>(n).size(); }}\n" for n in range(count)}
    objects = " ".join(name.rsplit(".", 1)[0] + ".o" for name in {**hosts, **files})
    project = Project({**hosts, **files, "Makefile": MAKEFILE.format(objects=objects)})
    project.shell("make -k -j4")
    return project


def fix(project):
    """Its seconds, and the sources that a compiler read meanwhile."""
    command = f"{harness.CULPRIT} fix --json ../build.json --arch sm_90 make"
    seconds = kit.median_seconds(lambda: project.shell(command), 3)
    project.shell(f"strace -f -s 200 -e trace=execve -o ../started {command}")
    verdict = json.loads((project.path.parent / "build.json").read_text())["verdict"]
    assert verdict["proof"] == "linked", verdict
    compilers = re.findall(r'execve\("[^"]*/cc1plus".*', (project.path.parent / "started").read_text())
    return seconds, sorted(set(re.findall(r'"(main\.cu|twice\.cu|part\d+\.cpp)"', "\n".join(compilers))))


def cost_of_fix(count):
    with built(count, {"main.cu": LACKS_A_LIBRARY}) as project:
        return kit.cost(lambda: project.check(f"{harness.CULPRIT} fix --arch sm_90 make; test $? = 1"))


def measure():
    kit.require("nvcc")
    kit.require("strace")
    count = kit.scaled(200)
    with built(count, {"main.cu": LACKS_A_LIBRARY}) as project:
        seconds, compiles = fix(project)
        project.check(f"{harness.CULPRIT} fix --apply make")
        link = kit.median_seconds(lambda: project.check("rm app && make"))
        yield kit.Ratio(f"culprit fix, a link's fault among {count} sources / that link", seconds, link, must=5, aim=3)
        yield kit.Check("it compiles nothing", not compiles, f"{len(compiles)} sources")
    yield from kit.growth("culprit fix, built sources", 20, cost_of_fix)
    pair = {"main.cu": "__device__ int twice(int);\n__global__ void k(int *p) { *p = twice(*p); }\nint main() { k<<<1, 1>>>(0); }\n",
            "twice.cu": "__device__ int twice(int x) { return 2 * x; }\n"}
    with built(count, pair) as project:
        _, compiles = fix(project)
        yield kit.Check("a change of nvcc's flags compiles only the CUDA sources", compiles == sorted(pair), f"{len(compiles)} sources")

    old = {f"part{n}.cu": f"void wait{n}() {{ cudaThreadSynchronize(); }}\nfloat most{n}() {{ return FLT_MAX; }}\n" for n in range(9)}
    old["main.cu"] = "__global__ void k(int *p) { *p = __shfl(*p, 0); }\nint main() { k<<<1, 32>>>(0); }\n"
    old["Makefile"] = MAKEFILE.format(objects="$(patsubst %.cu,%.o,$(wildcard *.cu))").replace("sm_90", "sm_30")
    with Project(old) as project, harness.Server() as server:
        builds = []
        seconds = kit.seconds(lambda: builds.append(project.submit(server, build="make")))
        project.apply(server, builds[0])
        yield kit.Ratio("a port of 20 faults in 10 files / one clean build", seconds, kit.seconds(lambda: project.check("make")), must=3, aim=1.5)
        trials = len(builds[0]["verdict"]["trials"])
        yield kit.Check("it takes at most 8 trials", trials <= 8, f"{trials} trials")
