"""A project from upload to `linked`, against what a person who knew the fix would wait."""
import json
from collections.abc import Iterator
from typing import Any

import harness
import kit
import projects


def build_file_cases() -> list[str]:
    """Every case that nvcc alone builds, and that a change to its build files mends."""
    cases = {path.parent.name: json.loads(path.read_text()) for path in sorted(projects.CASES.glob("*/case.json"))}
    names = [name for name, case in cases.items() if case["repair"] == "flags" and not case["needs"]]
    return names[:2] if kit.SMALL else names


def by_hand(name: str) -> float:
    """The failing build, then the fixed one from clean: an object does not notice that its flags changed."""
    (failing, case), (fixed, _) = projects.case(name), projects.case(name)
    with failing, fixed:
        fixed.check("patch -p1", (projects.CASES / name / "fix.patch").read_bytes())
        return kit.seconds(lambda: failing.shell(case["build"])) + kit.seconds(lambda: fixed.check(case["build"]))


def to_linked(server: harness.Server, project: projects.Project, build: str) -> float:
    files = {"project.tar.gz": project.tarball()}
    ended: list[dict[str, Any]] = []
    seconds = kit.seconds(lambda: ended.append(server.submit(files=files, build=build, arch="sm_90", fresh=1)))
    verdict = ended[0]["verdict"]
    if not verdict["fix"]:
        raise AssertionError(f"no fix: {verdict['findings'][0]['summary']}")
    return seconds - float((verdict.get("gpu_run") or {}).get("milliseconds", 0)) / 1000


def wide_project(sources: int) -> projects.Project:
    """Host sources, since 200 CUDA compiles would measure nvcc alone. The library comes before its user."""
    files = {f"part{i}.c": f"int part{i}(void) {{ return {i}; }}\n" for i in range(sources)}
    files["main.c"] = "int part0(void);\nint main(void) { return part0(); }\n"
    files["Makefile"] = ("app: main.o libparts.a\n\tgcc -L. -lparts main.o -o app\n"
                         "libparts.a: $(patsubst %.c,%.o,$(wildcard part*.c))\n\tar rcs $@ $^\n")
    return projects.Project(files)


def old_project(sources: int) -> projects.Project:
    """Each source uses two things that the toolkit has dropped."""
    files = {f"part{i}.c": f"#include <cuda_runtime.h>\nint part{i}(struct cudaDeviceProp *device)\n"
                           "{\n    cudaThreadSynchronize();\n    return device->clockRate;\n}\n" for i in range(sources)}
    files["main.c"] = "int main(void) { return 0; }\n"
    files["Makefile"] = "app: $(patsubst %.c,%.o,$(wildcard *.c))\n\tnvcc $^ -o $@\nCFLAGS = -I/usr/local/cuda/include\n"
    return projects.Project(files)


def cost_of(project: projects.Project) -> kit.Cost:
    with project, harness.Server() as server:
        return kit.cost(lambda: to_linked(server, project, "make"))


def measure() -> Iterator[kit.Result]:
    kit.require("nvcc")
    with harness.Server() as server:
        pairs = []
        for name in build_file_cases():
            project, case = projects.case(name)
            with project:
                pairs.append((to_linked(server, project, case["build"]), by_hand(name)))
        ours, theirs = sorted(pairs, key=lambda pair: pair[0] / pair[1])[len(pairs) // 2]
        yield kit.Ratio(f"sources, median of {len(pairs)} / failing + fixed build", ours, theirs, must=0.7, aim=0.5)
    yield from kit.growth("a project's sources", 20, lambda sources: cost_of(wide_project(sources)))
    yield from kit.growth("sources to port", 20, lambda sources: cost_of(old_project(sources)))
