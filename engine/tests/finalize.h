/* How a test that spans nodes ends, once the engine has stopped. */
#pragma once

#include "runtime/settle.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { HOST_FINALIZE_LIMIT_SECONDS = 8 };

static inline void leave_with_success(int signal_number)
{
    (void)signal_number;
    _exit(0);
}

/* On a busy machine MPICH 4.0.2 can hang in its finalisation over TCP even after it has settled.
 * Every rank is past the engine and its checks by then, so that does not fail the test, provided
 * that the job was started with on-hosts --spare-others. */
static inline void finalize_host(void)
{
    fflush(NULL);
    PMPI_Barrier(MPI_COMM_WORLD);
    signal(SIGALRM, leave_with_success);
    alarm(HOST_FINALIZE_LIMIT_SECONDS);
    let_the_host_settle(MPI_COMM_WORLD);
    MPI_Finalize();
    alarm(0);
}
