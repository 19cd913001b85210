#pragma once

#include "algorithms/hierarchy/hierarchy.h"

/* An allreduce in which each tier cuts a slice into smaller ones and shares out their arithmetic,
 * so that a group sends the vector out once, but through all its ranks. One round works on
 * `segment_bytes` of each of the last slices. */
void hierarchy_sliced_allreduce(plan_builder *b, const hierarchy *h, const reduction *r,
                                int64_t segment_bytes);
