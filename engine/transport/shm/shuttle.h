/* A cell of the ring crosses between the cores twice for each use: the sender fetches its lines to
 * write them, and the receiver to read them. A shuttle is a cell that belongs to whoever received
 * it last, so where data flows both ways it crosses once, and full.
 *
 * 1. Each end of a link starts with SHUTTLES_PER_RING of them.
 * 2. A sender that holds one fills the one that came last, and names it in a frame.
 * 3. The receiver uses the data and keeps the shuttle. The frame that next carries it orders that
 *    use before any later one.
 * 4. A sender that holds none uses the ring, so nothing ever waits for a shuttle. */
#pragma once

#include "transport/shm/internal.h"

/* Asking for more lines at once delays the first of them. */
enum { MAX_CLAIMED_SHUTTLE_BYTES = 8 * KIB };

static inline bool shuttle_is_at_hand(const shm_link *link, const shm_method *m)
{
    return m->shuttle && link->shuttles_held;
}

static inline bool goes_in_slots(const shm_link *link, const shm_method *m, size_t length)
{
    return length <= SLOT_PAYLOAD_BYTES ||
           (length <= MAX_SLOTTED_BYTES && !shuttle_is_at_hand(link, m));
}

/* The link has a free slot and holds a shuttle. */
static inline void shuttle_send(shm_link *link, const shm_method *m, uint64_t channel,
                                const char *data, size_t length, bool is_last)
{
    char *shuttle = link->shuttles[--link->shuttles_held];
    m->copy_in(shuttle, data, length);
    frame_reference where = {.at = (uint64_t)(shuttle - link->endpoint->segment.base),
                             .length = length};
    shm_push(link, channel, frame_code(FRAME_SHUTTLE, is_last), &where, sizeof where);
    ring_claim_ahead(&link->out, 1);
}

/* Returns the data, which the caller uses before it sends again. */
static inline const char *shuttle_receive(shm_link *link, const frame_reference *where)
{
    char *shuttle = link->endpoint->segment.base + where->at;
    for (size_t at = 0; where->length <= MAX_CLAIMED_SHUTTLE_BYTES && at < where->length;
         at += CACHE_LINE_BYTES)
        claim_line(shuttle + at);
    link->shuttles[link->shuttles_held++] = shuttle;
    /* Two shuttles alternate in an exchange; one does in a question and answer. */
    link->likely_incoming = link->last_shuttle_in;
    link->last_shuttle_in = shuttle;
    return shuttle;
}

/* Whether a send had better let the link's receive go first, which may bring it a shuttle. */
static inline bool shuttle_may_be_waiting(const shm_link *link, const shm_method *m)
{
    uint64_t header;
    return m->shuttle && !link->shuttles_held && link->receives.first &&
           ring_peek(&link->in, &header);
}
