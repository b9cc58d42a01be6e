"""Usage: run.py

The whole loop on a real GPU, with the programs in CULPRIT_BUILD_DIR. The cases are written for sm_90.
"""
import subprocess
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "api"))
import harness  # noqa: E402
import projects  # noqa: E402
import test_mends  # noqa: E402

OBJECTS = ["heatgrid", "histeq", "seqalign"]
SOURCES = ["seed-000-nvcc", "seed-003", "seed-004", "nbody-make"]
results = []


def report(passed, what):
    results.append(passed)
    print("ok    " if passed else "FAILED", what, flush=True)


def describe(verdict):
    run = verdict.get("gpu_run") or {"kernels": [], "device": "no GPU"}
    kernels = ", ".join(kernel["demangled"] for kernel in run["kernels"]) or "no kernel"
    return f"{verdict['proof']} ({kernels} on {run['device']})"


def score(server, kind, names, floors):
    known = {build["id"] for build in server.get("/api/v1/builds").expect(200).json()["builds"]}
    scored = subprocess.run([sys.executable, harness.ROOT / "tests/score", server.url, kind, *names, "--gpu",
                             "--at-least", *floors], capture_output=True, text=True)
    report(scored.returncode == 0, (scored.stdout + scored.stderr).strip())
    for build in reversed(server.get("/api/v1/builds").expect(200).json()["builds"]):
        if build["id"] not in known:
            verdict = server.build(build["id"])["verdict"]
            report(verdict["proof"] == "ran", f"  {verdict['findings'][0]['cause']}: {describe(verdict)}")


def check_expect(server):
    project, case = projects.case("nbody-make")
    with project:
        right = project.submit(server, build=case["build"], run=case["run"], expect=case["expect"])["verdict"]
        wrong = project.submit(server, build=case["build"], run=case["run"], expect="something else")["verdict"]
    report(right["proof"] == "matched", f"the right expect: {describe(right)}")
    outcomes = [trial["outcome"] for trial in wrong["trials"]]
    report(wrong["proof"] == "ran" and "mismatched" in outcomes, f"a wrong expect: {describe(wrong)}, trials {outcomes}")


def check_masks(server):
    _, files = test_mends.read(test_mends.MENDS / "dropped-vote-in-branches.txt")
    with projects.Project({name: files[name] for name in ("main.cu", "build.sh")}) as project:
        # What the old votes count: the lanes on each side of the branch, for 100 elements in warps of 32.
        verdict = project.submit(server, build="sh build.sh", run="./app", expect="1370 173 50")["verdict"]
    report(verdict["proof"] == "matched", f"votes in loops and branches: {describe(verdict)}")


def check_textures(server):
    with projects.Project({"a.cu": (Path(__file__).parent / "textures.cu.txt").read_text()}) as project:
        verdict = project.submit(server, build="nvcc a.cu -o app", run="./app", expect="3 20 2.5 0.2 4")["verdict"]
    report(verdict["proof"] == "matched", f"textures behind typedefs, macros and assembly: {describe(verdict)}")


def check_cudnn(server):
    if not Path("/usr/local/cuda/include/cudnn.h").exists():
        return print("skipped cuDNN's old choice of algorithms: the toolkit has no cudnn.h")
    with projects.Project({"a.c": (Path(__file__).parent / "convolve.c.txt").read_text()}) as project:
        verdict = project.submit(server, build="nvcc a.c -lcudnn -o app", run="./app", expect="sums 9 9")["verdict"]
    report(verdict["proof"] == "matched", f"cuDNN's old choice of algorithms: {verdict['proof']}")


def main():
    with harness.Server() as server:
        if "sm_90" not in harness.wait_for(server.workers, "a worker")[0]["archs"]:
            print("skipped: the worker has no sm_90 GPU (culprit-worker --check says what it found)")
            return 1
        score(server, "objects", OBJECTS, ["cause=100", "relinked=100"])
        score(server, "sources", SOURCES, ["cause=100", "patched=100"])
        check_expect(server)
        check_masks(server)
        check_textures(server)
        check_cudnn(server)
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
