/* A list of ranks, with what follows from it: their layout, their links and the plans built for
 * them. Duplicates of a communicator share one. */
#pragma once

#include "runtime/operation.h"
#include "transport/shm/shm.h"

typedef struct {
    shm_link *link; /* NULL for a rank that is reached through the network */
    int world_rank;
} member;

struct group {
    member *members;
    layout *layout;
    bool needs_network; /* the same on all members */
    prepared **plans;   /* indexed by a hash of the call */
    uint32_t plan_mask;
    atomic_int references;
};

/* Local. NULL where the communicator reaches outside MPI_COMM_WORLD. */
group *group_create(MPI_Comm comm, int size);

static inline group *group_hold(group *g)
{
    atomic_fetch_add_explicit(&g->references, 1, memory_order_relaxed);
    return g;
}

void group_forget_plans(group *g);

void group_release(group *g);
