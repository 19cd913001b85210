/* Reducing through MPI_Reduce_local: the program's own operators, and pairs that have no kernel. */
#pragma once

#include "mpi/datatype.h"

typedef struct {
    MPI_Op op;
    MPI_Datatype as_passed; /* an operator may tell types apart by their handles */
    datatype type;
} host_reduction;

/* Its context is a host_reduction. */
reduce_function reduce_by_host;
