/* The parts of diagnose_symbols that also serve where no linker ran. */
#pragma once

#include "worker/diagnose/symbols/holding.h"

enum {
    SYMBOLS_MOST_EXAMINED = 100 /* of a finding; each may cost a pass over all names */
};

/* The message that names the first symbol: a finding may stand on a warning before it. NULL if it has none. */
const Message *symbols_message(const Evidence *evidence, const Finding *finding);
Want symbols_want(LinkMap *map, const OffendingSymbol *symbol, gboolean device);
/* Returns a finding of the symbols that turn out to have other causes, or NULL. */
Finding *symbols_explain_undefined(LinkMap *map, Finding *finding, gboolean device);
void symbols_explain_duplicate(LinkMap *map, Finding *finding, gboolean device);
/* Adds an offending symbol that no message named. */
OffendingSymbol *symbols_add(Finding *finding, const char *name);

/* What a device link would say of binaries that cannot be linked here, such as Windows objects; NULL if nothing. */
Finding *symbols_predict_device_link(const Evidence *evidence);
/* The errors that a link which has not run yet will probably print, in its tools' words; NULL for none. */
char *symbols_forecast_link(const Evidence *evidence, const Command *link);
