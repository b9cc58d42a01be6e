"""Each page and search with 100,000 builds stored, against the same with 1,000.

The builds come through the API, with this module as their worker. One in ten is a failure of its own; the others are
sightings of the first hundred, half of them of the very first. Two servers are timed by turns, request by request.
"""
import base64
import http.client
import statistics
import urllib.parse
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import harness
import kit

FEW, MANY = 1_000, 100_000
CAUSES = ["rdc-missing", "device-link-missing", "input-not-linked", "host-only-definition", "arch-mismatch"]
PATCH = base64.b64encode(b"--- a/Makefile\n+++ b/Makefile\n@@ -1 +1 @@\n-FLAGS =\n+FLAGS = -rdc=true\n").decode()
LOADERS = 2


def symbol(failure: int) -> str:
    name = f"flux{failure * 2654435761 % 2**32:08x}"
    return f"_ZN6solver{len(name)}{name}EPfi"


def message(failure: int, folder: str = "src") -> str:
    return f"nvlink error   : Undefined reference to '{symbol(failure)}' in '{folder}/step.o'"


def conclusion(number: int) -> dict[str, Any]:
    failure = number // 10 if number % 10 == 0 else 0 if number % 2 else number // 10 % 100
    finding = {"cause": CAUSES[failure % len(CAUSES)], "line": 1, "message": message(failure), "advice": "Define it.",
               "summary": f"step.o uses {symbol(failure)} on the GPU, but no input defines it.",
               "symbols": [{"name": symbol(failure), "wanted_by": ["step.o"]}]}
    proof = {"proof": "linked", "fix": {"patch": PATCH}} if number % 30 == 0 else {"proof": "guessed"}
    return {"verdict": {"findings": [finding], **proof}, "fingerprint": f"1:{failure}", "terms": [symbol(failure)]}


def fill(server: harness.Server, count: int) -> None:
    def load(first: int) -> None:
        worker = harness.ScriptedWorker(server, f"loader-{first}")
        for number in range(first, count, LOADERS):
            server.post(f"/api/v1/builds?project=project-{number % 17}", f"build {number}\n").expect(202)
            worker.conclude(worker.claim(wait=10), **conclusion(number)).expect(204)

    with ThreadPoolExecutor(LOADERS) as pool:
        list(pool.map(load, range(LOADERS)))


def addresses(server: harness.Server) -> dict[str, str]:
    last, log = conclusion(0), harness.LOG * 200
    build = harness.ScriptedWorker(server).diagnose(last["verdict"], last["fingerprint"], last["terms"], log)
    day = build["created"][:10]
    searches = {
        "a common word": {"q": "undefined"},
        "a part of a symbol": {"q": symbol(7)[14:22]},
        "a pasted line": {"q": "12:00:01 " + message(7, "/another/machine")},
        "no match": {"q": "zebra"},
        "project and cause": {"project": "project-3", "cause": CAUSES[0]},
        "proof and date": {"proof": "linked", "since": day, "until": day},
    }
    return {
        **{f"page {path}": path for path in ("/", "/builds", "/builds?project=project-3", "/builds?state=failed",
                                            "/failures", "/overview", "/causes", f"/causes/{CAUSES[0]}", "/rules",
                                            "/workers")},
        "page of a report": f"/builds/{build['id']}",
        "page of a log": f"/builds/{build['id']}/log",
        "page of the commonest failure": f"/failures/{build['failure']['id']}",
        "page of its builds": f"/failures/{build['failure']['id']}/builds",
        **{f"search by {name}": f"/failures?{urllib.parse.urlencode(query)}" for name, query in searches.items()},
        # The small store has too few of these to fill a page; this row times as many results from both.
        "five by project and cause": f"/api/v1/failures?project=project-3&cause={CAUSES[0]}&limit=5",
    }


def fetch(connection: http.client.HTTPConnection, path: str) -> float:
    def get() -> None:
        connection.request("GET", path)
        response = connection.getresponse()
        response.read()
        assert response.status == 200, f"{path}: {response.status}"

    return kit.seconds(get)


def measure() -> Iterator[kit.Result]:
    flags = "--quiet", "--max-rate", 0
    with harness.Server(*flags, workers=0) as small, harness.Server(*flags, workers=0) as large:
        fill(small, FEW)
        fill(large, kit.scaled(MANY))
        small_paths, large_paths = addresses(small), addresses(large)
        to_small, to_large = small.connect(), large.connect()
        for name in small_paths:
            times = [(fetch(to_large, large_paths[name]), fetch(to_small, small_paths[name])) for _ in range(101)]
            many, few = (statistics.median(column) for column in zip(*times))
            yield kit.Ratio(f"{name}: {kit.scaled(MANY):,} / {FEW:,} builds", many, few, must=3)
