/* The inside of edits.c: what was asked for, and how it is tidied before it is written. */
#pragma once

#include "worker/buildsys/text/place.h"

/* Insertions at one place come in this order. */
typedef enum {
    EDIT_OPENS,
    EDIT_PLAIN,
    EDIT_CLOSES,
    EDIT_STARTS_LINE,
    EDIT_REMOVES_WORDS, /* its separators go too, once its neighbours' fate is known */
} EditKind;

typedef struct {
    Span span;
    char *text;
    EditKind kind;
} Edit;

/* Edit: sorts them, takes the separators of removed words along, and leaves none that overlap. */
void settle_edits(GPtrArray *list);
/* The lines of a span, with one of the blank lines around them. */
Span settle_whole_lines(Span span);
