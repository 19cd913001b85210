/* Fortran bindings that call PMPI_* never reach the C entry points, and would wait on the engine's
 * requests as on inactive ones. So we stand in for them.
 *
 *   MPICH      mpif.h and mpi call MPI_*. mpi_f08 does so only where a call has a buffer.
 *   Open MPI   all three call PMPI_*.
 *
 * The three pass arguments alike, all by reference. Only mpi_f08 may leave the error code out. */
#pragma once

#include "base/memory.h"
#include "mpi/arguments.h"

#ifdef OPEN_MPI
#define FORTRAN_ALIAS(symbol, name)                                                                \
    EXPORTED __typeof__(mpi_##name##_f08_) symbol __attribute__((alias("mpi_" #name "_f08_")));
#define FORTRAN_ALIASES(name)                                                                      \
    FORTRAN_ALIAS(mpi_##name, name)                                                                \
    FORTRAN_ALIAS(mpi_##name##_, name) FORTRAN_ALIAS(mpi_##name##__, name)
#else
#define FORTRAN_ALIASES(name)
#endif

/* Opens the definition of a subroutine, whose last parameter is `ierror`. */
#define FORTRAN(name, ...)                                                                         \
    EXPORTED void mpi_##name##_f08_(__VA_ARGS__);                                                  \
    FORTRAN_ALIASES(name)                                                                          \
    void mpi_##name##_f08_(__VA_ARGS__)

static inline void give_error(MPI_Fint *ierror, int error)
{
    if (ierror)
        *ierror = error;
}
