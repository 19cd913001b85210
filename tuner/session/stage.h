/* The live allocation: a communicator and a harness for each shape, and the lanes between nodes. */
#pragma once

#include "harness/harness.h"
#include "tuning/agenda.h"

typedef struct {
    job_shape shape;
    MPI_Comm comm;
    harness *harness; /* NULL on ranks that are not in the shape */
    const layout *layout;
} platform;

typedef struct {
    platform *platforms; /* the first is the whole job */
    int count;
    lane_pool pool;
} stage;

/* Collective. Opens the lanes that the campaign may use; none unless it spans nodes. */
lane_pool stage_open_lanes(const campaign *c, const tuning *t);

/* Both are collective. A stage that failed to open is closed all the same. */
bool stage_open(stage *s, const campaign *c, const tuning *t, const layout *allocation,
                failure *why);
void stage_close(stage *s);

/* Collective over the step's shape; other ranks return at once. Returns the step's record on rank
 * 0, unless a signal cut it short; otherwise NULL. */
json_t *stage_run(const stage *s, const campaign *c, const tuning *t, const step *next);
