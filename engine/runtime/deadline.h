/* MPICH 4 can hang in MPI_Finalize, when all files are written. This is for Tutti's own commands
 * and tests: it takes SIGALRM and ends connections, so the engine never does it to a program. */
#pragma once

/* Before MPI_Init. */
void deadline_prepare(void);

/* Calls MPI_Finalize, and frees it if it is stuck. Failing that, the process ends with `status`. */
void finalize_in_time(int status);
