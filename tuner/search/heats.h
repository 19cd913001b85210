/* The exploring half of a search. */
#pragma once

#include "search/identity.h"
#include "search/search.h"

/* Leaves every candidate that ran in `out`, with its score. Returns whether it had time for all
 * that it wanted to try. */
bool run_heats(arena *a, const search_terms *terms, identifier *ids, double until, roster *out);
