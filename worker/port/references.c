#include "worker/port/references.h"

#include "common/regex.h"

static void reference_type_free(gpointer data)
{
    ReferenceType *type = data;
    g_free(type->texel);
    g_free(type->result);
    g_free(type);
}

static gboolean is_spelled_out(const SourceFile *file, guint at)
{
    return token_is(file, at, "textureReference") ||
           (token_in(file, at, "texture surface") && token_is(file, at + 1, "<") &&
            !token_in(file, at - 1, ":: . ->") && token_skip_angles(file, at + 1) > at + 2);
}

/* Reads `texture<T, dimensions, mode>`. FALSE for a mode that is not written there. */
static gboolean read_arguments(ReferenceType *type)
{
    const SourceFile *file = type->file;
    guint close = type->names - 1;
    guint dimensions = token_find(file, type->type + 2, close, ",");
    if (!token_is(file, type->type, "texture"))
        return TRUE;
    type->texel = token_span(file, type->type + 2, dimensions);
    type->is_scaled = token_is(file, close - 1, "cudaReadModeNormalizedFloat");
    type->result =
        type->is_scaled ? regex_substitute("\\A.*?([24]?)\\z", type->texel, "float$1") : g_strdup(type->texel);
    return type->is_scaled || token_is(file, close - 1, "cudaReadModeElementType") ||
           token_find(file, dimensions + 1, close, ",") >= close;
}

static gboolean read_role(ReferenceType *type)
{
    const SourceFile *file = type->file;
    const Declaration *function = declaration_around(file, type->type);
    gboolean is_base = token_is(file, type->type, "textureReference");
    while (token_in(file, type->first - 1, "static extern const struct __device__"))
        type->first--;
    if (token_in(file, type->first - 1, "( ,")) {
        gboolean on_device = function && declaration_has(function, TRAIT_DEVICE | TRAIT_KERNEL);
        gboolean by_reference = token_in(file, type->names, "& *");
        type->role = on_device ? ROLE_DEVICE_PARAMETER : ROLE_HOST_PARAMETER;
        type->names += by_reference;
        type->end = type->names + token_is_word(file, type->names);
        return function && token_in(file, type->end, ", )") &&
               (on_device ? !is_base : by_reference && (is_base || type->texel));
    }
    if (is_base) {
        type->role = ROLE_FORWARD;
        return token_is(file, type->names, ";");
    }
    type->role = token_is(file, type->first - 1, "typedef") ? ROLE_TYPEDEF
                 : token_is(file, type->first, "extern")    ? ROLE_EXTERN
                                                            : ROLE_VARIABLES;
    type->end = token_find(file, type->names, file->code_end, "; ( ) =");
    g_autofree char *names = token_join(file, type->names, type->end);
    return token_is(file, type->end, ";") && regex_finds("\\A\\w+(?: , \\w+)*\\z", names) &&
           !(function && (function->kind == DECLARATION_FUNCTION || declaration_has(function, TRAIT_IN_CLASS)));
}

/* The typedef that the word at `at` names. */
static const ReferenceType *alias_at(SourceIndex *index, const GPtrArray *types, const SourceFile *file, guint at)
{
    const ReferenceType *best = NULL;
    EACH (const ReferenceType, type, types) {
        if (type->role != ROLE_TYPEDEF)
            break;
        g_autofree char *name = token_text(type->file, type->names);
        if (token_is(file, at, name) && !(file == type->file && at == type->names) &&
            (!best || source_index_sees(index, file, type->file)))
            best = type;
    }
    return best;
}

static gboolean add_types(SourceIndex *index, const SourceFile *file, gboolean typedefs, GPtrArray *types)
{
    for (guint at = 0; at < file->code_end; at++) {
        if (typedefs != token_is(file, at - 1, "typedef"))
            continue;
        const ReferenceType *alias = alias_at(index, types, file, at);
        if (!alias && !is_spelled_out(file, at))
            continue;
        ReferenceType *type = g_new0(ReferenceType, 1);
        *type = alias ? *alias : *type;
        type->file = file;
        type->first = type->type = at;
        type->names = !alias && token_is(file, at + 1, "<") ? token_skip_angles(file, at + 1) : at + 1;
        type->is_alias = alias != NULL;
        type->texel = g_strdup(type->texel);
        type->result = g_strdup(type->result);
        g_ptr_array_add(types, type);
        if ((!alias && !read_arguments(type)) || !read_role(type))
            return FALSE;
    }
    return TRUE;
}

GPtrArray *reference_types(SourceIndex *index, const GPtrArray *files)
{
    g_autoptr(GPtrArray) types = g_ptr_array_new_with_free_func(reference_type_free);
    for (int typedefs = TRUE; typedefs >= FALSE; typedefs--)
        EACH (const SourceFile, file, files)
            if (!add_types(index, file, typedefs, types))
                return NULL;
    return g_steal_pointer(&types);
}
