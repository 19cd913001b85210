/* A node's shared memory: one region a rank, which holds the rings that the rank sends on. */
#pragma once

#include "base/numbers.h"
#include "base/status.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stddef.h>

enum {
    /* Two lines, since CPUs fetch lines in pairs. */
    FLAG_SPACING = 2 * CACHE_LINE_BYTES,
    SLOT_PAYLOAD_BYTES = CACHE_LINE_BYTES - sizeof(uint64_t),
    MAX_SLOTS = 128,
    OFFER_BOXES = 64,
    POOL_CELLS = 16,
    POOL_CELL_BYTES = 16 * KIB,
    SHUTTLES_PER_RING = 2,
};

typedef struct {
    alignas(FLAG_SPACING) _Atomic uint64_t header;
    char payload[SLOT_PAYLOAD_BYTES];
} slot;

typedef struct {
    alignas(FLAG_SPACING) _Atomic uint64_t value;
} counter;

/* What a ring's receiver tells its sender. */
typedef struct {
    alignas(FLAG_SPACING) _Atomic uint64_t value; /* frames read */
    /* One more than a channel of which the receiver has set too much aside, or 0. */
    _Atomic uint64_t paused;
} receipt;

/* The state of one single copy: see single_copy.c. */
typedef struct {
    alignas(FLAG_SPACING) _Atomic uint64_t claimed, copied;
    _Atomic uintptr_t target;
    _Atomic bool taken;
} offer_box;

/* The start of each region. The pool follows, and then a ring for each peer: its receipt, the
 * slots, the shuttles that this end starts with, and the cells. */
typedef struct {
    offer_box boxes[OFFER_BOXES];
    counter pool_releases[POOL_CELLS];
} region_head;

typedef struct {
    char *base;
    int ranks;
    size_t region_bytes;
    size_t pool_bytes; /* 0 for two ranks: nothing then has two readers */
    size_t slot_count; /* a power of two */
    size_t cell_space; /* a power of two */
    size_t largest_cell;
    size_t shuttle_spacing; /* 0 where the rings are too small to have shuttles */
} segment;

typedef struct {
    receipt *read;
    slot *slots;
    char *shuttles, *cells;
} ring_parts;

/* Every rank of the node maps the segment by the same name and reserves its own region's pages, so
 * that they are near it and a full file system fails here instead of with SIGBUS later. */
bool segment_attach(segment *s, const char *name, int ranks, int rank, int64_t limit_bytes,
                    failure *why);
void segment_detach(segment *s);

/* Takes the page faults of a ring now, instead of in the first calls. */
void segment_touch(const segment *s, int from, int to);

ring_parts segment_ring(const segment *s, int from, int to);

static inline region_head *segment_region(const segment *s, int rank)
{
    return (region_head *)(s->base + (size_t)rank * s->region_bytes);
}

static inline char *region_pool(region_head *region)
{
    return (char *)(region + 1);
}
