/* Hierarchical barrier. News of arrivals goes up a tree of leaders, the outermost leaders meet, and
 * the release comes down: two signals cross each inner boundary. */
#include "algorithms/hierarchy/hierarchy.h"
#include "algorithms/patterns/direct.h"
#include "algorithms/patterns/dissemination.h"

static const char *const top_names[] = {"flat", "knomial", "chain", "dissemination", NULL};

static const parameter parameters[] = {
    HIERARCHY_PARAMETERS(tree_pattern_names),
    TOP_PATTERN_PARAMETER(top_names, PATTERN_EXCHANGE, PATTERN_FLAT, PATTERN_KNOMIAL,
                          PATTERN_EXCHANGE),
};

static void build(plan_builder *b, const problem *p, const int64_t *values)
{
    hierarchy h = hierarchy_create(p, values);
    const tier *top = &h.tiers[h.top];
    bool exchanges = top->pattern == PATTERN_FLAT || top->pattern == PATTERN_EXCHANGE;
    tree t;
    hierarchy_tree(b, &h, h.top + !exchanges, &t);
    tree_arrive(b, &t);
    if (joins_top(&h) && top->pattern == PATTERN_FLAT)
        direct_barrier(b, &top->leaders);
    if (joins_top(&h) && top->pattern == PATTERN_EXCHANGE)
        dissemination_barrier(b, &top->leaders, top->radix);
    tree_release(b, &t);
    hierarchy_release(&h);
}

const algorithm barrier_hierarchical = {
    .name = "hierarchical",
    .collective = BARRIER,
    .summary = "up a tree of leaders, among the outermost, and down again",
    PARAMETERS(parameters),
    .build = build,
};
