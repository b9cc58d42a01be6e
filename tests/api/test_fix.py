"""`culprit fix`, on an overlay and on copies. Most projects are C, since the way is the same and C builds fast."""
import json
import os
import pty
import re
import shlex
import shutil
import signal
import subprocess
import unittest

import harness
import projects
from projects import Project, causes, codes

FIX = f"{harness.CULPRIT} fix"
FILES = {"main.c": "int answer(void);\nint main(void) { return answer(); }\n", "answer.c": "int answer(void) { return 0; }\n",
         "Makefile": "OBJECTS = main.o\napp: $(OBJECTS)\n\t$(CC) $^ -o $@\n"}
CUDA = {"twice.cu": "__device__ int twice(int x) { return 2 * x; }\n",
        "main.cu": "extern __device__ int twice(int);\n__global__ void k(int *p) { *p = twice(*p); }\nint main() { k<<<1, 1>>>(0); }\n"}


def snapshot(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


class Base(unittest.TestCase):
    options = ""

    def project(self, files=FILES, **more):
        return self.enterContext(Project({**files, **more}))

    def fix(self, project, words, status, before=""):
        """The build as JSON."""
        result = project.shell(f"{before} {FIX} {self.options} --json ../build.json {words}")
        self.output = result.stdout.decode()
        self.assertEqual(result.returncode, status, self.output)
        return json.loads((project.path.parent / "build.json").read_text())


class OnAnOverlay(Base):
    def test_trials_change_nothing_and_apply_makes_the_build_pass(self):
        project = self.project()
        project.shell("make")
        before = snapshot(project.path)
        build = self.fix(project, "--patch ../fix.patch make", 1)
        self.assertEqual((causes(build), build["proof"]), (["input-not-linked"], "linked"))
        self.assertIn("+OBJECTS = main.o answer.o", self.output)
        self.assertEqual(snapshot(project.path), before)
        self.assertEqual((project.path.parent / "fix.patch").read_text(), build["verdict"]["fix"]["patch"])
        self.fix(project, "--apply make", 0)
        project.check("make -q && ./app")
        self.assertEqual(snapshot(project.path)[project.path / "main.o"], before[project.path / "main.o"])

    def test_a_cmake_folder_that_names_the_real_path_is_not_written(self):
        project = self.project(**{"CMakeLists.txt": "cmake_minimum_required(VERSION 3.13)\nproject(p C)\nadd_executable(app main.c)\n"})
        project.shell("rm Makefile; cmake -B build && cmake --build build; cp -a build ../earlier")
        self.fix(project, "cmake --build build", 1)
        project.check("diff -r -x progress.marks -x '*.make' -x '*.internal' -x Progress build ../earlier")
        self.fix(project, "--apply cmake --build build", 0)

    def test_a_flag_of_a_library_that_only_a_sub_make_builds_is_mended(self):
        project = self.project({"lib/count.c": "int count;\nint next(void) { return ++count; }\n",
                                "lib/Makefile": "CFLAGS = -fno-pic\nlibcount.a: count.o\n\t$(AR) rc $@ $^\n\tranlib $@\n",
                                "top.c": "int next(void);\nint top(void) { return next(); }\n",
                                "Makefile": "libtop.so: lib/libcount.a\n\t$(CC) -shared -fPIC top.c $^ -o $@\nlib/libcount.a:\n\t$(MAKE) -C lib\n"})
        project.shell("make")
        self.assertEqual(causes(self.fix(project, "--apply make", 0)), ["not-pic"])

    def test_an_install_step_writes_nothing_outside(self):
        project = self.project(Makefile=FILES["Makefile"] + "install: app\n\tinstall -D app $(DESTDIR)$(PREFIX)/bin/app\n")
        outside = project.path.parent / "outside"
        outside.mkdir()
        self.assertEqual(self.fix(project, f"make install PREFIX={outside}", 1)["proof"], "linked")
        self.assertEqual(list(outside.iterdir()), [])

    def test_a_step_that_writes_outside_unasked_is_held_back(self):
        project = self.project()
        outside = project.path.parent / "outside"
        outside.mkdir()
        result = project.shell(f"{FIX} {self.options} 'make && cp app {outside}/app'")
        self.assertEqual(list(outside.iterdir()), [])
        self.assertRegex(result.stdout.decode(), r"answer\.o|outside the")

    @projects.needs_nvcc
    def test_a_change_of_flags_removes_the_objects_that_it_outdates(self):
        makefile = "app: main.o twice.o host.o\n\tnvcc -arch=sm_90 $^ -o $@\n%.o: %.cu\n\tnvcc -arch=sm_90 -c $<\n"
        project = self.project(CUDA, **{"Makefile": makefile, "host.c": "int host;\n", "twice.cu": CUDA["twice.cu"]})
        build = self.fix(project, "--apply --arch 9.0 make -k", 0)
        self.assertEqual(causes(build), ["rdc-missing"])
        self.assertEqual([name for name in build["verdict"]["fix"]["stale"] if name.endswith(".o")], ["twice.o"])

    @projects.needs_nvcc
    def test_an_old_object_that_was_checked_in_brings_no_needless_flag(self):
        makefile = "app: main.o\n\tnvcc main.o -o $@\nmain.o: main.cu\n\tnvcc -c main.cu\n"
        project = self.project({"Makefile": makefile, "main.cu": "int main() {}\n",
                                "old.c": "int cudaConfigureCall();\nint table[9];\nint main(int n) { return table[n] + cudaConfigureCall(); }\n"})
        project.check("cc -O2 -fno-pie -c old.c -o main.o && rm old.c")
        verdict = self.fix(project, "make", 1)["verdict"]
        self.assertEqual([finding["cause"] for finding in verdict["findings"]], ["stale-build"])
        self.assertIsNone(verdict["fix"]["patch"])


class OnCopies(OnAnOverlay):
    options = "--copy"


class Contract(Base):
    @projects.needs_nvcc
    def test_a_variable_for_the_toolkits_version_gets_the_installed_one(self):
        stem, dash, version = os.path.realpath("/usr/local/cuda").rpartition("-")
        if not dash:
            self.skipTest("the toolkit's folder names no version")
        project = self.project({"main.c": "#include <cuda.h>\n", "Makefile": f"KIT = 7.0\nCFLAGS = -I{stem}-$(KIT)/include\nmain.o:\n"})
        self.assertIn(f"-KIT = 7.0\n+KIT = {version}\n", self.fix(project, "make", 1)["verdict"]["fix"]["patch"])

    @projects.needs_nvcc
    def test_a_program_that_is_linked_above_the_project_is_mended(self):
        project = self.project({"main.cu": "__global__ void k() {}\nint main() { k<<<1, 1>>>(); cudaThreadSynchronize(); }\n",
                                "Makefile": "../app: main.o\n\tnvcc -arch=sm_90 $< -o $@\nmain.o: main.cu\n\tnvcc -arch=sm_90 -c $<\n"})
        build = self.fix(project, "--arch sm_90 make", 1)
        self.assertEqual((causes(build), build["proof"]), (["api-removed"], "linked"))
        self.assertFalse((project.path.parent / "app").exists())

    def test_exit_statuses(self):
        self.assertEqual(causes(self.fix(self.project(), "cc main.c answer.c", 0)), ["no-failure"])
        self.assertEqual(self.output, "")
        self.assertIsNone(self.fix(self.project(**{"answer.c": ""}), "make", 2)["verdict"]["fix"])
        self.fix(self.project(**{"answer.c": ""}), "'make 2>&1 | tee log'", 2)
        for words in "", "--arch sm_900 make", "--nonsense make":
            self.assertEqual(self.project().shell(f"{FIX} {words}").returncode, 64)
        self.assertIn("Examples:", self.project().check(f"{FIX} --help"))

    def test_json_alone_goes_to_standard_output(self):
        result = self.project().shell(f"{FIX} --json - make 2> /dev/null")
        self.assertEqual(json.loads(result.stdout)["cause"], "input-not-linked")

    def test_without_fix_it_is_the_capture_script(self):
        self.assertEqual(self.project().shell(f"{harness.CULPRIT} 'exit 7'").returncode, 7)

    def test_a_command_that_reaches_elsewhere_is_not_repeated(self):
        build = self.fix(self.project(), "'make && scp app nowhere:'", 2)
        self.assertIn("reaches-outside", codes(build))

    @projects.needs_nvcc
    def test_an_exported_variable_is_mended_in_the_command(self):
        project = self.project({"a.cu": "__global__ void k() {}\nint main() { k<<<1, 1>>>(); }\n",
                                "Makefile": "SM ?= 90\napp:\n\tnvcc -arch=sm_$(SM) a.cu -o $@\n"})
        fix = self.fix(project, "--arch sm_90 make", 1, before="SM=13")["verdict"]["fix"]
        self.assertIsNone(fix["patch"])
        self.assertIn("SM=", fix["build"])

    def start_slow_trial(self):
        """A search whose passing trial waits for the file `go`."""
        project = self.project()
        wait = f"test ! -s app || until test -e {project.path.parent}/go; do sleep 0.1; done"
        process = subprocess.Popen([harness.CULPRIT, "fix", "--apply", f"make && {{ {wait}; }}"], cwd=project.path, text=True,
                                   stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, env=projects.environment())
        self.addCleanup(process.kill)
        next(line for line in process.stderr if "Trying" in line)
        return project, process

    def test_an_interrupt_ends_with_the_verdict_so_far(self):
        _, process = self.start_slow_trial()
        process.send_signal(signal.SIGINT)
        self.assertRegex(process.communicate(timeout=harness.PATIENCE)[1], r"input-not-linked[\s\S]*interrupted")
        self.assertEqual(process.returncode, 2)

    def test_a_file_that_changed_meanwhile_is_refused(self):
        project, process = self.start_slow_trial()
        project.check("echo >> Makefile && touch ../go")
        self.assertIn("Makefile changed during the search", process.communicate(timeout=harness.PATIENCE)[1])
        self.assertNotIn("answer.o", (project.path / "Makefile").read_text())

    def test_a_terminal_gets_colours_unless_it_declines(self):
        for no_colour in "", "1":
            ours, theirs = pty.openpty()
            subprocess.run([harness.CULPRIT, "fix", "make"], cwd=self.project().path, stdout=theirs, stderr=theirs,
                           env={**projects.environment(), "TERM": "xterm", "NO_COLOR": no_colour})
            shown = os.read(ours, 1 << 16).decode()
            os.close(ours), os.close(theirs)
            self.assertRegex(shown, r"culprit: 0:\d\d ")
            self.assertEqual(bool(re.search(r"\x1b\[32m *\+OBJECTS", shown)), not no_colour)


class WithATeam(Base):
    def test_the_verdict_is_stored_and_learnt_from_and_notes_come_back(self):
        with harness.Server() as server:
            project = self.project()
            build = self.fix(project, "--project p make", 1, before=f"CULPRIT={server.url}")
            stored = server.build(build["id"])
            self.assertEqual((stored["proof"], stored["verdict"]["local"]), ("linked", True))
            self.assertEqual([upload["field"] for upload in server.get(f"/api/v1/builds/{build['id']}/uploads").json()["uploads"]], ["log"])
            later = server.submit(project.shell("make").stdout, project="p")
            self.assertEqual(later["verdict"]["known"]["build"], build["id"])
            server.post(f"/api/v1/failures/{build['failure']['id']}/notes", json_body={"body": "Ask the solver team."})
            self.fix(project, "--project p make", 1, before=f"CULPRIT={server.url}")
            self.assertIn("Ask the solver team.", self.output)

    def test_the_teams_rules_apply(self):
        with harness.Server() as server:
            rule = {"id": "r", "pattern": "no seat", "cause": "toolkit-incomplete", "advice": "Wait for one.", "author": "qa",
                    "created": "2026-01-01T00:00:00Z"}
            server.post("/api/v1/knowledge", json_body={"version": 1, "rules": [rule]}).expect(200)
            self.fix(self.project(), "'echo no seat; exit 1'", 2, before=f"CULPRIT={server.url}")
            self.assertIn("Wait for one.", self.output)

    def test_a_server_that_is_down_changes_nothing_but_a_line(self):
        with harness.Server(workers=0) as server:
            url = server.url
        self.assertEqual(self.fix(self.project(), "make", 1, before=f"CULPRIT={url}")["proof"], "linked")
        self.assertEqual(self.output.count(url), 1)

    def test_the_mended_program_is_sent_to_be_run(self):
        with harness.Server() as server:
            build = self.fix(self.project(), "--send objects --run ./app make", 1, before=f"CULPRIT={server.url}")
            archive = server.get(f"/api/v1/builds/{build['id']}/uploads/1").expect(200).body
            self.assertEqual(subprocess.run(["tar", "-tz"], input=archive, capture_output=True).stdout, b"./app\n")

    @unittest.skipUnless(shutil.which("patchelf"), "needs patchelf")
    @projects.slow
    def test_a_job_with_only_curl_gets_the_program_and_ends_with_the_builds_status(self):
        project = self.project()
        bundle = project.path.parent / "bundle.tar.gz"
        subprocess.run(["mk/dist.sh", harness.BUILD, bundle], cwd=harness.ROOT, check=True, capture_output=True)
        with harness.Server("--bundle", bundle) as server:
            script = server.get("/capture.sh").text
            result = project.shell(f"sh -c {shlex.quote(script)} culprit --fix 'make || exit 9'")
            self.assertEqual(result.returncode, 9)
            self.assertIn(b"+OBJECTS = main.o answer.o", result.stdout)
            forged = re.sub("SHA256='.", "SHA256='x", script)
            result = project.shell(f"sh -c {shlex.quote(forged)} culprit --fix 'make || exit 9'")
            self.assertEqual(result.returncode, 9)
            self.assertIn(b"expected hash", result.stdout)


if __name__ == "__main__":
    unittest.main()
