"""From uploaded objects to `linked`, against one plain nvcc link; and how that grows with the number of objects."""
import json
import statistics
from collections.abc import Iterator
from pathlib import Path

import harness
import kit
import projects

RUNTIME = "-L/usr/local/cuda/lib64 -lcudart_static -ldl -lrt -lpthread"


def relink(server: harness.Server, files: dict[str, bytes], link: str) -> None:
    verdict = server.submit(files=files, build=link, arch="sm_90", fresh=1)["verdict"]
    if not verdict["fix"]:
        raise AssertionError(f"no fix for {link[:200]}: {verdict['findings']}")


def plain_link(files: dict[str, bytes]) -> str:
    """What someone who knew the fix would run: without the results of device links, or a second copy of an object."""
    names = {Path(name).name: name for name, content in files.items() if b"__cudaRegisterLinkedBinary" not in content
             or b"__nv_relfatbin" in content}
    return f"nvcc -arch=sm_90 {' '.join(names.values())} -lcuda -o app"


def time_case(server: harness.Server, name: str) -> tuple[float, float]:
    project, case = projects.case(name)
    with project:
        project.shell(case["build"])
        files = {path: (project.path / path).read_bytes() for path in case["objects"]["files"]}
        return (kit.median_seconds(lambda: relink(server, files, case["objects"]["link"])),
                kit.median_seconds(lambda: project.check(plain_link(files))))


def many_objects(count: int) -> bytes:
    """An archive of relocatable objects, each a copy of one that is not compressed, with a number of its own."""
    sources = {"unit0000.cu": "__device__ int step0000(int a) { return a + 1; }\n"
                              "__global__ void run0000(int *out) { *out = step0000(*out); }\n",
               "main.cpp": "int main() {}\n"}
    with projects.Project(sources) as project:
        project.check("nvcc -arch=sm_90 --no-compress -dc unit0000.cu && g++ -c main.cpp && rm *.cu *.cpp")
        model = (project.path / "unit0000.o").read_bytes()
        for number in range(1, count):
            copy = model
            for name in (b"unit", b"step", b"run"):
                copy = copy.replace(name + b"0000", name + b"%04d" % number)
            project.write({f"unit{number:04}.o": copy})
        return project.tarball()


def cost_of_objects(count: int) -> kit.Cost:
    files = {"objects.tar.gz": many_objects(count)}
    with harness.Server() as server:
        return kit.cost(lambda: relink(server, files, f"g++ *.o {RUNTIME} -o app"))


def measure() -> Iterator[kit.Result]:
    kit.require("nvcc")
    names = [path.parent.name for path in sorted(projects.CASES.glob("*/case.json"))
             if (json.loads(path.read_text())["objects"] or {}).get("relinkable")]
    with harness.Server() as server:
        times = [time_case(server, name) for name in names[:kit.scaled(len(names))]]
    ours, plain = zip(*times)
    yield kit.Ratio("objects, median / one nvcc link", statistics.median(ours), statistics.median(plain), must=1.5, aim=1)

    yield from kit.growth("objects", 200, cost_of_objects)
