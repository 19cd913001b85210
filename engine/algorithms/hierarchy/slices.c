/* Slices must line up between groups, so a tier cuts as many as its smallest group has parts. The
 * further parts of a larger group hand in their operands and wait for the result. */
#include "algorithms/hierarchy/slices.h"

#include "algorithms/patterns/direct.h"
#include "algorithms/patterns/hypercube.h"
#include "algorithms/patterns/ring.h"

/* The ranks that hold the same slice in each part of this rank's group. */
typedef struct {
    subgroup holders;
    tier_pattern pattern;
    int slice_count;
    int *ranks;
    int64_t *list; /* room for the slices' sizes and offsets */
} stage;

static int fewest_parts(const hierarchy *h, int index)
{
    int fewest = h->size;
    for (int at = 0; at < h->size;) {
        int end = index == h->top ? h->size : at + part_size(h, index + 1, at), parts = 0;
        for (; at < end; at += part_size(h, index, at))
            parts++;
        fewest = (int)min64(fewest, parts);
    }
    return fewest;
}

/* The rank that lies in the part at `position` as this rank lies in its own. */
static int counterpart(const hierarchy *h, int index, int position)
{
    while (index--) {
        for (int skipped = 0; skipped < h->tiers[index].leaders.self; skipped++)
            position += part_size(h, index, position);
    }
    return h->order[position];
}

static stage stage_of(const hierarchy *h, int index)
{
    const tier *t = &h->tiers[index];
    stage s = {.holders = t->leaders,
               .pattern = t->pattern,
               .slice_count = fewest_parts(h, index),
               .ranks = NEW_ARRAY(int, t->leaders.size),
               .list = NEW_ARRAY(int64_t, 2 * t->leaders.size)};
    for (int i = 0; i < t->leaders.size; i++)
        s.ranks[i] = counterpart(h, index, t->first[i]);
    s.holders.ranks = s.ranks;
    return s;
}

static blocks cut_slices(const stage *s, const reduction *r)
{
    blocks even = blocks_split(r->input, r->bytes, r->element_bytes, s->slice_count);
    int64_t *offsets = s->list + s->holders.size;
    for (int i = 0; i < s->slice_count; i++) {
        s->list[i] = block_bytes(&even, i);
        offsets[i] = block_offset(&even, i);
    }
    return blocks_listed(r->input, (block_list){s->list, offsets});
}

static void reduce_from(plan_builder *b, const stage *s, const stage *end, const reduction *r)
{
    const subgroup *g = &s->holders;
    if (s->pattern == PATTERN_EXCHANGE) {
        doubling_allreduce(b, g, r);
        plan_wait_all(b);
        return;
    }
    blocks input = cut_slices(s, r), output = blocks_moved(input, r->output);
    collection result = {output, block_at(&output, g->self), block_bytes(&output, g->self)};
    if (s->pattern == PATTERN_CHAIN)
        ring_reduce_scatter(b, g, &input, result.own);
    else
        direct_reduce_scatter(b, g, &input, result.own);
    plan_wait_all(b);
    if (s + 1 < end && result.own_bytes)
        reduce_from(b, s + 1, end,
                    &(reduction){result.own, result.own, result.own_bytes, r->element_bytes});
    if (s->pattern == PATTERN_CHAIN)
        ring_allgather(b, g, &output, NOBODY);
    else
        direct_allgather(b, g, &result);
    plan_wait_all(b);
}

void hierarchy_sliced_allreduce(plan_builder *b, const hierarchy *h, const reduction *r,
                                int64_t segment_bytes)
{
    stage stages[LEVEL_COUNT + 1];
    int count = 0;
    do {
        stages[count] = stage_of(h, count);
        count++;
    } while (count <= h->top && stages[count - 1].holders.self < stages[count - 1].slice_count);
    for (int index = 0; index <= h->top; index++)
        segment_bytes *= fewest_parts(h, index);

    for (segments s = reduction_segments(b, r, segment_bytes); s.more; segments_next(b, &s)) {
        reduction piece = reduction_segment(r, &s);
        reduce_from(b, stages, stages + count, &piece);
    }
    while (count--) {
        free(stages[count].ranks);
        free(stages[count].list);
    }
}
