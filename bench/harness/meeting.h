/* The harness's own synchronisation, the same for every contender: flags in shared memory inside a
 * node, and a polled barrier of the host between the nodes' first ranks. */
#pragma once

#include "results/results.h"

#include <mpi.h>
#include <stdatomic.h>

/* Two cache lines, since processors fetch them in pairs. */
enum { FLAG_BYTES = 128 };
enum { PAGE_BYTES = 4096 };

/* One writer; the sequence only rises. The payload shares the sequence's cache line. */
typedef struct {
    _Alignas(FLAG_BYTES) _Atomic uint64_t sequence;
    int64_t payload;
} flag;

/* What one rank writes. */
typedef struct {
    flag arrival, exchange[2];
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
    uint64_t arrivals, echoes, exchanges;
} meeting;

/* Fails on all ranks alike, where a node has no room for the flags. */
bool meeting_open(meeting *m, MPI_Comm comm, failure *why);
void meeting_close(meeting *m);

/* Completes a request of the host without holding on to a core that others need. */
void meeting_complete(const meeting *m, MPI_Request *request);

void meeting_max(const meeting *m, double *values, int count);
void meeting_gather(const meeting *m, const void *own, void *all, int bytes_each);
void meeting_barrier(meeting *m);

/* Lets all ranks go at one instant, and returns the clock's last reading. */
int64_t meeting_start(meeting *m);

/* Holds this rank until none that its work could disturb is still in the call. */
void meeting_finish(meeting *m);

/* A cache line's one-way time between the node's first and last rank. It is 0 on all but rank 0,
 * and there too where those ranks have no core each. */
double meeting_core_ns(meeting *m);
