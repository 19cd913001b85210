#include "lanes/network.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "lanes/discovery.h"
#include "lanes/route.h"
#include "transport/sleep.h"

/* By the kind of their route. A driver with nothing to do is not polled. */
static int incomplete[ROUTE_KIND_COUNT];

static inbox_entry *spare_messages;
static int64_t next_tick_ns;

void network_start(const network_setup *setup)
{
    registry_start(setup);
}

void network_stop(void)
{
    /* A connection that closes while its peer still looks at it would pass for a dead one. */
    if (registry.lane_count > 1)
        check_host(PMPI_Barrier(registry.setup.comm), "closing the lanes");
    routes_release();
    discovery_release();
    registry_stop();
    inbox_release();
    for (inbox_entry *e; (e = spare_messages); free(e))
        spare_messages = e->next;
}

static message *begin(const route *r, int peer, message_key key, const void *data, size_t length)
{
    message *m = (message *)spare_messages;
    if (likely(m))
        spare_messages = m->entry.next;
    else
        m = NEW(message);
    *m = (message){.entry = {.key = key, .peer = peer},
                   .data = (char *)data,
                   .length = length,
                   .pending = length ? length : 1,
                   .route = r,
                   .incomplete = &incomplete[r->kind]};
    ++*m->incomplete;
    return m;
}

bool network_collect(message *m)
{
    if (m->pending)
        return false;
    m->entry.next = spare_messages;
    spare_messages = &m->entry;
    return true;
}

static void send_piece(const route_lane *lane, message *m, size_t offset, size_t length)
{
    lane->counted_as->bytes_sent += length;
    lane->counted_as->messages_sent++;
    lane->port->driver->send(lane->port, lane->path, m, offset, length);
}

static void send_stripes(const route *r, message *m)
{
    stripe stripes[MAX_LANES];
    int count =
        striping_cut(route_striping(r, m->data, m->length), m->length, r->min_chunk, stripes);
    for (int i = 0; i < count; i++)
        send_piece(&r->lanes[stripes[i].lane], m, stripes[i].offset, stripes[i].length);
}

message *network_send(const route *r, int peer, message_key key, const void *data, size_t length)
{
    message *m = begin(r, peer, key, data, length);
    if (r->lane_count == 1)
        send_piece(r->lanes, m, 0, length);
    else
        send_stripes(r, m);
    return network_collect(m) ? NULL : m;
}

message *network_recv(const route *r, int peer, message_key key, void *data, size_t length)
{
    message *m = begin(r, peer, key, data, length);
    m->receives = true;
    inbox_post(m);
    return network_collect(m) ? NULL : m;
}

static void watch_lanes_of(const message *m)
{
    for (lane_mask left = m->route->watched; left; left &= left - 1) {
        const route_lane *lane = &m->route->lanes[__builtin_ctzll(left)];
        if (lane->port->driver != &mpi_driver)
            lane->port->driver->watch(lane->port, lane->path, m->entry.peer);
    }
}

static void tick_if_due(void)
{
    int64_t now = clock_ns();
    if (likely(now < next_tick_ns))
        return;
    next_tick_ns = now + min64(registry.setup.timeout_ns / TICKS_PER_TIMEOUT, LONGEST_TICK_NS);
    inbox_visit_receives(watch_lanes_of);
    for (int i = 0; i < registry.driver_count; i++) {
        if (registry.drivers[i]->tick)
            registry.drivers[i]->tick(now);
    }
}

static bool lanes_are_busy(void)
{
    return incomplete[ROUTE_LANES] || incomplete[ROUTE_MIXED];
}

bool network_progress(bool may_call_mpi)
{
    bool moved = false;
    if (may_call_mpi && (incomplete[ROUTE_MPI] || incomplete[ROUTE_MIXED]))
        moved = mpi_driver.progress();
    if (lanes_are_busy()) {
        for (int i = 0; i < registry.driver_count; i++)
            moved |= registry.drivers[i]->progress();
        tick_if_due();
    }
    return moved;
}

bool network_prepare_sleep(void)
{
    bool busy = lanes_are_busy();
    sleep_heed_descriptors(busy);
    for (int i = 0; busy && i < registry.driver_count; i++) {
        if (registry.drivers[i]->prepare_sleep && !registry.drivers[i]->prepare_sleep())
            return false;
    }
    return true;
}

void network_sleep(int64_t timeout_ns)
{
    sleep_on_descriptors(timeout_ns);
}

bool network_lane_at(int index, lane_report *out)
{
    if (index < 0 || index >= registry.lane_count)
        return false;
    const named_lane *lane = registry.lanes[index];
    *out = (lane_report){lane->name, lane->device->latency_us, lane->device->single_path,
                         lane->bytes_sent, lane->messages_sent};
    return true;
}
