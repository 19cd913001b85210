/* MPI_Comm_idup_with_info. The ranks must agree on the new hint and may not block to do so, so a
 * broadcast runs beside the host's request, and the two complete as one. */
#pragma once

#include "mpi/hint.h"

/* It must not move once it has started. */
typedef struct {
    MPI_Request made, agreed;
    MPI_Comm comm;
    hint_wish wish;
    int error; /* with which the host's request ended */
} duplication;

/* Returns the host's error. After one, nothing is running. */
int duplication_start(duplication *d, const team *parent, MPI_Info info, MPI_Comm *made);
bool duplication_test(duplication *d);
void duplication_wait(duplication *d);
