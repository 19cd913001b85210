/* The job's open devices and lanes, in the same order on all ranks. */
#pragma once

#include "lanes/network.h"
#include "lanes/selection.h"
#include "topology/machine.h"
#include "transport/driver.h"

typedef struct lane_device {
    port port;
    device_info reference; /* rank 0's */
    bool open, in_auto;
    double latency_us, single_path; /* measured; 0 for `mpi` */
    struct lane_device *next;
} lane_device;

typedef struct {
    const char *name; /* interned */
    lane_device *device;
    int number; /* the K of @K */
    uint64_t bytes_sent, messages_sent;
} named_lane;

enum { MAX_LANE_DRIVERS = 2 };

typedef struct {
    network_setup setup;
    int rank, ranks, nodes;
    lane_device *devices; /* `mpi` first; those that failed stay, so that they are tried once */
    named_lane **lanes;
    int lane_count, lane_capacity;
    const driver *drivers[MAX_LANE_DRIVERS]; /* all but mpi's that have opened a port */
    int driver_count;
    machine *machine; /* NULL until there is a choice between devices */
} lane_registry;

extern lane_registry registry;

/* Opens the mpi lane. */
void registry_start(const network_setup *setup);
void registry_stop(void);

/* Takes a device's name, "tcp/rail0". Its port is ready for driver.open once `device` is set. */
lane_device *registry_add_device(const char *name, const driver *d);
lane_device *registry_find_device(const char *name);
void registry_note_opened(lane_device *d);
/* Does nothing if it is closed. */
void registry_close_device(lane_device *d);

/* Does nothing if the lane is there. */
void registry_add_lane(lane_device *d, int number);
named_lane *registry_find_lane(const lane_device *d, int number);

/* Cuts "@K" off a lane's name, which leaves its device's. Returns K. */
int lane_name_split(char *name);

/* A device has MAX_LANES connections to a peer; higher numbers count round again. */
static inline int path_of_number(int number)
{
    return number % MAX_LANES;
}

/* The share of the device's bandwidth that one path carries. */
double device_path_ratio(const lane_device *d);

/* How many paths it takes to fill the device. */
int device_useful_paths(const lane_device *d);

/* Ends the job if a call to the host failed. */
void check_host(int error, const char *doing);
