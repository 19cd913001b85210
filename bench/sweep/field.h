/* Who races in a run of `tutti bench`, and on what. */
#pragma once

#include "sweep/request.h"
#include "sweep/sweep.h"

/* Collective. Adds every workload of the request to the sweep, having opened the lanes that its
 * SPECs name. */
bool field_enter(sweep *s, const request *q, failure *why);
