#include "transport/shm/immediate.h"

#include "transport/shm/shuttle.h"

/* A longer message is still being written when an even start brings its reader. */
enum { MAX_PREFETCHED_BYTES = 1 * KIB, MAX_PREFETCHED_SHUTTLE_BYTES = 2 * KIB };

bool shm_has_slots_for(shm_link *link, const shm_method *m, size_t length)
{
    return !link->sends.first && send_has_slots(link, slots_for(m, length)) && !link->paused;
}

bool shm_send_several_lines(shm_link *link, const shm_method *m, uint64_t channel, const char *data,
                            size_t length)
{
    if (link->sends.first || link->paused == channel + 1)
        return false;
    if (goes_in_slots(link, m, length))
        return send_in_slots(link, m, channel, data, length);
    return send_has_slots(link, 1) && send_in_cell(link, m, channel, data, length, length);
}

/* The first of the slots has come, and the others follow at once. */
static bool receive_slots(shm_link *link, const shm_method *m, uint64_t channel, shm_delivery d,
                          size_t length, int spins)
{
    uint32_t slots = slots_for(m, length);
    ring_end last = link->in;
    last.next += slots - 1;
    uint64_t last_bytes = length - (size_t)(slots - 1) * m->slot_bytes, header;
    while (!ring_peek(&last, &header)) {
        if (spins-- <= 0)
            return false;
    }
    if (header != ring_header(&last, channel, last_bytes))
        return false;
    for (uint32_t i = 1; i + 1 < slots; i++) {
        const slot *middle = ring_slot(&last, link->in.next + i);
        if (!header_continues(atomic_load_explicit(&middle->header, memory_order_relaxed)))
            return false;
    }
    link->shuttle_came_last = false;
    for (; link->in.next < last.next; link->in.next++) {
        shm_deliver(d, m, ring_slot(&last, link->in.next)->payload, m->slot_bytes);
        d.target += m->slot_bytes;
        d.own += d.kernel ? m->slot_bytes : 0;
    }
    shm_deliver(d, m, ring_slot(&last, last.next)->payload, last_bytes);
    ring_pop(&link->in);
    return true;
}

/* If the message is already there, its flag and its data then come together. */
static void prefetch_likely_data(const shm_link *link, size_t length)
{
    if (length > (link->shuttle_came_last ? MAX_PREFETCHED_SHUTTLE_BYTES : MAX_PREFETCHED_BYTES))
        return;
    for (size_t at = 0; at < length; at += CACHE_LINE_BYTES)
        __builtin_prefetch(link->likely_incoming + at);
}

/* A message's slots are polled together, so that their misses overlap. */
static bool await_frame(const shm_link *link, uint32_t slots, int spins, uint64_t *header)
{
    do {
        for (uint32_t i = 1; i < slots; i++)
            __builtin_prefetch(ring_slot(&link->in, link->in.next + i));
        if (ring_peek(&link->in, header))
            return true;
    } while (spins-- > 0);
    return false;
}

bool shm_receive_several_lines(shm_link *link, const shm_method *m, uint64_t channel,
                               const shm_delivery *d, size_t length, int spins)
{
    bool slots_are_likely = length <= MAX_SLOTTED_BYTES && !link->shuttle_came_last;
    if (!slots_are_likely)
        prefetch_likely_data(link, length);
    uint64_t header;
    if (!await_frame(link, slots_are_likely ? slots_for(m, length) : 1, spins, &header))
        return false;
    if (length <= MAX_SLOTTED_BYTES &&
        header == ring_header(&link->in, channel, frame_code(m->slot_bytes, false)))
        return receive_slots(link, m, channel, *d, length, spins);
    frame_reference where;
    memcpy(&where, ring_slot(&link->in, link->in.next)->payload, sizeof where);
    bool in_shuttle = header == ring_header(&link->in, channel, FRAME_SHUTTLE);
    if (!(in_shuttle || header == ring_header(&link->in, channel, FRAME_CELL)) ||
        where.length != length)
        return false;
    link->shuttle_came_last = in_shuttle;
    if (!in_shuttle)
        link->likely_incoming = link->in.parts.cells + where.next_at;
    shm_deliver(*d, m, in_shuttle ? shuttle_receive(link, &where) : link->in.parts.cells + where.at,
                length);
    ring_pop(&link->in);
    return true;
}
