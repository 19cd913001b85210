/* Hierarchical gather. Each leader collects its group's blocks and hands them on as one message, so
 * a block crosses each boundary between the root and its rank once. */
#include "algorithms/hierarchy/collect.h"

static const parameter parameters[] = {
    HIERARCHY_PARAMETERS(block_pattern_names),
    TOP_PATTERN_PARAMETER(block_pattern_names, PATTERN_FLAT, PATTERN_FLAT, PATTERN_KNOMIAL),
    [SEGMENT_BYTES] = BLOCK_SEGMENT_PARAMETER,
};

const algorithm gather_hierarchical = {
    .name = "hierarchical",
    .collective = GATHER,
    .summary = "leaders collect their groups' blocks; one message leaves each group",
    PARAMETERS(parameters),
    .build = build_rooted_blocks,
};
