/* Hierarchical bcast. Segments flow down a tree of leaders, so the data enter each L3 domain, NUMA
 * domain, socket and node exactly once, from any root. */
#include "algorithms/hierarchy/hierarchy.h"

static const parameter parameters[] = {
    HIERARCHY_PARAMETERS(tree_pattern_names),
    TOP_PATTERN_PARAMETER(tree_pattern_names, PATTERN_KNOMIAL, PATTERN_FLAT, PATTERN_KNOMIAL,
                          PATTERN_CHAIN),
    [SEGMENT_BYTES] = PIPELINE_PARAMETER,
};

static void build(plan_builder *b, const problem *p, const int64_t *values)
{
    hierarchy h = hierarchy_create(p, values);
    tree t;
    hierarchy_tree(b, &h, h.top + 1, &t);
    tree_bcast(b, &t, recv_at(0), p->shared.bytes, values[SEGMENT_BYTES]);
    hierarchy_release(&h);
}

const algorithm bcast_hierarchical = {
    .name = "hierarchical",
    .collective = BCAST,
    .summary = "down a tree of leaders; enters each cache domain and node once",
    PARAMETERS(parameters),
    .build = build,
};
