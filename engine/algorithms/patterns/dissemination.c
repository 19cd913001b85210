#include "algorithms/patterns/dissemination.h"

void dissemination_barrier(plan_builder *b, const subgroup *g, int radix)
{
    for (int64_t heard = 1; heard < g->size; heard *= radix) {
        for (int64_t gap = heard; gap < heard * radix && gap < g->size; gap += heard) {
            plan_signal(b, peer_ahead(g, gap));
            plan_expect(b, peer_ahead(g, -gap));
        }
        plan_wait_all(b);
    }
}
