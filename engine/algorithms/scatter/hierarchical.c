/* Hierarchical scatter. Each leader takes its group's blocks as one message and hands them out, so
 * a block crosses each boundary between the root and its rank once. */
#include "algorithms/hierarchy/collect.h"

static const parameter parameters[] = {
    HIERARCHY_PARAMETERS(block_pattern_names),
    TOP_PATTERN_PARAMETER(block_pattern_names, PATTERN_FLAT, PATTERN_FLAT, PATTERN_KNOMIAL),
    [SEGMENT_BYTES] = BLOCK_SEGMENT_PARAMETER,
};

const algorithm scatter_hierarchical = {
    .name = "hierarchical",
    .collective = SCATTER,
    .summary = "leaders hand out their groups' blocks; one message enters each group",
    PARAMETERS(parameters),
    .build = build_rooted_blocks,
};
