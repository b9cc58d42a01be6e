#include "worker/trial/baseline.h"

#include <string.h>

#include "worker/buildsys/apply.h"
#include "worker/buildsys/replay/replay.h"
#include "worker/diagnose/diagnose.h"
#include "worker/diagnose/symbols/symbols.h"
#include "worker/object/object.h"
#include "worker/project/infer.h"
#include "worker/remedy/remedy.h"

static gboolean is_here(const Folder *upload, const char *path)
{
    return g_str_has_prefix(path, "-l") || strpbrk(path, "*?[$") ||
           (path[0] == '/' ? g_file_test(path, G_FILE_TEST_EXISTS) : folder_has(upload, path));
}

static gboolean has_foreign_paths(const Folder *upload, const Command *link)
{
    gboolean foreign = link->argv[0][0] == '/' && !is_here(upload, link->argv[0]);
    EACH (const char, input, link->inputs)
        foreign |= !is_here(upload, input);
    return foreign;
}

/* A link that was pasted from another machine names the uploaded files by other paths. */
static char *link_command(const Workbench *bench, const Folder *upload, const Evidence *from_log, gboolean *inferred)
{
    const Job *job = bench->job;
    g_autoptr(Evidence) given = evidence_new(EVIDENCE_LOG);
    Command *link = job->build && command_is_simple(job->build) ? command_parse(job->build, job->directory) : NULL;
    if (link)
        g_ptr_array_add(given->commands, link);
    *inferred = !job->build || (link && !job->root && has_foreign_paths(upload, link));
    if (!*inferred)
        return g_strdup(job->build);
    g_autoptr(Evidence) files = workbench_inspect(bench, upload);
    return object_infer_link(files, link ? given : from_log);
}

/* What the search will try first if the link fails as its inputs suggest, or NULL. A wrong guess costs an idle core. */
static Draft *likely_fix(const Workbench *bench, const Draft *draft)
{
    Command *link = g_get_num_processors() > 1 && command_is_simple(draft->build)
                        ? command_parse(draft->build, draft->directory)
                        : NULL;
    if (!link)
        return NULL;
    g_autoptr(Evidence) evidence = workbench_inspect_link(bench, draft, link);
    g_autofree char *errors = symbols_forecast_link(evidence, link);
    if (!errors)
        return NULL;
    link->status = EXIT_FAILURE;
    workbench_read_text(bench, errors, evidence);
    g_autoptr(GPtrArray) findings = diagnose(evidence);
    g_autoptr(GPtrArray) remedies = remedy_propose(evidence, findings->pdata[0]);
    g_autoptr(Draft) plan = draft_copy(draft);
    replay_record(plan, evidence->commands, draft->upload);
    return remedies->len ? apply_replay(remedies->pdata[0], evidence, plan) : NULL;
}

static gboolean build_objects(Workbench *bench, Baseline *baseline, const Evidence *from_log, GError **error)
{
    const Folder *upload = baseline->upload;
    gboolean inferred = FALSE;
    g_autofree char *build = link_command(bench, upload, from_log, &inferred);
    if (!build)
        return TRUE;
    g_autoptr(Draft) draft = draft_new(upload, build, inferred ? NULL : bench->job->directory);
    g_autoptr(Command) link = command_parse(build, draft->directory);
    g_autofree char *output_folder = link && command_output(link) ? g_path_get_dirname(command_output(link)) : NULL;
    if (output_folder)
        folder_make_directory(upload, output_folder);
    g_autoptr(Draft) likely = likely_fix(bench, draft);
    baseline->attempt =
        likely ? workbench_build_beside(bench, draft, likely, error) : workbench_build(bench, draft, error);
    return baseline->attempt != NULL;
}

static gboolean set_leftovers_aside(Workbench *bench, Baseline *baseline, GError **error)
{
    if (!baseline->tidy)
        baseline->tidy = bench->runner->folder(bench->runner, "tidy", error);
    if (!baseline->tidy)
        return FALSE;
    folder_remove(baseline->tidy, "");
    if (!folder_copy(baseline->upload, baseline->tidy, error))
        return FALSE;
    g_autoptr(GPtrArray) paths = leftovers_paths(baseline->leftovers);
    EACH (const char, path, paths)
        folder_remove(baseline->tidy, path);
    return TRUE;
}

static gboolean misses_a_product(const Baseline *baseline)
{
    if (!baseline_has_products(baseline) || baseline->attempt->evidence->passed)
        return FALSE;
    g_autofree char *output = attempt_output(baseline->attempt);
    return leftovers_are_missed(baseline->leftovers, output);
}

static gboolean build_project(Workbench *bench, Baseline *baseline, const Evidence *from_log, GError **error)
{
    const Job *job = bench->job;
    g_autoptr(Leftovers) leftovers = leftovers_find(baseline->upload);
    g_autofree char *build = job->build ? leftovers_complete_build(leftovers, job->build, job->directory)
                                        : infer_build(baseline->upload, from_log, bench->arch);
    if (!build)
        return TRUE;
    if (leftovers->products->len || leftovers->caches->len) {
        baseline->leftovers = g_steal_pointer(&leftovers);
        if (!set_leftovers_aside(bench, baseline, error))
            return FALSE;
    }
    g_autoptr(Draft) draft =
        draft_new(baseline->tidy ? baseline->tidy : baseline->upload, build, job->build ? job->directory : NULL);
    baseline->attempt = workbench_build_ahead(bench, draft, error);
    if (baseline->attempt && misses_a_product(baseline)) {
        g_clear_pointer(&baseline->attempt, attempt_free);
        g_ptr_array_set_size(baseline->leftovers->products, 0);
        baseline->attempt = set_leftovers_aside(bench, baseline, error) ? workbench_build(bench, draft, error) : NULL;
    }
    /* A shell loop over sub-makes has the status of its last turn. */
    if (baseline->attempt && attempt_is_clean(baseline->attempt) && attempt_lost_a_step(baseline->attempt)) {
        bench->strict = TRUE;
        attempt_free(baseline->attempt);
        baseline->attempt = workbench_build(bench, draft, error);
    }
    return baseline->attempt != NULL;
}

static gboolean build_in_place(Workbench *bench, Baseline *baseline, GError **error)
{
    g_autoptr(Draft) draft = draft_new(baseline->upload, bench->job->build, bench->job->directory);
    baseline->attempt = workbench_build_in_place(bench, draft, error);
    return baseline->attempt != NULL;
}

Baseline *baseline_build(Workbench *bench, const Folder *upload, const Evidence *from_log, GError **error)
{
    g_autoptr(Baseline) baseline = g_new0(Baseline, 1);
    baseline->upload = upload;
    gboolean built = bench->runner->home               ? build_in_place(bench, baseline, error)
                     : bench->kind == EVIDENCE_OBJECTS ? build_objects(bench, baseline, from_log, error)
                                                       : build_project(bench, baseline, from_log, error);
    return built ? g_steal_pointer(&baseline) : NULL;
}

void baseline_free(Baseline *baseline)
{
    if (!baseline)
        return;
    attempt_free(baseline->attempt);
    leftovers_free(baseline->leftovers);
    folder_free(baseline->tidy);
    g_free(baseline);
}

gboolean baseline_has_products(const Baseline *baseline)
{
    return baseline->leftovers && baseline->leftovers->products->len > 0;
}

Attempt *baseline_build_untidy(Workbench *bench, const Baseline *baseline, const Draft *draft, GError **error)
{
    g_autoptr(Draft) among_leftovers = draft_copy(draft);
    among_leftovers->upload = baseline->upload;
    EACH (const char, path, baseline->leftovers->caches)
        strings_add(among_leftovers->removed, path);
    return workbench_build(bench, among_leftovers, error);
}
