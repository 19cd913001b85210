#pragma once

#include "tuning/agenda.h"

/* Sets the curve, size and rivals of the most useful final that is still missing from the curves.
 * Returns how many are missing. */
int settle_next(const tuning *t, step *out);
