/* The files that a campaign leaves. Rank 0 alone writes them, each atomically. */
#pragma once

#include "session/brief.h"

bool save_table(const brief *b, failure *why);

/* Adds every candidate that ran to `r`, which holds the set-up, then writes results.json and
 * report.html. */
bool save_results(const brief *b, results *r, failure *why);

/* About how long those will take. */
double seconds_for_outputs(const tuning *t);
