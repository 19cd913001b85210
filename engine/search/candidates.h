/* Candidates with their samples on one workload, and how they compare. Comparisons are made only
 * within rounds, because the machine's speed shifts between them. */
#pragma once

#include "algorithms/algorithm.h"
#include "base/units.h"
#include "statistics/sample.h"
#include "statistics/setups.h"

enum { NO_CANDIDATE = -1 };

typedef struct {
    choice use;
    int twin_of; /* the candidate that does exactly the same and is measured for both, or itself */
    bool wrong;
    sample *samples; /* in the order of rounds */
    int sample_count, sample_capacity;
    double score; /* the logarithm of its cost over the best one's; INFINITY where unknown */
    /* Once it is ranked: see the tuner's state/ranking.h. */
    inference gain;
    double table_cost, median_us;
    bool confirmed;
    bool loses_elsewhere; /* at another core latency, or with warm buffers */
    /* While a search runs. */
    uint64_t key;
    double pace_ns;
} scored_candidate;

/* Starts as {0}. */
typedef struct {
    scored_candidate *candidates;
    int count, capacity;
    int rounds;
} candidate_set;

int candidates_find(const candidate_set *r, const choice *c);
/* Finds or adds it. Pointers to candidates do not outlast this. */
int candidates_enter(candidate_set *r, const choice *c);
/* The candidate that was measured for the choice, or NULL. */
const scored_candidate *candidates_measured(const candidate_set *r, const choice *c);
void candidate_add_sample(scored_candidate *e, const sample *s);
/* Adds the rounds of `more` after those of `r`. */
void candidates_append(candidate_set *r, const candidate_set *more);
void candidates_release(candidate_set *r);

/* What is minimised: the call's time or, where overlap was measured, the time a program loses. */
double sample_cost_us(const sample *s);
double candidate_median_us(const scored_candidate *e);

/* How much more `a` costs than `b`, as logarithms, over the rounds that they share. */
typedef struct {
    double typical, least;
    double error; /* the standard error of `typical` */
    int rounds;
} gap;

gap candidate_gap(const scored_candidate *a, const scored_candidate *b, int from_round);

/* Whether the gap is above `margin`, and by more than noise explains. */
bool gap_exceeds(gap g, double margin);

/* Adds an observation for each set-up that they share: how much more `a` costs than `b`. Only
 * set-ups whose core latency lies within `core_ns` count. */
void candidate_observe(const scored_candidate *a, const scored_candidate *b, range core_ns,
                       int index, observations *out);

static const range ANY_CORE_LATENCY = {0, RANGE_INFINITY};
