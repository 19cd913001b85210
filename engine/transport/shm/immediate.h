/* Short messages that move whole, at once and without a transfer, or not at all. On the ring they
 * look like any others, so either end may use shm.h instead. */
#pragma once

#include "transport/shm/shm.h"

static inline size_t shm_longest_short(const shm_method *m)
{
    return m->protocol == SHM_CELLS && m->cell_bytes > MAX_SLOTTED_BYTES ? m->cell_bytes
                                                                         : MAX_SLOTTED_BYTES;
}

/* Whether a message that goes in slots can go now. */
bool shm_has_slots_for(shm_link *link, const shm_method *m, size_t length);

bool shm_send_several_lines(shm_link *link, const shm_method *m, uint64_t channel, const char *data,
                            size_t length);

/* For at most SLOT_PAYLOAD_BYTES. It does not look for slots that have lately come free. */
static inline bool shm_send_slot(shm_link *link, uint64_t channel, const char *data, size_t length)
{
    if (unlikely(link->sends.first || link->out.next == link->writable_below))
        return false;
    shm_push(link, channel, length, data, length);
    ring_claim_ahead(&link->out, 1);
    return true;
}

static inline bool shm_send_now(shm_link *link, const shm_method *m, uint64_t channel,
                                const char *data, size_t length)
{
    return likely(length <= SLOT_PAYLOAD_BYTES && shm_send_slot(link, channel, data, length)) ||
           shm_send_several_lines(link, m, channel, data, length);
}

/* Where incoming bytes go: to `target`, combined with `own` if there is a kernel. */
typedef struct {
    char *target;
    const char *own;
    reduce_function *kernel;
    bool incoming_first;
} shm_delivery;

static inline void shm_deliver(shm_delivery d, const shm_method *m, const char *data, size_t length)
{
    if (d.kernel)
        d.kernel(d.target, d.incoming_first ? data : d.own, d.incoming_first ? d.own : data, length,
                 NULL);
    else
        copy_with(m->copy_out, d.target, data, length);
}

/* The next frame's payload if it comes within `spins` more looks and has this channel and code. */
static inline const char *shm_await(const shm_link *link, uint64_t channel, uint64_t code,
                                    int spins)
{
    const slot *s = ring_slot(&link->in, link->in.next);
    uint64_t expected = ring_header(&link->in, channel, code), difference;
    do {
        difference = atomic_load_explicit(&s->header, memory_order_acquire) ^ expected;
        if (!difference)
            return s->payload;
    } while (difference % (1U << LAP_BITS) && spins-- > 0);
    return NULL;
}

bool shm_receive_several_lines(shm_link *link, const shm_method *m, uint64_t channel,
                               const shm_delivery *d, size_t length, int spins);

static inline bool shm_receive_now(shm_link *link, const shm_method *m, uint64_t channel,
                                   shm_delivery d, size_t length, int spins)
{
    if (unlikely(link->receives.first || link->early))
        return false;
    if (unlikely(length > SLOT_PAYLOAD_BYTES)) {
        shm_delivery in_memory = d;
        return shm_receive_several_lines(link, m, channel, &in_memory, length, spins);
    }
    const char *data = shm_await(link, channel, length, spins);
    if (unlikely(!data))
        return false;
    if (length)
        shm_deliver(d, m, data, length);
    ring_pop(&link->in);
    return true;
}
