/* Where the sources name the type of a texture or surface reference, and what they declare with it. */
#pragma once

#include "worker/source/index.h"

typedef enum {
    ROLE_VARIABLES,
    ROLE_EXTERN,
    ROLE_TYPEDEF,
    ROLE_DEVICE_PARAMETER,
    ROLE_HOST_PARAMETER,
    ROLE_FORWARD, /* struct textureReference; */
} Role;

/* Places are indices of the file's tokens. */
typedef struct {
    const SourceFile *file;
    Role role;
    guint first; /* with `static`, `extern` or `const` */
    guint type;  /* `texture`, `surface`, `textureReference`, or a typedef's name */
    guint names; /* the first; more may follow, after commas */
    guint end;   /* the sign after the last name */
    gboolean is_alias;
    gboolean is_scaled; /* it reads integers as floats from 0 to 1 */
    char *texel;        /* NULL for a surface */
    char *result;       /* the type that a fetch gives */
} ReferenceType;

/* ReferenceType, the typedefs first. NULL if one stands where no role fits. */
GPtrArray *reference_types(SourceIndex *index, const GPtrArray *files);
