#pragma once

#include <jansson.h>
#include <mpi.h>

/* Collective. Sums the ranks' entries for calls and lanes, and rank 0 writes them to `path`, in
 * which %j stands for the batch job's id. A failure to write is logged and does not fail the job.
 */
void profile_file_write(MPI_Comm comm, const char *path, json_t *calls, json_t *lanes);
