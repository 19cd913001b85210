/* All that a campaign knows so far. It changes only by the journal's records, so it is the same on
 * every rank and after every resumption. Needs no MPI. */
#pragma once

#include "arena/search.h"
#include "campaign/campaign.h"
#include "state/curve.h"

typedef enum { FAULT_WRONG, FAULT_HANG, FAULT_DEATH, FAULT_KIND_COUNT } fault_kind;

typedef struct {
    fault_kind kind;
    int curve;
    int64_t bytes;
    choice use;
    bool bars; /* with this one, the candidate is out of its collective */
} fault;

/* Starts as {0}. */
typedef struct {
    curve *curves;
    int curve_count, curve_capacity;
    fault *faults;
    int fault_count, fault_capacity;
    uint64_t base_digest;       /* of the rules that it starts from; 0 for the default table */
    double spent;               /* seconds, over all runs */
    int64_t finished_budget_ns; /* that it has finished under; 0 while it has not */
    double budget_origin;       /* spent by then, or else by the first launch's start-up */
    int step_count;
    int launch, launch_first_step; /* of the present one, among those that made a step */
    bool launch_has_finished;
    bool cores_may_move; /* from one job to the next, as under a hypervisor */
} tuning;

typedef enum {
    STEP_SEARCH,
    STEP_CROSSOVER,
    STEP_CHECK,
    STEP_CONFIRM,
    STEP_HOLD_OUT,
    STEP_WARM_CHECK,
    STEP_PURPOSE_COUNT
} step_purpose;

typedef struct {
    step_purpose purpose;
    int curve;
    int64_t bytes;
    bool unaffordable;  /* even one round would overrun the budget */
    search_terms terms; /* all but the space; the caller frees the candidates */
} step;

/* What the step measures. */
workload step_workload(const tuning *t, const step *s);

/* How many have made a step. */
static inline int tuning_launches(const tuning *t)
{
    return t->launch + (t->step_count > t->launch_first_step);
}

void tuning_release(tuning *t);

/* Takes in what a step measured, and the time that it took. */
void tuning_learn(tuning *t, int curve_index, int64_t bytes, step_purpose purpose,
                  const choice *usual, const search_outcome *outcome);
/* Later steps are of another launch. */
void tuning_begin_launch(tuning *t);
void tuning_finish(tuning *t, int64_t budget_ns);
void tuning_add_fault(tuning *t, fault f);
bool tuning_bars(const tuning *t, const workload *w, const choice *c);
