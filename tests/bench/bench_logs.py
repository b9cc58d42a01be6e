"""From an uploaded log to its verdict: a long log against grep, a short one against buildlog-consultant, and growth."""
import json
import os
import random
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import harness
import kit

MEGABYTE = 1_000_000
MEMORY_MOST = 64 * MEGABYTE
FAILURE = """[ 99%] Linking CUDA executable solver
/usr/bin/ld: CMakeFiles/solver.dir/step.cu.o: in function `step()':
tmpxft_00003a5e_00000000-6_step.cudafe1.cpp:(.text+0x594): undefined reference to `cublasCreate_v2'
collect2: error: ld returned 1 exit status
make[2]: *** [CMakeFiles/solver.dir/build.make:98: solver] Error 1
"""
WORDS = "mesh grid flux solver kernel reduce scan tensor field halo io util error_codes device stream graph".split()


def compile_step(chance: random.Random, flags: str = "-lineinfo") -> str:
    """What a verbose CMake build prints for one source: every fifth has a warning."""
    folder, name = chance.choice(WORDS), "_".join(chance.sample(WORDS, 2))
    source = f"/home/ci/project/src/{folder}/{name}.cu"
    text = (f"[{chance.randrange(99):3}%] Building CUDA object src/{folder}/CMakeFiles/{folder}.dir/{name}.cu.o\n"
            f"cd /home/ci/build/src/{folder} && /usr/local/cuda/bin/nvcc -forward-unknown-to-host-compiler -DNDEBUG "
            f"-I/home/ci/project/include -isystem /usr/local/cuda/include -O3 {flags} "
            f"--generate-code=arch=compute_80,code=[compute_80,sm_80] -Xcompiler=-fPIC -std=c++17 -x cu -c {source} "
            f"-o CMakeFiles/{folder}.dir/{name}.cu.o\n")
    if chance.randrange(5) == 0:
        variable = chance.choice(WORDS + ["error"])
        text += (f'{source}({chance.randrange(900)}): warning #177-D: variable "{variable}" was declared but never '
                 f"referenced\n      int {variable} = 0;\n          ^\n\n")
    return text


def write_log(path: Path, size: int, flags: str = "-lineinfo") -> Path:
    chance = random.Random(1)
    block = "".join(compile_step(chance, flags) for _ in range(2000)).encode()
    with path.open("wb") as log:
        for _ in range(max(1, round(size / len(block)))):
            log.write(block)
        log.write(FAILURE.encode())
    return path


def submit(server: harness.Server, log: Path) -> float:
    """curl's own time from connecting to the verdict. The masked log follows that; it is waited for, but not timed."""
    sent = subprocess.run(["curl", "-fsS", "--noproxy", "*", "-w", "\\n%{time_total}", "-X", "POST", "-T", log,
                           f"{server.url}/api/v1/builds?wait=60&fresh=1"], stdout=subprocess.PIPE, text=True, check=True)
    answer, seconds = sent.stdout.rsplit("\n", 1)
    build = json.loads(answer)
    if build["verdict"]["findings"][0]["cause"] != "cuda-library-missing":
        raise AssertionError(f"the wrong verdict: {build}")
    subprocess.run(["curl", "-fsS", "--noproxy", "*", "-o", "/dev/null",
                    f"{server.url}/api/v1/builds/{build['id']}/log?wait=60"], check=True)
    return float(seconds)


def to_verdict(server: harness.Server, log: Path, runs: int = 5) -> float:
    """The median, after one run that warms the caches."""
    return statistics.median([submit(server, log) for _ in range(2 if kit.SMALL else runs + 1)][1:])


def run(*command: str | Path) -> None:
    """Through a pipe: grep stops at the first match when it writes to /dev/null."""
    subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=True)


def grep_seconds(log: Path) -> float:
    return kit.median_seconds(lambda: run("grep", "-c", "-i", "-E", "error|undefined", log))


def short_log(server: harness.Server, folder: Path) -> kit.Result:
    try:
        consultant = kit.require("analyse-build-log")
    except kit.Skip as skip:
        return skip
    chance = random.Random(2)
    lines = "".join(compile_step(chance) for _ in range(30)).splitlines(keepends=True)
    log = folder / "short.log"
    log.write_text("".join(lines[:45]) + FAILURE)
    return kit.Ratio("50-line log / buildlog-consultant", to_verdict(server, log, runs=21),
                     kit.median_seconds(lambda: run(consultant, log)), must=0.2, aim=0.05)


def growth(server: harness.Server, folder: Path) -> Iterator[kit.Result]:
    """The sizes take turns, so that a slow minute falls on both. Each warms up anew: a run pays for the one before."""
    logs = [write_log(folder / f"{size}.log", kit.scaled(size * MEGABYTE)) for size in (100, 1000)]
    os.sync()
    with kit.MemoryWatch() as memory:
        turns = [[to_verdict(server, log, runs=3) for log in logs] for _ in range(1 if kit.SMALL else 3)]
    usual, tenfold = map(statistics.median, zip(*turns))
    yield kit.Ratio("1 GB log / 100 MB log", tenfold, usual, must=10)
    yield kit.Check("memory for a 1 GB log", memory.peak < MEMORY_MOST,
                    f"{memory.peak / MEGABYTE:.0f} MB in the largest process")


def measure() -> Iterator[kit.Result]:
    with tempfile.TemporaryDirectory(prefix="culprit-bench-") as name, harness.Server() as server:
        folder = Path(name)
        yield short_log(server, folder)

        log = write_log(folder / "long.log", kit.scaled(100 * MEGABYTE))
        yield kit.Ratio("100 MB log / grep", to_verdict(server, log), grep_seconds(log), must=3, aim=1.5)

        # grep leaves a line at its first match, so this is its best case.
        write_log(log, kit.scaled(100 * MEGABYTE), "-Werror cross-execution-space-call")
        yield kit.Ratio("the same, with -Werror in every command", to_verdict(server, log), grep_seconds(log), must=3, aim=1.5)

        yield from growth(server, folder)
