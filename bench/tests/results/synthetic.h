/* One launch on the grid of a made-up noisy machine. */
#pragma once

#include "results/results.h"

typedef struct {
    int rounds;
    double round_noise;  /* deviations, as shares of the time */
    double launch_noise; /* of each point for the whole launch, with a heavy tail */
    double far_share;    /* of the rounds in which the cores are four times as far apart */
    double machine;      /* a factor on every time */
    double host;         /* a factor on the host's */
    /* A factor on the engine's time for one collective, up to a size. */
    double planted;
    collective_id planted_in;
    int64_t planted_up_to;
    const char *planted_use; /* what those points ran, or NULL for the usual */
} scenario;

/* Launch effects are larger than the spread of the rounds' medians, as on real machines. */
scenario ordinary_scenario(void);

results synthetic_results(const scenario *s, uint64_t seed);
