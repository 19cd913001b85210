/* Calls that are remembered as the host's must not take others with them. The table gives the host
 * the calls of up to HOST_INTS, but for allreduce only the sums. */
#include "traps.h"

enum { HOST_INTS = 4, MOST_RANKS = 8, ROOM = MOST_RANKS * (HOST_INTS + 1), REPEATS = 5 };

static void iallreduce(int count, MPI_Op op, MPI_Comm comm)
{
    int own[ROOM] = {rank + 1}, result[ROOM];
    MPI_Request request;
    MPI_Iallreduce(own, result, count, MPI_INT, op, comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(result[0] == (op == MPI_SUM ? triangle() : size));
}

/* Only the last rank's block changes, so the others' own arguments stay the same. */
static void allgatherv(int last_count)
{
    int own[ROOM] = {rank}, all[2 * ROOM], counts[MOST_RANKS], places[MOST_RANKS];
    for (int r = 0; r < size; r++) {
        counts[r] = r == size - 1 ? last_count : 1;
        places[r] = r;
    }
    MPI_Allgatherv(own, counts[rank], MPI_INT, all, counts, places, MPI_INT, MPI_COMM_WORLD);
    CHECK(all[size - 1] == size - 1);
}

void declined_calls_stay_apart(void)
{
    CHECK(size <= MOST_RANKS);
    for (int i = 0; i < REPEATS; i++) {
        IN_ENGINE(0, iallreduce(HOST_INTS, MPI_SUM, MPI_COMM_WORLD));
        IN_ENGINE(1, iallreduce(HOST_INTS, MPI_MAX, MPI_COMM_WORLD));
        IN_ENGINE(1, iallreduce(HOST_INTS + 1, MPI_SUM, MPI_COMM_WORLD));
        IN_ENGINE(0, allgatherv(1));
        IN_ENGINE(1, allgatherv(ROOM));
    }
    MPI_Comm comm;
    MPI_Comm_split(MPI_COMM_WORLD, 0, rank, &comm);
    for (int i = 0; i < REPEATS; i++)
        IN_ENGINE(0, iallreduce(1, MPI_MAX, comm));
    IN_ENGINE(1, MPI_Barrier(comm));
    IN_ENGINE(1, iallreduce(1, MPI_MAX, comm));
    MPI_Comm_free(&comm);
}
