/* Candidates with their samples on one workload, and how they compare. Comparisons are made only
 * within rounds, because the machine's speed shifts between them. */
#pragma once

#include "algorithms/algorithm.h"
#include "results/results.h"

enum { NO_ENTRANT = -1 };

typedef struct {
    choice use;
    int twin_of; /* the entrant that does exactly the same and is measured for both, or itself */
    bool wrong;
    sample *samples; /* in the order of rounds */
    int sample_count, sample_capacity;
    double score; /* the logarithm of its cost over the best one's; INFINITY where unknown */
    /* While a search runs. */
    uint64_t identity;
    double pace_ns;
} entrant;

/* Starts as {0}. */
typedef struct {
    entrant *entrants;
    int count, capacity;
    int rounds;
} roster;

int roster_find(const roster *r, const choice *c);
/* Finds or adds it. Pointers to entrants do not outlast this. */
int roster_enter(roster *r, const choice *c);
/* The entrant that was measured for the choice, or NULL. */
const entrant *roster_measured(const roster *r, const choice *c);
void entrant_add_sample(entrant *e, const sample *s);
/* Adds the rounds of `more` after those of `r`. */
void roster_append(roster *r, const roster *more);
void roster_release(roster *r);

/* What is minimised: the call's time or, where overlap was measured, the time a program loses. */
double sample_cost_us(const sample *s);
double entrant_median_us(const entrant *e);

/* How much more `a` costs than `b`, as logarithms, over the rounds that they share. */
typedef struct {
    double typical, least;
    double error; /* the standard error of `typical` */
    int rounds;
} gap;

gap entrant_gap(const entrant *a, const entrant *b, int from_round);

/* Whether the gap is above `margin`, and by more than noise explains. */
bool gap_exceeds(gap g, double margin);
