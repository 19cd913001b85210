/* The frame of a reduce_scatter: its segments, and moving the result home when in place. */
#pragma once

#include "algorithms/patterns/operands.h"
#include "algorithms/patterns/subgroup.h"

typedef void share_pattern(plan_builder *b, const subgroup *g, const blocks *input,
                           plan_address target);

static inline blocks shares_of(const problem *p)
{
    return blocks_of(p, input_of(p), p->send_blocks);
}

/* Runs the pattern on each segment of the shares. In place the result forms in the rank's own
 * share, which is never sent, and moves to the front once the others have left. */
void reduce_shares(plan_builder *b, const problem *p, int64_t segment_bytes,
                   share_pattern *pattern);
