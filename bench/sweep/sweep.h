/* What `tutti bench` does: passes over a list of workloads, one round of each in a pass, so that
 * every point samples the whole run and a slow spell of the machine falls on all alike. */
#pragma once

#include "harness/placement.h"
#include "harness/trial.h"

/* A workload with its contenders. */
typedef struct {
    trial *trial;
    contender *contenders;
    int count;
    int first_point; /* in the results, where the contenders' points follow one another */
    double spent_ns;
} heat;

/* Starts as {harness, results}. */
typedef struct {
    harness *harness;
    results *results;
    heat *heats;
    int count, capacity;
    int turns;                /* in one pass */
    uint32_t without_host;    /* a bit for each collective in which the host was left out */
    distances_seen distances; /* in the first workload's rounds */
} sweep;

/* Local. Takes those of the contenders that can run the workload, and sets `admitted` for them. */
bool sweep_add(sweep *s, const workload *w, const contender *contenders, int count, bool *admitted,
               failure *why);

/* Collective. Makes passes until the time is up or `most_rounds` are done, but always one. */
void sweep_run(sweep *s, int64_t budget_ns, int most_rounds);

void sweep_release(sweep *s);
