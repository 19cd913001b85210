/* network_open_lanes lives here. */
#pragma once

#include "lanes/pairing.h"

/* The drivers that have devices, by index; NULL past the last. */
const driver *discovery_driver_at(int index);

void discovery_release(void);
