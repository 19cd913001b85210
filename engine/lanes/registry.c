#include "lanes/registry.h"

#include "base/intern.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

lane_registry registry;

void registry_start(const network_setup *setup)
{
    registry = (lane_registry){.setup = *setup};
    PMPI_Comm_rank(setup->comm, &registry.rank);
    PMPI_Comm_size(setup->comm, &registry.ranks);
    for (int r = 0; r < registry.ranks; r++)
        registry.nodes = (int)max64(registry.nodes, setup->node_of_rank[r] + 1);
    fatal_spans_nodes(registry.nodes > 1);
    lane_device *host = registry_add_device(mpi_driver.name, &mpi_driver);
    host->port.state = &registry.setup.comm;
    host->open = mpi_driver.open(&host->port, NULL, NULL);
    registry_add_lane(host, 0);
}

void registry_stop(void)
{
    for (lane_device *d; (d = registry.devices); free(d)) {
        registry.devices = d->next;
        registry_close_device(d);
        free(d->port.addresses);
    }
    for (int i = 0; i < registry.lane_count; i++)
        free(registry.lanes[i]);
    free((void *)registry.lanes);
    if (registry.machine)
        machine_destroy(registry.machine);
    registry = (lane_registry){0};
}

lane_device *registry_add_device(const char *name, const driver *d)
{
    lane_device **end = &registry.devices;
    while (*end)
        end = &(*end)->next;
    *end = NEW(lane_device);
    (*end)->port = (port){.driver = d,
                          .name = intern(name),
                          .rank = registry.rank,
                          .ranks = registry.ranks,
                          .timeout_ns = registry.setup.timeout_ns};
    return *end;
}

lane_device *registry_find_device(const char *name)
{
    lane_device *d = registry.devices;
    while (d && strcmp(d->port.name, name) != 0)
        d = d->next;
    return d;
}

void registry_note_opened(lane_device *d)
{
    d->open = true;
    for (int i = 0; i < registry.driver_count; i++) {
        if (registry.drivers[i] == d->port.driver)
            return;
    }
    registry.drivers[registry.driver_count++] = d->port.driver;
}

void registry_close_device(lane_device *d)
{
    if (!d->open)
        return;
    inbox_discard_arrivals(&d->port);
    d->port.driver->close(&d->port);
    d->open = false;
}

static const char *lane_name(const port *p, int number)
{
    return number ? intern_and_free(format_text("%s@%d", p->name, number)) : p->name;
}

void registry_add_lane(lane_device *d, int number)
{
    if (registry_find_lane(d, number))
        return;
    named_lane *lane = NEW(named_lane);
    *lane = (named_lane){.name = lane_name(&d->port, number), .device = d, .number = number};
    RESERVE(named_lane *, registry.lanes, registry.lane_capacity, registry.lane_count + 1);
    registry.lanes[registry.lane_count++] = lane;
}

named_lane *registry_find_lane(const lane_device *d, int number)
{
    for (int i = 0; i < registry.lane_count; i++) {
        if (registry.lanes[i]->device == d && registry.lanes[i]->number == number)
            return registry.lanes[i];
    }
    return NULL;
}

int lane_name_split(char *name)
{
    char *mark = strchr(name, '@');
    if (!mark)
        return 0;
    *mark = '\0';
    return (int)min64(max64(strtol(mark + 1, NULL, 10), 0), INT32_MAX);
}

double device_path_ratio(const lane_device *d)
{
    const device_info *info = &d->reference;
    double speed = info->reported_speed > 0 ? info->reported_speed : 1;
    return single_path_bandwidth(speed, info->lag_paths, info->reads_over_ndr) / speed;
}

int device_useful_paths(const lane_device *d)
{
    return d->reference.lag_paths > 1 ? d->reference.lag_paths
                                      : (int)ceil(1 / device_path_ratio(d));
}

void check_host(int error, const char *doing)
{
    if (error == MPI_SUCCESS)
        return;
    char text[MPI_MAX_ERROR_STRING];
    int length;
    PMPI_Error_string(error, text, &length);
    fatal("the host MPI failed while %s: %s", doing, text);
}

static const char *name_of_path(const port *p, int path)
{
    for (int i = 0; i < registry.lane_count; i++) {
        const named_lane *lane = registry.lanes[i];
        if (&lane->device->port == p && path_of_number(lane->number) == path)
            return lane->name;
    }
    return lane_name(p, path);
}

void port_fail(port *p, int path, int peer, const char *format, ...)
{
    char cause[FAILURE_TEXT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (!p->on_trial)
        fatal("lane %s to peer rank %d is dead, as seen from rank %d: %s", name_of_path(p, path),
              peer, p->rank, cause);
    if (!p->failed)
        failure_set(&p->why, "it does not reach rank %d: %s", peer, cause);
    p->failed = true;
}
