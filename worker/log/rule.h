/* The rules that turn a tool's words into a Message. docs/internals/extending.md says how to add one. */
#pragma once

#include "common/text/keywords.h"
#include "worker/model/evidence/message.h"

typedef enum {
    ROLE_MESSAGE,
    ROLE_HARMLESS, /* only looks like a failure */
    ROLE_LEAD,     /* its groups belong to the messages below it */
    ROLE_TAIL, /* its groups, and its causes if it has any, belong to the message above it, which is only a warning if
                  this is */
} RuleRole;

/*
 * A pattern sees a cleaned line: plain quotes, single spaces, no prefix. Its named groups are the Message's fields;
 * `line` is `file_line`. It does not apply where `warning` or `note` stands before the match.
 */
typedef struct {
    const char *keywords; /* separated by `|`: the pattern is tried only on a line that holds one of them */
    const char *pattern;
    const char *causes; /* ids separated by spaces, likeliest first; NULL: its name or its words decide */
    MessageKind kind;
    MessageWeight weight;
    RuleRole role;
    const char *gloss;   /* as in Message */
    gboolean in_binding; /* of another language, where what the facts say to write in C++ is no help */
} Rule;

/* A row: the keywords, the pattern, the causes, and then any other fields by name. */
#define RULE(keywords_, pattern_, ...)                                                                                 \
    {                                                                                                                  \
        .keywords = (keywords_), .pattern = (pattern_), .causes = __VA_ARGS__                                          \
    }

/* Pieces of patterns. Pastes lose quotes, so each is optional; one that is closed makes the better match. */
#define OPEN "[`'\"]? ?"
#define CLOSE "( ?[`'\"])?"
/* A text without spaces, and one that may hold them. */
#define WORD(name) OPEN "(?<" name ">[^\\s`'\"]+)" CLOSE
#define PHRASE(name) OPEN "(?<" name ">[^`'\"]+)" CLOSE
#define SYMBOL WORD("symbol")
#define OTHER_SYMBOL WORD("other_symbol")
#define VALUE WORD("value")
#define LIMIT WORD("limit")
#define SYMBOL_PHRASE PHRASE("symbol")
#define VALUE_PHRASE PHRASE("value")
#define INPUT PHRASE("input")
#define OTHER_INPUT PHRASE("other_input")
#define ERROR_TAG "\\b[Ee]rror(?: #?[A-Z]?\\d+(?:-D)?)? ?: "

/* Settles a message whose name the tables of facts know: a dropped one, or one whose header is missing. */
void rule_apply_facts(Message *message);

/* Each table ends with an empty row. Of two rules that match, the one in the earlier table and row wins. */
extern const Rule context_rules[], system_rules[], device_link_rules[], driver_rules[], offload_rules[],
    host_link_rules[], compile_rules[], version_rules[], configure_rules[], run_rules[], fallback_rules[];

/* All rows of all tables, in that order. */
const GPtrArray *rules_all(void);
/* The owner of each word is its rule's index. */
const Keywords *rules_keywords(void);
/* Those for which a long log's line is read at all: not the words of what is harmless or faint. */
const Keywords *rules_alarms(void);

/* Sets the message's causes from a list of ids. */
void rule_set_causes(Message *message, const char *ids);
/* Sets the causes and the gloss of a message by what it names: a symbol, a library, a header or a program. Where
 * lld turns out to be linking for a GPU, it sets the kind too. */
void rule_classify(Message *message);
/* Sets the causes of a message that names nothing known, by its words. */
void rule_guess(Message *message);
