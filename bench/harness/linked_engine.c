#include "harness/engine.h"

#include "base/memory.h"
#include "mpi/control.h"
#include "table/spec.h"

#include <math.h>
#include <string.h>

bool engine_is_present(void)
{
    return runtime.running;
}

bool engine_is_linked(void)
{
    return runtime.running;
}

hint_id engine_default_hint(void)
{
    return runtime.settings.hint;
}

const layout *engine_adopt(MPI_Comm comm)
{
    return runtime.running ? runtime_adopt(comm) : NULL;
}

void engine_set_hint(MPI_Comm comm, hint_id hint)
{
    if (runtime.running)
        runtime_set_hint(comm, hint);
}

void engine_use_table(const table *t)
{
    runtime_use_table(t);
}

void engine_open_lanes(const choice *c)
{
    if (c->transfer.lanes)
        network_open_lanes(runtime.network, &c->transfer.lanes, 1);
}

void engine_force(collective_id collective, const choice *c)
{
    runtime_force(collective, c);
}

static call_signature signature(const workload *w, const layout *l)
{
    call_signature call = workload_signature(w, l);
    call.reproducible = runtime.settings.reproducible && collective_reduces(w->collective);
    return call;
}

bool engine_can_force(MPI_Comm comm, const layout *l, const workload *w, const choice *c)
{
    if (!l)
        return false;
    call_signature call = signature(w, l);
    if (choice_obstacle(c, &call) ||
        (layout_nodes(l) > 1 && !network_route(runtime.network, &c->transfer)))
        return false;
    runtime_force(w->collective, c);
    bool taken = runtime_decision(comm, &call).algorithm == c->algorithm;
    runtime_force(w->collective, NULL);
    return taken;
}

char *engine_decision(MPI_Comm comm, const layout *l, const workload *w)
{
    if (!l)
        return copy_text(host_algorithm.name);
    call_signature call = signature(w, l);
    choice decided = runtime_decision(comm, &call);
    return spec_format(&decided);
}

void engine_describe(results *r, floors *limits)
{
    results_note(r, "engine", runtime.running ? "linked" : "none");
    if (runtime.running)
        network_open_lanes(runtime.network, NULL, 0); /* measures what was only tried */
    json_t *lanes = json_array();
    double together = 0;
    lane_report lane;
    for (int i = 0; runtime.running && network_lane_at(runtime.network, i, &lane); i++) {
        json_array_append_new(lanes, json_string(lane.name));
        if (!strchr(lane.name, '@')) /* a further path adds nothing to its device */
            together += lane.bytes_per_second;
        if (lane.latency_us > 0)
            limits->lane_latency_us = fmin(limits->lane_latency_us, lane.latency_us);
    }
    if (limits->lane_bytes_per_second > 0)
        limits->lane_bytes_per_second = fmax(limits->lane_bytes_per_second, together);
    json_object_set_new(r->machine, "lanes", lanes);
}
