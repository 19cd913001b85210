/* Recursive halving reduce_scatter. Partners at halving distances swap the half of the shares
 * that the other will own: log2(ranks) rounds, two more unless the ranks are a power of two, and
 * about one input in and out. */
#include "algorithms/patterns/declare.h"
#include "algorithms/patterns/hypercube.h"
#include "algorithms/patterns/shares.h"

/* Returns where the shares of this rank's corner are. */
static blocks halve(plan_builder *b, const hypercube *h, blocks values, const blocks *work)
{
    for (int bit = h->corners / 2; bit; bit /= 2) {
        int ours = h->corner & -bit, theirs = ours ^ bit, first = corner_start(h, ours);
        send_span(b, peer_across(h, bit), &values, corner_start(h, theirs),
                  corner_start(h, theirs + bit));
        plan_recv_reduce(b, peer_across(h, bit), block_at(work, first), block_at(&values, first),
                         span_bytes(work, first, corner_start(h, ours + bit)), false);
        plan_wait_all(b);
        values = *work;
    }
    return values;
}

static void build(plan_builder *b, const problem *p, const int64_t *values)
{
    (void)values;
    subgroup team = whole_team(p);
    hypercube h = hypercube_of(&team, NOBODY);
    blocks shares = shares_of(p);
    int64_t total = span_bytes(&shares, 0, p->size), bytes = block_bytes(&shares, p->rank);
    blocks work = p->in_place || h.is_guest ? shares : blocks_moved(shares, plan_scratch(b, total));
    shares.base = hypercube_check_in(b, &h, shares.base, work.base, total);
    if (h.is_guest) {
        plan_recv(b, h.mate, recv_at(0), bytes);
        return;
    }
    shares = halve(b, &h, shares, &work);
    if (h.mate != NOBODY)
        send_block(b, h.mate, &shares, p->rank + 1);
    if (p->in_place)
        copy_down(b, recv_at(0), block_at(&shares, p->rank), bytes);
    else
        plan_copy(b, recv_at(0), block_at(&shares, p->rank), bytes);
}

#define FIELDS                                                                                     \
    .name = "recursive_halving",                                                                   \
    .summary = "partners swap halves of what is left; log(ranks) rounds", .build = build

const algorithm reduce_scatter_recursive_halving = {.collective = REDUCE_SCATTER, FIELDS};
const algorithm reduce_scatter_block_recursive_halving = {.collective = REDUCE_SCATTER_BLOCK,
                                                          FIELDS};
