#include "runtime/group.h"

#include "base/memory.h"
#include "runtime/prepared.h"
#include "runtime/runtime.h"
#include "runtime/world.h"

/* Plans grow with the ranks, so large groups keep fewer. */
enum { MAX_CACHED_PLANS = 1024, MIN_CACHED_PLANS = 16, CACHED_PLANS_TIMES_RANKS = 32768 };

static bool find_world_ranks(MPI_Comm comm, int size, int *world_ranks)
{
    int *ranks = NEW_ARRAY(int, size);
    for (int r = 0; r < size; r++)
        world_ranks[r] = ranks[r] = r;
    bool inside = true;
    /* Translation can take quadratic time, so the largest communicator is spared it. */
    if (comm != MPI_COMM_WORLD) {
        MPI_Group ours, all;
        PMPI_Comm_group(comm, &ours);
        PMPI_Comm_group(world.comm, &all);
        inside = PMPI_Group_translate_ranks(ours, size, ranks, all, world_ranks) == MPI_SUCCESS;
        PMPI_Group_free(&ours);
        PMPI_Group_free(&all);
    }
    for (int r = 0; r < size; r++)
        inside &= world_ranks[r] != MPI_UNDEFINED;
    free(ranks);
    return inside;
}

static group *group_of_ranks(const int *world_ranks, int size)
{
    group *g = NEW(group);
    g->members = NEW_ARRAY(member, size);
    place *places = NEW_ARRAY(place, size);
    for (int r = 0; r < size; r++) {
        int rank = world_ranks[r], local_rank = world.local_rank_of[rank];
        bool linked = world.shared_memory && local_rank >= 0 && rank != runtime.rank;
        g->members[r] = (member){linked ? shm_link_to(world.shm, local_rank) : NULL, rank};
        places[r] = runtime.places[rank];
    }
    g->layout = layout_create(places, size);
    free(places);
    g->needs_network = layout_nodes(g->layout) > 1 || (!world.shared_memory && size > 1);
    int64_t plans =
        max64(MIN_CACHED_PLANS, min64(MAX_CACHED_PLANS, CACHED_PLANS_TIMES_RANKS / size));
    g->plan_mask = (uint32_t)power_of_two_below(plans) - 1;
    g->plans = NEW_ARRAY(prepared *, g->plan_mask + 1);
    atomic_init(&g->references, 1);
    return g;
}

group *group_create(MPI_Comm comm, int size)
{
    int *world_ranks = NEW_ARRAY(int, size);
    group *g = find_world_ranks(comm, size, world_ranks) ? group_of_ranks(world_ranks, size) : NULL;
    free(world_ranks);
    return g;
}

void group_forget_plans(group *g)
{
    for (uint32_t i = 0; i <= g->plan_mask; i++) {
        if (g->plans[i])
            prepared_release(g->plans[i]);
        g->plans[i] = NULL;
    }
}

void group_release(group *g)
{
    if (!g || atomic_fetch_sub_explicit(&g->references, 1, memory_order_acq_rel) > 1)
        return;
    group_forget_plans(g);
    free(g->plans);
    free(g->members);
    layout_destroy(g->layout);
    free(g);
}
