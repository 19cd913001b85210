/* TUTTI_PROFILE: what ran, and for how long. The runtime records the engine's calls itself. */
#pragma once

#include "runtime/team.h"

#include <stdint.h>

/* Records a call that went to the host; only while runtime.profiling. `name` is the collective's,
 * which may be one that the engine lacks, such as "neighbor_alltoall". `name` and `reason` are
 * literals. */
void profile_host_call(const team *t, const char *name, form_id form, int64_t bytes,
                       const char *reason, int64_t elapsed_ns);
