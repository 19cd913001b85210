/* Contenders racing on one workload, in short rounds. All of it is collective, as in harness.h. */
#pragma once

#include "algorithms/algorithm.h"
#include "harness/harness.h"

/* Keep one for all its rounds on a workload; start another as {kind, use}. */
typedef struct {
    contender_kind kind;
    /* For CONTENDER_FORCED. It must have no obstacle, and its lanes must be open. */
    choice use;
    /* The harness's own: what a call and its upkeep cost last time; 0 before the first turn. */
    double pace_ns;
} contender;

typedef struct {
    /* How long each contender's turn lasts, but for a call that is longer. 0 means 300 us. */
    int64_t turn_ns;
    /* Optional. Runs on every rank before each turn with the contender's index, and with -1 after
     * the last turn. It may take its time. */
    void (*before_turn)(int index, void *context);
    void *context;
} round_options;

/* Cheap: its buffers are the harness's, so any number of trials may live at once. */
typedef struct trial trial;

/* Local. NULL, on all ranks alike, where the workload cannot be run: the operator does not suit
 * the datatype, the root is no rank, or this MPI lacks the form. */
trial *trial_create(harness *h, const workload *w, failure *why);
/* Local. */
void trial_destroy(trial *t);

/* Local. Whether the contender can run this workload here. A host of MPI 3 has no persistent form;
 * a forced choice may meet an obstacle or lack a lane. */
bool trial_admits(trial *t, const contender *c);

/* Local. The SPEC that the contender runs. The caller frees it. */
char *trial_spec(trial *t, const contender *c);

/* One round: each contender has a turn, in shuffled order, and samples[i] is contenders[i]'s. Every
 * call's output is checked. `options` may be NULL.
 *
 * Where the workload asks for overlap, the program computes equally long for every contender in
 * every round: as long as the median contender's call took in the trial's first round. */
void trial_round(trial *t, contender *const *contenders, int count, const round_options *options,
                 sample *samples);
