/* Opening lanes takes three calls to the host, however many lanes there are:
 *
 * 1. Once a job, rank 0 broadcasts its devices and the job's token.
 * 2. Every rank opens its partners of the devices that are named, and all exchange addresses.
 * 3. One rank a node tries and measures each device, and all agree on the outcome. */
#include "lanes/discovery.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/names.h"
#include "lanes/trial.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/random.h>

enum { WAITING_NAP_NS = 500 * NS_PER_US };

typedef struct {
    job_token token;
    device_list devices[MAX_LANE_DRIVERS];
} inventory;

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

static inventory *of_rank_0;
static bool auto_was_opened;

const driver *discovery_driver_at(int index)
{
#ifdef TUTTI_HAVE_VERBS
    if (index == 1)
        return &verbs_driver;
#endif
    return index == 0 ? &tcp_driver : NULL;
}

void discovery_release(void)
{
    free(of_rank_0);
    of_rank_0 = NULL;
    auto_was_opened = false;
}

static void list_devices(int driver_index, device_list *list)
{
    list->count = discovery_driver_at(driver_index)->list(list->at, MAX_DEVICES);
}

static void share_inventory(void)
{
    of_rank_0 = NEW(inventory);
    if (registry.rank == 0) {
        if (getrandom(&of_rank_0->token, sizeof(job_token), 0) != sizeof(job_token))
            fatal("cannot draw the job's token: %s", strerror(errno));
        for (int i = 0; discovery_driver_at(i); i++)
            list_devices(i, &of_rank_0->devices[i]);
    }
    check_host(PMPI_Bcast(of_rank_0, sizeof *of_rank_0, MPI_BYTE, 0, registry.setup.comm),
               "listing the lanes");
}

/* For "tcp/rail0"; -1 where there is no such driver. */
static int driver_index_of(const char *name)
{
    size_t length = strcspn(name, "/");
    for (int i = 0; name[length] && discovery_driver_at(i); i++) {
        const char *kind = discovery_driver_at(i)->name;
        if (strlen(kind) == length && strncmp(kind, name, length) == 0)
            return i;
    }
    return -1;
}

static lane_device *want_device(newcomers *fresh, const char *name, bool named)
{
    lane_device *d = registry_find_device(name);
    if (!d) {
        d = registry_add_device(name, discovery_driver_at(driver_index_of(name)));
        RESERVE(newcomer, fresh->at, fresh->capacity, fresh->count + 1);
        fresh->at[fresh->count++] = (newcomer){.device = d};
    }
    for (int i = 0; named && i < fresh->count; i++)
        fresh->at[i].named |= fresh->at[i].device == d;
    return d;
}

static void want_all_devices(newcomers *fresh)
{
    if (!of_rank_0)
        share_inventory();
    for (int i = 0; discovery_driver_at(i); i++) {
        const device_list *list = &of_rank_0->devices[i];
        for (int k = 0; k < list->count; k++) {
            char *name = format_text("%s/%s", discovery_driver_at(i)->name, list->at[k].name);
            want_device(fresh, name, false)->in_auto = true;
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

static bool pair(lane_device *d, failure *why)
{
    if (!d->port.driver)
        return fail(why, "this build of Tutti has no driver for it");
    int driver_index = driver_index_of(d->port.name);
    const device_list *reference = &of_rank_0->devices[driver_index];
    int index = device_named(reference, strchr(d->port.name, '/') + 1);
    if (index < 0)
        return absent_on_rank_0(reference, d->port.driver, why);
    d->reference = reference->at[index];
    device_list *own = NEW(device_list);
    list_devices(driver_index, own);
    int partner = device_partner(reference, index, own);
    if (partner >= 0)
        d->port.device = own->at[partner];
    free(own);
    return partner >= 0 || fail(why, "the node has no device on the same subnet");
}

static void open_here(newcomer *n, port_card *card)
{
    port *p = &n->device->port;
    p->token = of_rank_0->token;
    p->on_trial = true;
    bool paired = pair(n->device, &p->why);
    card->open = paired && p->driver->open(p, &card->address, &p->why);
    n->broken = paired && !card->open;
    p->failed = !card->open;
    if (card->open)
        registry_note_opened(n->device);
}

/* `cards` holds one for each rank, `stride` apart. Returns whether the device is open everywhere.
 */
static bool meet(port *p, const port_card *cards, size_t stride)
{
    for (int r = 0; r < p->ranks; r++) {
        if (!cards[(size_t)r * stride].open)
            return false;
    }
    p->addresses = NEW_ARRAY(port_address, p->ranks);
    for (int r = 0; r < p->ranks; r++)
        p->addresses[r] = cards[(size_t)r * stride].address;
    p->failed = p->driver->meet && !p->driver->meet(p, &p->why);
    return true;
}

/* Ranks that only wait leave their cores to those that measure. */
static void agree(outcome *outcomes, int count)
{
    const char *doing = "agreeing on the lanes";
    MPI_Request request;
    check_host(PMPI_Iallreduce(MPI_IN_PLACE, outcomes,
                               count * (int)(sizeof *outcomes / sizeof(double)), MPI_DOUBLE,
                               MPI_MIN, registry.setup.comm, &request),
               doing);
    for (int done = 0; !done; sleep_ns(WAITING_NAP_NS))
        check_host(PMPI_Test(&request, &done, MPI_STATUS_IGNORE), doing);
}

static void settle(const newcomer *n, const outcome *o)
{
    lane_device *d = n->device;
    if (o->failed_rank == registry.rank)
        log_at(n->named || n->broken ? LOG_WARN : LOG_INFO,
               "lane %s is unusable on rank %d: %s; all ranks go on without it", d->port.name,
               registry.rank, d->port.why.text);
    if (isfinite(o->failed_rank)) {
        registry_close_device(d);
        return;
    }
    d->port.on_trial = false;
    d->single_path = o->bytes_per_second;
    d->latency_us = -o->negated_latency_us;
    if (registry.rank == 0)
        log_info("lane %s: %.1f us, %.1f MB/s", d->port.name, d->latency_us, d->single_path / 1e6);
}

static void open_devices(newcomers *fresh)
{
    if (!of_rank_0)
        share_inventory();
    size_t count = (size_t)fresh->count;
    port_card *cards = NEW_ARRAY(port_card, count * (size_t)registry.ranks);
    for (size_t i = 0; i < count; i++)
        open_here(&fresh->at[i], &cards[(size_t)registry.rank * count + i]);
    check_host(PMPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, cards, (int)(count * sizeof *cards),
                              MPI_BYTE, registry.setup.comm),
               "exchanging the lanes' addresses");
    outcome *outcomes = NEW_ARRAY(outcome, count);
    bool *everywhere = NEW_ARRAY(bool, count);
    for (size_t i = 0; i < count; i++) {
        everywhere[i] = meet(&fresh->at[i].device->port, cards + i, count);
        if (!everywhere[i])
            registry_close_device(fresh->at[i].device);
    }
    for (size_t i = 0; i < count; i++) {
        measurement m = everywhere[i] ? trial_run(fresh->at[i].device) : (measurement){0};
        outcomes[i] = (outcome){INFINITY, m.bytes_per_second, -m.latency_us};
    }
    /* A port may fail during a later one's trial too. */
    for (size_t i = 0; i < count; i++) {
        if (fresh->at[i].device->port.failed)
            outcomes[i].failed_rank = registry.rank;
    }
    agree(outcomes, fresh->count);
    for (size_t i = 0; i < count; i++)
        settle(&fresh->at[i], &outcomes[i]);
    free(everywhere);
    free(outcomes);
    free(cards);
}

static void want_set(newcomers *fresh, const char *set)
{
    pieces names = pieces_of(set, "+");
    if (names.count > MAX_LANES && registry.rank == 0)
        log_warn("%d lanes are named, and a set holds at most %d; all ranks go on without that set",
                 names.count, MAX_LANES);
    for (int i = 0; names.count <= MAX_LANES && i < names.count; i++) {
        lane_name_split(names.at[i]);
        if (strcmp(names.at[i], "auto") == 0)
            want_all_devices(fresh);
        else
            want_device(fresh, names.at[i], true);
    }
    pieces_release(&names);
}

static void add_auto_lanes(void)
{
    bool found = false;
    for (lane_device *d = registry.devices; d; d = d->next) {
        for (int path = 0; d->open && d->in_auto && path < device_useful_paths(d); path++) {
            registry_add_lane(d, path);
            found = true;
        }
    }
    if (!found && !auto_was_opened && registry.rank == 0)
        log_warn("no TCP or verbs device joins all nodes; all ranks go on without lanes=auto");
    auto_was_opened = true;
}

static void add_lanes(const char *set)
{
    pieces names = pieces_of(set, "+");
    for (int i = 0; names.count <= MAX_LANES && i < names.count; i++) {
        int number = lane_name_split(names.at[i]);
        lane_device *d = registry_find_device(names.at[i]);
        if (!d)
            add_auto_lanes();
        else if (d->open)
            registry_add_lane(d, number);
    }
    pieces_release(&names);
}

/* Finding devices is slow, and their distances matter only where there are two to choose from. */
static void load_machine_if_useful(void)
{
    int open = 0;
    for (const lane_device *d = registry.devices->next; d; d = d->next)
        open += d->open;
    failure why;
    if (open > 1 && !registry.machine &&
        !(registry.machine = machine_load(registry.setup.topology, true, &why)))
        log_info("lanes are chosen without regard to distance: %s", why.text);
}

void network_open_lanes(const char *const *lane_sets, int count)
{
    if (registry.nodes < 2)
        return;
    newcomers fresh = {0};
    for (int i = 0; i < count; i++)
        want_set(&fresh, lane_sets[i]);
    if (fresh.count) {
        open_devices(&fresh);
        load_machine_if_useful();
    }
    for (int i = 0; i < count; i++)
        add_lanes(lane_sets[i]);
    free(fresh.at);
}
