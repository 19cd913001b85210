/* 1. A frame is built in local staging, at the position that it will have in the peer's ring, and
 *    goes there in one RDMA write, inline if it is small.
 * 2. The write carries immediate data. Its completion, never the memory's content, tells the peer
 *    that the frame is whole: cards may place bytes in any order.
 * 3. For each CREDIT_BYTES that it has read, the peer sends a credit: an empty write. That frees
 *    the same stretch of both ring and staging. */
#include "transport/verbs/internal.h"

#include <endian.h>
#include <string.h>

enum { CREDIT_BYTES = RING_BYTES / 8, SIGNAL_EVERY = SEND_QUEUE_DEPTH / 4 };
_Static_assert(sizeof(frame_header) <= CACHE_LINE_BYTES, "the ring's overhang holds any frame");

static uint64_t ring_space(const frame_header *header)
{
    return (uint64_t)round_up((int64_t)sizeof *header + header->payload_bytes, CACHE_LINE_BYTES);
}

static bool may_post(const connection *c)
{
    return stage_of(c) == STAGE_READY && !c->failed && c->posted - c->retired < SEND_QUEUE_DEPTH &&
           c->endpoint->signals_left > 0;
}

/* Only a completion frees the send queue, so some requests ask for one though nobody waits. */
static void post(connection *c, struct ibv_send_wr *request, remote_memory remote, transfer *waiter)
{
    work_request *record = &c->requests[c->posted++ % SEND_QUEUE_DEPTH];
    *record = (work_request){c, waiter, c->posted};
    if (waiter || c->posted - c->signalled >= SIGNAL_EVERY)
        request->send_flags |= IBV_SEND_SIGNALED;
    if (request->send_flags & IBV_SEND_SIGNALED) {
        c->signalled = c->posted;
        c->endpoint->signals_left--;
    }
    request->wr_id = (uintptr_t)record;
    request->wr.rdma.remote_addr = remote.address;
    request->wr.rdma.rkey = remote.key;
    struct ibv_send_wr *refused;
    int error = ibv_post_send(c->queue, request, &refused);
    if (unlikely(error))
        connection_fail(c, "cannot send", strerror(error));
}

void ring_retire(const work_request *request)
{
    connection *c = request->connection;
    c->retired = request->number;
    c->endpoint->signals_left++;
    if (request->transfer)
        transfer_copied(request->transfer);
}

static struct ibv_send_wr write_with_notice(const connection *c, uint32_t kind)
{
    uint32_t notice = (uint32_t)c->endpoint->port->rank << NOTICE_RANK_SHIFT |
                      (uint32_t)c->path << NOTICE_PATH_SHIFT | kind;
    return (struct ibv_send_wr){.opcode = IBV_WR_RDMA_WRITE_WITH_IMM, .imm_data = htobe32(notice)};
}

bool ring_post_frame(connection *c, const frame_header *header, const void *payload,
                     transfer *waiter)
{
    if (!may_post(c) || c->written + ring_space(header) > c->allowed)
        return false;
    uint64_t at = c->written % RING_BYTES;
    c->written += ring_space(header);
    char *frame = (char *)c->staging->addr + at;
    memcpy(frame, header, sizeof *header);
    if (header->payload_bytes)
        memcpy(frame + sizeof *header, payload, header->payload_bytes);

    struct ibv_sge bytes = {(uintptr_t)frame, (uint32_t)sizeof *header + header->payload_bytes,
                            c->staging->lkey};
    struct ibv_send_wr request = write_with_notice(c, 0);
    request.sg_list = &bytes;
    request.num_sge = 1;
    request.send_flags = bytes.length <= c->max_inline ? IBV_SEND_INLINE : 0;
    remote_memory place = c->other.ring;
    place.address += at;
    post(c, &request, place, waiter);
    return true;
}

bool ring_post_copy(connection *c, enum ibv_wr_opcode direction, const struct ibv_mr *local,
                    remote_memory remote, transfer *waiter)
{
    if (!may_post(c))
        return false;
    struct ibv_sge bytes = {(uintptr_t)local->addr, (uint32_t)local->length, local->lkey};
    post(c, &(struct ibv_send_wr){.opcode = direction, .sg_list = &bytes, .num_sge = 1}, remote,
         waiter);
    return true;
}

bool ring_post_credits(connection *c)
{
    for (; c->read - c->credited >= CREDIT_BYTES; c->credited += CREDIT_BYTES) {
        if (!may_post(c))
            return false;
        struct ibv_send_wr request = write_with_notice(c, NOTICE_CREDIT);
        post(c, &request, c->other.ring, NULL);
    }
    return true;
}

/* An empty write, which the peer's card acknowledges whatever its program is doing. A request
 * whose completion is still to come serves as well. */
void ring_post_probe(connection *c)
{
    if (c->retired == c->signalled && may_post(c))
        post(c, &(struct ibv_send_wr){.opcode = IBV_WR_RDMA_WRITE, .send_flags = IBV_SEND_SIGNALED},
             c->other.ring, NULL);
}

void ring_take_notice(connection *c, bool is_credit)
{
    if (is_credit) {
        c->allowed += CREDIT_BYTES;
        return;
    }
    const char *frame = (const char *)c->ring->addr + c->read % RING_BYTES;
    frame_header header;
    memcpy(&header, frame, sizeof header);
    if (unlikely(header.payload_bytes > FRAME_PAYLOAD_BYTES)) {
        connection_fail(c, "bad frame", "too long");
        return;
    }
    transfer_take_frame(c, &header, frame + sizeof header);
    c->read += ring_space(&header);
    if (c->read - c->credited >= CREDIT_BYTES)
        transfers_push(c);
}
