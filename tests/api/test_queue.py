"""Lanes, leases and routing, with the test as the workers (docs/internals/worker-protocol.md, docs/cluster.md)."""
import json
import re
import time
import unittest
from concurrent.futures import ThreadPoolExecutor

import harness
from harness import LOG, ScriptedWorker


class Leases(unittest.TestCase):
    def test_a_worker_whose_lease_ran_out_cannot_write_a_verdict(self):
        with harness.Server("--lease-seconds", 3, workers=0) as server:
            slow, quick = ScriptedWorker(server, "slow"), ScriptedWorker(server, "quick")
            build = server.enqueue(LOG)
            stale = slow.claim()
            job = quick.claim(wait=100)
            slow.conclude(stale, verdict=harness.verdict("unknown")).expect(409)
            quick.conclude(job, LOG).expect(204)
            for reply in (
                slow.conclude(stale, verdict=harness.verdict("unknown")),
                slow.heartbeat(stale),
                slow.call("PUT", stale, "log", body="other"),
            ):
                reply.expect(409)
            self.assertEqual(server.build(build["id"])["cause"], "rdc-missing")

    def test_three_lost_leases_fail_the_build_and_a_release_does_not_count(self):
        with harness.Server(workers=0) as server:
            worker = ScriptedWorker(server)
            build = server.enqueue(LOG)
            for _ in range(4):
                worker.call("POST", worker.claim(), "release").expect(204)
            server.stop()
            server.flags += ["--lease-seconds", 1]
            server.start()
            self.assertEqual([worker.claim(wait=100)["id"] for _ in range(3)], [build["id"]] * 3)
            build = server.finish(build)
            self.assertEqual((build["state"], build["verdict"]), ("failed", None))
            self.assertIn("3 times", build["error"])
            harness.wait_for(lambda: "culprit_leases_lost_total 3" in server.get("/metrics").text, "the metric")

    def test_a_lease_outlasts_a_restart_of_the_server(self):
        with harness.Server(workers=0) as server:
            worker = ScriptedWorker(server)
            server.enqueue(LOG)
            job = worker.claim()
            server.kill()
            server.start()
            worker.heartbeat(job).expect(204)
            worker.conclude(job).expect(204)


class Lanes(unittest.TestCase):
    def setUp(self):
        self.server = self.enterContext(harness.Server(workers=0))
        self.triage = ScriptedWorker(self.server, "triage")

    def escalate(self, **needs):
        build = self.server.enqueue(LOG, fresh=1)
        self.triage.conclude(self.triage.claim(), needs=needs).expect(204)
        return build["id"]

    def present(self, name, **has):
        worker = ScriptedWorker(self.server, name, **has)
        self.assertIsNone(worker.claim("build"))
        return worker

    def test_a_repeated_conclusion_changes_nothing(self):
        self.server.enqueue(LOG)
        job = self.triage.claim()
        self.triage.conclude(job, verdict=harness.verdict(), fingerprint="1:a").expect(204)
        self.triage.conclude(job, verdict=harness.verdict("unknown"), fingerprint="1:a").expect(204)
        build = self.server.build(job["id"])
        self.assertEqual((build["cause"], build["failure"]["builds"]), ("rdc-missing", 1))

    def test_a_result_that_breaks_the_promises_fails_the_build(self):
        for conclusion in (
            {"verdict": harness.verdict(proof="ran")},
            {"verdict": {"findings": []}},
            {"verdict": harness.verdict("no-such-cause")},
            {"terms": []},
        ):
            build = self.server.enqueue(LOG)
            self.triage.conclude(self.triage.claim(), **conclusion).expect(400)
            self.assertEqual(self.server.build(build["id"])["state"], "failed")

    def test_a_worker_s_own_error_is_not_a_verdict(self):
        build = self.server.enqueue(LOG)
        self.triage.conclude(self.triage.claim(), error="the sandbox did not start").expect(204)
        build = self.server.build(build["id"])
        self.assertEqual((build["state"], build["error"]), ("failed", "the sandbox did not start"))

    def test_only_the_lease_that_ended_the_build_sends_its_log(self):
        self.server.enqueue(LOG)
        job = self.triage.claim()
        self.triage.call("PUT", job, "log", body="early").expect(409)
        self.triage.conclude(job, needs={}).expect(204)
        self.triage.call("PUT", job, "log", body="stale").expect(409)
        self.triage.conclude(self.triage.claim("build"), "built").expect(204)
        self.triage.call("PUT", job, "log", body="stale").expect(409)
        self.assertEqual(self.server.get(f"/api/v1/builds/{job['id']}/log.txt").text, "built")

    def test_triage_never_waits_behind_a_build(self):
        slow = self.escalate()
        self.assertEqual(self.server.build(slow)["queue"]["lane"], "build")
        self.assertEqual(self.triage.diagnose()["state"], "done")
        self.assertEqual(self.triage.claim("build")["id"], slow)

    def test_a_job_goes_to_the_worker_that_has_what_it_needs(self):
        workers = {
            "bare": self.present("bare", archs=["sm_90"]),
            "12.6": self.present("12.6", toolkits=["12.6"]),
            "12.9": self.present("12.9", toolkits=["12.9"]),
            "ampere": self.present("ampere", toolkits=["13.0"], archs=["sm_80"]),
            "hopper": self.present("hopper", toolkits=["13.0"], archs=["sm_90"]),
        }
        for needs, fitting in (
            ({"arch": "sm_90a"}, ["hopper"]),
            ({"toolkit": "12.9", "arch": "sm_90"}, ["12.9"]),
            ({"toolkit": "12"}, ["12.6", "12.9"]),
            ({"toolkit": "12.2"}, ["12.6", "12.9"]),
            ({}, ["ampere", "hopper"]),
            ({"toolkit": "11", "arch": "sm_80"}, ["ampere"]),
            ({"toolkit": "1", "arch": "sm_120"}, ["12.6", "12.9", "ampere", "hopper"]),
        ):
            build = self.escalate(**needs)
            takers = []
            for name, worker in workers.items():
                if job := worker.claim("build"):
                    takers.append(name)
                    worker.call("POST", job, "release").expect(204)
            self.assertEqual(takers, fitting, needs)
            self.server.delete(f"/api/v1/builds/{build}")

    def test_a_job_that_is_left_for_another_does_not_block_the_next(self):
        old, _ = self.present("old", toolkits=["12.6"]), self.present("new", toolkits=["13.0"])
        _, second = self.escalate(toolkit="13"), self.escalate(toolkit="12")
        self.assertEqual(old.claim("build")["id"], second)

    def test_a_worker_that_hangs_up_is_gone(self):
        plain = self.present("plain", toolkits=["13.0"])
        connection = self.server.connect()
        connection.request(
            "POST",
            "/api/v1/worker/claim?wait=100",
            json.dumps({"worker": "gpu", "lane": "build", "toolkits": ["13.0"], "archs": ["sm_90"]}),
        )
        harness.wait_for(lambda: len(self.server.workers()) == 2)
        connection.close()
        harness.wait_for(lambda: len(self.server.workers()) == 1, seconds=20)
        self.assertEqual(self.escalate(), plain.claim("build")["id"])

    def test_however_soon_it_hangs_up(self):
        for number in range(40):
            connection = self.server.connect()
            connection.request("POST", "/api/v1/worker/claim?wait=900", json.dumps({"worker": f"w{number}"}))
            time.sleep(number / 10000)
            connection.close()
        harness.wait_for(lambda: self.server.journal().count("/worker/claim ") == 40, "all the claims to end")
        harness.wait_for(lambda: not self.server.workers(), "all the workers to be gone")

    def test_each_job_goes_out_once(self):
        def drain(name):
            worker, taken = ScriptedWorker(self.server, name), []
            while job := worker.claim():
                taken.append(job["id"])
            return taken

        ids = [self.server.enqueue(f"log {number}")["id"] for number in range(100)]
        with ThreadPoolExecutor(8) as pool:
            self.assertCountEqual(sum(pool.map(drain, "abcdefgh"), []), ids)

    def test_metrics_and_log_lines(self):
        build = self.triage.diagnose()
        self.escalate()
        self.server.get("/a%0Afake%20line")
        text = self.server.get("/metrics").text
        for line in text.splitlines():
            self.assertRegex(line, r'^(# (HELP|TYPE) culprit_\w+ .+|culprit_\w+(\{(\w+="[^"]*",?)+\})? -?[\d.]+)$')
        for line in (
            'culprit_jobs_queued{lane="build"} 1',
            'culprit_verdicts_total{proof="guessed"} 1',
            "culprit_build_seconds_count 1",
            'culprit_requests_total{method="POST",route="/api/v1/builds",status="202"} 2',
        ):
            self.assertIn(line + "\n", text)
        self.assertGreater(float(re.search(r"(?m)^culprit_database_write_seconds_total (.+)", text)[1]), 0)
        harness.wait_for(lambda: "fake line" in self.server.journal())
        journal = self.server.journal()
        self.assertEqual(re.findall(rf"job build={build['id']} state=(\w+)", journal), ["queued", "running", "done"])
        self.assertRegex(journal, r"request method=POST path=/api/v1/builds status=202 ms=[\d.]+ client=127.0.0.1\n")
        self.assertNotIn("\nfake", journal)


if __name__ == "__main__":
    unittest.main()
