/* Preloaded in the engine's place, to show that the harness notices the fault named by FAULT. */
#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#pragma GCC visibility push(default)

static bool is(const char *fault, MPI_Comm comm)
{
    int rank;
    PMPI_Comm_rank(comm, &rank);
    const char *chosen = getenv("FAULT");
    return rank == 1 && chosen && strcmp(chosen, fault) == 0;
}

int MPI_Allreduce(const void *send, void *recv, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm)
{
    static int calls;
    float *spare = calloc((size_t)count, sizeof(float)), *values = recv;
    int status =
        PMPI_Allreduce(send, is("stale", comm) && calls++ ? spare : recv, count, type, op, comm);
    if (is("last", comm))
        values[count - 1]++;
    if (is("overrun", comm))
        values[count] = 0;
    if (is("input", comm))
        ((float *)send)[0]++;
    if (is("slow", comm))
        usleep(20000);
    free(spare);
    return status;
}

int MPI_Alltoall(const void *send, int count, MPI_Datatype type, void *recv, int recv_count,
                 MPI_Datatype recv_type, MPI_Comm comm)
{
    int status = PMPI_Alltoall(send, count, type, recv, recv_count, recv_type, comm);
    if (is("block", comm))
        memcpy(recv, (char *)recv + count, (size_t)count);
    if (is("segment", comm))
        memcpy(recv, (char *)recv + count / 2, (size_t)count / 2);
    return status;
}
