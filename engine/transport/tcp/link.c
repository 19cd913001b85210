#include "transport/tcp/link.h"

#include "base/memory.h"

#include <string.h>

/* As fractions of the window. */
enum { EAGER_DIVISOR = 2, REPAY_DIVISOR = 4 };

static void insert_after(outgoing_queue *q, outgoing *before, outgoing *o)
{
    outgoing **at = before ? &before->next : &q->first;
    o->next = *at;
    *at = o;
    if (!o->next)
        q->last = o;
}

static outgoing *remove_after(outgoing_queue *q, outgoing *before)
{
    outgoing **at = before ? &before->next : &q->first, *o = *at;
    *at = o->next;
    if (!o->next)
        q->last = before;
    return o;
}

static outgoing *new_outgoing(frame_kind kind, envelope e, message *m)
{
    outgoing *o = reallocate(NULL, 1, sizeof *o);
    *o = (outgoing){{.kind = kind, .envelope = e}, m, e.offset + e.length, NULL};
    return o;
}

static void cut_frame(outgoing *o)
{
    envelope *e = &o->header.envelope;
    e->length = (size_t)min64((int64_t)(o->end - e->offset), FRAME_PAYLOAD_BYTES);
}

static void enqueue(tcp_link *l, outgoing *before, outgoing *o)
{
    if (o->message)
        cut_frame(o);
    o->header.credit = (uint32_t)l->owed;
    l->lent -= l->owed;
    l->owed = 0;
    insert_after(&l->queue, before, o);
}

/* Frames without payload overtake those with, and keep their own order. */
static void enqueue_control(tcp_link *l, frame_kind kind, envelope e)
{
    outgoing *before = l->written ? l->queue.first : NULL;
    for (outgoing *o = before ? before->next : l->queue.first; o && !o->message; o = o->next)
        before = o;
    enqueue(l, before, new_outgoing(kind, e, NULL));
}

void link_send(tcp_link *l, message *m, size_t offset, size_t length)
{
    size_t head = (size_t)min64((int64_t)length, (int64_t)(l->window / EAGER_DIVISOR));
    if (eager_cost(head) > l->credit)
        head = l->credit > FRAME_PAYLOAD_BYTES ? l->credit / 2 : 0;
    bool eager = eager_cost(head) <= l->credit && (head || !length);
    if (!eager || head < length) {
        envelope rest = envelope_of(m, offset + head, length - head);
        insert_after(&l->offered, l->offered.last, new_outgoing(FRAME_BULK, rest, m));
        enqueue_control(l, FRAME_OFFER, rest);
    }
    if (eager) {
        l->credit -= eager_cost(head);
        enqueue(l, l->queue.last, new_outgoing(FRAME_EAGER, envelope_of(m, offset, head), m));
    }
    l->flush(l);
}

void link_grant(tcp_link *l, const envelope *offer)
{
    enqueue_control(l, FRAME_GRANT, *offer);
    l->flush(l);
}

void link_repay(tcp_link *l, size_t cost)
{
    l->owed += cost;
    if (l->owed < l->window / REPAY_DIVISOR)
        return;
    enqueue_control(l, FRAME_CREDIT, (envelope){0});
    l->flush(l);
}

bool link_take_grant(tcp_link *l, const envelope *offer)
{
    outgoing *before = NULL, *o = l->offered.first;
    for (; o && memcmp(&o->header.envelope, offer, sizeof *offer) != 0; o = o->next)
        before = o;
    if (!o)
        return false;
    enqueue(l, l->queue.last, remove_after(&l->offered, before));
    l->flush(l);
    return true;
}

static bool is_last_frame(const outgoing *o)
{
    return o->header.envelope.offset + o->header.envelope.length == o->end;
}

int link_gather(const tcp_link *l, struct iovec *parts, int capacity, size_t *bytes)
{
    int count = 0;
    size_t skip = l->written;
    *bytes = 0;
    for (outgoing *o = l->queue.first; o && count + 2 <= capacity; o = o->next, skip = 0) {
        size_t header = sizeof o->header, payload = frame_payload(&o->header);
        size_t payload_done = skip > header ? skip - header : 0;
        if (skip < header)
            parts[count++] = (struct iovec){(char *)&o->header + skip, header - skip};
        if (payload)
            parts[count++] =
                (struct iovec){o->message->data + o->header.envelope.offset + payload_done,
                               payload - payload_done};
        *bytes += header + payload - skip;
        if (!is_last_frame(o))
            break;
    }
    return count;
}

void link_wrote(tcp_link *l, size_t bytes)
{
    l->written += bytes;
    for (outgoing *o; (o = l->queue.first);) {
        size_t payload = frame_payload(&o->header);
        if (l->written < sizeof o->header + payload)
            return;
        l->written -= sizeof o->header + payload;
        if (o->message)
            message_advance(o->message, payload);
        if (is_last_frame(o)) {
            free(remove_after(&l->queue, NULL));
        } else {
            o->header.credit = 0;
            o->header.envelope.offset += payload;
            cut_frame(o);
        }
    }
}

void link_drop_queues(tcp_link *l)
{
    while (l->queue.first)
        free(remove_after(&l->queue, NULL));
    while (l->offered.first)
        free(remove_after(&l->offered, NULL));
}
