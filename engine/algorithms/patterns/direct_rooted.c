#include "algorithms/patterns/direct.h"

static void give(plan_builder *b, int peer, plan_address data, int64_t bytes, pacing pace)
{
    if (pace.handshake && bytes) {
        plan_expect(b, peer);
        plan_wait(b, label_bit(b->label));
    }
    plan_send(b, peer, data, bytes);
}

static void take(plan_builder *b, int peer, plan_address data, int64_t bytes, pacing pace)
{
    plan_recv(b, peer, data, bytes);
    if (pace.handshake && bytes)
        plan_signal(b, peer);
}

typedef void block_move(plan_builder *b, int peer, plan_address data, int64_t bytes, pacing pace);

static void serve_others(plan_builder *b, const subgroup *g, const blocks *all, pacing pace,
                         block_move *move)
{
    for (int distance = 1, turn = 0; distance < g->size; distance++) {
        int other = member_ahead(g, distance);
        int64_t bytes = block_bytes(all, other);
        if (pace.window && bytes)
            window_advance(b, pace.window, turn++);
        move(b, peer_of(g, other), block_at(all, other), bytes, pace);
    }
    plan_label(b, LABEL_IN);
}

void direct_gather(plan_builder *b, const subgroup *g, int root, const collection *c, pacing pace)
{
    if (g->self != root) {
        give(b, peer_of(g, root), c->own, c->own_bytes, pace);
        return;
    }
    serve_others(b, g, &c->all, pace, take);
    plan_copy(b, block_at(&c->all, root), c->own, c->own_bytes);
}

void direct_scatter(plan_builder *b, const subgroup *g, int root, const collection *c, pacing pace)
{
    if (g->self != root) {
        take(b, peer_of(g, root), c->own, c->own_bytes, pace);
        return;
    }
    serve_others(b, g, &c->all, pace, give);
    plan_copy(b, c->own, block_at(&c->all, root), c->own_bytes);
}
