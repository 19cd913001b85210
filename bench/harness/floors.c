/* The limits that results are read against. Each is the best of several tries. */
#include "harness/harness.h"
#include "harness/state.h"

#include "base/clock.h"
#include "base/numbers.h"

#include <math.h>
#include <string.h>

enum {
    LARGE_BYTES = 8 * MIB,
    CACHED_BYTES = 128 * KIB,
    TRIES = 8,
    /* A message must take this long to show a lane's rate and not its bursts. */
    STEADY_NS = 20 * NS_PER_MS,
};

static double copy_rate(harness *h, size_t bytes)
{
    double best = 0;
    for (int i = 0; i < TRIES; i++) {
        int64_t began = clock_ns();
        memcpy(h->pages.recv, h->pages.send, bytes);
        best = fmax(best, (double)bytes * NS_PER_SECOND / (double)max64(clock_ns() - began, 1));
    }
    return best;
}

/* Sends a message from the first node to the second, which confirms it. Both get the first's
 * time. */
static double round_trip_ns(harness *h, int node, int bytes)
{
    rank_sync *m = &h->sync;
    MPI_Request request;
    int64_t began = clock_ns();
    if (node == 0)
        PMPI_Isend(h->pages.send, bytes, MPI_BYTE, 1, 0, m->leaders, &request);
    else
        PMPI_Irecv(h->pages.recv, bytes, MPI_BYTE, 0, 0, m->leaders, &request);
    sync_complete(m, &request);
    if (node == 0)
        PMPI_Irecv(NULL, 0, MPI_BYTE, 1, 0, m->leaders, &request);
    else
        PMPI_Isend(NULL, 0, MPI_BYTE, 0, 0, m->leaders, &request);
    sync_complete(m, &request);
    return (double)(clock_ns() - began);
}

static double best_round_trip_ns(harness *h, int bytes, int tries)
{
    int node = -1;
    if (h->sync.leaders != MPI_COMM_NULL)
        PMPI_Comm_rank(h->sync.leaders, &node);
    double best = INFINITY;
    for (int i = 0; i < tries && (node == 0 || node == 1); i++)
        best = fmin(best, round_trip_ns(h, node, bytes));
    harness_broadcast(h, &best, sizeof best);
    return best;
}

static void measure_lane(harness *h, floors *f)
{
    f->lane_latency_us = best_round_trip_ns(h, 0, 2 * TRIES) / 2 / NS_PER_US;
    double ns = 0;
    for (int bytes = CACHED_BYTES; bytes <= LARGE_BYTES && ns < STEADY_NS; bytes *= 4) {
        ns = best_round_trip_ns(h, bytes, 2);
        f->lane_bytes_per_second = (double)bytes * NS_PER_SECOND / ns;
    }
}

floors measure_floors(harness *h)
{
    floors f = {0};
    if (h->sync.node_rank == 0)
        harness_reserve(h, &h->pages, LARGE_BYTES);
    if (h->sync.rank == 0) {
        f.copy_bytes_per_second = copy_rate(h, LARGE_BYTES);
        f.cached_copy_bytes_per_second = copy_rate(h, CACHED_BYTES);
    }
    harness_barrier(h);
    f.cache_line_ns = sync_core_ns(&h->sync);
    if (h->sync.shape.nodes > 1)
        measure_lane(h, &f);
    harness_broadcast(h, &f, sizeof f);
    return f;
}
