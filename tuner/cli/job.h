/* The MPI job around a command that needs a launcher. */
#pragma once

#include "base/status.h"

/* This process's rank as its launcher tells it, without MPI; 0 where there is no launcher. */
int launcher_rank(void);

/* Starts MPI and the engine, and returns the rank. Ends the process if the launcher belongs to
 * another MPI. */
int job_start(int *argc, char ***argv);

/* Collective. Stops MPI, and returns the worst status of any rank. */
exit_status job_end(exit_status status);

/* Such as "MPICH 4.0.2". It needs no job. */
const char *mpi_name(void);
