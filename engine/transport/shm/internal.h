/* What the files of the shared-memory transport share. */
#pragma once

#include "transport/shm/shm.h"

typedef struct {
    uint64_t publication;
    size_t offset;
    uint64_t references;
} pool_cell;

struct shm_endpoint {
    shm_link *busy;        /* links with queued transfers */
    shm_transfer *copying; /* single copies under way */
    segment segment;
    region_head *region; /* this rank's */
    shm_link *links;
    int64_t clock_cost_ns;
    bool single_copy;
    /* The sender may still be looking at a box that the receiver has freed. */
    bool box_watched[OFFER_BOXES];
    char *copy_buffer; /* where a single copy lands to be reduced; made on first use */
    pool_cell pool[POOL_CELLS];
    int newest_pool_cell;
};

uint32_t slots_for(const shm_method *m, size_t length);
bool send_in_slots(shm_link *link, const shm_method *m, uint64_t channel, const char *data,
                   size_t length);
bool send_has_slots(shm_link *link, uint32_t count);
/* The link has a free slot. Returns false if it has no room for the cell.
 * `message_length` is 0 unless the cell ends its message. */
bool send_in_cell(shm_link *link, const shm_method *m, uint64_t channel, const char *data,
                  size_t length, size_t message_length);
bool send_advance(shm_link *link);
bool receive_advance(shm_link *link);
void receive_discard_early(shm_link *link);

/* The pool cell that holds the next `length` bytes of a publication, counted as read once more; or
 * -1 if all cells are in use. */
int pool_reference(shm_endpoint *e, const shm_transfer *t, size_t length);

/* Returns false if no box is free. */
bool single_copy_offer(shm_link *link, shm_transfer *t, frame_reference *offer);
void single_copy_accept(shm_link *link, shm_transfer *t, const frame_reference *offer);
bool single_copy_advance(shm_endpoint *e);

/* Puts the next `length` incoming bytes where the receive wants them. */
static inline void deliver(shm_transfer *t, const char *data, size_t length)
{
    char *target = t->target + t->moved;
    if (!t->reduce)
        copy_with(t->method->copy_out, target, data, length);
    else if (t->incoming_first)
        t->reduce->apply(target, data, t->source + t->moved, length, t->reduce->context);
    else
        t->reduce->apply(target, t->source + t->moved, data, length, t->reduce->context);
    t->moved += length;
}

static inline void enqueue(shm_link *link, transfer_queue *queue, shm_transfer *t)
{
    t->next = NULL;
    if (queue->first)
        queue->last->next = t;
    else
        queue->first = t;
    queue->last = t;
    if (!link->busy) {
        link->busy = true;
        link->next_busy = link->endpoint->busy;
        link->endpoint->busy = link;
    }
}

/* Takes out the transfer between these two, either of which may be NULL. */
static inline void dequeue(transfer_queue *queue, shm_transfer *before, shm_transfer *behind)
{
    *(before ? &before->next : &queue->first) = behind;
    if (!behind)
        queue->last = before;
}

/* Whether the transfer has no more frames to send or take. */
static inline bool past_the_ring(const shm_transfer *t)
{
    return t->complete || t->box;
}
