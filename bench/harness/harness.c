#include "harness/harness.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "harness/engine.h"
#include "harness/state.h"

#include <math.h>

enum {
    /* Longer than KVM polls for an idle core before it gives up the core's place. */
    NAP_NS = 400 * NS_PER_US,
};

buffer_pages cold_pages = {.scattered = true};

void compute(int64_t steps)
{
    uint64_t state = 0;
    for (int64_t i = 0; i < steps; i++) {
        state = hash_mix(state, 1);
        __asm__ volatile("" : "+r"(state));
    }
}

double measure_work_ns(void)
{
    enum { TRIES = 3, STEPS = 1000 };
    double ns[TRIES];
    for (int i = 0; i < TRIES; i++) {
        uint64_t a = 1, b = 2, c = 3, d = 4;
        int64_t began = clock_ns();
        for (uint64_t k = 0; k < STEPS; k++) {
            a = (a + k) ^ (a >> 1);
            b = (b + k) ^ (b >> 1);
            c = (c + k) ^ (c >> 1);
            d = (d + k) ^ (d >> 1);
            __asm__ volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d));
        }
        ns[i] = (double)(clock_ns() - began);
    }
    return median(ns, TRIES);
}

/* What two readings with nothing between them differ by. */
static double measure_clock_cost_ns(void)
{
    enum { BATCHES = 15, READINGS = 64 };
    double costs[BATCHES];
    for (int batch = 0; batch < BATCHES; batch++) {
        int64_t first = clock_ns(), last = first;
        for (int i = 0; i < READINGS; i++)
            last = clock_ns();
        costs[batch] = (double)(last - first) / READINGS;
    }
    return quantile(costs, BATCHES, 0);
}

static double measure_computing_steps_per_ns(void)
{
    enum { TRIES = 5, STEPS = 5000 };
    double best = 0;
    for (int i = 0; i < TRIES; i++) {
        int64_t began = clock_ns();
        compute(STEPS);
        best = fmax(best, STEPS / (double)max64(clock_ns() - began, 1));
    }
    return best;
}

harness *harness_create(MPI_Comm comm, uint64_t seed, failure *why)
{
    harness *h = NEW(harness);
    h->comm = comm;
    h->halo = MPI_COMM_NULL;
    h->layout = engine_adopt(comm);
    if (!sync_open(&h->sync, comm, why)) {
        free(h);
        return NULL;
    }
    h->random = seed;
    harness_broadcast(h, &h->random, sizeof h->random);
    h->clock_cost_ns = measure_clock_cost_ns();
    h->computing_steps_per_ns = measure_computing_steps_per_ns();
    return h;
}

void harness_destroy(harness *h)
{
    sync_close(&h->sync);
    if (h->halo != MPI_COMM_NULL)
        MPI_Comm_free(&h->halo);
    pages_release(&h->pages);
    pages_release(&cold_pages);
    free(h);
}

void harness_reserve(harness *h, buffer_pages *p, size_t bytes)
{
    pages_reserve(p, bytes, hash_mix(h->random, (uint64_t)h->sync.rank));
}

void harness_new_setup(harness *h, int64_t pause_ns)
{
    h->setup++;
    h->pages.bytes = 0;
    int64_t end = clock_ns() + pause_ns;
    do
        sleep_ns(NAP_NS);
    while (clock_ns() + NAP_NS < end);
    harness_barrier(h);
}

job_shape harness_shape(const harness *h)
{
    return h->sync.shape;
}

int harness_rank(const harness *h)
{
    return h->sync.rank;
}

bool harness_crowded(const harness *h)
{
    return h->sync.crowded;
}

bool harness_unbound(const harness *h)
{
    return h->sync.unbound;
}

void harness_barrier(harness *h)
{
    sync_barrier(&h->sync);
}

void harness_max(harness *h, double *values, int count)
{
    sync_max(&h->sync, values, count);
}

bool harness_any(harness *h, bool mine)
{
    double any = mine;
    harness_max(h, &any, 1);
    return any > 0;
}

void harness_broadcast(harness *h, void *data, size_t bytes)
{
    enum { PIECE_BYTES = 1 << 30 };
    for (size_t done = 0; done < bytes; done += PIECE_BYTES) {
        MPI_Request request;
        PMPI_Ibcast((char *)data + done, (int)min64((int64_t)(bytes - done), PIECE_BYTES), MPI_BYTE,
                    0, h->sync.comm, &request);
        sync_complete(&h->sync, &request);
    }
}
