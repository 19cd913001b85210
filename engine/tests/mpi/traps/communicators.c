/* The host has few context ids, and uses handles again. */
#include "traps.h"

void many_communicators(void)
{
    enum { LIVE = 1000, BUSY_EVERY = 10, CALLS_TO_BE_BUSY = 10 };
    static MPI_Comm comms[LIVE];
    for (int i = 0; i < LIVE; i++) {
        if (i % 2)
            MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
        else
            MPI_Comm_split(MPI_COMM_WORLD, 0, (rank + i / 2) % size, &comms[i]);
        sum_ranks(comms[i]);
    }
    for (int i = 0; i < LIVE; i += BUSY_EVERY) {
        for (int call = 0; call < CALLS_TO_BE_BUSY; call++)
            sum_ranks(comms[i]);
        IN_ENGINE(1, sum_ranks(comms[i]));
    }
    for (int i = 0; i < LIVE; i++)
        MPI_Comm_free(&comms[i]);
}

/* The same handle names another order of ranks each time. */
static void reuse_a_handle(int round)
{
    MPI_Comm comm;
    MPI_Comm_split(MPI_COMM_WORLD, 0, (rank + round) % size, &comm);
    CHECK(runtime_adopt(comm));
    int first = rank;
    IN_ENGINE(1, MPI_Bcast(&first, 1, MPI_INT, 0, comm));
    CHECK((first + round) % size == 0);
    MPI_Comm_free(&comm);
}

static void duplicate_and_free(int rounds)
{
    for (int i = 0; i < rounds; i++) {
        MPI_Comm comm;
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
        IN_ENGINE(1, sum_ranks(comm));
        MPI_Comm_free(&comm);
    }
}

void short_lived_communicators(void)
{
    /* The smallest allocation in each round would add twice the slack, to both halves. A
     * pool that grows once adds to one. */
    enum { WARM_UP = 100, ROUNDS = 10000, SLACK_KIB = 64 };
    for (int round = 0; round < size + 1; round++)
        reuse_a_handle(round);
    duplicate_and_free(WARM_UP);
    footprint at_first = footprint_now();
    duplicate_and_free(ROUNDS / 2);
    footprint midway = footprint_now();
    duplicate_and_free(ROUNDS / 2);
    footprint at_last = footprint_now();
    CHECK(min64(midway.heap_kib - at_first.heap_kib, at_last.heap_kib - midway.heap_kib) <=
          SLACK_KIB);
    CHECK(at_last.descriptors == at_first.descriptors);
}

static int sum_when_deleted(MPI_Comm comm, int key, void *value, void *state)
{
    (void)key, (void)value, (void)state;
    sum_ranks(comm);
    return MPI_SUCCESS;
}

/* The callback runs before or after the engine's own, or on a communicator that has no team yet. */
void calls_inside_free(void)
{
    enum { TEAM_IS_OLDER, TEAM_IS_NEWER, NO_TEAM, CASES };
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, sum_when_deleted, &key, NULL);
    for (int round = 0; round < CASES; round++) {
        MPI_Comm comm;
        MPI_Comm_split(MPI_COMM_WORLD, 0, rank, &comm);
        CHECK(round != TEAM_IS_OLDER || runtime_adopt(comm));
        MPI_Comm_set_attr(comm, key, NULL);
        CHECK(round != TEAM_IS_NEWER || runtime_adopt(comm));
        if (round != NO_TEAM)
            IN_ENGINE(1, sum_ranks(comm));
        MPI_Comm_free(&comm);
        reuse_a_handle(1);
    }
    MPI_Comm_free_keyval(&key);
}
