/* The harness's own synchronisation, the same for every candidate: flags in shared memory inside a
 * node, and a polled barrier of the host between the nodes' first ranks. */
#pragma once

#include "results/results.h"

#include <mpi.h>
#include <stdatomic.h>

/* Two cache lines, since processors fetch them in pairs. */
enum { FLAG_BYTES = 128 };
/* One writer; the sequence only rises. The payload shares the sequence's cache line. */
typedef struct {
    _Alignas(FLAG_BYTES) _Atomic uint64_t sequence;
    int64_t payload;
} flag;

/* What one rank writes. */
typedef struct {
    flag arrival, hand_written[2];
} rank_flags;

typedef struct {
    MPI_Comm comm;    /* a private copy */
    MPI_Comm leaders; /* each node's first rank; null on the others, and on a single node */
    MPI_Win window;
    int rank, node_rank, node_size;
    job_shape shape;
    bool crowded, unbound;
    rank_flags *flags; /* by rank within the node */
    char *echo_pages;
    size_t echo_spacing;
    uint64_t arrivals, echoes, hand_written_calls;
} rank_sync;

/* Fails on all ranks alike, where a node has no room for the flags. */
bool sync_open(rank_sync *m, MPI_Comm comm, failure *why);
void sync_close(rank_sync *m);

/* Completes a request of the host without holding on to a core that others need. */
void sync_complete(const rank_sync *m, MPI_Request *request);

void sync_max(const rank_sync *m, double *values, int count);
void sync_gather(const rank_sync *m, const void *own, void *all, int bytes_each);
void sync_barrier(rank_sync *m);

/* Lets all ranks go at one instant, and returns the clock's last reading. */
int64_t sync_start(rank_sync *m);

/* Local. */
void sync_wait_until(const rank_sync *m, int64_t instant_ns);

/* Holds this rank until none that its work could disturb is still in the call. */
void sync_finish(rank_sync *m);

/* A cache line's one-way time between the node's first and last rank. It is 0 on all but rank 0,
 * and there too where those ranks have no core each. */
double sync_core_ns(rank_sync *m);
