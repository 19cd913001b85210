/* Preloaded, it makes an MPI report one machine as several nodes. See on_nodes in lib.sh. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

static int node_of(int rank, int size, const char *layout)
{
    const char *colon = strchr(layout, ':');
    if (!colon)
        return rank;
    int nodes = (int)strtol(colon + 1, NULL, 10);
    return strstr(layout, "blocks") ? rank * nodes / size : rank % nodes;
}

__attribute__((visibility("default"))) int PMPI_Comm_split_type(MPI_Comm comm, int type, int key,
                                                                MPI_Info info, MPI_Comm *node)
{
    (void)info;
    const char *layout = getenv("PRETENDED_NODES");
    if (!layout || type != MPI_COMM_TYPE_SHARED)
        abort();
    int rank, size;
    PMPI_Comm_rank(comm, &rank);
    PMPI_Comm_size(comm, &size);
    return PMPI_Comm_split(comm, node_of(rank, size, layout), key, node);
}
