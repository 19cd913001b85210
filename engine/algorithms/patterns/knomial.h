/* The k-nomial tree, not rotated to the root. Runs of 1, radix, radix^2, ... members start at
 * multiples of their length; a run's head is the root if that lies in it, and otherwise its first
 * member. So for any root a subtree is a run: operands stay in order, blocks need no rotation, and
 * runs line up with nodes. The radix is at most MAX_RADIX; at `size` or more the tree is flat. */
#pragma once

#include "algorithms/patterns/tree.h"

void knomial_tree(tree *t, const subgroup *g, int root, int radix);

/* Keeps rank order, and the canonical order if the radix is a power of two or the tree is flat.
 * Only the root's output is used. */
void knomial_reduce(plan_builder *b, const subgroup *g, int root, int radix, const reduction *r,
                    int64_t segment_bytes);

/* The blocks lie back to back, and every member knows their sizes. */
void knomial_gather(plan_builder *b, const subgroup *g, int root, int radix, const collection *c);
void knomial_scatter(plan_builder *b, const subgroup *g, int root, int radix, const collection *c);

/* A scatter in which every member has room for all the blocks, and gets its own in its place. */
void knomial_spread(plan_builder *b, const subgroup *g, int root, int radix, const blocks *all);
