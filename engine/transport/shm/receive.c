/* The receiving end of a ring. A frame goes to the oldest receive on its channel. One that nobody
 * has asked for stays in the ring, unless a receive waits behind it: then it is set aside. Past
 * a limit, the sender is asked to pause that channel until a receive wants more of it. */
#include "transport/shm/internal.h"

#include "base/log.h"
#include "base/memory.h"
#include "transport/shm/shuttle.h"

enum { MAX_EARLY_BYTES = 4 * MIB };

struct early_frame {
    early_frame *next;
    uint64_t channel;
    bool is_offer, continues;
    size_t length;
    alignas(max_align_t) char data[];
};

/* A frame's data, wherever it lies. An offer's data is its frame_reference. */
typedef struct {
    const char *data;
    size_t length;
    bool is_offer, continues;
} frame_view;

static void take(shm_link *link, shm_transfer *t, frame_view frame)
{
    frame_reference offer = {0};
    if (unlikely(frame.is_offer))
        memcpy(&offer, frame.data, sizeof offer);
    size_t wanted = t->length - t->moved;
    bool fits = frame.is_offer    ? offer.length == t->length
                : frame.continues ? frame.length < wanted
                                  : frame.length == wanted;
    if (unlikely(!fits))
        fatal("rank %d sends other than the %zu bytes that this rank expects: the ranks disagree "
              "on a collective call or its counts",
              link->world_rank, t->length);
    if (unlikely(frame.is_offer)) {
        single_copy_accept(link, t, &offer);
        return;
    }
    if (frame.length)
        deliver(t, frame.data, frame.length);
    t->complete = t->moved == t->length;
}

static void ask_to_pause(shm_link *link, uint64_t paused)
{
    link->pausing = paused;
    atomic_store_explicit(&link->in.parts.read->paused, paused, memory_order_relaxed);
}

static void set_aside(shm_link *link, uint64_t channel, frame_view frame)
{
    early_frame *early = reallocate(NULL, 1, sizeof(early_frame) + frame.length);
    *early = (early_frame){NULL, channel, frame.is_offer, frame.continues, frame.length};
    memcpy(early->data, frame.data, frame.length);
    if (link->early)
        link->last_early->next = early;
    else
        link->early = early;
    link->last_early = early;
    link->early_bytes += frame.length;
    if (link->early_bytes > MAX_EARLY_BYTES)
        ask_to_pause(link, channel + 1);
}

static void take_early(shm_link *link, shm_transfer *t)
{
    early_frame *before = NULL;
    for (early_frame **at = &link->early, *early; !past_the_ring(t) && (early = *at);) {
        if (early->channel != t->channel) {
            before = early;
            at = &early->next;
            continue;
        }
        take(link, t, (frame_view){early->data, early->length, early->is_offer, early->continues});
        *at = early->next;
        link->early_bytes -= early->length;
        if (early == link->last_early)
            link->last_early = before;
        free(early);
    }
}

void receive_discard_early(shm_link *link)
{
    for (early_frame *early; (early = link->early); free(early))
        link->early = early->next;
}

static void dispatch(shm_link *link, uint64_t channel, frame_view frame)
{
    shm_transfer *before = NULL, *t = link->receives.first;
    for (; t && t->channel != channel; t = t->next)
        before = t;
    if (unlikely(!t)) {
        set_aside(link, channel, frame);
        return;
    }
    shm_transfer *behind = t->next;
    take(link, t, frame);
    if (past_the_ring(t))
        dequeue(&link->receives, before, behind);
}

static void dispatch_reference(shm_link *link, uint64_t header, const char *payload)
{
    frame_reference where;
    memcpy(&where, payload, sizeof where);
    uint64_t channel = header_channel(header);
    bool continues = header_continues(header);
    if (header_code(header) == FRAME_CELL) {
        dispatch(link, channel,
                 (frame_view){link->in.parts.cells + where.at, where.length, false, continues});
    } else if (header_code(header) == FRAME_SHUTTLE) {
        dispatch(link, channel,
                 (frame_view){shuttle_receive(link, &where), where.length, false, continues});
    } else if (header_code(header) == FRAME_POOL) {
        const char *data = region_pool(link->region) + where.at;
        dispatch(link, channel, (frame_view){data, where.length, false, continues});
        atomic_fetch_add_explicit(&link->region->pool_releases[where.at / POOL_CELL_BYTES].value, 1,
                                  memory_order_release);
    } else {
        dispatch(link, channel, (frame_view){payload, sizeof where, true, false});
    }
}

/* Asks for the slots that the oldest receive will need, so that their misses overlap. */
static void prefetch_slots(const shm_link *link)
{
    const shm_transfer *t = link->receives.first;
    if (t->length > MAX_SLOTTED_BYTES)
        return;
    uint64_t frame = link->in.next;
    for (size_t at = t->moved + t->method->slot_bytes; at < t->length; at += t->method->slot_bytes)
        __builtin_prefetch(ring_slot(&link->in, ++frame));
}

bool receive_advance(shm_link *link)
{
    uint64_t header;
    prefetch_slots(link);
    if (!ring_peek(&link->in, &header))
        return false;
    for (;;) {
        const char *payload = ring_slot(&link->in, link->in.next)->payload;
        unsigned code = header_code(header);
        if (code > SLOT_PAYLOAD_BYTES) {
            __builtin_prefetch(ring_slot(&link->in, link->in.next + 1));
            dispatch_reference(link, header, payload);
            ring_pop(&link->in);
            return true;
        }
        dispatch(link, header_channel(header),
                 (frame_view){payload, code, false, header_continues(header)});
        ring_pop(&link->in);
        if (!link->receives.first || !ring_peek(&link->in, &header))
            return true;
    }
}

void shm_receive(shm_link *link, shm_transfer *t)
{
    t->complete = false;
    t->moved = 0;
    t->box = NULL;
    if (unlikely(link->early))
        take_early(link, t);
    if (past_the_ring(t))
        return;
    enqueue(link, &link->receives, t);
    if (unlikely(link->pausing == t->channel + 1))
        ask_to_pause(link, 0);
}
