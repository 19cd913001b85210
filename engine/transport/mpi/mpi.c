/* The mpi lane: the host's point-to-point, on two tags, since a key fits no tag.
 *
 * 1. Every piece starts with a letter: its envelope, and its payload too if that is small. Letters
 *    land in a ring of receives that are always posted, or under MPICH 5 posted as letters come.
 * 2. A larger payload follows at once as a parcel, straight from the sender's buffer. MPI keeps
 *    order, so a peer's n-th parcel belongs to its n-th letter without payload.
 * 3. A parcel whose receive is not posted yet is taken out of MPI's matching by a matched probe,
 *    so that those behind it may overtake. */
#include "base/memory.h"
#include "base/names.h"
#include "base/numbers.h"
#include "transport/driver.h"

#include <mpi.h>
#include <string.h>

enum { TAG_LETTER = NETWORK_UNUSED_TAG + 1, TAG_PARCEL };

enum {
    LETTER_PAYLOAD_BYTES = 16 * KIB,
    PARCEL_BYTES = 1024 * MIB, /* counts are ints */
    RING_LETTERS = 8,
};

typedef struct {
    envelope envelope;
    char payload[LETTER_PAYLOAD_BYTES];
} letter;

/* What to do when a request completes. */
typedef struct {
    int peer;
    message *advances;
    size_t length;
    void *frees;
} sequel;

typedef struct parcel {
    arrival arrival;
    int peer;
    MPI_Message handle;
    struct parcel *next;
} parcel;

typedef struct {
    int unprobed;       /* parcels that are announced and not matched yet */
    uint64_t missed_in; /* the pass in which its next parcel was not there */
} peer_state;

typedef struct {
    port *port;
    MPI_Comm comm;
    letter *ring;
    bool probes_for_letters;
    MPI_Request ring_requests[RING_LETTERS];
    uint64_t posted, taken, pass;
    MPI_Request *requests;
    sequel *sequels;
    int *finished;
    int count, capacity;
    peer_state *peers;
    parcel *unprobed, **end_of_unprobed;
} mpi_lane;

static mpi_lane lane;

static void check(int error, int peer)
{
    if (likely(error == MPI_SUCCESS))
        return;
    char text[MPI_MAX_ERROR_STRING];
    int length;
    PMPI_Error_string(error, text, &length);
    port_fail(lane.port, 0, peer, "%s", text);
}

static void conclude(const sequel *s)
{
    message_advance(s->advances, s->length);
    free(s->frees);
}

static void follow(MPI_Request request, sequel s)
{
    if (unlikely(lane.count == lane.capacity)) {
        RESERVE(sequel, lane.sequels, lane.capacity, lane.count + 1);
        lane.requests = reallocate(lane.requests, (size_t)lane.capacity, sizeof(MPI_Request));
        lane.finished = reallocate(lane.finished, (size_t)lane.capacity, sizeof(int));
    }
    lane.requests[lane.count] = request;
    lane.sequels[lane.count++] = s;
}

/* A send is complete only once its letters have left, so a parcel's counts for one of its bytes. */
static void send_letter(message *m, const envelope *e, size_t payload, size_t counts_for)
{
    envelope *copy = reallocate(NULL, 1, sizeof *e + payload);
    *copy = *e;
    if (payload)
        memcpy(copy + 1, m->data + e->offset, payload);
    sequel s = {m->entry.peer, m, counts_for, copy};
    MPI_Request request;
    int done = 0;
    check(PMPI_Isend(copy, (int)(sizeof *e + payload), MPI_BYTE, s.peer, TAG_LETTER, lane.comm,
                     &request),
          s.peer);
    if (payload == e->length)
        check(PMPI_Test(&request, &done, MPI_STATUS_IGNORE), s.peer);
    if (done)
        conclude(&s);
    else
        follow(request, s);
}

static void send_parcel(message *m, const envelope *e)
{
    int peer = m->entry.peer;
    MPI_Request request;
    send_letter(m, e, 0, 1);
    check(PMPI_Isend(m->data + e->offset, (int)e->length, MPI_BYTE, peer, TAG_PARCEL, lane.comm,
                     &request),
          peer);
    follow(request, (sequel){peer, m, e->length - 1, NULL});
}

static void send_piece(port *p, int path, message *m, size_t offset, size_t length)
{
    (void)p, (void)path;
    size_t end = offset + length;
    do {
        envelope e = envelope_of(m, offset, (size_t)min64((int64_t)(end - offset), PARCEL_BYTES));
        if (e.length <= LETTER_PAYLOAD_BYTES)
            send_letter(m, &e, e.length, e.length);
        else
            send_parcel(m, &e);
        offset += e.length;
    } while (offset < end);
}

static void claim_parcel(arrival *a, message *m)
{
    parcel *p = (parcel *)a;
    if (m) {
        MPI_Request request;
        check(PMPI_Imrecv(m->data + a->envelope.offset, (int)a->envelope.length, MPI_BYTE,
                          &p->handle, &request),
              p->peer);
        follow(request, (sequel){p->peer, m, a->envelope.length, NULL});
    }
    free(p);
}

static void expect_parcel(int peer, const envelope *e)
{
    message *m = lane.peers[peer].unprobed ? NULL : inbox_find(peer, e);
    if (m) {
        MPI_Request request;
        check(PMPI_Irecv(m->data + e->offset, (int)e->length, MPI_BYTE, peer, TAG_PARCEL, lane.comm,
                         &request),
              peer);
        follow(request, (sequel){peer, m, e->length, NULL});
        return;
    }
    parcel *p = NEW(parcel);
    *p = (parcel){{.envelope = *e, .port = lane.port, .claim = claim_parcel}, .peer = peer};
    *lane.end_of_unprobed = p;
    lane.end_of_unprobed = &p->next;
    lane.peers[peer].unprobed++;
}

static bool probe(parcel *p)
{
    peer_state *from = &lane.peers[p->peer];
    int found = 0;
    if (from->missed_in != lane.pass)
        check(PMPI_Improbe(p->peer, TAG_PARCEL, lane.comm, &found, &p->handle, MPI_STATUS_IGNORE),
              p->peer);
    if (found)
        from->unprobed--;
    else
        from->missed_in = lane.pass;
    return found;
}

static bool probe_parcels(void)
{
    bool moved = false;
    lane.pass++;
    parcel **at = &lane.unprobed;
    for (parcel *p; (p = *at);) {
        if (!probe(p)) {
            at = &p->next;
            continue;
        }
        *at = p->next;
        moved = true;
        message *m = inbox_find(p->peer, &p->arrival.envelope);
        if (m)
            claim_parcel(&p->arrival, m);
        else
            inbox_park(p->peer, &p->arrival);
    }
    lane.end_of_unprobed = at;
    return moved;
}

static void fill_ring(void)
{
    for (; lane.posted < lane.taken + RING_LETTERS; lane.posted++) {
        size_t slot = lane.posted % RING_LETTERS;
        check(PMPI_Irecv(&lane.ring[slot], sizeof(letter), MPI_BYTE, MPI_ANY_SOURCE, TAG_LETTER,
                         lane.comm, &lane.ring_requests[slot]),
              lane.port->rank);
    }
}

static void probe_for_letter(void)
{
    if (lane.posted == lane.taken + RING_LETTERS)
        return;
    int found = 0;
    MPI_Message handle;
    check(PMPI_Improbe(MPI_ANY_SOURCE, TAG_LETTER, lane.comm, &found, &handle, MPI_STATUS_IGNORE),
          lane.port->rank);
    if (!found)
        return;
    size_t slot = lane.posted++ % RING_LETTERS;
    check(
        PMPI_Imrecv(&lane.ring[slot], sizeof(letter), MPI_BYTE, &handle, &lane.ring_requests[slot]),
        lane.port->rank);
}

/* One letter a pass, and its slot is posted again in the next: the caller may be waiting for it. */
static bool take_letter(void)
{
    if (unlikely(!lane.ring))
        lane.ring = allocate_buffer(RING_LETTERS * sizeof(letter));
    if (lane.probes_for_letters)
        probe_for_letter();
    else
        fill_ring();
    if (lane.posted == lane.taken)
        return false;
    size_t slot = lane.taken % RING_LETTERS;
    MPI_Status status = {0};
    int arrived;
    int error = PMPI_Test(&lane.ring_requests[slot], &arrived, &status);
    check(error, status.MPI_SOURCE);
    if (!arrived)
        return false;
    lane.taken++;
    const letter *l = &lane.ring[slot];
    if (l->envelope.length <= LETTER_PAYLOAD_BYTES)
        inbox_deliver(lane.port, status.MPI_SOURCE, &l->envelope, l->payload);
    else
        expect_parcel(status.MPI_SOURCE, &l->envelope);
    return true;
}

static bool test_requests(void)
{
    int done = 0;
    MPI_Status *volatile ignore = MPI_STATUSES_IGNORE; /* gcc takes it for an empty array */
    int error = PMPI_Testsome(lane.count, lane.requests, &done, lane.finished, ignore);
    check(error, lane.sequels[done > 0 ? lane.finished[0] : 0].peer);
    if (done <= 0)
        return false;
    int kept = 0;
    for (int i = 0; i < lane.count; i++) {
        if (lane.requests[i] == MPI_REQUEST_NULL) {
            conclude(&lane.sequels[i]);
        } else {
            lane.requests[kept] = lane.requests[i];
            lane.sequels[kept++] = lane.sequels[i];
        }
    }
    lane.count = kept;
    return true;
}

static bool progress(void)
{
    bool moved = take_letter();
    if (lane.unprobed)
        moved |= probe_parcels();
    if (lane.count)
        moved |= test_requests();
    return moved;
}

/* In MPICH 5.0.2 over UCX, a receive from any source never completes if its message came first. The
 * library is asked, since a build for MPICH 4 runs under it too. */
static bool host_loses_early_messages(void)
{
    enum { FIRST_SUCH_MPICH = 5 };
    static const char MPICH_PREFIX[] = "MPICH ";
    char version[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int length;
    PMPI_Get_library_version(version, &length);
    const char *name = product_name(version);
    return name && !strncmp(name, MPICH_PREFIX, strlen(MPICH_PREFIX)) &&
           strtol(name + strlen(MPICH_PREFIX), NULL, 10) >= FIRST_SUCH_MPICH;
}

/* The port comes with its communicator as `state`. */
static bool open_port(port *p, port_address *own, failure *why)
{
    (void)own, (void)why;
    lane = (mpi_lane){.port = p,
                      .comm = *(MPI_Comm *)p->state,
                      .probes_for_letters = host_loses_early_messages(),
                      .peers = NEW_ARRAY(peer_state, p->ranks),
                      .end_of_unprobed = &lane.unprobed};
    return true;
}

static void close_port(port *p)
{
    (void)p;
    for (; lane.taken < lane.posted; lane.taken++) {
        MPI_Request *request = &lane.ring_requests[lane.taken % RING_LETTERS];
        PMPI_Cancel(request);
        PMPI_Wait(request, MPI_STATUS_IGNORE);
    }
    for (parcel *left; (left = lane.unprobed); free(left))
        lane.unprobed = left->next;
    free(lane.ring);
    free(lane.requests);
    free(lane.sequels);
    free(lane.finished);
    free(lane.peers);
}

const driver mpi_driver = {.name = "mpi",
                           .open = open_port,
                           .close = close_port,
                           .send = send_piece,
                           .progress = progress};
