#pragma once

#include <mpi.h>
#include <stdbool.h>

/* Whether an array of the committed type has no gaps and lies in memory in the order in which it is
 * sent. In doubt the answer is no, which costs only a copy. */
bool is_dense(MPI_Datatype type);
