#include "transport/shm/immediate.h"

#include "transport/shm/internal.h"

/* A longer message is still being written when an even start brings its reader. */
enum { MAX_PREFETCHED_BYTES = 1 * KIB };

bool shm_has_slots_for(shm_link *link, const shm_method *m, size_t length)
{
    return !link->sends.first && send_has_slots(link, slots_for(m, length)) && !link->paused;
}

bool shm_send_several_lines(shm_link *link, const shm_method *m, uint64_t channel, const char *data,
                            size_t length)
{
    if (link->sends.first || link->paused == channel + 1)
        return false;
    if (length <= MAX_SLOTTED_BYTES)
        return send_in_slots(link, m, channel, data, length);
    return send_has_slots(link, 1) && send_in_cell(link, m, channel, data, length, length);
}

/* The slots are polled together, so that their misses overlap. */
static bool receive_slots(shm_link *link, const shm_method *m, uint64_t channel, shm_delivery d,
                          size_t length, int spins)
{
    uint32_t slots = slots_for(m, length);
    ring_end last = link->in;
    last.next += slots - 1;
    for (uint64_t header; !ring_peek(&last, &header);) {
        if (spins-- <= 0)
            return false;
        for (uint64_t frame = link->in.next; frame < last.next; frame++)
            __builtin_prefetch(ring_slot(&link->in, frame));
    }
    uint64_t last_bytes = length - (size_t)(slots - 1) * m->slot_bytes;
    if (!shm_await(link, channel, m->slot_bytes, 0) ||
        atomic_load_explicit(&ring_slot(&last, last.next)->header, memory_order_relaxed) !=
            ring_header(&last, channel, last_bytes))
        return false;
    for (; link->in.next < last.next; link->in.next++) {
        shm_deliver(d, m, ring_slot(&last, link->in.next)->payload, m->slot_bytes);
        d.target += m->slot_bytes;
        d.own += d.kernel ? m->slot_bytes : 0;
    }
    shm_deliver(d, m, ring_slot(&last, last.next)->payload, last_bytes);
    ring_pop(&link->in);
    return true;
}

bool shm_receive_several_lines(shm_link *link, const shm_method *m, uint64_t channel,
                               const shm_delivery *d, size_t length, int spins)
{
    if (length <= MAX_SLOTTED_BYTES)
        return receive_slots(link, m, channel, *d, length, spins);
    /* If the message is already there, its flag and its data then come together. */
    for (size_t at = 0; length <= MAX_PREFETCHED_BYTES && at < length; at += CACHE_LINE_BYTES)
        __builtin_prefetch(link->in.parts.cells + link->next_cell_at + at);
    const char *payload = shm_await(link, channel, FRAME_CELL, spins);
    if (!payload)
        return false;
    frame_reference where;
    memcpy(&where, payload, sizeof where);
    if (where.length != length)
        return false;
    link->next_cell_at = where.next_at;
    shm_deliver(*d, m, link->in.parts.cells + where.at, length);
    ring_pop(&link->in);
    return true;
}
