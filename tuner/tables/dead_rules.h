#pragma once

#include "table/table.h"

#include <jansson.h>

/* Appends "FILE:LINE: cause" to the array for each rule that can never match: its filters
 * contradict each other, or earlier rules take all of its calls. A rule behind one that may be
 * unable to run is a fallback, and is not listed. */
void find_dead_rules(const table *t, json_t *warnings);
