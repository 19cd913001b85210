#pragma once

#include "base/clock.h"

#include <mpi.h>

/* Collective, after the job's last message. MPICH before 5 can hang in MPI_Finalize over UCX's TCP
 * with three or more ranks, unless all fall silent first. */
static inline void let_the_host_settle(MPI_Comm comm)
{
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION < 50000000
    enum { SETTLE_MS = 200 };
    int size;
    PMPI_Comm_size(comm, &size);
    if (size < 3)
        return;
    PMPI_Barrier(comm);
    sleep_ns((int64_t)SETTLE_MS * NS_PER_MS);
#else
    (void)comm;
#endif
}
