"""What a bench module needs.

A module is tests/bench/bench_NAME.py, with a generator `measure()` that yields a Ratio or a Check for each goal:

    def measure() -> Iterator[kit.Result]:
        with harness.Server() as server:
            ours = kit.median_seconds(lambda: submit(server, log))
        yield kit.Ratio("100 MB log / grep", ours, kit.median_seconds(lambda: grep(log)), must=5, aim=2)

It runs at the root of the checkout, and can import tests/api's `harness`.
"""
import contextlib
import os
import re
import shutil
import statistics
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

SMALL = os.environ.get("SMALL", "") not in ("", "0")


class Skip(Exception):
    """Raise it, or yield it for one goal, when this machine lacks what the measurement needs."""


@dataclass(frozen=True)
class Ratio:
    """A measurement over its baseline of the same run. It must be at most `must`, or with `at_least` no less."""

    name: str
    measured: float
    baseline: float
    must: float
    aim: float | None = None
    unit: str = "s"
    at_least: bool = False

    @property
    def value(self) -> float:
        return self.measured / self.baseline

    def meets(self, goal: float) -> bool:
        return self.value >= goal if self.at_least else self.value <= goal

    @property
    def passed(self) -> bool:
        return self.meets(self.must)


@dataclass(frozen=True)
class Check:
    """A goal that holds or does not, such as "no request failed"; `detail` has the figures."""

    name: str
    passed: bool
    detail: str = ""


@dataclass(frozen=True)
class Figure:
    """A measurement that has no goal."""

    name: str
    detail: str


Result = Ratio | Check | Figure | Skip


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def median_seconds(action: Callable[[], object], runs: int = 5) -> float:
    """The median of `runs`, after one more that warms the caches. `make bench SMALL=1` times a single run."""
    if SMALL:
        return seconds(action)
    action()
    return statistics.median(seconds(action) for _ in range(runs))


def scaled(size: int) -> int:
    """`size`, or a fiftieth of it under `make bench SMALL=1`, which tries the bench itself."""
    return max(1, size // 50) if SMALL else size


def descendants(pid: int) -> Iterator[int]:
    yield pid
    with contextlib.suppress(OSError):
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in listing.read_text().split():
                yield from descendants(int(child))


class MemoryWatch:
    """The most bytes that one of culprit's processes under this one has held, sampled 20 times a second."""

    def __init__(self) -> None:
        self.peak = 0
        self.done = threading.Event()
        self.thread = threading.Thread(target=self.watch)

    def watch(self) -> None:
        while True:
            for pid in descendants(os.getpid()):
                with contextlib.suppress(OSError):
                    status = Path(f"/proc/{pid}/status").read_text()
                    if found := re.match(r"Name:\s*(?:culprit|exe).*VmHWM:\s*(\d+)", status, re.DOTALL):
                        self.peak = max(self.peak, int(found[1]) * 1024)
            if self.done.wait(0.05):
                return

    def __enter__(self) -> "MemoryWatch":
        self.thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.done.set()
        self.thread.join()


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def cost(action: Callable[[], object]) -> Cost:
    with MemoryWatch() as memory:
        taken = median_seconds(action, runs=3)
    return Cost(taken, memory.peak / 1e6)


def growth(what: str, usual: int, cost_at: Callable[[int], Cost]) -> Iterator[Ratio]:
    """Neither time nor memory may grow faster than the input. A peak lasts, so each size needs a server of its own."""
    few, many = cost_at(scaled(usual)), cost_at(scaled(10 * usual))
    name = f"{what}, {10 * usual:,} / {usual:,}"
    yield Ratio(f"{name}: time", many.seconds, few.seconds, must=10)
    yield Ratio(f"{name}: memory", many.megabytes, few.megabytes, must=10, unit="MB")


def require(program: str) -> str:
    """The path of a program that the bench cannot do without."""
    path = shutil.which(program) or shutil.which(program, path="/usr/local/cuda/bin")
    if not path:
        raise Skip(f"{program} is not installed")
    return path
