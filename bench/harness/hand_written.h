/* Barrier and an 8-byte sum of floats between two ranks of one node, with no dispatch at all: what
 * the hardware allows, timed in the same rounds as the engine. */
#pragma once

#include "harness/exchange.h"
#include "harness/meeting.h"

bool hand_written_serves(const meeting *m, const workload *w);
void hand_written_call(meeting *m, const exchange *x);
