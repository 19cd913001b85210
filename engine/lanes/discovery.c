/* Opening lanes takes three collective calls, however many lanes there are:
 *
 * 1. Once a job, rank 0 broadcasts its devices and the job's token.
 * 2. Every rank opens its partners of the devices that are named, and all exchange addresses.
 * 3. One rank a node tries and measures each device, and all agree on the outcome. */
#include "lanes/discovery.h"

#include "base/clock.h"
#include "base/intern.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/names.h"
#include "lanes/messaging.h"
#include "lanes/pairing.h"
#include "lanes/probe.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/random.h>

enum { WAITING_NAP_NS = 500 * NS_PER_US };

struct inventory {
    job_token token;
    device_list devices[MAX_LANE_DRIVERS];
};

/* A device that is asked for the first time. */
typedef struct {
    lane_device *device;
    bool named;  /* rather than only a candidate for `auto` */
    bool broken; /* it is here, and would not open */
} newcomer;

typedef struct {
    newcomer *at;
    int count, capacity;
} newcomers;

typedef struct {
    port_address address;
    bool open;
} port_card;

/* Reduced by minimum. */
typedef struct {
    double failed_rank, bytes_per_second, negated_latency_us;
} outcome;

static void list_devices(const rdma_settings *rdma, int driver_index, device_list *list)
{
    list->count = lane_drivers[driver_index]->list(rdma, list->at, MAX_DEVICES);
}

device_report *network_list_devices(int *count)
{
    device_report *reports = NEW_ARRAY(device_report, MAX_LANE_DRIVERS * MAX_DEVICES);
    device_list *list = NEW(device_list);
    rdma_settings defaults = rdma_settings_default();
    *count = 0;
    for (int i = 0; lane_drivers[i]; i++) {
        list_devices(&defaults, i, list);
        for (const device_info *d = list->at; d < list->at + list->count; d++)
            reports[(*count)++] = (device_report){
                intern_and_free(format_text("%s/%s", lane_drivers[i]->name, d->name)),
                intern(d->hardware), d->reported_speed};
    }
    free(list);
    return reports;
}

static void share_inventory(network *n)
{
    n->of_rank_0 = NEW(inventory);
    if (n->transport.rank == 0) {
        if (getrandom(&n->of_rank_0->token, sizeof(job_token), 0) != sizeof(job_token))
            fatal("cannot draw the job's token: %s", strerror(errno));
        for (int i = 0; lane_drivers[i]; i++)
            list_devices(&n->transport.rdma, i, &n->of_rank_0->devices[i]);
    }
    n->setup.oob->broadcast(n->setup.oob, n->of_rank_0, sizeof *n->of_rank_0);
    n->transport.token = n->of_rank_0->token;
}

/* For "tcp/rail0"; -1 where there is no such driver. */
static int driver_index_of(const char *name)
{
    size_t length = strcspn(name, "/");
    for (int i = 0; name[length] && lane_drivers[i]; i++) {
        const char *kind = lane_drivers[i]->name;
        if (strlen(kind) == length && strncmp(kind, name, length) == 0)
            return i;
    }
    return -1;
}

static lane_device *want_device(network *n, newcomers *fresh, const char *name, bool named)
{
    lane_device *d = registry_find_device(n, name);
    if (!d) {
        int index = driver_index_of(name);
        d = registry_add_device(n, name, index < 0 ? NULL : lane_drivers[index],
                                index < 0 ? NULL : &n->shared[index]);
        RESERVE(newcomer, fresh->at, fresh->capacity, fresh->count + 1);
        fresh->at[fresh->count++] = (newcomer){.device = d};
    }
    for (int i = 0; named && i < fresh->count; i++)
        fresh->at[i].named |= fresh->at[i].device == d;
    return d;
}

static void want_all_devices(network *n, newcomers *fresh)
{
    if (!n->of_rank_0)
        share_inventory(n);
    for (int i = 0; lane_drivers[i]; i++) {
        const device_list *list = &n->of_rank_0->devices[i];
        for (int k = 0; k < list->count; k++) {
            char *name = format_text("%s/%s", lane_drivers[i]->name, list->at[k].name);
            want_device(n, fresh, name, false)->in_auto = true;
            free(name);
        }
    }
}

static bool absent_on_rank_0(const device_list *list, const driver *d, failure *why)
{
    char *names = NULL;
    for (int i = 0; i < list->count; i++)
        list_append(&names, ", ", list->at[i].name);
    failure_set(why, "the node has no such device (its active %s devices: %s)", d->name,
                names ? names : "none");
    free(names);
    return false;
}

static bool pair(network *n, lane_device *d, failure *why)
{
    if (!d->port.driver)
        return fail(why, "this build of Tutti has no driver for it");
    if (d->port.number >= MAX_PORTS)
        return fail(why, "a job may name at most %d devices", MAX_PORTS - 1);
    int driver_index = driver_index_of(d->port.name);
    const device_list *reference = &n->of_rank_0->devices[driver_index];
    int index = device_named(reference, strchr(d->port.name, '/') + 1);
    if (index < 0)
        return absent_on_rank_0(reference, d->port.driver, why);
    d->reference = reference->at[index];
    device_list *own = NEW(device_list);
    list_devices(&n->transport.rdma, driver_index, own);
    int partner = device_partner(reference, index, own);
    if (partner >= 0)
        d->port.device = own->at[partner];
    free(own);
    return partner >= 0 || fail(why, "the node has no device on the same subnet");
}

static void open_here(network *n, newcomer *fresh, port_card *card)
{
    port *p = &fresh->device->port;
    p->probing = true;
    bool paired = pair(n, fresh->device, &p->why);
    card->open = paired && p->driver->open(p, &card->address, &p->why);
    fresh->broken = paired && !card->open;
    p->failed = !card->open;
    if (card->open)
        registry_note_opened(fresh->device);
}

/* `cards` holds one for each rank, `stride` apart. Returns whether the device is open everywhere.
 */
static bool meet(port *p, const port_card *cards, size_t stride)
{
    for (int r = 0; r < p->transport->ranks; r++) {
        if (!cards[(size_t)r * stride].open)
            return false;
    }
    p->addresses = NEW_ARRAY(port_address, p->transport->ranks);
    for (int r = 0; r < p->transport->ranks; r++)
        p->addresses[r] = cards[(size_t)r * stride].address;
    p->failed = p->driver->meet && !p->driver->meet(p, &p->why);
    return true;
}

/* Ranks that only wait leave their cores to those that measure. */
static void nap(void *n)
{
    lanes_poll(n, false);
    sleep_ns(WAITING_NAP_NS);
}

static void conclude(network *n, const newcomer *fresh, const outcome *o)
{
    lane_device *d = fresh->device;
    if (o->failed_rank == n->transport.rank)
        log_at(fresh->named || fresh->broken ? LOG_WARN : LOG_INFO,
               "lane %s is unusable on rank %d: %s; all ranks go on without it", d->port.name,
               n->transport.rank, d->port.why.text);
    if (isfinite(o->failed_rank)) {
        registry_close_device(d);
        return;
    }
    d->port.probing = false;
    d->single_path = o->bytes_per_second;
    d->latency_us = -o->negated_latency_us;
    if (n->transport.rank == 0)
        log_info("lane %s: %.1f us, %.1f MB/s", d->port.name, d->latency_us, d->single_path / 1e6);
}

static void open_devices(network *n, newcomers *fresh)
{
    if (!n->of_rank_0)
        share_inventory(n);
    size_t count = (size_t)fresh->count;
    port_card *cards = NEW_ARRAY(port_card, count * (size_t)n->transport.ranks);
    for (size_t i = 0; i < count; i++)
        open_here(n, &fresh->at[i], &cards[(size_t)n->transport.rank * count + i]);
    n->setup.oob->allgather(n->setup.oob, cards, count * sizeof *cards);
    outcome *outcomes = NEW_ARRAY(outcome, count);
    bool *everywhere = NEW_ARRAY(bool, count);
    for (size_t i = 0; i < count; i++) {
        everywhere[i] = meet(&fresh->at[i].device->port, cards + i, count);
        if (!everywhere[i])
            registry_close_device(fresh->at[i].device);
    }
    for (size_t i = 0; i < count; i++) {
        measurement m = everywhere[i] ? probe_device(n, fresh->at[i].device) : (measurement){0};
        outcomes[i] = (outcome){INFINITY, m.bytes_per_second, -m.latency_us};
    }
    /* A port may fail during a later one's probe too. */
    for (size_t i = 0; i < count; i++) {
        if (fresh->at[i].device->port.failed)
            outcomes[i].failed_rank = n->transport.rank;
    }
    n->setup.oob->minimum(n->setup.oob, (double *)outcomes,
                          (int)(count * sizeof *outcomes / sizeof(double)), nap, n);
    for (size_t i = 0; i < count; i++)
        conclude(n, &fresh->at[i], &outcomes[i]);
    free(everywhere);
    free(outcomes);
    free(cards);
}

static void want_set(network *n, newcomers *fresh, const char *set, bool named)
{
    pieces names = pieces_of(set, "+");
    if (names.count > MAX_LANES && n->transport.rank == 0)
        log_warn("%d lanes are named, and a set holds at most %d; all ranks go on without that set",
                 names.count, MAX_LANES);
    for (int i = 0; names.count <= MAX_LANES && i < names.count; i++) {
        lane_name_split(names.at[i]);
        if (strcmp(names.at[i], "auto") == 0)
            want_all_devices(n, fresh);
        else
            want_device(n, fresh, names.at[i], named);
    }
    pieces_release(&names);
}

static void add_auto_lanes(network *n)
{
    bool found = false;
    for (lane_device *d = n->devices; d; d = d->next) {
        for (int path = 0; d->open && d->in_auto && path < device_useful_paths(d); path++) {
            registry_add_lane(n, d, path);
            found = true;
        }
    }
    if (!found && !n->auto_was_opened && n->transport.rank == 0)
        log_warn("no TCP or verbs device joins all nodes; all ranks go on without lanes=auto");
    n->auto_was_opened = true;
}

static void add_lanes(network *n, const char *set)
{
    pieces names = pieces_of(set, "+");
    for (int i = 0; names.count <= MAX_LANES && i < names.count; i++) {
        int number = lane_name_split(names.at[i]);
        lane_device *d = registry_find_device(n, names.at[i]);
        if (!d)
            add_auto_lanes(n);
        else if (d->open)
            registry_add_lane(n, d, number);
    }
    pieces_release(&names);
}

static void put_devices_to_use(network *n)
{
    int open = 0;
    for (const lane_device *d = n->devices; d; d = d->next)
        open += d->open && !is_host_port(n, &d->port);
    n->transport.fails_over = open > 1;
    /* Finding devices is slow, and their distances matter only where there is a choice. */
    failure why;
    if (open > 1 && !n->machine && !(n->machine = machine_load(n->setup.topology, true, &why)))
        log_info("lanes are chosen without regard to distance: %s", why.text);
    if (open)
        monitor_start(n);
}

static bool is_only_device(const network *n, const lane_device *only)
{
    for (const lane_device *d = n->devices; d; d = d->next)
        if (d != only && !is_host_port(n, &d->port))
            return false;
    return !only->in_auto;
}

static lane_device *roughly_measured_device(const network *n)
{
    lane_device *d = n->devices;
    while (d && !(d->open && d->roughly_measured))
        d = d->next;
    return d;
}

static void measure_in_full(network *n, lane_device *d)
{
    d->roughly_measured = false;
    n->setup.oob->barrier(n->setup.oob); /* or a late rank would pass for a dead lane */
    d->single_path = probe_device(n, d).bytes_per_second;
    n->setup.oob->minimum(n->setup.oob, &d->single_path, 1, nap, n);
}

void discovery_open(network *n, const char *const *lane_sets, int count, opening purpose)
{
    if (n->nodes < 2)
        return;
    newcomers fresh = {0};
    for (int i = 0; i < count; i++)
        want_set(n, &fresh, lane_sets[i], purpose != OPEN_UNASKED);
    lane_device *rough = fresh.count || purpose != OPEN_TO_USE ? roughly_measured_device(n) : NULL;
    if (fresh.count || rough) {
        monitor_stop(n);
        if (rough)
            measure_in_full(n, rough);
        if (fresh.count) {
            fresh.at->device->roughly_measured =
                purpose == OPEN_TO_USE && is_only_device(n, fresh.at->device);
            open_devices(n, &fresh);
        }
        put_devices_to_use(n);
    }
    for (int i = 0; i < count; i++)
        add_lanes(n, lane_sets[i]);
    free(fresh.at);
}

void network_open_lanes(network *n, const char *const *lane_sets, int count)
{
    discovery_open(n, lane_sets, count, OPEN_TO_MEASURE);
}

void network_open_lanes_for_use(network *n, const char *const *lane_sets, int count)
{
    discovery_open(n, lane_sets, count, OPEN_TO_USE);
}
