/* TUTTI_PROFILE: what ran, and for how long. The runtime records the engine's calls itself. */
#pragma once

#include "algorithms/algorithm.h"
#include "runtime/team.h"

#include <stdint.h>

/* Records a call that went to the host; only while runtime.profiling. `name` is the collective's,
 * which may be one that the engine lacks, such as "neighbor_alltoall". `name` and `reason` are
 * literals. */
void profile_host_call(const team *t, const char *name, form_id form, int64_t bytes,
                       const char *reason, int64_t elapsed_ns);

/* The rest is the runtime's own, and is called with its lock held. */

/* The calls that share a collective, form, shape, choice and power of two in size. */
typedef struct profile_row profile_row;

profile_row *profile_row_for(const team *t, const call_signature *call, const choice *c);
void profile_add(profile_row *row, const team *t, int64_t bytes, int64_t elapsed_ns);

/* Notes the lanes' counters; the network must still be running. */
void profile_note_lanes(void);

/* Collective. Sums all ranks' records, and rank 0 writes them. */
void profile_write(MPI_Comm comm, const char *path);
