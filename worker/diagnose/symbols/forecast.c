/* What a link will probably print, from its inputs alone. It only decides what is tried early, and proves nothing. */
#include <string.h>

#include "worker/diagnose/symbols/symbols.h"
#include "worker/model/symbols/symbol_name.h"

typedef struct {
    const LinkMap *map;
    gboolean device;
    GHashTable *taken;   /* Unit */
    GHashTable *defined; /* name to the Unit that defines it strongly, or to NULL */
    GHashTable *wanted;  /* names */
    GString *text;
} Forecast;

static char *unit_name(const Unit *unit)
{
    const Input *input = unit->input;
    return input->member ? g_strdup_printf("%s(%s)", input->path, input->member) : g_strdup(input->path);
}

static void note_duplicate(const Forecast *forecast, const char *name, const Unit *first, const Unit *second)
{
    g_autofree char *first_name = unit_name(first);
    g_autofree char *second_name = unit_name(second);
    if (forecast->device)
        g_string_append_printf(forecast->text,
                               "nvlink error   : Multiple definition of '%s' in '%s', first defined in '%s'\n", name,
                               second_name, first_name);
    else
        g_string_append_printf(
            forecast->text,
            "/usr/bin/ld: %s:(.text+0x0): multiple definition of `%s'; %s:(.text+0x0): first defined here\n",
            second_name, name, first_name);
}

static void take(Forecast *forecast, const Unit *unit)
{
    g_hash_table_add(forecast->taken, (gpointer)unit);
    EACH (const Symbol, symbol, unit->input->symbols) {
        if (symbol->device != forecast->device || symbol->binding == BINDING_LOCAL)
            continue;
        const Unit *first = g_hash_table_lookup(forecast->defined, symbol->name);
        gboolean is_strong = symbol_is_strong(symbol) && unit->input->kind != INPUT_SHARED_LIBRARY;
        if (first && first != unit && is_strong)
            note_duplicate(forecast, symbol->name, first, unit);
        else if (symbol->defined && !first)
            g_hash_table_insert(forecast->defined, (gpointer)symbol->name, is_strong ? (gpointer)unit : NULL);
        else if (!symbol->defined && symbol->binding == BINDING_GLOBAL)
            g_hash_table_add(forecast->wanted, (gpointer)symbol->name);
    }
}

static gboolean is_missing(const Forecast *forecast, const Symbol *symbol)
{
    return symbol->device == forecast->device && g_hash_table_contains(forecast->wanted, symbol->name) &&
           !g_hash_table_contains(forecast->defined, symbol->name);
}

static gboolean is_needed(const Forecast *forecast, const Unit *unit)
{
    gboolean needed = !unit->input->member;
    EACH (const Symbol, symbol, needed ? NULL : unit->input->symbols)
        needed |= symbol->defined && symbol->binding != BINDING_LOCAL && is_missing(forecast, symbol);
    return needed;
}

/* An archive is gone through again while it gives something, up to a bound that keeps this quicker than the link. */
static void take_inputs(Forecast *forecast)
{
    enum {
        MOST_PASSES = 8
    };
    const GPtrArray *units = forecast->map->units;
    for (guint start = 0, end = 0; start < units->len; start = end) {
        const Unit *first = units->pdata[start];
        while (end < units->len && (forecast->device || ((const Unit *)units->pdata[end])->file == first->file))
            end++;
        for (guint pass = 0, before = G_MAXUINT; pass < MOST_PASSES && before != g_hash_table_size(forecast->taken);
             pass++) {
            before = g_hash_table_size(forecast->taken);
            for (guint i = start; i < end; i++) {
                const Unit *unit = units->pdata[i];
                if (unit->entry && (!forecast->device || unit_is_relocatable(unit)) &&
                    !g_hash_table_contains(forecast->taken, unit) && is_needed(forecast, unit))
                    take(forecast, unit);
            }
        }
    }
}

/* The system's libraries are not read, so a name counts as missing only where it is known not to be theirs. */
static gboolean stays_missing(const Forecast *forecast, const char *name)
{
    const Command *link = forecast->map->link;
    EACH_MENTION (mention, forecast->map, name, forecast->device)
        if (mention->symbol->defined && mention->symbol->binding != BINDING_LOCAL)
            return TRUE;
    if (g_str_has_prefix(name, REGISTRATION_PREFIX))
        return !link->device_links;
    const char *library = forecast->device ? NULL : symbol_name_library(name);
    if (!library || (link->tool == TOOL_NVCC && word_is_among(" cudart cudadevrt ", library)))
        return FALSE;
    g_autofree char *pattern = g_strdup_printf("(?:-l|lib)%s(?:_static)?(?:\\.|$)", library);
    g_autoptr(GPtrArray) named = command_flags_matching(link, pattern);
    return named->len == 0;
}

static void note_undefined(Forecast *forecast, const Unit *unit)
{
    g_autofree char *name = unit_name(unit);
    EACH (const Symbol, symbol, unit->input->symbols) {
        if (symbol->defined || !is_missing(forecast, symbol) || !g_hash_table_remove(forecast->wanted, symbol->name) ||
            !stays_missing(forecast, symbol->name))
            continue;
        if (forecast->device)
            g_string_append_printf(forecast->text, "nvlink error   : Undefined reference to '%s' in '%s'\n",
                                   symbol->name, name);
        else
            g_string_append_printf(forecast->text, "/usr/bin/ld: %s:(.text+0x0): undefined reference to `%s'\n", name,
                                   symbol->name);
    }
}

static void forecast_side(const LinkMap *map, gboolean device, GString *text)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) defined = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);
    Forecast forecast = { map, device, taken, defined, wanted, text };
    take_inputs(&forecast);
    EACH (const Unit, unit, map->units)
        if (g_hash_table_contains(taken, unit))
            note_undefined(&forecast, unit);
}

char *symbols_forecast_link(const Evidence *evidence, const Command *link)
{
    g_autoptr(LinkMap) map = link_map_new(evidence, link);
    GString *text = g_string_new("");
    if (link->device_links)
        forecast_side(map, TRUE, text);
    if (link->links && !link->shared && text->len == 0)
        forecast_side(map, FALSE, text);
    return g_string_free(text, text->len == 0);
}
