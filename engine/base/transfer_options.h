/* How a plan's transfers move. Every algorithm takes these parameters beside its own; they never
 * change the plan. */
#pragma once

#include "base/parameter.h"

enum { MAX_LANES = 64, MAX_CELL_BYTES = 64 * 1024 };

typedef enum {
    /* Inside a node. */
    OPTION_SHM,
    OPTION_CELL_BYTES,
    OPTION_COPY,
    OPTION_BYPASS_NS,
    OPTION_SHUTTLE,
    /* Between nodes. */
    OPTION_LANE_LIMIT,
    OPTION_MIN_CHUNK,
    OPTION_COUNT,
    FIRST_LANE_OPTION = OPTION_LANE_LIMIT
} transfer_option;

typedef enum { SHM_CELLS, SHM_READ, SHM_WRITE, SHM_BOTH } shm_protocol;

typedef enum { COPY_VECTOR, COPY_MEMCPY, COPY_MOVSB, COPY_STREAM, COPY_KIND_COUNT } copy_kind;

typedef struct {
    int64_t values[OPTION_COUNT];
    /* Interned, so that options copy by assignment and compare by pointer. NULL where unset. */
    const char *lanes;        /* "tcp/rail0+tcp/rail1", "mpi" or "auto" */
    const char *lane_weights; /* "2+1" */
} transfer_options;

extern const parameter transfer_parameters[OPTION_COUNT];

transfer_options transfer_options_default(void);
