/* A hypervisor leaves a virtual core where it is for as long as it spins, and may move it whenever
 * it wakes. A launch that never sleeps can so spend all its rounds at one core distance, and the
 * next launch at another, which leaves nothing to compare. */
#pragma once

#include "harness/harness.h"

/* Local. Takes short naps for about this long, where that may change the core distance. */
void let_the_cores_move(const harness *h, int64_t duration_ns);
