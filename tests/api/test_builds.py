"""Submitting builds and reading them back, with the test as the worker."""
import base64
import contextlib
import hashlib
import json
import random
import sqlite3
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import harness
from harness import LOG

PATCH = b"--- a/Makefile\n+++ b/Makefile\n@@ -1 +1 @@\n-FLAGS =\n+FLAGS = -rdc=true\n"


def fixed(patch=PATCH):
    return harness.verdict(
        proof="linked", fix={"patch": base64.b64encode(patch).decode(), "script": "#!/bin/sh\nmake\n"}
    )


class ServerTest(unittest.TestCase):
    def setUp(self):
        self.server = self.enterContext(harness.Server(workers=0))
        self.worker = harness.ScriptedWorker(self.server)

    def received(self):
        """The next job, and its uploads as (field, name, content)."""
        job = self.worker.claim()
        return job, [
            (upload["field"], upload["name"], self.worker.download(job, position).expect(200).body)
            for position, upload in enumerate(job["uploads"])
        ]


class Submitting(ServerTest):
    def test_the_worker_gets_what_was_sent(self):
        large = random.Random(1).randbytes(5000000)
        files = [("src/a.cu", b"a\r\n--\r\n"), ('wei"rd é.o', large), ("empty.h", b""), ("src/a.cu", b"again")]
        reply = self.server.post(
            "/api/v1/builds",
            *harness.multipart(
                LOG,
                files,
                build="make a;\r\nmake b",
                run="./a",
                expect=" 1\n",
                arch="9.0",
                toolkit="12",
                directory="src",
                root="/home/me",
                versions="nvcc 12",
                project="p",
                commit="c",
                branch="b",
                ci_url="https://ci/1",
            ),
        )
        build = reply.expect(202).json()
        self.assertEqual(self.server.get(reply.headers["Location"]).expect(200).json()["id"], build["id"])
        self.assertEqual(
            (build["state"], build["verdict"], build["project"], build["ci_url"], build["queue"]["place"]),
            ("queued", None, "p", "https://ci/1", 1),
        )
        job, uploads = self.received()
        self.assertEqual(uploads, [("log", "build.log", LOG.encode())] + [("file", *file) for file in files])
        self.assertEqual(job["uploads"][2]["hash"], hashlib.blake2b(large, digest_size=32).hexdigest())
        self.assertEqual(
            [job[name] for name in "build run expect arch toolkit directory root versions".split()],
            ["make a;\nmake b", "./a", " 1\n", "sm_90", "12", "src", "/home/me", "nvcc 12"],
        )

    def test_any_other_body_is_one_upload(self):
        body = b"a=1&b=%zz\x00\xff"
        for headers in (
            {},
            {"Content-Type": "application/x-www-form-urlencoded"},
            {"Content-Type": "application/json"},
        ):
            self.server.post("/api/v1/builds?build=g%2B%2B+a.o&name=a.o", body, headers).expect(202)
            job, uploads = self.received()
            self.assertEqual((job["build"], uploads), ("g++ a.o", [("undeclared", "a.o", body)]))

    def test_a_chunked_body(self):
        self.server.post("/api/v1/builds", iter([b"one\n", b"two\n"])).expect(202)
        self.assertEqual(self.received()[1], [("undeclared", None, b"one\ntwo\n")])

    def test_a_browser_s_form_with_empty_inputs(self):
        reply = self.server.post("/builds", *harness.multipart(LOG, [("", b"")], build="", arch="")).expect(303)
        job, uploads = self.received()
        self.assertEqual((reply.headers["Location"], len(uploads), job["build"]), (f"/builds/{job['id']}", 1, None))

    def test_bad_input_is_named_and_leaves_nothing(self):
        body, headers = harness.multipart(files={"big.o": b"x" * 300000})
        cases = {
            "empty": [
                ("", b"", {}),
                ("", *harness.multipart(log="")),
                ("", *harness.multipart(build="make")),
                ("", *harness.multipart(files={"a.o": b""})),
            ],
            "cut short": [("", body[:-20], headers), ("", body[:60], headers)],
            "does not occur": [("", body, {"Content-Type": "multipart/form-data; boundary=other"})],
            "`boundary`": [("", body, {"Content-Type": "multipart/form-data"})],
            "CR LF": [("", body.replace(b"\r\n", b"\n"), headers)],
            "`name`": [("", body.replace(b' name="file";', b""), headers)],
            "`biuld`": [("", *harness.multipart(LOG, biuld="make"))],
            "`arch`": [("?arch=gfx90a", LOG, {})],
            "`fresh`": [("?fresh=maybe", LOG, {})],
            "UTF-8": [("", *harness.multipart(LOG, build=b"make \xff")), ("", *harness.multipart(LOG, run=b"a\0b"))],
            "`format`": [("?format=yaml", LOG, {})],
            "`wait`": [("?wait=soon", LOG, {}), ("?wait=-1", LOG, {})],
        }
        for said, requests in cases.items():
            for query, content, head in requests:
                with self.subTest(said):
                    self.assertIn(
                        said, self.server.post("/api/v1/builds" + query, content, head).expect(400).json()["detail"]
                    )
        self.assertEqual(self.server.get("/api/v1/builds").json()["builds"], [])
        harness.wait_for(lambda: not list(self.server.data.glob("incoming/*")), "the partial uploads to go")
        self.assertEqual(list(self.server.data.glob("blobs/*")), [])

    def test_an_upload_that_is_abandoned_leaves_nothing(self):
        connection = self.server.connect()
        connection.request("POST", "/api/v1/builds", b"x" * 5000000, {"Content-Length": "9000000"})
        harness.wait_for(lambda: list(self.server.data.glob("incoming/*")), "the upload to reach the disk")
        connection.close()
        harness.wait_for(lambda: not list(self.server.data.glob("incoming/*")), "it to go", 30)
        self.assertIsNone(self.worker.claim())

    def test_unknown_addresses_and_methods(self):
        self.server.get("/api/v1/builds/none").expect(404)
        self.server.get("/api/v1/nothing%ff").expect(404)
        self.assertEqual(self.server.request("PUT", "/api/v1/builds").expect(405).headers["Allow"], "GET, POST")
        self.assertEqual(self.server.request("HEAD", "/healthz").expect(200).body, b"")


class Waiting(ServerTest):
    def test_the_verdict_ends_the_wait(self):
        with ThreadPoolExecutor() as pool:
            posted = pool.submit(self.server.post, "/api/v1/builds?wait=100", LOG)
            job = self.worker.claim(wait=100)
            asked = [pool.submit(self.server.get, f"/api/v1/builds/{job['id']}?wait=100") for _ in range(3)]
            harness.wait_for(lambda: "culprit_requests_waiting 4" in self.server.get("/metrics").text)
            self.worker.conclude(job).expect(204)
            for reply in [posted, *asked]:
                self.assertEqual(reply.result().expect(200).json()["verdict"]["findings"][0]["symbol"], "_Z5scalef")
        self.assertEqual(len(self.server.get("/api/v1/builds").json()["builds"]), 1)

    def test_the_time_is_up(self):
        build = self.server.post("/api/v1/builds?wait=0.1", LOG).expect(202).json()
        self.server.get(f"/api/v1/builds/{build['id']}?wait=0.1").expect(202)
        self.assertIsNone(self.worker.claim("build", wait=0.1))

    def test_place_stage_and_trials_are_live(self):
        first, second = self.server.enqueue("one"), self.server.enqueue("two")
        self.assertEqual(second["queue"], {"lane": "triage", "place": 2, "workers": 0})
        self.worker.heartbeat(self.worker.claim(), stage="Trying", trials=[{"title": "t", "outcome": "failed"}]).expect(
            204
        )
        first = self.server.build(first["id"])
        self.assertEqual(
            (first["state"], first["progress"]["stage"], first["progress"]["trials"][0]["title"]),
            ("running", "Trying", "t"),
        )
        self.assertEqual(self.server.build(second["id"])["queue"], {"lane": "triage", "place": 1, "workers": 1})
        self.assertEqual(self.server.workers()[0]["builds"], [first["id"]])


class Reading(ServerTest):
    def test_formats(self):
        path = f"/api/v1/builds/{self.worker.diagnose(fixed(), fingerprint='1:a')['id']}?format="
        self.assertIn("+FLAGS = -rdc=true", self.server.get(path + "text").text)
        self.assertIn("```diff", self.server.get(path + "markdown").text)
        self.assertTrue(self.server.get(path + "github").text.startswith("::error"))
        self.assertEqual(json.loads(self.server.get(path + "sarif").body)["version"], "2.1.0")
        self.assertEqual(ElementTree.fromstring(self.server.get(path + "junit").body).tag, "testsuites")

    def test_the_patch_has_its_exact_bytes(self):
        for patch, shown in ((PATCH, PATCH.decode()), (PATCH + b" caf\xe9\r\n", None)):
            build = self.worker.diagnose(fixed(patch), log=patch)
            fix = build["verdict"]["fix"]
            self.assertEqual((fix["patch"], self.server.get(fix["patch_url"]).expect(200).body), (shown, patch))
            self.assertEqual(self.server.get(f"/api/v1/builds/{build['id']}/fix.sh").text, fix["script"])
        self.server.get(f"/api/v1/builds/{self.worker.diagnose()['id']}/fix.patch").expect(404)

    def test_lists_are_paged_and_filtered(self):
        ids = [self.server.enqueue(LOG, project="even" if number % 2 == 0 else "odd")["id"] for number in range(7)]
        seen, cursor = [], ""
        while cursor is not None:
            page = self.server.get(f"/api/v1/builds?project=even&limit=2&cursor={cursor}").expect(200).json()
            seen, cursor = seen + [build["id"] for build in page["builds"]], page["next"]
        self.assertEqual(seen, ids[::-2])
        self.assertEqual(self.server.get("/api/v1/builds?state=done").json()["builds"], [])
        for query in ("state=lost", "limit=0", "cursor=x"):
            self.server.get(f"/api/v1/builds?{query}").expect(400)

    def test_lists_are_filtered_by_cause_proof_and_date(self):
        verdicts = [harness.verdict(), fixed(), harness.verdict("not-pic"), harness.verdict()]
        ids = [self.worker.diagnose(verdict, fresh=1)["id"] for verdict in verdicts]
        self.server.stop()
        with contextlib.closing(sqlite3.connect(self.server.data / "culprit.db")) as database, database:
            database.execute("UPDATE builds SET created = strftime('%s', '2024-03-01') * 1000 + number * 43200000")
        self.server.start()
        for query, wanted in {
            "cause=rdc-missing": [3, 1, 0],
            "proof=linked": [1],
            "cause=rdc-missing&proof=guessed&state=done": [3, 0],
            "since=2024-03-02&until=2024-03-02": [2, 1],
            "until=2024-03-02&cause=rdc-missing": [1, 0],
            "since=2024-03-04": [],
            "until=1969-12-31": [],
        }.items():
            with self.subTest(query):
                listed = self.server.get(f"/api/v1/builds?{query}").expect(200).json()["builds"]
                self.assertEqual([ids.index(build["id"]) for build in listed], wanted)
        page = self.server.get("/builds?cause=rdc-missing&until=2024-03-02&limit=1").expect(200).text
        self.assertEqual([build_id for build_id in ids if build_id in page], [ids[1]])
        self.assertIn("cause=rdc-missing&amp;proof=&amp;since=&amp;until=2024-03-02&amp;cursor=2", page)
        for query in ("cause=gremlins", "proof=sure", "since=yesterday"):
            self.assertIn(query.split("=")[0], self.server.get(f"/api/v1/builds?{query}").expect(400).text)

    def test_the_log_by_lines(self):
        lines = [f"line {number} " + "é" * (number % 50) for number in range(1, 40001)]
        lines[20000] = "x" * 600000
        path = f"/api/v1/builds/{self.worker.diagnose(log=chr(10).join(lines))['id']}/log"
        lines_shown = lines[:20000] + ["x" * 16384 + "…"] + lines[20001:]
        for first in (1, 4500, 19999, 20002, 39998, 40001):
            page = self.server.get(f"{path}?from={first}&count=5").expect(200).json()
            self.assertEqual(
                page,
                {
                    "from": first,
                    "lines": lines_shown[first - 1 : first + 4],
                    "total": 40000,
                    "next": first + 5 if first + 5 <= 40000 else None,
                },
            )
        self.assertEqual(self.server.get(path + ".txt").text, "\n".join(lines))

    def test_the_log_can_be_waited_for(self):
        self.server.enqueue(LOG)
        job = self.worker.claim()
        self.worker.call("POST", job, "conclusion", json_body={"verdict": harness.verdict(), "log_follows": True})
        path = f"/api/v1/builds/{job['id']}/log.txt"
        self.assertIn("not here yet", self.server.get(path).expect(404).text)
        with ThreadPoolExecutor() as pool:
            reusing = f"/api/v1/builds/{self.server.enqueue(LOG)['id']}/log.txt"
            asked = [pool.submit(self.server.get, each + "?wait=1000") for each in (path, reusing)]
            harness.wait_for(lambda: "culprit_requests_waiting 2" in self.server.get("/metrics").text)
            self.worker.call("PUT", job, "log", body="masked\n").expect(204)
            self.assertEqual([reply.result().expect(200).text for reply in asked], ["masked\n"] * 2)


class Acting(ServerTest):
    def test_a_file_that_is_gone_from_the_data_folder(self):
        self.server.enqueue(files={"a.o": b"a" * 100000})
        for blob in self.server.data.glob("blobs/*"):
            blob.unlink()
        self.worker.download(self.worker.claim()).expect(410)

    def test_cancel(self):
        running, queued = self.server.enqueue("one"), self.server.enqueue("two")
        job = self.worker.claim()
        for build in (running, queued):
            self.assertEqual(
                self.server.post(f"/api/v1/builds/{build['id']}/cancel").expect(200).json()["state"], "cancelled"
            )
        self.worker.heartbeat(job).expect(409)
        self.worker.conclude(job).expect(409)
        self.assertIsNone(self.worker.claim())
        self.server.post(f"/api/v1/builds/{self.worker.diagnose()['id']}/cancel").expect(409)

    def test_delete_keeps_what_another_build_shares(self):
        log = "x" * 200000
        first, second = self.worker.diagnose(log=log), self.worker.diagnose(log=log)
        self.server.delete(f"/api/v1/builds/{first['id']}").expect(204)
        self.server.get(f"/api/v1/builds/{first['id']}").expect(404)
        for part in ("uploads/0", "log.txt"):
            self.assertEqual(self.server.get(f"/api/v1/builds/{second['id']}/{part}").text, log)
        self.server.delete(f"/api/v1/builds/{second['id']}").expect(204)
        self.assertEqual(list(self.server.data.glob("blobs/*")), [])

    def test_run_again(self):
        first = self.worker.diagnose(build="make", project="p")
        again = self.server.post(f"/api/v1/builds/{first['id']}/rerun?wait=0.1").expect(202).json()
        job, uploads = self.received()
        self.assertEqual(
            (again["follows"], again["project"], job["id"], job["build"], uploads[0][2]),
            (first["id"], "p", again["id"], "make", LOG.encode()),
        )
        self.assertIsNone(self.worker.claim())

    def test_a_follow_up_adds_and_replaces(self):
        first = self.worker.diagnose(files={"a.o": b"a", "b.o": b"b"}, build="make", arch="sm_80")
        path = f"/api/v1/builds/{first['id']}/follow-up"
        self.server.post(path, *harness.multipart()).expect(400)
        self.server.post(path, *harness.multipart(files={"b.o": b"B", "c.o": b"c"}, arch="sm_90")).expect(202)
        job, uploads = self.received()
        self.assertEqual(
            (job["build"], job["arch"], [upload[2] for upload in uploads]),
            ("make", "sm_90", [LOG.encode(), b"a", b"B", b"c"]),
        )

    def test_a_follow_up_of_a_build_that_is_just_being_deleted(self):
        path = f"/api/v1/builds/{self.worker.diagnose()['id']}/follow-up"
        with ThreadPoolExecutor(1) as pool, contextlib.closing(sqlite3.connect(self.server.data / "culprit.db")) as db:
            db.executescript("PRAGMA foreign_keys = ON; BEGIN IMMEDIATE; DELETE FROM builds; DELETE FROM blobs")
            answer = pool.submit(self.server.post, path, *harness.multipart(files={"a.o": b"a"}))
            time.sleep(0.5)  # by now it has read the build, and waits to write
            db.commit()
            answer.result().expect(404, 410)


class Reusing(ServerTest):
    def is_reused(self, **fields):
        build = self.server.enqueue(LOG, **fields)
        if build["state"] == "queued":
            self.server.post(f"/api/v1/builds/{build['id']}/cancel").expect(200)
        return build["reused_from"] is not None

    def test_an_identical_upload_gets_the_stored_verdict(self):
        first = self.worker.diagnose(fingerprint="1:a", build="make")
        second = self.server.submit(LOG, build="make", project="other")
        self.assertEqual(
            (second["reused_from"], second["verdict"], second["project"], second["failure"]["builds"]),
            (first["id"], first["verdict"], "other", 2),
        )
        self.assertEqual(self.server.get(f"/api/v1/builds/{second['id']}/log.txt").text, LOG)
        self.assertFalse(self.is_reused(build="make", fresh=1))
        self.assertFalse(self.is_reused(build="make -j"))
        self.assertFalse(self.is_reused(build="make", files={"a.o": b"a"}))

    def test_builds_that_queued_together_are_worked_out_once(self):
        builds = [self.server.enqueue(LOG) for _ in range(3)]
        self.worker.conclude(self.worker.claim()).expect(204)
        self.assertIsNone(self.worker.claim())
        self.assertEqual([self.server.build(build["id"])["reused_from"] for build in builds[1:]], [builds[0]["id"]] * 2)

    def test_what_was_learnt_from_a_deleted_build_is_not_passed_on(self):
        proven = self.worker.diagnose(fixed(), fingerprint="1:a", log="with the sources")
        self.assertEqual(self.worker.diagnose(harness.verdict("unknown"), fingerprint="1:a")["cause"], "rdc-missing")
        self.server.delete(f"/api/v1/builds/{proven['id']}").expect(204)
        again = self.server.submit(LOG)
        self.assertEqual((bool(again["reused_from"]), again["cause"]), (True, "unknown"))

    def test_not_after_the_worker_changed(self):
        self.worker.diagnose()
        for change in ({"version": "2"}, {"toolkits": ["13.0"]}, {"compilers": ["gcc 14"]}):
            harness.ScriptedWorker(self.server, **change).claim()
            self.assertFalse(self.is_reused(), change)
        self.worker.claim()
        self.assertTrue(self.is_reused())

    def test_not_when_a_worker_can_prove_more(self):
        self.worker.diagnose(build="log alone")
        self.worker.diagnose(fixed(), build="linked")
        self.worker.diagnose(harness.verdict(limits=[{"code": "no-toolkit"}]), build="limited")
        self.assertEqual(
            [self.is_reused(build=name) for name in ("log alone", "linked", "limited")], [True, True, True]
        )
        harness.ScriptedWorker(self.server, "hpc", compilers=["nvc 25.1"]).claim()
        self.assertEqual(
            [self.is_reused(build=name) for name in ("log alone", "linked", "limited")], [True, True, False]
        )
        harness.ScriptedWorker(self.server, "gpu", archs=["sm_90"]).claim()
        self.assertEqual([self.is_reused(build=name) for name in ("log alone", "linked")], [True, False])

    def test_not_when_another_try_might_get_further(self):
        for number, members in enumerate(
            [
                {"trials": [{"title": "t", "outcome": "timed-out"}]},
                {"limits": [{"code": "budget"}]},
                {"limits": [{"code": "missing-library"}]},
            ]
        ):
            self.worker.diagnose(harness.verdict(**members), build=number)
            self.assertFalse(self.is_reused(build=number), members)


if __name__ == "__main__":
    unittest.main()
