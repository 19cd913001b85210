/* MPICH 4 can hang in MPI_Finalize, when all files are written. */
#pragma once

/* Calls MPI_Finalize. If that takes too long, the process ends with `status`, and so that the
 * launcher reports no failure. */
void finalize_in_time(int status);
