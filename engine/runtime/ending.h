/* Communicators that the program has freed. While the host deletes their attributes, the program's
 * callbacks may still make calls on them. The team may be gone by then, and one attached anew would
 * never be deleted, so all those calls go to the host. */
#pragma once

#include <mpi.h>
#include <stdbool.h>

/* Calls the host to free or disconnect the communicator. */
int ending_run(MPI_Comm *comm, int (*host_call)(MPI_Comm *));

/* Whether this thread is inside ending_run for the communicator. */
bool ending_is_running(MPI_Comm comm);

/* MPICH puts the deletion off while a request uses the communicator. A mark lasts through such a
 * late deletion, and is gone when the handle is used again. */
void ending_mark(MPI_Comm comm);
bool ending_is_marked(MPI_Comm comm);
