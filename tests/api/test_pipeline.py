"""The pipeline, through a real server and worker. Most projects are plain C, whose builds are quick."""
import unittest

import harness
import projects
from projects import Project, causes, codes

SOURCES = {"main.c": "int answer(void);\nint main(void) { return answer(); }\n", "answer.c": "int answer(void) { return 0; }\n"}
LIBRARY_FIRST = """app: main.o libanswer.a
\tgcc -L. -lanswer main.o -o app
libanswer.a: answer.o
\tar rcs $@ $^
"""
ORDER_LOG = """gcc -L. -lanswer main.o -o app
/usr/bin/ld: main.o: in function `main':
main.c:(.text+0x5): undefined reference to `answer'
collect2: error: ld returned 1 exit status
"""
PASSING = {**SOURCES, "Makefile": "app: main.o answer.o\n\tgcc $^ -o $@\n"}
MISORDERED = {**SOURCES, "Makefile": LIBRARY_FIRST}


class Pipeline(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = cls.enterClassContext(harness.Server())

    def project(self, files):
        return self.enterContext(Project(files))

    @projects.needs_nvcc
    def test_stacked_faults_are_mended_and_each_is_reported(self):
        project, case = projects.case("trafficsim")
        self.enterContext(project)
        build = project.submit(self.server, build=case["build"])
        self.assertEqual(causes(build), ["arch-unsupported", "rdc-missing"])
        self.assertIn(build["verdict"]["proof"], ("linked", "ran"))
        self.assertEqual(build["verdict"]["trials"][0]["outcome"], "progressed")
        project.apply(self.server, build)
        project.check("make")

    def test_patch_and_script_both_work_without_a_build_field(self):
        build = self.project(MISORDERED).submit(self.server, top="answer-1.0")
        self.assertEqual(causes(build), ["library-order"])
        self.assertIsNone(build["verdict"]["fix"]["build"])
        patched, scripted = self.project(MISORDERED), self.project(MISORDERED)
        patched.apply(self.server, build)
        patched.check("make && ./app")
        scripted.run_script(build)
        scripted.check("./app")

    def test_bytes_that_are_not_text_survive_in_patch_and_script(self):
        files = {**SOURCES, "my rules/Makefile": b"# caf\xe9\nVPATH = ..\n" + LIBRARY_FIRST.encode()}
        build = self.project(files).submit(self.server)
        self.assertIsNone(build["verdict"]["fix"]["patch"])
        patched, scripted = self.project(files), self.project(files)
        patched.apply(self.server, build)
        scripted.run_script(build)
        scripted.check("'./my rules/app'")
        self.assertEqual(*((project.path / "my rules/Makefile").read_bytes() for project in (patched, scripted)))

    def test_a_link_only_fix_compiles_nothing_again(self):
        # The time of each real compile of main.c ends up in its object, and the link prints it.
        files = {**MISORDERED, "main.c": SOURCES["main.c"] + 'const char *made = "made " __TIME__;\n'}
        # A source that is written just before its compile, as CMake does, has not changed during it.
        line = "touch main.c && test -f main.c && echo >> main.c && gcc -c main.c && sleep 1.1 && grep -ao 'made [0-9:]*' main.o && make"
        build = self.project(files).submit(self.server, build=line)
        first = self.server.get(f"/api/v1/builds/{build['id']}/log?wait=60").expect(200).text
        made = [line for line in build["verdict"]["trials"][-1]["output"].splitlines() if line.startswith("made ")]
        self.assertEqual(len(made), 1)
        self.assertIn(made[0], first)

    def test_a_build_that_only_works_step_by_step_passes(self):
        makefile = "app: header main.o answer.o\n\tgcc main.o answer.o -o $@\nCFLAGS = -Imade\n" \
                   "header:\n\tsleep 0.5; mkdir made; echo > made/made.h\n"
        files = {**SOURCES, "main.c": '#include "made.h"\n' + SOURCES["main.c"], "Makefile": makefile}
        self.assertEqual(causes(self.project(files).submit(self.server)), ["no-failure"])

    def test_a_compile_is_made_again_when_a_header_changes(self):
        files = {**PASSING, "main.c": '#include "a.h"\n' + SOURCES["main.c"], "a.h": ""}
        build = self.project(files).submit(self.server, build="make && echo 'int;;(' > a.h && rm main.o && make")
        self.assertEqual(causes(build), ["not-gpu-related"])

    def test_a_build_system_without_an_applier_gets_a_script(self):
        files = {**SOURCES, "build.pl": "mkdir 'out'; open(my $h, '>', 'out/made.h'); print $h \"/* made */\\n\"; close $h;\n"
                 "for (['gcc', '-include', 'out/made.h', '-c', 'main.c', '-o', 'out/main.o'], ['gcc', '-c', 'answer.c'],\n"
                 "     ['ar', 'rcs', 'libanswer.a', 'answer.o'], ['gcc', 'libanswer.a', 'out/main.o', '-o', 'app'],\n"
                 "     ['gcc', 'out/main.o', 'answer.o', '-o', 'second']) { system(@$_) == 0 or exit 1 }\n"}
        project = self.project(files)
        build = project.submit(self.server, build="perl build.pl")
        self.assertEqual(causes(build), ["library-order"])
        self.assertIsNone(build["verdict"]["fix"]["patch"])
        self.assertIn("no-applier", codes(build))
        project.run_script(build)
        project.check("./app && ./second")

    def test_a_script_that_exits_0_after_a_failed_link_has_failed(self):
        build = self.project(MISORDERED).submit(self.server, build="make 2>&1 | cat")
        self.assertEqual(causes(build), ["library-order"])

    def test_a_loop_that_exits_0_after_a_failed_folder_has_failed(self):
        files = {f"{folder}/{name}": text for folder, part in (("bad", MISORDERED), ("good", PASSING))
                 for name, text in part.items()}
        project = self.project({**files, "Makefile": "all:\n\tfor d in bad good; do $(MAKE) -C $$d; done\n"})
        build = project.submit(self.server)
        self.assertEqual(causes(build), ["library-order"])
        project.apply(self.server, build)
        project.check("make && bad/app")

    def test_a_quiet_probe_that_fails_is_no_failure(self):
        line = "gcc main.c -lfrobnicate -o probe 2>/dev/null; make"
        self.assertEqual(causes(self.project(PASSING).submit(self.server, build=line)), ["no-failure"])

    def test_a_build_that_passes_has_no_fix_and_no_failure(self):
        build = self.project(PASSING).submit(self.server)
        self.assertEqual((causes(build), build["verdict"]["proof"]), (["no-failure"], "inspected"))
        self.assertIsNone(build["verdict"]["fix"])
        self.assertIsNone(build["failure"])

    def test_a_makefile_still_finds_its_own_folder(self):
        makefile = "HERE := $(dir $(firstword $(MAKEFILE_LIST)))\napp:\n\tgcc $(HERE)main.c $(HERE)answer.c -o $@\n%:\n\tfalse\n"
        build = self.project({**SOURCES, "Makefile": makefile + "Makefile: ;\n"}).submit(self.server)
        self.assertEqual(causes(build), ["no-failure"])

    def test_a_stale_object_is_the_cause_where_a_clean_build_passes(self):
        project = self.project({**PASSING, "answer.c": "int question(void) { return 0; }\n"})
        project.check("make answer.o")
        project.write(SOURCES)
        project.check("touch -d '-1 hour' answer.c")
        build = project.submit(self.server, build="make")
        self.assertEqual(causes(build), ["stale-build"])
        project.check(build["verdict"]["fix"]["build"])

    def test_a_cmake_cache_of_another_machine_is_set_aside(self):
        project = self.project({**SOURCES, "CMakeLists.txt": "cmake_minimum_required(VERSION 3.10)\nproject(answer C)\n"
                                "add_executable(app main.c answer.c)\n"})
        project.check("cmake -S . -B out")
        self.assertEqual(causes(project.submit(self.server, build="cmake --build out")), ["no-failure"])

    def test_a_build_folder_that_was_not_uploaded_is_made_or_else_named(self):
        project = self.project({**SOURCES, "Makefile": "VPATH = ..\n" + LIBRARY_FIRST})
        build = project.submit(self.server, directory="out", build="make -f ../Makefile")
        self.assertEqual(causes(build), ["library-order"])
        project.run_script(build)
        project.check("out/app")
        build = self.project(PASSING).submit(self.server, directory="nope", build="make")
        self.assertIn("`nope`", build["verdict"]["findings"][0]["summary"])

    def test_a_library_function_that_is_declared_by_hand_is_not_missing_code(self):
        files = {"main.c": "double cos(double);\nint main(int n, char **v) { return cos(n); }\n"}
        self.assertEqual(causes(self.project(files).submit(self.server, build="gcc main.c")), ["not-gpu-related"])

    def test_lines_count_in_the_users_log(self):
        build = self.project(MISORDERED).submit(self.server, log="one\ntwo\n" + ORDER_LOG)
        self.assertEqual((causes(build), build["verdict"]["findings"][0]["line"]), (["library-order"], 5))
        self.assertIsNotNone(build["verdict"]["fix"])

    def test_a_failure_that_does_not_happen_here_is_diagnosed_from_the_log(self):
        build = self.project(PASSING).submit(self.server, log="nvcc fatal   : Unsupported gpu architecture 'compute_35'\n")
        self.assertEqual((causes(build), build["verdict"]["proof"]), (["arch-unsupported"], "guessed"))
        self.assertIn("not-reproduced", codes(build))

    def test_what_the_worker_lacks_is_a_limit_and_not_the_users_fault(self):
        for code, files in {
            "missing-program": {"Makefile": "app:\n\tfrobcc main.c -o app\n"},
            "missing-library": {"Makefile": "app:\n\tgcc main.c answer.c -lnetfrob -o app\n"},
            "missing-header": {**PASSING, "main.c": "#include <frobnicate.h>\n"},
        }.items():
            with self.subTest(code):
                build = self.project({**SOURCES, **files}).submit(self.server)
                self.assertIn(code, codes(build))
                self.assertEqual(causes(build), ["unknown"])
                self.assertIsNone(build["verdict"]["fix"])

    def test_a_part_that_the_workers_toolchain_lacks_is_a_limit(self):
        complaint = "clang: error: No library 'libomptarget-nvptx-sm_90.bc' found in the default clang lib directory"
        build = self.project({**SOURCES, "Makefile": f'app:\n\t@echo "{complaint}" >&2; exit 1\n'}).submit(self.server)
        self.assertEqual(causes(build), ["toolkit-incomplete"])
        self.assertIn("missing-compiler", codes(build))
        self.assertIn("log", codes(build, "wanted"))

    @projects.needs_nvcc
    def test_an_edit_that_the_build_does_not_compile_is_named_as_unproven(self):
        wait = "inline void wait_for_gpu() { cudaThreadSynchronize(); }\n"
        files = {"main.cu": '#include "wait.cuh"\n__global__ void step() {}\n'
                            "int main() { step<<<1, 1>>>(); wait_for_gpu(); cudaThreadSynchronize(); }\n",
                 "wait.cuh": wait, "Makefile": "app:\n\tnvcc -arch=sm_90 main.cu -o app\n"}
        self.assertNotIn("edit-not-built", codes(self.project(files).submit(self.server)))
        verdict = self.project({**files, "spare.cu": wait, "build/lib/copy.cu": wait}).submit(self.server)["verdict"]
        self.assertIn("spare.cu", verdict["fix"]["patch"])
        self.assertNotIn("copy.cu", verdict["fix"]["patch"])
        (text,) = [limit["text"] for limit in verdict["limits"] if limit["code"] == "edit-not-built"]
        self.assertIn("edits `spare.cu`, which", text)

    def test_a_header_of_the_projects_own_that_is_missing_keeps_its_cause(self):
        build = self.project({**PASSING, "main.c": '#include "anwser.h"\n'}).submit(self.server)
        self.assertEqual(causes(build), ["not-gpu-related"])
        self.assertIn("missing-header", codes(build))
        self.assertIn("build", codes(build, "wanted"))

    def test_an_object_that_the_build_cannot_make_again_is_no_leftover(self):
        project = self.project({"main.c": SOURCES["main.c"], "attic/answer.c": SOURCES["answer.c"],
                                "Makefile": PASSING["Makefile"]})
        project.check("gcc -c attic/answer.c")
        self.assertEqual(causes(project.submit(self.server)), ["no-failure"])

    def test_the_users_log_stands_in_where_the_worker_lacks_the_compiler(self):
        build = self.project({**SOURCES, "Makefile": "app:\n\tnvc++ -acc main.c\n"}).submit(
            self.server, log="ptxas fatal   : Unresolved extern function '_Z5scalef'\n")
        self.assertEqual((causes(build), build["verdict"]["proof"]), (["rdc-missing"], "guessed"))
        self.assertIn("missing-program", codes(build))

    @projects.needs_nvcc
    def test_a_toolkit_that_the_worker_lacks_is_named(self):
        build = self.project(PASSING).submit(self.server, toolkit="7.5")
        self.assertIn("other-toolkit", codes(build))


class Budget(unittest.TestCase):
    def test_the_search_ends_with_the_faults_found_so_far(self):
        makefile = LIBRARY_FIRST.replace("app: main.o libanswer.a", "all: app twin\napp: main.o libanswer.a")
        files = {**SOURCES, "Makefile": makefile + "twin: main.o answer.o\n\tgcc main.o -o twin\n"}
        with harness.Server(env={"CULPRIT_BUDGET_TRIALS": 1}) as server, Project(files) as project:
            build = project.submit(server)
        self.assertEqual(causes(build), ["library-order", "input-not-linked"])
        self.assertEqual((build["verdict"]["proof"], build["verdict"]["fix"]), ("inspected", None))
        self.assertIn("budget", codes(build))


if __name__ == "__main__":
    unittest.main()
