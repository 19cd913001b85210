/* What a machine is inside engine/topology. */
#pragma once

#include "topology/machine.h"

#include <hwloc.h>

struct machine {
    hwloc_topology_t topology;
};
