/* Which rule makes a target, and what its recipe then says. */
#include <string.h>

#include "worker/buildsys/make/state.h"
#include "worker/buildsys/text/place.h"

/* A rule as it applies to one target. */
typedef struct {
    const MakeRule *rule;
    const Traced *target;
    const Traced *stem;
    GPtrArray *prerequisites;
} Instance;

const char *make_target_name(const char *name)
{
    while (g_str_has_prefix(name, "./") && name[2])
        name += 1 + strspn(name + 1, "/");
    return name;
}

static const Traced *named(Tracer *tracer, const Traced *word)
{
    const char *name = make_target_name(word->text);
    return name == word->text ? word : traced_slice(tracer, word, (gsize)(name - word->text), word->length);
}

static const Traced *in_folder(Tracer *tracer, const char *folder, const Traced *name)
{
    Tracing out = tracing_begin(tracer);
    tracing_add_plain(&out, folder);
    tracing_add(&out, name);
    return tracing_end(&out);
}

/* The prerequisite where make finds it. */
static const Traced *searched(Makefile *makefile, const Traced *prerequisite)
{
    Tracer *tracer = makefile->tracer;
    const Traced *name = named(tracer, prerequisite);
    if (!makefile->search_paths->len || tracer_has(tracer, makefile->directory, name->text))
        return name;
    EACH (const Traced, folder, makefile->search_paths) {
        g_autofree char *prefix = g_strconcat(folder->text, g_str_has_suffix(folder->text, "/") ? "" : "/", NULL);
        const Traced *found = in_folder(tracer, prefix, name);
        if (!tracer_spend(tracer, 64) || tracer_has(tracer, makefile->directory, found->text))
            return found;
    }
    return name;
}

/* A pattern without a slash is matched against the name alone; `folder` is what was set aside. */
static const Traced *match(Tracer *tracer, const MakeRule *rule, const Traced *target, const char **folder)
{
    *folder = "";
    if (rule->pattern)
        return make_stem(tracer, make_target_name(rule->pattern->text), target);
    EACH (const Traced, pattern, rule->implicit ? rule->targets : NULL) {
        const char *name = make_target_name(pattern->text);
        gsize start = strchr(name, '/') ? 0 : (gsize)(path_name(target->text) - target->text);
        const Traced *stem = make_stem(tracer, name, traced_slice(tracer, target, start, target->length));
        if (stem) {
            *folder = traced_slice(tracer, target, 0, start)->text;
            return stem;
        }
    }
    return NULL;
}

static void add_prerequisites(Makefile *makefile, const MakeRule *rule, Instance *instance)
{
    const char *folder = "";
    const Traced *stem = match(makefile->tracer, rule, instance->target, &folder);
    EACH (const Traced, written,
          tracer_spend(makefile->tracer, rule->prerequisites->len) ? rule->prerequisites : NULL) {
        gboolean filled = stem && strchr(written->text, '%');
        const Traced *name =
            filled ? in_folder(makefile->tracer, folder, make_fill(makefile->tracer, written, stem)) : written;
        g_ptr_array_add(instance->prerequisites, (gpointer)searched(makefile, name));
    }
    if (stem && rule == instance->rule)
        instance->stem = in_folder(makefile->tracer, folder, stem);
}

static Instance *instance_new(Makefile *makefile, const MakeRule *rule, const Traced *target)
{
    Tracer *tracer = makefile->tracer;
    Instance *instance = tracer_alloc(tracer, sizeof(Instance));
    const char *dot = strrchr(target->text, '.');
    const Traced *stem = traced_slice(tracer, target, 0, dot ? (gsize)(dot - target->text) : 0);
    *instance = (Instance){ rule, target, stem, tracer_list(tracer) };
    add_prerequisites(makefile, rule, instance);
    const GPtrArray *others = g_hash_table_lookup(makefile->rules_of, target->text);
    EACH (const MakeRule, other, others && tracer_spend(tracer, others->len) ? others : NULL)
        if (other != rule && !other->recipe->len)
            add_prerequisites(makefile, other, instance);
    return instance;
}

/* The target as the makefile spells it, so that $@ leads back there. */
static const Traced *spelled_target(Makefile *makefile, const GPtrArray *rules, const char *name)
{
    EACH (const MakeRule, rule, rules)
        EACH (const Traced, target, rule->targets)
            if (g_str_equal(make_target_name(target->text), name))
                return named(makefile->tracer, target);
    return traced_plain(makefile->tracer, name);
}

static gboolean is_at(const Makefile *makefile, const Traced *name, const char *path)
{
    g_autofree char *own = path_from_root(makefile->directory, name->text);
    return g_strcmp0(own, path) == 0;
}

/* The file `awaited`, if not NULL, counts as one that exists. */
static GPtrArray *instances_for(Makefile *makefile, const char *name, const char *awaited)
{
    name = make_target_name(name);
    GPtrArray *instances = tracer_list(makefile->tracer);
    const GPtrArray *rules = g_hash_table_lookup(makefile->rules_of, name);
    const Traced *target = spelled_target(makefile, rules, name);
    EACH (const MakeRule, rule, rules)
        if (rule->recipe->len)
            g_ptr_array_insert(instances, 0, instance_new(makefile, rule, target));
    const GPtrArray *patterns = instances->len ? NULL : makefile->patterns;
    EACH (const MakeRule, rule, patterns) {
        const char *folder = NULL;
        if (!rule->recipe->len || !match(makefile->tracer, rule, target, &folder))
            continue;
        Instance *instance = instance_new(makefile, rule, target);
        const Traced *source =
            rule->prerequisites->len && instance->prerequisites->len ? instance->prerequisites->pdata[0] : NULL;
        if (!source || is_at(makefile, source, awaited) ||
            tracer_has(makefile->tracer, makefile->directory, source->text) ||
            g_hash_table_contains(makefile->rules_of, source->text))
            g_ptr_array_add(instances, instance);
    }
    return instances;
}

static void note_wanted(Makefile *makefile, const char *target, const char *by)
{
    if (g_hash_table_contains(makefile->wanted_by, target) || !tracer_enter(makefile->tracer))
        return;
    g_hash_table_insert(makefile->wanted_by, (gpointer)target, (gpointer)by);
    const GPtrArray *rules = g_hash_table_lookup(makefile->rules_of, target);
    EACH (const MakeRule, rule, rules)
        EACH (const Traced, prerequisite, rule->prerequisites)
            note_wanted(makefile, make_target_name(prerequisite->text), target);
    tracer_leave(makefile->tracer);
}

/* A target has its own variables on top of those of the target for whose sake it is made. */
static void bind_specifics(Makefile *makefile, const char *target)
{
    if (!target || !makefile->specifics->len || !tracer_spend(makefile->tracer, makefile->specifics->len / 8))
        return;
    if (!makefile->wanted_by) {
        makefile->wanted_by = tracer_table(makefile->tracer, NULL);
        EACH (const Traced, goal, makefile->goals)
            note_wanted(makefile, make_target_name(goal->text), NULL);
    }
    bind_specifics(makefile, g_hash_table_lookup(makefile->wanted_by, target));
    const Traced *name = traced_plain(makefile->tracer, target);
    for (guint i = 0, count = makefile->specifics->len; i < count; i++) {
        const MakeSpecific *specific = makefile->specifics->pdata[i];
        if (make_stem(makefile->tracer, specific->target, name))
            make_assign(makefile, specific->assignment, MAKE_FILE, TRUE);
    }
}

static void bind_automatic(Makefile *makefile, const Instance *instance)
{
    Tracer *tracer = makefile->tracer;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) distinct = g_ptr_array_new();
    EACH (const Traced, prerequisite, instance->prerequisites)
        if (g_hash_table_add(seen, (gpointer)prerequisite->text))
            g_ptr_array_add(distinct, (gpointer)prerequisite);
    const Traced *all = traced_join(tracer, distinct, " ");
    make_bind(makefile, "@", instance->target);
    make_bind(makefile, "*", instance->stem);
    make_bind(makefile, "<", distinct->len ? distinct->pdata[0] : all);
    make_bind(makefile, "^", all);
    make_bind(makefile, "?", all);
    make_bind(makefile, "+",
              distinct->len == instance->prerequisites->len ? all : traced_join(tracer, instance->prerequisites, " "));
}

/* Blanks out the @, - and + that start each line: they are for make. */
static const Traced *for_the_shell(Tracer *tracer, const Traced *lines)
{
    Tracing out = tracing_begin(tracer);
    tracing_add(&out, lines);
    for (char *at = out.text->str; *at; at += *at != '\0') {
        for (; *at && strchr("@-+ \t", *at); at++)
            *at = ' ';
        while (*at && *at != '\n')
            at += *at == '\\' && at[1] ? 2 : 1;
    }
    return tracing_end(&out);
}

static gboolean stands_in_a_script(const Invocation *invocation)
{
    const Origin *origin = ((const Traced *)invocation->words->pdata[0])->origins;
    const Script *script = origin->via ? origin->via->span.script : origin->script;
    return script && script->syntax == SYNTAX_SHELL;
}

static void add_invocations(Makefile *makefile, const Instance *instance, GPtrArray *invocations)
{
    guint mark = makefile->shadowed->len;
    bind_automatic(makefile, instance);
    bind_specifics(makefile, instance->target->text);
    EACH (const Traced, line, instance->rule->recipe) {
        const Traced *text = for_the_shell(makefile->tracer, make_expand(makefile, line));
        const GPtrArray *found = shell_trace(makefile->tracer, text, makefile->directory, NULL);
        EACH (Invocation, invocation, found) {
            g_ptr_array_add(invocations, invocation);
            if (stands_in_a_script(invocation))
                continue;
            invocation->makefile = makefile;
            invocation->rule = instance->rule;
            invocation->target = instance->target->text;
        }
    }
    make_unbind(makefile, mark);
}

GPtrArray *makefile_recipes_for(Makefile *makefile, const char *target)
{
    GPtrArray *invocations = tracer_list(makefile->tracer);
    const GPtrArray *instances = instances_for(makefile, target, NULL);
    EACH (const Instance, instance, instances)
        add_invocations(makefile, instance, invocations);
    return invocations;
}

GPtrArray *makefile_recipes(Makefile *makefile)
{
    GPtrArray *invocations = tracer_list(makefile->tracer);
    EACH (const MakeRule, rule, makefile->rules) {
        const Script *script = rule->header->origins[0].script;
        if (rule->recipe->len && rule->targets->len && (!script || script->path) && tracer_spend(makefile->tracer, 1))
            add_invocations(makefile, instance_new(makefile, rule, named(makefile->tracer, rule->targets->pdata[0])),
                            invocations);
    }
    return invocations;
}

gboolean makefile_makes(Makefile *makefile, const char *target, const char *source)
{
    const GPtrArray *instances = instances_for(makefile, target, source);
    EACH (const Instance, instance, instances) {
        if (!source)
            return TRUE;
        EACH (const Traced, prerequisite, instance->prerequisites)
            if (is_at(makefile, prerequisite, source))
                return TRUE;
    }
    return FALSE;
}
