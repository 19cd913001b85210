/* Dissemination barrier. Each round multiplies by the radix the number of ranks that a rank has
 * heard from, so all have heard from all after ceil(log_radix(size)) rounds. */
#include "algorithms/patterns/dissemination.h"
#include "algorithms/algorithm.h"

enum { RADIX, PARAMETER_COUNT };

static const parameter parameters[] = {
    [RADIX] = {"radix", PARAMETER_INT, 2, 64, .default_value = 2, SWEEP(2, 3, 4, 8),
               .help = "one more than the signals that a rank sends in a round"},
};

static void build(plan_builder *b, const problem *p, const int64_t *values)
{
    subgroup team = whole_team(p);
    dissemination_barrier(b, &team, (int)values[RADIX]);
}

const algorithm barrier_dissemination = {
    .name = "dissemination",
    .collective = BARRIER,
    .summary = "all ranks signal at growing distances; log(ranks) rounds",
    .parameters = parameters,
    .parameter_count = PARAMETER_COUNT,
    .build = build,
};
