/* Exchanges along the dimensions of a hypercube. Where the members are not a power of two, the
 * first few share a corner in pairs: the host acts for both, and its guest only hands in its
 * input and takes its result. */
#pragma once

#include "algorithms/patterns/operands.h"
#include "algorithms/patterns/subgroup.h"

typedef struct {
    const subgroup *members;
    int corners, shared_corners;
    int favoured; /* a member that must not be a guest, or NOBODY */
    int corner;   /* this member's */
    int mate;     /* the peer that shares it, or NOBODY */
    bool is_guest;
} hypercube;

hypercube hypercube_of(const subgroup *g, int favoured);

/* The first member at a corner; for `corners`, the number of members. */
static inline int corner_start(const hypercube *h, int corner)
{
    return corner + (int)min64(corner, h->shared_corners);
}

/* The host of the corner that differs from this member's in `bit`. */
int peer_across(const hypercube *h, int bit);

/* A guest sends its input; its host combines the two at `target`, in rank order. Returns where the
 * member's operand lies afterwards. */
plan_address hypercube_check_in(plan_builder *b, const hypercube *h, plan_address input,
                                plan_address target, int64_t bytes);

/* Each member's block is in its place at the start, and the blocks lie back to back. The member
 * `complete`, unless it is NOBODY, has all of them already and is sent nothing. */
void doubling_allgather(plan_builder *b, const subgroup *g, const blocks *all, int complete);

/* These keep rank order, and the canonical order among a power of two. */
void doubling_allreduce(plan_builder *b, const subgroup *g, const reduction *r);

/* Recursive halving, then the way back: to the root, or to all if the root is NOBODY. */
void rabenseifner_reduce(plan_builder *b, const subgroup *g, int root, const reduction *r,
                         int64_t segment_bytes);
