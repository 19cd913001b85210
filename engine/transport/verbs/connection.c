#include "transport/verbs/internal.h"

#include "base/clock.h"
#include "base/memory.h"
#include "transport/verbs/pinning.h"

#include <errno.h>
#include <string.h>

enum {
    WANTED_INLINE_BYTES = 256,
    HOP_LIMIT = 64,
    PACKET_NUMBER_MASK = 0xffffff,
    RETRIES = 6,             /* Soft-RoCE takes 7 to mean for ever */
    RETRY_UNTIL_READY = 7,   /* a receiver that is not ready is late, not dead */
    NOT_READY_PAUSE = 12,    /* 0.64 ms */
    ACK_UNIT_NS = 4096,      /* an acknowledgement is awaited for this times 2^exponent */
    LEAST_ACK_EXPONENT = 10, /* 4 ms */
    MOST_ACK_EXPONENT = 20,  /* 4 s; longer would make one lost packet too dear */
    ACK_SLACK = 2,           /* cards wait longer than they are told */
};

struct ibv_ah_attr route_to_rank(const endpoint *e, int rank)
{
    endpoint_address peer = address_of_rank(e, rank);
    struct ibv_ah_attr path = {.dlid = peer.lid, .port_num = e->card.number};
    if (peer.link_layer == IBV_LINK_LAYER_ETHERNET || (e->card.link.flags & IBV_QPF_GRH_REQUIRED)) {
        path.is_global = 1;
        path.grh = (struct ibv_global_route){
            .dgid = peer.gid, .sgid_index = (uint8_t)e->card.gid.gid_index, .hop_limit = HOP_LIMIT};
    }
    return path;
}

/* No query tells how much a device can inline: ask for less until it agrees. */
static bool create_queue(connection *c)
{
    const endpoint *e = c->endpoint;
    for (uint32_t inline_bytes = WANTED_INLINE_BYTES;; inline_bytes /= 2) {
        struct ibv_qp_init_attr wanted = {.send_cq = e->completions,
                                          .recv_cq = e->completions,
                                          .srq = e->notices,
                                          .qp_type = IBV_QPT_RC,
                                          .cap = {.max_send_wr = SEND_QUEUE_DEPTH,
                                                  .max_send_sge = 1,
                                                  .max_inline_data = inline_bytes}};
        c->queue = ibv_create_qp(c->domain, &wanted);
        c->max_inline = wanted.cap.max_inline_data;
        if (c->queue || !inline_bytes)
            return c->queue != NULL;
    }
}

bool connection_create(connection *c, failure *why)
{
    const endpoint *e = c->endpoint;
    if (!(c->domain = ibv_alloc_pd(e->card.context)) || !create_queue(c))
        return fail(why, "no queue pair: %s", strerror(errno));
    if (!(c->ring = region_create(c->domain, RING_REGION_BYTES, IBV_ACCESS_REMOTE_WRITE)) ||
        !(c->staging = region_create(c->domain, RING_REGION_BYTES, 0)))
        return fail(why, "no registered memory (%s); is the memlock limit, `ulimit -l`, too low?",
                    strerror(errno));
    /* Packets left over from an earlier user of this queue number must not fit. */
    uint64_t packet = hash_mix((uint64_t)clock_ns(), c->queue->qp_num) & PACKET_NUMBER_MASK;
    c->own = (connection_end){.ring = {.address = (uintptr_t)c->ring->addr, .key = c->ring->rkey},
                              .queue = c->queue->qp_num,
                              .first_packet = (uint32_t)packet};
    return true;
}

/* Such that the card gives up within the time for which a peer may be silent. */
static uint8_t ack_exponent(int64_t timeout_ns)
{
    int64_t one_try_ns = timeout_ns / 8 * SILENT_EIGHTHS / (RETRIES + 1) / ACK_SLACK;
    uint8_t exponent = MOST_ACK_EXPONENT;
    while (exponent > LEAST_ACK_EXPONENT && (int64_t)ACK_UNIT_NS << exponent > one_try_ns)
        exponent--;
    return exponent;
}

bool connection_join(connection *c, const connection_end *other, failure *why)
{
    const endpoint *e = c->endpoint;
    endpoint_address peer = address_of_rank(e, c->peer);
    c->other = *other;
    struct ibv_qp_attr settings = {
        .port_num = e->card.number,
        .qp_access_flags = IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ,
        .ah_attr = route_to_rank(e, c->peer),
        .path_mtu = (enum ibv_mtu)min64(peer.mtu, e->address.mtu),
        .dest_qp_num = other->queue,
        .rq_psn = other->first_packet,
        .max_dest_rd_atomic = e->address.reads_served,
        .min_rnr_timer = NOT_READY_PAUSE,
        .sq_psn = c->own.first_packet,
        .max_rd_atomic = (uint8_t)min64(peer.reads_served, e->card.limits.max_qp_init_rd_atom),
        .retry_cnt = RETRIES,
        .rnr_retry = RETRY_UNTIL_READY,
        .timeout = ack_exponent(e->timeout_ns),
    };
    static const struct {
        enum ibv_qp_state state;
        int required;
    } steps[] = {
        {IBV_QPS_INIT, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS},
        {IBV_QPS_RTR, IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                          IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER},
        {IBV_QPS_RTS, IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_RETRY_CNT |
                          IBV_QP_RNR_RETRY | IBV_QP_TIMEOUT},
    };
    for (int i = 0; i < COUNT_OF(steps); i++) {
        settings.qp_state = steps[i].state;
        int error = ibv_modify_qp(c->queue, &settings, IBV_QP_STATE | steps[i].required);
        if (error)
            return fail(why, "the queue pair does not start: %s", strerror(error));
    }
    return true;
}

void connection_destroy(connection *c)
{
    if (c->queue)
        ibv_destroy_qp(c->queue);
    transfers_drop(c);
    region_destroy(c->ring);
    region_destroy(c->staging);
    if (c->domain)
        ibv_dealloc_pd(c->domain);
    free(c->problem);
    free(c);
}

void connection_fail(connection *c, const char *what, const char *cause)
{
    if (!c->failed)
        port_fail(c->endpoint->port, c->path, c->peer, "%s: %s", what, cause);
    c->failed = true;
}
