"""Starts real servers and workers for tests, and talks to them.

    with harness.Server() as server:               # one local worker, and a data folder of its own
        build = server.submit(log="...", files={"a.cu": b"..."}, build="make")
        reply = server.get(f"/api/v1/builds/{build['id']}?format=text")

    with harness.Server(workers=0) as server:      # the test plays the worker
        build = harness.ScriptedWorker(server).diagnose(harness.verdict("rdc-missing"), fingerprint="1:a")

The programs are taken from CULPRIT_BUILD_DIR, or else from build/.
"""
import contextlib
import http.client
import json
import os
import re
import shutil
import signal
import sqlite3
import ssl
import subprocess
import tempfile
import time
import unittest
import urllib.parse
import uuid
from dataclasses import dataclass
from pathlib import Path

import openapi

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("CULPRIT_BUILD_DIR", "build")
SERVER = BUILD / "culprit-server"
WORKER = BUILD / "culprit-worker"
CULPRIT = BUILD / "culprit"
SLOW = os.environ.get("CULPRIT_SLOW_TESTS") == "1"
PATIENCE = 120
# Benches turn it off, since it takes time.
CHECK_ANSWERS = os.environ.get("CULPRIT_CHECK_ANSWERS") != "0"
LOG = "nvlink error   : Undefined reference to '_Z5scalef' in 'main.o'\n"
SANITIZER_REPORT = re.compile(r"ERROR: \w+Sanitizer|runtime error:|-CRITICAL \*\*")


def enter(manager, add_cleanup):
    stack = contextlib.ExitStack()
    add_cleanup(stack.close)
    return stack.enter_context(manager)


# Ubuntu 22.04 has Python 3.10, which lacks these two.
if not hasattr(unittest.TestCase, "enterContext"):
    unittest.TestCase.enterContext = lambda test, manager: enter(manager, test.addCleanup)
    unittest.TestCase.enterClassContext = classmethod(lambda cls, manager: enter(manager, cls.addClassCleanup))


def wait_for(condition, what="the condition", seconds=PATIENCE):
    """Returns the first true value of condition()."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(0.02)
    return value


def query(data, sql):
    with contextlib.closing(sqlite3.connect(Path(data) / "culprit.db", timeout=PATIENCE, isolation_level=None)) as database:
        return database.execute(sql).fetchall()


def as_bytes(content):
    if isinstance(content, Path):
        return content.read_bytes()
    return content if isinstance(content, bytes) else str(content).encode()


def multipart(log=None, files=None, **fields):
    """The body and headers of a submission. Contents are bytes, text or a Path; `files` is a dict or pairs."""
    parts = [(name, None, value) for name, value in fields.items() if value is not None]
    parts += [("log", "build.log", log)] if log is not None else []
    parts += [("file", name, content) for name, content in (files.items() if isinstance(files, dict) else files or [])]
    boundary = uuid.uuid4().hex
    pieces = []
    for field, name, content in parts:
        head = f'--{boundary}\r\nContent-Disposition: form-data; name="{field}"'
        if name is not None:
            head += '; filename="%s"' % name.replace('"', "%22").replace("\r", "%0D").replace("\n", "%0A")
        pieces += [head.encode(errors="surrogateescape"), b"\r\n\r\n", as_bytes(content), b"\r\n"]
    pieces.append(f"--{boundary}--\r\n".encode())
    return b"".join(pieces), {"Content-Type": f"multipart/form-data; boundary={boundary}"}


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    def json(self):
        return json.loads(self.body)

    def expect(self, *statuses):
        if self.status not in statuses:
            raise AssertionError(f"wanted {statuses}, got {self.status}: {self.body[:2000]!r}")
        return self


class Client:
    """Sends requests with one token, or none. Redirects are not followed."""

    def __init__(self, url, token=None, tls=None):
        self.url = url
        self.token = token
        self.tls = tls

    def with_token(self, token):
        return Client(self.url, token, self.tls)

    def connect(self):
        address = urllib.parse.urlsplit(self.url)
        if address.scheme == "https":
            context = self.tls or ssl.create_default_context()
            return http.client.HTTPSConnection(address.netloc, timeout=PATIENCE, context=context)
        return http.client.HTTPConnection(address.netloc, timeout=PATIENCE)

    def request(self, method, path, body=None, headers=None, json_body=None, form=None):
        """`path` may be a whole address that the server gave out."""
        headers = dict(headers or {})
        if self.token:
            headers.setdefault("Authorization", f"Bearer {self.token}")
        if json_body is not None:
            body, headers["Content-Type"] = json.dumps(json_body), "application/json"
        if form is not None:
            body, headers["Content-Type"] = urllib.parse.urlencode(form), "application/x-www-form-urlencoded"
        connection = self.connect()
        try:
            connection.request(method, path.removeprefix(self.url), body.encode() if isinstance(body, str) else body,
                               headers)
            response = connection.getresponse()
            reply = Reply(response.status, response.headers, response.read())
        finally:
            connection.close()
        found = CHECK_ANSWERS and openapi.disagreements(method, path, reply)
        if found:
            raise AssertionError(f"{method} {path} disagrees with schema/openapi.json: {'; '.join(found[:10])}")
        return reply

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def post(self, path, body=None, headers=None, **options):
        return self.request("POST", path, body, headers, **options)

    def delete(self, path, **options):
        return self.request("DELETE", path, **options)

    def build(self, build_id):
        return self.get(f"/api/v1/builds/{build_id}").expect(200, 202).json()

    def enqueue(self, log=None, files=None, **fields):
        """Submits a build, and returns it at once."""
        return self.post("/api/v1/builds", *multipart(log, files, **fields)).expect(200, 202).json()

    def finish(self, build, seconds=600):
        """Returns the build once it has ended."""
        deadline = time.monotonic() + seconds
        while build["state"] in ("queued", "running"):
            if time.monotonic() > deadline:
                raise AssertionError(f"the build did not end: {build}")
            build = self.get(f"/api/v1/builds/{build['id']}?wait=30").expect(200, 202).json()
        return build

    def submit(self, log=None, files=None, **fields):
        """Submits a build, and returns it once it has ended."""
        reply = self.post("/api/v1/builds?wait=30", *multipart(log, files, **fields))
        return self.finish(reply.expect(200, 202).json())

    def workers(self):
        return self.get("/api/v1/workers").expect(200).json()["workers"]


def environment(extra=None):
    inherited = {name: value for name, value in os.environ.items() if name not in ("CULPRIT_TOKEN", "CULPRIT_SERVER")}
    return {**inherited, **{name: str(value) for name, value in (extra or {}).items()}}


def run_server(*arguments, env=None):
    """Runs a command of culprit-server to its end."""
    return subprocess.run([SERVER, *map(str, arguments)], capture_output=True, text=True, env=environment(env),
                          timeout=PATIENCE)


class Program:
    """A process whose standard error is kept. Leaving its `with` block fails if it crashed or a sanitizer spoke."""

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="culprit-test-"))
        self.process = None

    def spawn(self, command, env):
        with open(self.folder / "stderr", "ab") as stderr:
            self.process = subprocess.Popen([str(word) for word in command], stdin=subprocess.DEVNULL,
                                            stdout=subprocess.PIPE, stderr=stderr, env=environment(env))

    def journal(self):
        return (self.folder / "stderr").read_text(errors="replace")

    def stop(self, how=signal.SIGINT):
        """Returns the exit status. To a server, SIGINT means at once and SIGTERM after its running jobs."""
        process, self.process = self.process, None
        if process is None:
            return 0
        process.send_signal(how)
        try:
            return process.wait(PATIENCE)
        finally:
            process.kill()
            process.stdout.close()

    def kill(self):
        self.stop(signal.SIGKILL)

    def close(self):
        try:
            status = self.stop()
            journal = self.journal()
            if report := SANITIZER_REPORT.search(journal):
                raise AssertionError(journal[report.start():][:8000])
            if status not in (0, -signal.SIGINT):
                raise AssertionError(f"it ended with status {status}:\n{journal[-4000:]}")
        finally:
            shutil.rmtree(self.folder, ignore_errors=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


class Server(Client, Program):
    """culprit-server on a free port of loopback. Its local workers inherit `env`."""

    def __init__(self, *flags, workers=1, env=None, data=None, program=SERVER, wrapper=()):
        Client.__init__(self, None)
        Program.__init__(self)
        self.data = Path(data) if data else self.folder / "data"
        self.flags = ["--data", self.data, "--workers", workers, *flags]
        self.env = env
        self.command = [*wrapper, program]
        self.port = 0
        self.start()

    def start(self):
        """After stop() or kill(), starts it again on the same port and data."""
        self.spawn([*self.command, "--listen", f"127.0.0.1:{self.port}", *self.flags], self.env)
        line = self.process.stdout.readline().decode()
        if not line.startswith("listening on "):
            self.kill()
            raise AssertionError(f"the server did not start:\n{self.journal()[-4000:]}")
        self.url = line.split()[2]
        self.port = urllib.parse.urlsplit(self.url).port

    def create_token(self, role, name=None):
        """Returns the secret. From now on the server asks for tokens: set server.token, or use with_token."""
        made = run_server("--data", self.data, "token", "create", role, name or role)
        if made.returncode != 0:
            raise AssertionError(made.stderr)
        return made.stdout.strip()

    def local_workers(self):
        """Their process ids."""
        found = subprocess.run(["ps", "-o", "pid=,comm=", "--ppid", str(self.process.pid)], capture_output=True,
                               text=True)
        return [int(line.split()[0]) for line in found.stdout.splitlines() if line.endswith(" culprit-worker")]


class Worker(Program):
    """A culprit-worker that is not one of the server's own."""

    def __init__(self, server, *flags, token=None, env=None):
        super().__init__()
        variables = {"CULPRIT_TOKEN": token} if token else {}
        self.spawn([WORKER, "--server", server.url, *flags], {**variables, **(env or {})})


def certificate(folder):
    """A self-signed certificate for 127.0.0.1, and its key."""
    cert, key = Path(folder, "cert.pem"), Path(folder, "key.pem")
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test".split()
    subprocess.run(["openssl", *request, "-addext", "subjectAltName=IP:127.0.0.1", "-out", cert, "-keyout", key],
                   check=True, capture_output=True)
    return cert, key


def verdict(cause="rdc-missing", proof="guessed", summary="scale(float) is not defined.", **members):
    """A verdict in the worker protocol's form."""
    finding = {"cause": cause, "summary": summary, "advice": "Compile with `-rdc=true`.", "line": 1,
               "message": LOG.strip(), "symbols": [{"name": "_Z5scalef", "demangled": "scale(float)"}]}
    return {"proof": proof, "findings": [finding], **members}


class ScriptedWorker:
    """The worker's side of docs/internals/worker-protocol.md, one request at a time, for tests of the server alone."""

    def __init__(self, client, name="scripted", token=None, **has):
        self.server = client
        self.client = client.with_token(token or client.token)
        self.has = {"worker": name, "version": "1", **has}

    def claim(self, lane="triage", wait=0):
        """The job, or None."""
        reply = self.client.post(f"/api/v1/worker/claim?wait={wait}", json_body={**self.has, "lane": lane})
        return reply.json() if reply.expect(200, 204).status == 200 else None

    def call(self, method, job, action, **options):
        return self.client.request(method, f"/api/v1/worker/jobs/{job['id']}/{action}",
                                   headers={"Culprit-Lease": job["lease"]}, **options)

    def download(self, job, position=0):
        return self.call("GET", job, f"uploads/{position}")

    def heartbeat(self, job, **progress):
        return self.call("POST", job, "heartbeat", json_body=progress)

    def conclude(self, job, log=None, **conclusion):
        conclusion = conclusion or {"verdict": verdict()}
        reply = self.call("POST", job, "conclusion", json_body={**conclusion, "log_follows": log is not None})
        if log is not None and reply.status == 204:
            self.call("PUT", job, "log", body=log).expect(204)
        return reply

    def diagnose(self, result=None, fingerprint=None, terms=(), log=LOG, files=None, **fields):
        """Submits a build, gives it that verdict unless it is reused, and returns it. The queue must be empty."""
        build = self.server.enqueue(log, files, **fields)
        if job := self.claim():
            self.conclude(job, log, verdict=result or verdict(), fingerprint=fingerprint, terms=list(terms)).expect(204)
        return self.server.build(build["id"])
