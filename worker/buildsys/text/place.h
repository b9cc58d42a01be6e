/* Where traced words stand in the files. A Span without a script means that there is no such place to edit. */
#pragma once

#include "worker/buildsys/text/traced.h"

/* Where the bytes [start, end) of a word are written, as deep in the variables as they lie together. */
Span place_written(const Traced *word, gsize start, gsize end);
/* The deepest place where the words from `first` to `last` stand as words, so that another may go beside them. */
Span place_listed(const Traced *first, const Traced *last);
/* What stands for those words after following `depth` references. */
Span place_at(const Traced *first, const Traced *last, guint depth);
/* The list entry that the byte at `index` was made from: "75" for "code=sm_75". */
Span place_item(const Traced *word, gsize index);
/* How many references both words came through together. */
guint place_shared_depth(const Traced *first, const Traced *last);
/* The reference at that depth which the whole word came through, or NULL. */
const Reference *place_reference(const Traced *word, guint depth);
/* TRUE if a part of the word is written in that span, or came through a reference there. */
gboolean place_feeds(Span span, const Traced *word);

/* TRUE if a part of the word came through a variable among `names`: " ^ + ". */
gboolean place_comes_through(const Traced *word, const char *names);

gboolean span_equal(Span a, Span b);
gboolean span_holds(Span outer, Span inner);
char *span_text(Span span);
/* TRUE if it is one call of a function, or a substitution, which may stand for many words. */
gboolean span_is_function(Span span);
/* The span with the quotes, and the empty variables, that belong to it as a word. */
Span span_with_quotes(Span span);
/* A variable that is empty here, as one from the environment may be, leaves no trace at the edge of its word. */
Span span_with_empty_references(Span span);
/* The lines that it lies on, with continued ones, without the last line end. */
Span span_lines(Span span);

/* Of an offset in a script: the blanks before it, and whether only blanks (or a backslash after it) fill its line. */
gsize blanks_before(const char *bytes, gsize at);
gboolean starts_line(const char *bytes, gsize at);
gboolean ends_line(const char *bytes, gsize at);
