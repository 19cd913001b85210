/* A network's state: its open devices and lanes are in the same order on all ranks. */
#pragma once

#include "lanes/network.h"
#include "lanes/selection.h"
#include "topology/machine.h"
#include "transport/driver.h"

#include <pthread.h>

typedef struct lane_device {
    port port;
    device_info reference; /* rank 0's */
    bool open, in_auto;
    bool roughly_measured;          /* as the job's only device, whose bandwidth decides nothing */
    double latency_us, single_path; /* measured; 0 for `mpi` */
    struct lane_device *next;
} lane_device;

typedef struct {
    const char *name; /* interned */
    lane_device *device;
    int number; /* the K of @K */
    uint64_t bytes_sent, messages_sent;
} named_lane;

#define HOST_LANE "mpi"

enum { MAX_LANE_DRIVERS = 2 };

typedef enum { ROUTE_MPI, ROUTE_LANES, ROUTE_MIXED, ROUTE_KIND_COUNT } route_kind;

typedef struct inventory inventory;

struct network {
    transport transport;
    int incomplete[ROUTE_KIND_COUNT]; /* messages; a driver with nothing to do is not polled */
    inbox_entry *spare_messages;
    void *host_shared, *shared[MAX_LANE_DRIVERS]; /* of the drivers */
    int64_t next_tick_ns;
    network_setup setup;
    int nodes;
    lane_device *devices; /* `mpi` first; those that failed stay, so that they are tried once */
    named_lane **lanes;
    int lane_count, lane_capacity;
    named_lane uncounted;
    route *routes;
    const route *rails; /* for long messages that name no lanes; NULL before network_add_rails */
    machine *machine;   /* NULL until there is a choice between devices */
    inventory *of_rank_0;
    bool auto_was_opened;
    uint32_t probes;
    /* While the monitor thread runs, the mutex guards messages and links. */
    bool monitored, was_polled;
    pthread_t monitor;
    pthread_mutex_t mutex;
    int monitor_may_end; /* an eventfd */
};

/* The drivers that have devices; NULL after the last. */
extern const driver *const lane_drivers[MAX_LANE_DRIVERS + 1];

/* Takes a device's name, "tcp/rail0". Its port is ready for driver.open once `device` is set. */
lane_device *registry_add_device(network *n, const char *name, const driver *d, void **shared);
lane_device *registry_find_device(const network *n, const char *name);
/* Both do nothing if it is so already. */
void registry_note_opened(lane_device *d);
void registry_close_device(lane_device *d);

/* Does nothing if the lane is there. */
void registry_add_lane(network *n, lane_device *d, int number);
named_lane *registry_find_lane(const network *n, const lane_device *d, int number);

static inline bool is_host_port(const network *n, const port *p)
{
    return p->shared == &n->host_shared;
}

/* A device has MAX_LANES connections to a peer; higher numbers count round again. */
static inline int path_of_number(int number)
{
    return number % MAX_LANES;
}

/* The share of the device's bandwidth that one path carries. */
double device_path_ratio(const lane_device *d);

/* How many paths it takes to fill the device. */
int device_useful_paths(const lane_device *d);
