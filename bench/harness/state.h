/* What the harness's own files share. */
#pragma once

#include "harness/pages.h"
#include "harness/sync.h"

typedef struct harness {
    MPI_Comm comm; /* the one that candidates are timed on */
    MPI_Comm halo; /* null until a neighbourhood collective is timed */
    const layout *layout;
    rank_sync sync;
    uint64_t random; /* runs alike on all ranks */
    uint64_t serial; /* counts the calls, so that each has data of its own */
    int launch, setup, round;
    double clock_cost_ns, computing_steps_per_ns;
    buffer_pages pages; /* renewed for each set-up */
    size_t cold_offset; /* where the next cold call's buffers lie in `cold_pages` */
} harness;

/* Cold calls walk through these. All harnesses of a process share them, as they are many. */
extern buffer_pages cold_pages;

/* Local. Makes both buffers at least so long, and maps their pages. */
void harness_reserve(harness *h, buffer_pages *p, size_t bytes);

/* Local. What a program does between starting a call and waiting for it: a fixed amount of
 * arithmetic, which takes longer if the core is taken from it. */
void compute(int64_t steps);

/* Local. How long this core now takes for some independent arithmetic. A busy sibling thread or a
 * lower clock slows it, as they do a call. */
double measure_work_ns(void);

/* The same on all ranks. */
floors measure_floors(harness *h);
