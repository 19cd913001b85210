/* The sending end of a ring. Messages leave in order, whatever their channels, except that others
 * pass one whose channel the receiver has paused. A message in slots always leaves whole. */
#include "transport/shm/internal.h"

#include "base/clock.h"
#include "transport/shm/shuttle.h"

enum {
    /* A gap follows each message, or the reader's prefetcher would run on into the lines that the
     * sender has claimed for the next one. */
    GAPS_IN_RING = 128,
    /* Claiming more holds up the present call for longer than it saves the next. */
    MAX_CLAIMED_BYTES = 8 * KIB,
    LARGE_CELLS_PER_MEASUREMENT = 8,
    SMOOTHING = 8,
    LEAST_CREDIBLE_NS = 100,
};

static void see_what_was_read(shm_link *link)
{
    uint64_t read = atomic_load_explicit(&link->out.parts.read->value, memory_order_acquire);
    link->paused = atomic_load_explicit(&link->out.parts.read->paused, memory_order_relaxed);
    uint64_t writable_below = read + link->endpoint->segment.slot_count;
    if (writable_below != link->writable_below) {
        link->writable_below = writable_below;
        link->cells_freed = link->cells_end_of_frame[(read - 1) & link->out.slot_mask];
    }
}

bool send_has_slots(shm_link *link, uint32_t count)
{
    if (link->out.next + count > link->writable_below)
        see_what_was_read(link);
    return link->out.next + count <= link->writable_below;
}

static void count_sent(shm_transfer *t, size_t length)
{
    t->moved += length;
    t->complete = t->moved == t->length;
}

static size_t next_length(const shm_transfer *t, size_t most)
{
    return t->length - t->moved < most ? t->length - t->moved : most;
}

uint32_t slots_for(const shm_method *m, size_t length)
{
    uint32_t slots = 1;
    for (size_t at = m->slot_bytes; length > SLOT_PAYLOAD_BYTES && at < length; at += m->slot_bytes)
        slots++;
    return slots;
}

bool send_in_slots(shm_link *link, const shm_method *m, uint64_t channel, const char *data,
                   size_t length)
{
    uint32_t slots = slots_for(m, length);
    if (!send_has_slots(link, slots))
        return false;
    for (uint32_t i = 1; i < slots; i++, data += m->slot_bytes, length -= m->slot_bytes)
        shm_push(link, channel, frame_code(m->slot_bytes, false), data, m->slot_bytes);
    shm_push(link, channel, length, data, length);
    ring_claim_ahead(&link->out, slots);
    return true;
}

static bool send_offer(shm_link *link, shm_transfer *t)
{
    frame_reference offer;
    if (!single_copy_offer(link, t, &offer))
        return false;
    shm_push(link, t->channel, FRAME_OFFER, &offer, sizeof offer);
    return true;
}

static bool send_from_pool(shm_link *link, shm_transfer *t)
{
    size_t length = next_length(t, t->method->pool_cell_bytes);
    int cell = pool_reference(link->endpoint, t, length);
    if (cell < 0)
        return false;
    frame_reference where = {.at = (uint64_t)cell * POOL_CELL_BYTES, .length = length};
    count_sent(t, length);
    shm_push(link, t->channel, frame_code(FRAME_POOL, t->complete), &where, sizeof where);
    return true;
}

/* Between cores that share no cache, lines stream twice as fast through memory as from cache to
 * cache; between cores that share one, half as fast. A hypervisor hides which it is and changes it
 * while the job runs, so the sender times a load that it needs anyway: that of the receiver's
 * counter. A sample counts for little, and an interrupted one is cut down. */
static void measure_distance(shm_link *link)
{
    uint64_t known = link->writable_below;
    /* Stores that are still draining can slow a reading of the clock, so its least cost counts. */
    int64_t first = clock_ns(), before = clock_ns(), *clock_cost = &link->endpoint->clock_cost_ns;
    *clock_cost = min64(*clock_cost, before - first);
    cpu_finish_earlier_instructions();
    see_what_was_read(link);
    cpu_finish_earlier_instructions();
    int64_t sample = max64(0, clock_ns() - before - *clock_cost);
    if (link->writable_below == known) {
        /* The line was still in this core's cache: try again with the next cell. */
        link->large_cells--;
        return;
    }
    int64_t known_ns = link->distance_ns;
    sample = min64(sample, 2 * known_ns + LEAST_CREDIBLE_NS);
    link->distance_ns = (uint32_t)(known_ns + (sample - known_ns) / SMOOTHING);
}

/* A message often has the length of the one before. */
static void claim_for_next_message(const shm_link *link, size_t length)
{
    size_t mask = link->endpoint->segment.cell_space - 1;
    ring_claim_ahead(&link->out, 1);
    for (size_t at = 0; length <= MAX_CLAIMED_BYTES && at < length; at += CACHE_LINE_BYTES)
        claim_line(link->out.parts.cells + ((link->cells_written + at) & mask));
}

bool send_in_cell(shm_link *link, const shm_method *m, uint64_t channel, const char *data,
                  size_t length, size_t message_length)
{
    if (shuttle_is_at_hand(link, m)) {
        shuttle_send(link, m, channel, data, length, message_length != 0);
        return true;
    }
    size_t space = link->endpoint->segment.cell_space;
    uint64_t start = link->cells_written, at = start & (space - 1);
    if (at + length > space) {
        start += space - at;
        at = 0;
    }
    uint64_t end = start + (uint64_t)round_up((int64_t)length, FLAG_SPACING);
    if (message_length)
        end += space / GAPS_IN_RING / FLAG_SPACING * FLAG_SPACING;
    if (end - link->cells_freed > space) {
        see_what_was_read(link);
        if (end - link->cells_freed > space)
            return false;
    }
    bool large = length >= LARGE_CELL_BYTES, bypass = large && link->distance_ns >= m->bypass_ns;
    (bypass ? m->copy_past_caches : m->copy_in)(link->out.parts.cells + at, data, length);
    link->cells_written = end;
    frame_reference where = {.at = at, .length = length, .next_at = end & (space - 1)};
    shm_push(link, channel, frame_code(FRAME_CELL, message_length != 0), &where, sizeof where);
    if (message_length)
        claim_for_next_message(link, bypass ? 0 : message_length);
    if (large && ++link->large_cells % LARGE_CELLS_PER_MEASUREMENT == 0)
        measure_distance(link);
    return true;
}

static bool send_cell(shm_link *link, shm_transfer *t)
{
    size_t length = next_length(t, t->method->cell_bytes);
    /* A publication's cells end where its pool cells would, so that it can return to the pool. */
    if (t->publication) {
        size_t to_edge = t->method->pool_cell_bytes - t->moved % t->method->pool_cell_bytes;
        length = length < to_edge ? length : to_edge;
    }
    if (!send_in_cell(link, t->method, t->channel, t->source + t->moved, length,
                      t->moved + length == t->length ? t->length : 0))
        return false;
    count_sent(t, length);
    return true;
}

static bool send_some(shm_link *link, shm_transfer *t)
{
    if (t->length <= MAX_SLOTTED_BYTES)
        return t->complete = send_in_slots(link, t->method, t->channel, t->source, t->length);
    if (!send_has_slots(link, 1))
        return false;
    if (t->method->protocol != SHM_CELLS && !t->moved && send_offer(link, t))
        return true;
    if (t->publication && t->moved % t->method->pool_cell_bytes == 0 && send_from_pool(link, t))
        return true;
    return send_cell(link, t);
}

void shm_send(shm_link *link, shm_transfer *t)
{
    t->complete = false;
    t->moved = 0;
    t->box = NULL;
    t->reduce = NULL; /* left over from a receive, it would make a single copy reduce */
    if (!link->sends.first && link->paused != t->channel + 1)
        send_some(link, t);
    if (!past_the_ring(t))
        enqueue(link, &link->sends, t);
}

bool send_advance(shm_link *link)
{
    shm_transfer *before = NULL, *t = link->sends.first;
    if (unlikely(link->paused))
        see_what_was_read(link);
    for (; t && t->channel + 1 == link->paused; t = t->next)
        before = t;
    if (!t || shuttle_may_be_waiting(link, t->method))
        return false;
    shm_transfer *behind = t->next;
    bool moved = send_some(link, t);
    if (past_the_ring(t))
        dequeue(&link->sends, before, behind);
    return moved;
}
