/* The members other than the root are numbered from 1 and form an in-order binary tree, whose
 * leaves are the odd numbers. The second tree shifts the numbers by one. The root hangs above both.
 *
 * A member that waited for one tree before serving the other would stall both pipelines. So where
 * it is an end of a tree, it starts all of that half's transfers at once, in the background. */
#include "algorithms/patterns/tree.h"

/* Segments grow beyond the size asked for, to keep the background this short. */
enum { TREES = 2, MAX_BACKGROUND_SEGMENTS = 256 };

static int peer_numbered(const subgroup *g, int root, int which, int64_t number)
{
    int64_t distance = wrapped(number - 1 - which, g->size - 1) + 1;
    return peer_of(g, wrapped(root + distance, g->size));
}

static int64_t lowest_bit(int64_t number)
{
    return number & -number;
}

static int64_t number_above(int64_t number, int64_t count)
{
    do
        number = (number - lowest_bit(number)) | 2 * lowest_bit(number);
    while (number > count);
    return number;
}

static void binary_tree(tree *t, const subgroup *g, int root, int which)
{
    int count = g->size - 1;
    int64_t top = power_of_two_below(count);
    t->child_count = 0;
    if (g->self == root) {
        t->parent = NOBODY;
        t->children[t->child_count++] = peer_numbered(g, root, which, top);
        return;
    }
    int64_t number = wrapped(wrapped(g->self - root, g->size) - 1 + which, count) + 1;
    t->parent = number == top ? peer_of(g, root)
                              : peer_numbered(g, root, which, number_above(number, count));
    int64_t reach = lowest_bit(number) / 2;
    if (reach)
        t->children[t->child_count++] = peer_numbered(g, root, which, number - reach);
    while (number + reach > count)
        reach /= 2;
    if (reach)
        t->children[t->child_count++] = peer_numbered(g, root, which, number + reach);
}

static void start_end_of_tree(plan_builder *b, const tree *t, const reduction *half,
                              int64_t segment_bytes, bool reduces)
{
    int peer = t->child_count ? t->children[0] : t->parent;
    plan_label(b, LABEL_BACKGROUND);
    for (segments s = reduction_segments(b, half, segment_bytes); s.more; segments_next(b, &s)) {
        reduction piece = reduction_segment(half, &s);
        if (t->parent == NOBODY && reduces)
            plan_recv_reduce(b, peer, piece.output, piece.input, piece.bytes, false);
        else if (t->parent == NOBODY || reduces)
            plan_send(b, peer, piece.input, piece.bytes);
        else
            plan_recv(b, peer, piece.output, piece.bytes);
    }
    plan_label(b, LABEL_IN);
}

static void run_both_trees(plan_builder *b, const subgroup *g, int root, const reduction *r,
                           int64_t segment_bytes, bool reduces)
{
    if (g->size == 1) {
        plan_copy(b, r->output, r->input, r->bytes);
        return;
    }
    segment_bytes = max64(segment_bytes, r->bytes / TREES / MAX_BACKGROUND_SEGMENTS);
    blocks split = blocks_split(r->input, r->bytes, r->element_bytes, TREES);
    tree trees[TREES];
    reduction halves[TREES];
    int inner = NOBODY;
    for (int i = 0; i < TREES; i++) {
        binary_tree(&trees[i], g, root, i);
        halves[i] = (reduction){block_at(&split, i), shifted(r->output, block_offset(&split, i)),
                                block_bytes(&split, i), r->element_bytes};
        if (trees[i].parent != NOBODY && trees[i].child_count)
            inner = i;
        else
            start_end_of_tree(b, &trees[i], &halves[i], segment_bytes, reduces);
    }
    if (inner != NOBODY && reduces)
        tree_reduce(b, &trees[inner], &halves[inner], segment_bytes);
    else if (inner != NOBODY)
        tree_bcast(b, &trees[inner], halves[inner].output, halves[inner].bytes, segment_bytes);
}

void double_tree_bcast(plan_builder *b, const subgroup *g, int root, plan_address data,
                       int64_t bytes, int64_t segment_bytes)
{
    run_both_trees(b, g, root, &(reduction){data, data, bytes, 1}, segment_bytes, false);
}

void double_tree_reduce(plan_builder *b, const subgroup *g, int root, const reduction *r,
                        int64_t segment_bytes)
{
    run_both_trees(b, g, root, r, segment_bytes, true);
}
