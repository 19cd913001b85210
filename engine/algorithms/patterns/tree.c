#include "algorithms/patterns/tree.h"

void chain_tree(tree *t, const subgroup *g, int root, int chains)
{
    t->parent = NOBODY;
    t->child_count = 0;
    /* Each chain is a run of neighbours, so that few of its links leave a node. */
    int length = (int)divide_up(g->size - 1, chains);
    int position = wrapped(g->self - root, g->size);
    if (position == 0) {
        for (int64_t head = 1; head < g->size; head += length)
            t->children[t->child_count++] = peer_ahead(g, head);
        return;
    }
    t->parent = (position - 1) % length ? peer_ahead(g, -1) : peer_of(g, root);
    if (position % length && position + 1 < g->size)
        t->children[t->child_count++] = peer_ahead(g, 1);
}

void tree_bcast(plan_builder *b, const tree *t, plan_address data, int64_t bytes,
                int64_t segment_bytes)
{
    for (segments s = segments_begin(b, bytes, segment_bytes, 1); s.more; segments_next(b, &s)) {
        plan_address piece = segment_at(&s, data, bytes);
        int64_t length = segment_length(&s, bytes);
        if (t->parent != NOBODY)
            plan_recv(b, t->parent, piece, length);
        await_foreground(b);
        plan_publish(b, t->children, t->child_count, piece, length);
    }
}

static void reduce_segment(plan_builder *b, const tree *t, const reduction *r)
{
    plan_address value = r->input, target = r->output;
    if (t->parent != NOBODY && t->child_count)
        target = plan_scratch(b, r->bytes);
    for (int i = t->child_count - 1; i >= 0; i--) {
        plan_recv_reduce(b, t->children[i], target, value, r->bytes, t->children[i] < b->rank);
        value = target;
        if (i)
            await_incoming(b);
    }
    await_foreground(b);
    if (t->parent == NOBODY)
        plan_copy(b, r->output, value, r->bytes);
    else
        send_out(b, t->parent, value, r->bytes);
}

void tree_reduce(plan_builder *b, const tree *t, const reduction *r, int64_t segment_bytes)
{
    for (segments s = reduction_segments(b, r, segment_bytes); s.more; segments_next(b, &s)) {
        reduction piece = reduction_segment(r, &s);
        reduce_segment(b, t, &piece);
    }
}

void tree_arrive(plan_builder *b, const tree *t)
{
    for (int i = t->child_count - 1; i >= 0; i--)
        plan_expect(b, t->children[i]);
    plan_wait_all(b);
    if (t->parent != NOBODY)
        plan_signal(b, t->parent);
}

void tree_release(plan_builder *b, const tree *t)
{
    if (t->parent != NOBODY)
        plan_expect(b, t->parent);
    plan_wait_all(b);
    for (int i = 0; i < t->child_count; i++)
        plan_signal(b, t->children[i]);
}
