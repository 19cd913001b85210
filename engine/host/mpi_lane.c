/* Frames go on two tags, since a key fits no tag.
 *
 * 1. A header takes a small payload along. Headers land in a ring of receives that are always
 *    posted, or, where the host has a fault with those, posted as headers come.
 * 2. A larger payload follows at once as a body, straight from the sender's buffer. MPI keeps
 *    order, so a peer's n-th body belongs to its n-th header that announces one.
 * 3. A body whose receive is not posted yet is taken out of MPI's matching by a matched probe, so
 *    that those behind it may overtake.
 * 4. Credit bounds the payloads that wait in the host. Frames without payload are bounded by
 *    sending every so many synchronously, and keeping the rest back until those are received. */
#include "host/mpi_lane.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "host/faults.h"
#include "host/out_of_band.h"
#include "transport/flow.h"

#include <string.h>

enum { TAG_HEADER = FIRST_FREE_TAG, TAG_BODY };

enum {
    /* Over RDMA a second message costs less than copying more than the first of these, and over TCP
     * more than copying the second. */
    RDMA_INLINE_BYTES = 16 * KIB,
    INLINE_BYTES = 63 * KIB,
    BODY_BYTES = 1024 * MIB,     /* counts are ints */
    HOST_EAGER_BYTES = 64 * KIB, /* hosts keep no longer message before its receive */
    RING_SLOTS = 8,
    CONTROL_BATCH = 128,
    TESTS_PER_PASS = 64,
};

typedef struct {
    frame_header header;
    char payload[INLINE_BYTES];
} ring_slot;

/* What to do when a request completes. */
typedef struct {
    lane_link *link;
    message *advances;
    size_t length;
    void *frees;
    bool ends_batch;
} completion;

typedef struct body {
    arrival arrival;
    lane_link *link;
    frame_header header;
    MPI_Message handle;
    struct body *next;
} body;

typedef struct kept_frame {
    frame_header header;
    struct kept_frame *next;
} kept_frame;

/* A link's. */
typedef struct {
    int unprobed;       /* bodies that are announced and not matched yet */
    uint64_t missed_in; /* the pass in which its next body was not there */
    int in_batch, open_batches;
    kept_frame *kept, *last_kept;
} peer_state;

typedef struct {
    port *port;
    MPI_Comm comm;
    ring_slot *ring;
    size_t inline_bytes; /* 0 until a payload is long enough for it to matter */
    bool probes_for_headers, draining;
    MPI_Request ring_requests[RING_SLOTS];
    uint64_t posted, taken, pass;
    MPI_Request *requests;
    completion *completions;
    int count, capacity, next_tested, open_batches;
    body *unprobed, **end_of_unprobed;
} mpi_lane;

static mpi_lane *lane_of(const lane_link *l)
{
    return *l->port->shared;
}

static peer_state *state_of(lane_link *l)
{
    if (unlikely(!l->state))
        l->state = NEW(peer_state);
    return l->state;
}

static void check(mpi_lane *lane, int error, int peer)
{
    if (likely(error == MPI_SUCCESS))
        return;
    char text[MPI_MAX_ERROR_STRING];
    int length;
    PMPI_Error_string(error, text, &length);
    port_fail(lane->port, 0, peer, "%s", text);
}

static void follow(mpi_lane *lane, MPI_Request request, completion c)
{
    if (unlikely(lane->count == lane->capacity)) {
        RESERVE(completion, lane->completions, lane->capacity, lane->count + 1);
        lane->requests = reallocate(lane->requests, (size_t)lane->capacity, sizeof(MPI_Request));
    }
    lane->requests[lane->count] = request;
    lane->completions[lane->count++] = c;
}

static void send_header(const frame_header *h, const char *payload, size_t bytes, completion c)
{
    mpi_lane *lane = lane_of(c.link);
    int peer = c.link->peer, done = 0;
    frame_header *copy = c.frees = reallocate(NULL, 1, sizeof *h + bytes);
    *copy = *h;
    flow_stamp(c.link, copy);
    if (bytes)
        memcpy(copy + 1, payload, bytes);
    MPI_Request request;
    check(lane,
          (c.ends_batch ? PMPI_Issend : PMPI_Isend)(copy, (int)(sizeof *h + bytes), MPI_BYTE, peer,
                                                    TAG_HEADER, lane->comm, &request),
          peer);
    if (bytes == frame_payload(h) && !c.ends_batch)
        check(lane, PMPI_Test(&request, &done, MPI_STATUS_IGNORE), peer);
    if (!done) {
        follow(lane, request, c);
        return;
    }
    if (c.advances)
        message_advance(c.advances, c.length);
    free(copy);
}

static void send_control(lane_link *l, const frame_header *h)
{
    peer_state *to = state_of(l);
    bool ends_batch = ++to->in_batch >= CONTROL_BATCH;
    if (ends_batch) {
        to->in_batch = 0;
        to->open_batches++;
        lane_of(l)->open_batches++;
    }
    send_header(h, NULL, 0, (completion){l, .ends_batch = ends_batch});
}

static bool has_room_for_control(const peer_state *to)
{
    return to->open_batches < 2;
}

static bool goes_inline(mpi_lane *lane, size_t length)
{
    if (unlikely(length > RDMA_INLINE_BYTES && !lane->inline_bytes))
        lane->inline_bytes = node_has_rdma() ? RDMA_INLINE_BYTES : INLINE_BYTES;
    return length <= RDMA_INLINE_BYTES || length <= lane->inline_bytes;
}

static void send_frame(lane_link *l, const frame_header *h, message *m, bool more)
{
    (void)more;
    size_t length = frame_payload(h);
    const char *payload = length ? m->data + h->envelope.offset : NULL;
    if (likely(m && goes_inline(lane_of(l), length))) {
        send_header(h, payload, length, (completion){l, m, .length = length});
    } else if (m) {
        /* A send is complete only once its header has left too, so that counts for one byte. */
        mpi_lane *lane = lane_of(l);
        MPI_Request request;
        frame_header announcing = *h;
        announcing.flags |= FRAME_HAS_BODY;
        send_header(&announcing, NULL, 0, (completion){l, m, .length = 1});
        check(lane,
              PMPI_Isend(payload, (int)length, MPI_BYTE, l->peer, TAG_BODY, lane->comm, &request),
              l->peer);
        follow(lane, request, (completion){l, m, .length = length - 1});
    } else if (has_room_for_control(state_of(l))) {
        send_control(l, h);
    } else {
        peer_state *to = l->state;
        kept_frame *k = NEW(kept_frame);
        k->header = *h;
        *(to->kept ? &to->last_kept->next : &to->kept) = k;
        to->last_kept = k;
    }
}

static void complete(mpi_lane *lane, const completion *c)
{
    free(c->frees);
    if (c->advances && !lane->draining)
        message_advance(c->advances, c->length);
    if (!c->ends_batch)
        return;
    peer_state *to = c->link->state;
    to->open_batches--;
    lane->open_batches--;
    for (kept_frame *k; !lane->draining && has_room_for_control(to) && (k = to->kept); free(k)) {
        to->kept = k->next;
        send_control(c->link, &k->header);
    }
}

/* Without a handle, the body is the peer's next. */
static void receive_body(lane_link *l, const frame_header *h, message *m, MPI_Message *handle)
{
    mpi_lane *lane = lane_of(l);
    char *place = m->data + h->envelope.offset;
    int length = (int)h->envelope.length;
    MPI_Request request;
    check(lane,
          handle ? PMPI_Imrecv(place, length, MPI_BYTE, handle, &request)
                 : PMPI_Irecv(place, length, MPI_BYTE, l->peer, TAG_BODY, lane->comm, &request),
          l->peer);
    follow(lane, request, (completion){l, m, .length = h->envelope.length});
    flow_repay(l, h);
}

static void claim_body(arrival *a, message *m)
{
    body *b = (body *)a;
    if (m)
        receive_body(b->link, &b->header, m, &b->handle);
    free(b);
}

static void take_payload(mpi_lane *lane, lane_link *l, const ring_slot *slot)
{
    const frame_header *h = &slot->header;
    message *m = inbox_find(&l->port->transport->inbox, l->peer, &h->envelope);
    bool is_inline = !(h->flags & FRAME_HAS_BODY);
    if (is_inline && m) {
        message_fill(m, &h->envelope, slot->payload);
        flow_repay(l, h);
    } else if (is_inline) {
        early_frame *early = flow_new_early(l, h);
        memcpy(early->payload, slot->payload, h->envelope.length);
        flow_deliver_early(early);
    } else if (m && !state_of(l)->unprobed) {
        receive_body(l, h, m, NULL);
    } else {
        body *b = NEW(body);
        *b = (body){
            {.envelope = h->envelope, .port = l->port, .claim = claim_body}, l, .header = *h};
        *lane->end_of_unprobed = b;
        lane->end_of_unprobed = &b->next;
        state_of(l)->unprobed++;
    }
}

static bool probe(mpi_lane *lane, body *b)
{
    peer_state *from = b->link->state;
    int found = 0, peer = b->link->peer;
    if (from->missed_in != lane->pass)
        check(lane, PMPI_Improbe(peer, TAG_BODY, lane->comm, &found, &b->handle, MPI_STATUS_IGNORE),
              peer);
    if (found)
        from->unprobed--;
    else
        from->missed_in = lane->pass;
    return found;
}

static bool probe_bodies(mpi_lane *lane)
{
    bool moved = false;
    lane->pass++;
    body **at = &lane->unprobed;
    for (body *b; (b = *at);) {
        if (!probe(lane, b)) {
            at = &b->next;
            continue;
        }
        *at = b->next;
        moved = true;
        inbox_deliver(&lane->port->transport->inbox, b->link->peer, &b->arrival);
    }
    lane->end_of_unprobed = at;
    return moved;
}

static void fill_ring(mpi_lane *lane)
{
    int rank = lane->port->transport->rank, found = 0;
    for (; lane->posted < lane->taken + RING_SLOTS && !found; lane->posted++) {
        ring_slot *slot = &lane->ring[lane->posted % RING_SLOTS];
        MPI_Request *request = &lane->ring_requests[lane->posted % RING_SLOTS];
        if (!lane->probes_for_headers) {
            check(lane,
                  PMPI_Irecv(slot, sizeof *slot, MPI_BYTE, MPI_ANY_SOURCE, TAG_HEADER, lane->comm,
                             request),
                  rank);
            continue;
        }
        MPI_Message handle;
        check(lane,
              PMPI_Improbe(MPI_ANY_SOURCE, TAG_HEADER, lane->comm, &found, &handle,
                           MPI_STATUS_IGNORE),
              rank);
        if (!found)
            return;
        check(lane, PMPI_Imrecv(slot, sizeof *slot, MPI_BYTE, &handle, request), rank);
    }
}

/* One header a pass, and its slot is posted again in the next: the caller may be waiting for it. */
static bool take_header(mpi_lane *lane)
{
    if (unlikely(!lane->ring))
        lane->ring = allocate_buffer(RING_SLOTS * sizeof(ring_slot));
    fill_ring(lane);
    if (lane->posted == lane->taken)
        return false;
    const ring_slot *slot = &lane->ring[lane->taken % RING_SLOTS];
    MPI_Status status = {0};
    int arrived;
    /* Unlike a test, these do not poll the host's network when the header is there already. */
    MPI_Request *request = &lane->ring_requests[lane->taken % RING_SLOTS];
    int error = PMPI_Request_get_status(*request, &arrived, MPI_STATUS_IGNORE);
    if (error == MPI_SUCCESS && arrived)
        error = PMPI_Wait(request, &status);
    check(lane, error, status.MPI_SOURCE);
    lane->taken += arrived != 0;
    if (!arrived || lane->draining)
        return arrived;
    lane_link *l = link_get(lane->port, 0, status.MPI_SOURCE);
    if (!flow_admits(l, &slot->header) || !flow_take(l, &slot->header))
        port_fail(lane->port, 0, l->peer, "the peer's frames break the protocol");
    if (frame_has_payload(&slot->header))
        take_payload(lane, l, slot);
    return true;
}

/* Only some in each pass, in turn, so that a pass costs the same however many there are. */
static bool test_requests(mpi_lane *lane)
{
    int first = lane->next_tested < lane->count ? lane->next_tested : 0;
    int count = (int)min64(lane->count - first, TESTS_PER_PASS), done = 0;
    int finished[TESTS_PER_PASS];
    MPI_Status *volatile ignore = MPI_STATUSES_IGNORE; /* gcc takes it for an empty array */
    int error = PMPI_Testsome(count, lane->requests + first, &done, finished, ignore);
    check(lane, error, lane->completions[first + (done > 0 ? finished[0] : 0)].link->peer);
    lane->next_tested = first + count;
    for (int i = first + count - 1; done > 0 && i >= first; i--) {
        if (lane->requests[i] != MPI_REQUEST_NULL)
            continue;
        completion c = lane->completions[i];
        lane->requests[i] = lane->requests[--lane->count];
        lane->completions[i] = lane->completions[lane->count];
        complete(lane, &c);
    }
    return done > 0;
}

static bool progress(void *shared)
{
    mpi_lane *lane = shared;
    bool moved = take_header(lane);
    if (lane->unprobed)
        moved |= probe_bodies(lane);
    if (lane->count)
        moved |= test_requests(lane);
    return moved;
}

static bool open_port(port *p, port_address *own, failure *why)
{
    (void)own, (void)why;
    mpi_lane *lane = *p->shared = NEW(mpi_lane);
    *lane = (mpi_lane){.port = p,
                       .comm = ((const host_out_of_band *)p->state)->comm,
                       .probes_for_headers = host_has_fault(FAULT_WILDCARD_MISSES_EARLY_MESSAGE),
                       .end_of_unprobed = &lane->unprobed};
    return true;
}

static void keep_receiving(void *lane)
{
    progress(lane);
}

/* Hosts complain of messages that nobody received, such as the last credits. So every link that
 * has carried such frames ends a batch, and all ranks receive until all batches are in. */
static void drain(port *p)
{
    mpi_lane *lane = *p->shared;
    lane->draining = true;
    for (int peer = 0; peer < p->transport->ranks; peer++) {
        lane_link *l = link_find(p, 0, peer);
        if (l && state_of(l)->in_batch) {
            state_of(l)->in_batch = CONTROL_BATCH;
            send_control(l, &(frame_header){.kind = FRAME_CREDIT});
        }
    }
    while (lane->open_batches)
        progress(lane);
    const out_of_band *oob = p->state;
    oob->minimum(oob, &(double){0}, 1, p->transport->ranks > 1 ? keep_receiving : NULL, lane);
}

static void disconnect(lane_link *l)
{
    peer_state *to = l->state;
    for (kept_frame *k; to && (k = to->kept); free(k))
        to->kept = k->next;
    free(to);
    l->state = NULL;
}

static void close_port(port *p)
{
    mpi_lane *lane = *p->shared;
    for (; lane->taken < lane->posted; lane->taken++) {
        MPI_Request *request = &lane->ring_requests[lane->taken % RING_SLOTS];
        PMPI_Cancel(request);
        PMPI_Wait(request, MPI_STATUS_IGNORE);
    }
    for (int i = 0, done; i < lane->count; i++) {
        PMPI_Test(&lane->requests[i], &done, MPI_STATUS_IGNORE);
        if (done)
            free(lane->completions[i].frees);
        else
            PMPI_Request_free(&lane->requests[i]);
    }
    for (body *left; (left = lane->unprobed); free(left))
        lane->unprobed = left->next;
    free(lane->ring);
    free(lane->requests);
    free(lane->completions);
    free(lane);
}

const driver mpi_driver = {.name = "mpi",
                           .frame_bytes = BODY_BYTES,
                           .kept_bytes = HOST_EAGER_BYTES,
                           .open = open_port,
                           .drain = drain,
                           .close = close_port,
                           .send = send_frame,
                           .disconnect = disconnect,
                           .progress = progress};
