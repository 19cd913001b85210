#pragma once

#include "base/clock.h"

#include <mpi.h>
#include <stdbool.h>

/* MPICH before 5 can hang in MPI_Finalize over UCX's TCP with three or more ranks. */
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION < 50000000
#define HOST_HANGS_OVER_TCP true
#else
#define HOST_HANGS_OVER_TCP false
#endif

/* Collective, after the job's last message. The hang is rare if all ranks fall silent first. */
static inline void let_the_host_settle(MPI_Comm comm)
{
    enum { SETTLE_MS = 200 };
    int size;
    PMPI_Comm_size(comm, &size);
    if (!HOST_HANGS_OVER_TCP || size < 3)
        return;
    PMPI_Barrier(comm);
    sleep_ns((int64_t)SETTLE_MS * NS_PER_MS);
}
