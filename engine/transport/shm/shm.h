/* Messages between the ranks of a node. Within a channel, one rank's messages to another arrive in
 * order. The caller lets one thread in at a time. */
#pragma once

#include "kernels/reduce.h"
#include "transport/shm/ring.h"

#include <sys/types.h>

/* A message up to this long goes in slots: fetching a few slots at once is quicker than fetching a
 * flag and then a cell. */
enum { MAX_SLOTTED_BYTES = 4 * SLOT_PAYLOAD_BYTES };

/* Only a cell of this size may bypass the caches. */
enum { LARGE_CELL_BYTES = 4 * KIB };

/* How one plan's messages move. */
typedef struct {
    shm_protocol protocol;
    /* Whole elements, so that a receiver can reduce straight out of a frame. */
    uint32_t element_bytes, slot_bytes, cell_bytes, pool_cell_bytes;
    uint32_t bypass_ns;
    bool shuttle;
    copy_function *copy_in, *copy_past_caches, *copy_out;
} shm_method;

typedef struct shm_link shm_link;

/* One rank's end of all its links. */
typedef struct shm_endpoint shm_endpoint;

/* The caller fills the first group of fields and keeps the struct in place until `complete`. */
typedef struct shm_transfer {
    const shm_method *method;
    uint64_t channel;
    size_t length;
    const char *source; /* what is sent, or the local operand of a reduction */
    char *target;
    const reducer *reduce; /* or NULL */
    bool incoming_first;
    uint64_t publication; /* not 0 where several sends carry the same bytes */

    bool complete;
    size_t moved;
    struct shm_transfer *next;
    /* While a single copy runs. */
    shm_link *link;
    offer_box *box;
    uintptr_t remote;
} shm_transfer;

typedef struct {
    shm_transfer *first, *last;
} transfer_queue;

typedef struct early_frame early_frame;

/* All that this rank knows of one peer. */
struct shm_link {
    ring_end out, in;
    uint64_t writable_below; /* frames below this have a free slot */
    transfer_queue sends, receives;
    early_frame *early, *last_early;
    size_t early_bytes;
    uint64_t pausing, paused; /* as in this rank's receipt, and as last seen in the peer's */
    bool busy;
    shm_link *next_busy;
    /* Positions in the cells count up for ever. */
    uint64_t cells_written, cells_freed;
    /* See shuttle.h. */
    char *shuttles[2 * SHUTTLES_PER_RING];
    uint32_t shuttles_held;
    bool shuttle_came_last;
    const char *last_shuttle_in;
    const char *likely_incoming; /* where the peer's next data will probably lie */
    /* How long a line from the peer's core takes to arrive: see send.c. */
    uint32_t distance_ns, large_cells;
    shm_endpoint *endpoint;
    region_head *region; /* the peer's */
    int world_rank;
    pid_t pid;
    uint64_t cells_end_of_frame[MAX_SLOTS];
};

typedef struct {
    int world_rank;
    pid_t pid;
} shm_peer;

/* All the node's ranks have attached the segment, which outlives the endpoint. */
shm_endpoint *shm_open_endpoint(const segment *s, int rank, const shm_peer *peers,
                                bool single_copy);
void shm_close_endpoint(shm_endpoint *e);

shm_link *shm_link_to(shm_endpoint *e, int local_rank);

/* Frames are cut at multiples of `element_bytes`, which is at most SLOT_PAYLOAD_BYTES. */
shm_method shm_method_for(const shm_endpoint *e, const transfer_options *options,
                          uint32_t element_bytes);

/* These never block; the transfer may be complete when they return. */
void shm_send(shm_link *link, shm_transfer *t);
void shm_receive(shm_link *link, shm_transfer *t);

/* Moves at most a cell each way on every link. Returns whether anything moved. */
bool shm_progress(shm_endpoint *e);
bool shm_has_transfers(const shm_endpoint *e);

/* Sends a frame; the link has a free slot. */
static inline void shm_push(shm_link *link, uint64_t channel, uint64_t code, const void *payload,
                            size_t payload_bytes)
{
    ring_end out = link->out;
    uint64_t cells_written = link->cells_written;
    copy_short(ring_slot(&out, out.next)->payload, payload, payload_bytes);
    ring_publish(&out, channel, code);
    link->cells_end_of_frame[out.next & out.slot_mask] = cells_written;
    link->out.next = out.next + 1;
}
