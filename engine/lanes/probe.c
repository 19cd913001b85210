/* A probe between two ranks.
 *
 * 1. The client asks for a round by sending its size, then that many bytes; the server answers with
 *    an empty message. Empty rounds give the latency, large ones the bandwidth.
 * 2. Each side ends by sending its verdict over the mpi lane, so that neither waits for ever on a
 *    lane that only the other knows to be dead. */
#include "lanes/probe.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "lanes/messaging.h"
#include "lanes/route.h"

#include <math.h>
#include <sched.h>

enum {
    LATENCY_ROUNDS = 16,
    BANDWIDTH_ROUNDS = 5,
    /* Rounds must outlast the burst that a shaper or a switch's buffer lets through. */
    FIRST_ROUND_BYTES = 256 * KIB,
    LAST_ROUND_BYTES = 8 * MIB,
    LONG_ROUND_NS = 10 * NS_PER_MS,
    SPIN_NS = 100 * NS_PER_US,
    NAP_NS = NS_PER_MS,
    PASSES_PER_LOOK_AT_MPI = 64,
};

static const int64_t PROBE_TIMEOUT_NS = 5L * NS_PER_SECOND;
/* For a lane that looks alive and delivers nothing. */
static const int64_t LEAST_ROUND_LIMIT_NS = 30L * NS_PER_SECOND;
static const uint64_t LANE_CHANNEL = UINT64_MAX, VERDICT_CHANNEL = UINT64_MAX - 1;

typedef enum { VERDICT_GOOD = 1, VERDICT_BAD } verdict;

typedef struct {
    network *network;
    lane_device *device;
    const route *route;
    int peer;
    bool serves;
    uint32_t number, sent, received;
    char *buffer;
    verdict peers_verdict;
    message *awaited_verdict; /* NULL once it is in */
} probe;

static bool verdict_is_in(probe *t)
{
    if (t->awaited_verdict && network_collect(t->awaited_verdict))
        t->awaited_verdict = NULL;
    return !t->awaited_verdict;
}

static bool is_off(probe *t)
{
    return t->device->port.failed || (verdict_is_in(t) && t->peers_verdict == VERDICT_BAD);
}

/* Returns how long nothing has moved. */
static int64_t pass_time(network *n, unsigned pass, int64_t *moved_ns)
{
    int64_t now = clock_ns(), idle = now - *moved_ns;
    if (lanes_poll(n, idle > SPIN_NS || pass % PASSES_PER_LOOK_AT_MPI == 0))
        *moved_ns = now;
    else if (idle <= SPIN_NS)
        sched_yield();
    else if (network_prepare_sleep(n))
        network_sleep(n, NAP_NS);
    return idle;
}

/* `optional` says that the client may well be done, and never send this. */
static bool await(probe *t, message *m, bool optional)
{
    int64_t moved_ns = clock_ns(),
            limit = max64(t->network->setup.timeout_ns, LEAST_ROUND_LIMIT_NS);
    for (unsigned pass = 1; m && !network_collect(m); pass++) {
        bool off = is_off(t);
        if (off || (optional && !t->awaited_verdict)) {
            network_cancel(m);
            if (off)
                registry_close_device(t->device);
            return false;
        }
        if (pass_time(t->network, pass, &moved_ns) > limit && !t->serves)
            port_fail(&t->device->port, 0, t->peer, "nothing comes back");
    }
    return true;
}

static bool put(probe *t, const void *data, size_t length)
{
    message_key key = {LANE_CHANNEL, t->number, t->sent++};
    return await(t, network_send(t->route, t->peer, key, data, length), false);
}

static bool get(probe *t, void *data, size_t length, bool optional)
{
    message_key key = {LANE_CHANNEL, t->number, t->received++};
    return await(t, network_recv(t->route, t->peer, key, data, length, NULL), optional);
}

static void serve(probe *t)
{
    uint64_t bytes;
    while (get(t, &bytes, sizeof bytes, true) && (!bytes || get(t, t->buffer, bytes, false)) &&
           put(t, NULL, 0))
        continue;
}

/* In nanoseconds; infinite once the probe is off. */
static double time_round(probe *t, uint64_t bytes)
{
    int64_t start = clock_ns();
    bool done = t->device->open && put(t, &bytes, sizeof bytes) &&
                (!bytes || put(t, t->buffer, bytes)) && get(t, NULL, 0, false);
    return done ? (double)max64(clock_ns() - start, 1) : (double)INFINITY;
}

static int compare_times(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static measurement measure(probe *t)
{
    double quickest = INFINITY, times[BANDWIDTH_ROUNDS];
    for (int i = 0; i < LATENCY_ROUNDS; i++)
        quickest = fmin(quickest, time_round(t, 0));
    if (t->device->roughly_measured)
        return (measurement){quickest / 2 / NS_PER_US, FIRST_ROUND_BYTES * (double)NS_PER_SECOND /
                                                           time_round(t, FIRST_ROUND_BYTES)};
    /* Twice, so that one stall does not pass for a slow lane. */
    uint64_t bytes = FIRST_ROUND_BYTES;
    for (int long_rounds = 0; bytes < LAST_ROUND_BYTES && long_rounds < 2;) {
        long_rounds = time_round(t, bytes) < LONG_ROUND_NS ? 0 : long_rounds + 1;
        bytes *= long_rounds ? 1 : 2;
    }
    /* Not the best: after a pause a shaper lets one round through too fast. */
    for (int i = 0; i < BANDWIDTH_ROUNDS; i++)
        times[i] = time_round(t, bytes);
    qsort(times, BANDWIDTH_ROUNDS, sizeof *times, compare_times);
    return (measurement){quickest / 2 / NS_PER_US,
                         (double)bytes * NS_PER_SECOND / times[BANDWIDTH_ROUNDS / 2]};
}

static void exchange_verdicts(probe *t, const route *host, message_key key)
{
    verdict own = t->device->open && !is_off(t) ? VERDICT_GOOD : VERDICT_BAD;
    message *sending = network_send(host, t->peer, key, &own, sizeof own);
    int64_t moved_ns = clock_ns();
    while (sending && !network_collect(sending))
        pass_time(t->network, 0, &moved_ns);
    while (!verdict_is_in(t))
        pass_time(t->network, 0, &moved_ns);
}

static measurement run_pair(probe t)
{
    transfer_options defaults = transfer_options_default();
    const route *host = network_route(t.network, &defaults);
    message_key key = {VERDICT_CHANNEL, t.number, 0};
    t.awaited_verdict =
        network_recv(host, t.peer, key, &t.peers_verdict, sizeof t.peers_verdict, NULL);
    if (t.device->port.failed)
        registry_close_device(t.device);
    measurement m = {0, INFINITY};
    if (!t.serves)
        m = measure(&t);
    else if (t.device->open)
        serve(&t);
    exchange_verdicts(&t, host, key);
    return m;
}

static int leader_of(const network *n, int node)
{
    int rank = 0;
    while (n->setup.node_of_rank[rank] != node)
        rank++;
    return rank;
}

measurement probe_device(network *n, lane_device *d)
{
    n->probes++;
    int nodes = n->nodes, node = n->setup.node_of_rank[n->transport.rank];
    measurement m = {0, INFINITY};
    if (leader_of(n, node) != n->transport.rank)
        return m;
    probe t = {.network = n, .device = d, .route = route_of_device(n, d), .number = n->probes};
    t.buffer = allocate(LAST_ROUND_BYTES, 1);
    if (d->port.probing)
        d->port.timeout_ns = min64(n->setup.timeout_ns, PROBE_TIMEOUT_NS);
    /* Even nodes measure first and odd ones serve first, so the ring needs at most three turns. */
    for (int turn = 0; turn < (nodes == 2 ? 1 : 2); turn++) {
        t.serves = (node + turn) % 2;
        t.peer = leader_of(n, (node + (t.serves ? nodes - 1 : 1)) % nodes);
        measurement found = run_pair(t);
        m = t.serves ? m : found;
    }
    d->port.timeout_ns = n->setup.timeout_ns;
    free(t.buffer);
    return m;
}
