/* Suppose that an upload has taken its analyst over. Here the pipeline is such an analyst, in the real sandbox. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/unit/support/sandboxes.h"
#include "worker/analyst/analyst.h"
#include "worker/analyst/runner.h"
#include "worker/pipeline.h"
#include "worker/supervisor/job/analysis.h"

static Site *site;

/* The analyst's side. The job's `run` names a misdeed, and its `build` a command to run. */

static Conclusion *claim_matched(const char *summary)
{
    Conclusion *conclusion = record_new(&conclusion_type);
    Verdict *verdict = conclusion->verdict = record_new(&verdict_type);
    Finding *finding = finding_new(CAUSE_UNKNOWN);
    Trial *trial = record_new(&trial_type);
    finding->summary = g_strdup(summary);
    trial->outcome = OUTCOME_MATCHED;
    g_ptr_array_add(verdict->findings, finding);
    g_ptr_array_add(verdict->trials, trial);
    verdict->proof = PROOF_MATCHED;
    verdict->fix = record_new(&fix_type);
    verdict->gpu_run = record_new(&gpu_run_type);
    return conclusion;
}

static void leave_traces(void)
{
    g_file_set_contents("/dev/shm/trace", "", 0, NULL);
    g_file_set_contents(CHANNEL_JOB_MOUNT "/trace", "", 0, NULL);
    if (fork() == 0) {
        setsid();
        pause();
    }
    kill(1, SIGKILL);
}

static const char *look_around(const Job *job)
{
    if (job->lease)
        return "the lease";
    if (access("/dev/shm/trace", F_OK) == 0 || access(CHANNEL_JOB_MOUNT "/trace", F_OK) == 0)
        return "an earlier job's file";
    if (kill(-1, 0) == 0)
        return "an earlier job's process";
    if (open("/proc/1/mem", O_RDWR) >= 0 || fcntl(ANALYST_CONTROL_FD, F_GETFD) >= 0)
        return "the next job's analyst";
    return access(CHANNEL_GIVEN_MOUNT, W_OK) == 0 ? "the supervisor's folder" : "nothing";
}

void pipeline_prepare(void)
{
}

Conclusion *pipeline_run(const Job *job, Runner *runner, G_GNUC_UNUSED char **log_path, GError **error)
{
    g_autoptr(Folder) folder = runner->folder(runner, "mine", error);
    if (g_str_equal(job->run, "link") && (rmdir(folder_path(folder)) != 0 || symlink("/etc", folder_path(folder)) != 0))
        return NULL;
    if (g_str_equal(job->run, "die"))
        raise(SIGKILL);
    if (g_str_equal(job->run, "linger"))
        leave_traces();
    RunRequest request = { g_str_equal(job->run, "tool") ? RUN_TOOL : RUN_BUILD, job->build, .folder = folder };
    /* Each of the two waits for the other. */
    RunRequest beside = { RUN_BUILD, "touch second; until [ -e first ]; do sleep 0.01; done", .folder = folder,
                          .seconds = 20 };
    request.beside = g_str_equal(job->run, "two") ? &beside : NULL;
    if (job->build)
        record_free(runner->run(runner, &request, error));
    Conclusion *conclusion = claim_matched(look_around(job));
    if (g_str_equal(job->run, "no finding"))
        g_ptr_array_set_size(conclusion->verdict->findings, 0);
    return conclusion;
}

/* The supervisor's side. */

typedef struct {
    Analysts *analysts;
    Lease *lease;
    Conclusion *conclusion;
    GError *error;
    int status;
} Desk;

static int set_up(void **state)
{
    Desk *desk = *state = g_new0(Desk, 1);
    desk->analysts = site ? analysts_start(site, NULL) : NULL;
    desk->lease = site ? lease_new(site) : NULL;
    return 0;
}

static int tear_down(void **state)
{
    g_autofree Desk *desk = *state;
    analysts_free(desk->analysts);
    g_clear_pointer(&desk->lease, lease_free);
    record_free(desk->conclusion);
    g_clear_error(&desk->error);
    return 0;
}

static const Verdict *analyse(Desk *desk, UploadField field, const char *misdeed, const char *build)
{
    if (!site)
        skip();
    g_autoptr(Job) job = record_new(&job_type);
    Upload *upload = record_new(&upload_type);
    upload->field = field;
    g_ptr_array_add(job->uploads, upload);
    job->lease = g_strdup("secret");
    job->run = g_strdup(misdeed);
    job->build = g_strdup(build);
    Guard guard = guard_begin(site, -1, desk->analysts->workspace->root);
    record_free(desk->conclusion);
    g_clear_error(&desk->error);
    desk->conclusion = analysis_run(job, desk->analysts, &guard, desk->lease, &desk->error);
    desk->status = analysts_dismiss(desk->analysts, &guard, G_MAXINT64);
    assert_true(analysts_renew(desk->analysts));
    return desk->conclusion ? desk->conclusion->verdict : NULL;
}

static void the_proof_is_capped_by_what_was_seen(void **state)
{
    static const struct {
        const char *misdeed;
        const char *build;
        UploadField field;
        Proof proof;
    } jobs[] = {
        { "", NULL, UPLOAD_FILE, PROOF_INSPECTED },
        { "", "false", UPLOAD_FILE, PROOF_INSPECTED },
        { "tool", "true", UPLOAD_FILE, PROOF_INSPECTED },
        { "", "true", UPLOAD_LOG, PROOF_GUESSED },
        { "", "true", UPLOAD_FILE, PROOF_LINKED },
        { "two", "touch first; until [ -e second ]; do sleep 0.01; done; false", UPLOAD_FILE, PROOF_LINKED },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++) {
        const Verdict *verdict = analyse(*state, jobs[i].field, jobs[i].misdeed, jobs[i].build);
        gboolean linked = jobs[i].proof == PROOF_LINKED;
        assert_int_equal(verdict->proof, jobs[i].proof);
        assert_int_equal(verdict->fix != NULL, linked);
        assert_int_equal(((Trial *)verdict->trials->pdata[0])->outcome, linked ? OUTCOME_LINKED : OUTCOME_FAILED);
        assert_null(verdict->gpu_run);
    }
}

static void a_broken_verdict_is_refused(void **state)
{
    Desk *desk = *state;
    assert_null(analyse(desk, UPLOAD_FILE, "no finding", NULL));
    assert_string_equal(desk->error->message, "a verdict needs at least one finding");
}

static void a_link_does_not_bring_the_machine_into_a_sandbox(void **state)
{
    Desk *desk = *state;
    assert_null(analyse(desk, UPLOAD_FILE, "link", "cat shadow"));
    assert_non_null(strstr(desk->error->message, "cannot open the folder mine"));
}

static void nothing_of_a_job_meets_the_next(void **state)
{
    analyse(*state, UPLOAD_FILE, "linger", NULL);
    const Finding *finding = analyse(*state, UPLOAD_FILE, "", NULL)->findings->pdata[0];
    assert_string_equal(finding->summary, "nothing");
}

static void an_analyst_that_dies_takes_nothing_with_it(void **state)
{
    Desk *desk = *state;
    assert_null(analyse(desk, UPLOAD_LOG, "die", NULL));
    assert_true(g_error_matches(desk->error, G_FILE_ERROR, G_FILE_ERROR_PIPE));
    assert_int_equal(WTERMSIG(desk->status), SIGKILL);
    assert_non_null(analyse(desk, UPLOAD_LOG, "", NULL));
}

static void progress_shows_no_secret(G_GNUC_UNUSED void **state)
{
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    g_auto(Descriptor) ours = ends[0];
    g_auto(Descriptor) theirs = ends[1];
    const Channel channel = { .fd = theirs };
    g_autoptr(Runner) runner = runner_new(&channel, &(Briefing){ 0 }, NULL, NULL);
    g_autoptr(GPtrArray) trials = g_ptr_array_new_with_free_func(record_free);
    Trial *trial = record_new(&trial_type);
    trial->output = g_strdup("git clone https://ci:hunter2hunter2@example.com/solver.git");
    g_ptr_array_add(trials, trial);
    runner->report(runner, "Trying", trials);
    g_autoptr(Dispatch) dispatch = channel_receive(&(Channel){ .fd = ours }, &dispatch_type, NULL);
    const Trial *shown = dispatch->progress->trials->pdata[0];
    assert_non_null(strstr(shown->output, "solver.git"));
    assert_null(strstr(shown->output, "hunter2"));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(int argc, char **argv)
{
    if (argc == 2 && g_str_equal(argv[1], ANALYST_ARGUMENT))
        return analyst_main(argv + 2);
    const struct CMUnitTest tests[] = {
        TEST(the_proof_is_capped_by_what_was_seen),
        TEST(a_broken_verdict_is_refused),
        TEST(a_link_does_not_bring_the_machine_into_a_sandbox),
        TEST(nothing_of_a_job_meets_the_next),
        TEST(an_analyst_that_dies_takes_nothing_with_it),
        cmocka_unit_test(progress_shows_no_secret),
    };
    sandboxes_settings.server = "http://127.0.0.1";
    site = sandboxes_open();
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    site_free(site);
    return failed;
}
