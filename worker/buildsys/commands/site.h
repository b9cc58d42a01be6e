/* One command where it is written, in a recipe, a script or the user's command; and the edits that all writers use. */
#pragma once

#include "worker/buildsys/writer.h"

typedef struct {
    const Writer *writer;
    const Invocation *invocation;
    const Command *command;
    Makefile *makefile;   /* NULL outside a recipe */
    const MakeRule *rule; /* likewise */
    const Traced *program;
    GPtrArray *flags; /* Flag: all after the program */
    guint depth;      /* of the references that the whole command came through, as in a canned recipe */
    Span span;        /* of the whole command; nowhere for a built-in rule */
} Site;

const Site *site_find(const Writer *writer, const Command *command);
/* The Sites of all compilers, linkers and archivers that are written down, the observed ones first. */
GPtrArray *sites_all(const Writer *writer);

/* What stands for the flag in the command itself: the flag, or the variable that brings it. */
Span site_place(const Site *site, const Flag *flag);
/* TRUE if one reference, such as $(LIBS), brings both into the command. */
gboolean site_brings_both(const Site *site, const Flag *a, const Flag *b);
/* TRUE if what is written at `span` also reaches another command: any, or only one of another tool. */
gboolean site_shares(const Site *site, Span span, gboolean with_any);
/* The entry of `inputs` or `sources` that a word stands for; NULL for any other. */
const char *site_entry(const Site *site, const Flag *flag);
/* Neither a library nor NULL. */
gboolean entry_is_object(const char *entry);
/* The last word that stands for this entry, or NULL. */
const Flag *site_input(const Site *site, const char *entry);
/* Quoted for the shell, and in a recipe for make. */
const char *site_quote(const Site *site, const char *word);
/* A path or -lNAME as this command would spell it. */
const char *site_spell(const Site *site, const char *entry);
/* `name` with its folder as a neighbour in the same folder is written at `span`: "$(OBJ_DIR)/". */
const char *site_spell_like(const Site *site, const char *name, const Flag *neighbour, Span span);
/* TRUE if the word comes from $^. */
gboolean site_word_is_prerequisite(const Traced *word);
/*
 * Some flags of `site` as they would be written at `to`: by their variables where those hold just these flags and
 * mean the same there. Starts with a space unless it is empty.
 */
const char *site_render(const Site *site, const GPtrArray *flags, const Site *to);
/* The same, after its program. */
const char *site_render_call(const Site *site, const GPtrArray *flags, const Site *to);
/* Its architectures, and what a device link must share with a compile. */
GPtrArray *site_arch_flags(const Site *site, const Site *to);

gboolean site_add_flags_here(const Site *site, const char *flags);
/* Removes a flag or input where it is written, or filters it out here where others need it. */
gboolean site_remove(const Site *site, const Flag *flag, gboolean others_need_it);
gboolean site_add_input(const Site *site, const char *path);

/* TRUE if nothing but a prefix for make, or a launcher, stands before the command on its line. */
gboolean site_starts_its_line(const Site *site);
/* Shell lines that run just before the command. */
gboolean site_run_before(const Site *site, const char *lines);
/* Removes the command, and its rule if it was all the recipe. */
gboolean site_delete(const Site *site);

/* If `object` is a device link's: takes it out of the command, and removes that step unless another needs it. */
gboolean site_retire_device_link(const Site *user, const char *object);

/* TRUE if the command has a rule of its own, which could name these files as prerequisites. */
gboolean rule_can_depend_on(const Site *site, const GPtrArray *paths);
/* For a command in a Makefile: */
gboolean rule_add(const Site *site, const char *target, const char *prerequisites, const char *recipe);
gboolean rule_add_prerequisite(const Site *site, const char *name, gboolean order_only);
/* NAME += WORDS, for a built-in rule to pick up. */
gboolean rule_add_to_variable(const Site *site, const char *name, const char *words);
/* Takes words out of a variable for this target alone. */
gboolean rule_filter_variable(const Site *site, const char *name, const char *words);
/* TRUE if the recipe passes on all its prerequisites. */
gboolean rule_passes_prerequisites(const Site *site);

/* The writers, by the kind of Change. */
gboolean write_setting(const Site *site, const Change *change);
gboolean write_arch(const Site *site, const Change *change);
gboolean write_added_flag(const Site *site, const Change *change);
gboolean write_changed_flag(const Site *site, const Change *change);
gboolean write_forwarded_flags(const Site *site, const Change *change);
gboolean write_added_input(const Site *site, const Change *change);
gboolean write_added_library(const Site *site, const Change *change);
gboolean write_removed_input(const Site *site, const Change *change);
gboolean write_replaced_input(const Site *site, const Change *change);
gboolean write_moved_input(const Site *site, const Change *change);
gboolean write_added_source(const Site *site, const Change *change);
gboolean write_cuda_compile(const Site *site, const Change *change);
gboolean write_link_driver(const Site *site, const Change *change);
gboolean write_device_link(const Site *site, const Change *change);
gboolean write_static_library(const Site *site, const Change *change);
gboolean write_added_step(const Site *site, const Change *change);
gboolean write_made_folder(const Site *site, const Change *change);

/* The CUDA compile to learn from for a new command at `site`, or NULL. */
const Site *site_cuda_neighbour(const Site *site);
/* nvcc with the architectures of the project's compiles, as it would be written at `site`. */
const char *site_nvcc(const Site *site);
