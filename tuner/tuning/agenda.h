/* What to measure next, and for how long. It depends on nothing but what is known, so a resumed
 * campaign goes on just where it stopped.
 *
 * A pass searches every grid point, small sizes first. After each pass, curves are settled:
 * neighbours try each other's winners, and crossovers are bisected. Passes repeat while they gain
 * and time is left. */
#pragma once

#include "tuning/tuning.h"

typedef struct {
    step_purpose purpose;
    int curve;
    int64_t bytes;
    bool unaffordable;  /* even one round would overrun the budget */
    search_terms terms; /* all but the space; the caller frees the rivals */
} step;

/* `end` is the time, as t->spent counts it, by which measuring must be over. Returns false when
 * there is nothing more to do. */
bool agenda_next(const tuning *t, const campaign *c, double end, step *out);
