/* What the harness asks of the engine. linked_engine.c answers where the engine is linked in, and
 * ../unlinked/preloaded_engine.c where MPI_X is whatever the loader finds. */
#pragma once

#include "results/results.h"
#include "table/table.h"

#include <mpi.h>

/* Collective. NULL where the engine does not serve the communicator or cannot be asked. */
const layout *engine_adopt(MPI_Comm comm);

/* Collective. */
void engine_set_hint(MPI_Comm comm, hint_id hint);
/* Collective over all ranks. */
void engine_use_table(const table *t);
void engine_open_lanes(const choice *c);

/* The rest is local. */
bool engine_is_present(void);
/* Only then can it be given a table or a choice. */
bool engine_is_linked(void);
hint_id engine_default_hint(void);
void engine_force(collective_id collective, const choice *c);
bool engine_can_force(MPI_Comm comm, const layout *l, const workload *w, const choice *c);
/* The SPEC of what MPI_X would run. The caller frees it. */
char *engine_decision(MPI_Comm comm, const layout *l, const workload *w);

/* Collective. Notes the engine and its lanes in `r`, and raises the floors to what they measured.
 */
void engine_describe(results *r, floors *limits);
