#pragma once

#include "lanes/registry.h"

typedef enum {
    OPEN_TO_MEASURE, /* as network_open_lanes */
    OPEN_TO_USE,     /* as network_open_lanes_for_use */
    OPEN_UNASKED,    /* a lane that is left out is not worth a warning */
} opening;

void discovery_open(network *n, const char *const *lane_sets, int count, opening purpose);
