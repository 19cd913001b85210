/* From evidence to decisions: how the candidates stand at each size, and which one a curve takes
 * there. These are pure functions of the samples, so the same measurements give the same table. */
#pragma once

#include "state/curve.h"

/* No rule may lose more, as a logarithm, under conditions that the next job may meet. */
static const double TOLERABLE_LOSS = 0.05;
enum { SETUPS_TO_SHOW_A_LOSS = 2 };

/* Sets each finalist's `gain` over the usual candidate, its `score`, which is its likeliest cost,
 * its `table_cost`, which counts a gain less its error and a loss several times, and whether the
 * gain is `confirmed`. */
void site_rank(site *s, bool cores_may_move);

/* INFINITY where the candidate was not measured here, or is barred. */
double site_score(const site *s, const choice *c);
/* The likeliest winner, confirmed or not; NULL where nothing has a score. */
const choice *site_best(const site *s);
/* The best that does not do just what `c` does and is not the host, or NULL. */
const choice *site_runner_up(const site *s, const choice *c);

/* How many times faster `c` was than `reference` in the same rounds, or else each beside the usual
 * one; 0 where unknown. */
double site_speedup(const site *s, const choice *c, const choice *reference);

/* A candidate for each site, or NULL for one with no scores: those of the smallest table whose
 * every rule gains more than noise explains. The caller frees the array, which points into the
 * sites. */
const choice **curve_picks(const curve *c);

/* Whether the pick leaves the site to the table that the campaign started from. */
static inline bool pick_needs_no_rule(const site *s, const choice *pick)
{
    return pick == &s->usual;
}

/* Whether two sizes are near enough to say something of those between them. */
bool sizes_are_bridged(int64_t lower, int64_t higher);
