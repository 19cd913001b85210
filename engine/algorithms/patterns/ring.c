#include "algorithms/patterns/ring.h"

void ring_allgather(plan_builder *b, const subgroup *g, const blocks *all, int complete)
{
    for (int round = 1; round < g->size; round++) {
        if (member_ahead(g, 1) != complete)
            send_block(b, peer_ahead(g, 1), all, member_ahead(g, 1 - round));
        if (g->self != complete)
            recv_block(b, peer_ahead(g, -1), all, member_ahead(g, -round));
        plan_wait_all(b);
    }
}

void ring_reduce_scatter(plan_builder *b, const subgroup *g, const blocks *input,
                         plan_address target)
{
    if (g->size == 1) {
        plan_copy(b, target, block_at(input, 0), block_bytes(input, 0));
        return;
    }
    int64_t room = 0;
    for (int i = 0; i < g->size; i++)
        room = max64(room, block_bytes(input, i));
    /* One partial result leaves while the next is formed. */
    plan_address partials[] = {plan_scratch(b, g->size > 3 ? room : 0),
                               plan_scratch(b, g->size > 2 ? room : 0)};
    plan_address leaving = block_at(input, member_ahead(g, -1));
    for (int round = 1; round < g->size; round++) {
        int arriving = member_ahead(g, -round - 1);
        plan_address formed = arriving == g->self ? target : partials[round % 2];
        plan_send(b, peer_ahead(g, 1), leaving, block_bytes(input, member_ahead(g, -round)));
        plan_recv_reduce(b, peer_ahead(g, -1), formed, block_at(input, arriving),
                         block_bytes(input, arriving), true);
        plan_wait_all(b);
        leaving = formed;
    }
}
