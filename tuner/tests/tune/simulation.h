/* A campaign on a simulated machine with a simulated clock. Its turns are noisy, now and then
 * interrupted, and its speed shifts fourfold at random moments, also in mid-round. */
#pragma once

#include "state/scheduler.h"

#include <stdio.h>

typedef struct {
    campaign campaign;
    tuning tuning;
    layout *layout;
    lane_pool pool;
    choice usual;
    double (*cost_us)(const choice *c, int64_t bytes); /* without noise */
    bool (*is_wrong)(const choice *c);                 /* optional */
    FILE *journal; /* optional: what is learnt then goes through its records */
    /* Optional: deviations of each candidate's time from one set-up, and launch, to the next. */
    double setup_noise, launch_noise;
    /* Optional: in this share of set-ups the cores are far apart, which costs all but the usual. */
    double far_share, far_penalty;
    double warm_penalty; /* optional: what all but the usual pay unless buffers are cold */
    double core_ns;
    uint64_t random, setup;
    bool slow;
    int turns;
} simulation;

/* Four parameters of five values, each of which changes the plan. */
extern const algorithm made_up_algorithm;

/* The usual choice is the default of the campaign's first sweep, or of `only`, which is then all
 * that is swept. */
simulation simulation_create(const char *campaign_keys, const algorithm *only, int nodes, int ppn,
                             uint64_t seed);
/* Returns false where the schedule has ended. */
bool simulation_step(simulation *s);
void simulation_run(simulation *s);
void simulation_release(simulation *s);

/* What the table so far picks. */
choice simulation_decision(const simulation *s, int64_t bytes);
