/* All that a campaign knows so far. It changes only by the journal's records, so it is the same on
 * every rank and after every resumption. Needs no MPI. */
#pragma once

#include "search/search.h"

/* One size on a curve. */
typedef struct {
    int64_t bytes;
    bool on_grid;  /* it is searched; the others lie between, to find crossovers */
    double weight; /* its claim on the budget */
    int passes;
    bool complete; /* one of its searches had all the time that it wanted */
    double gain;   /* by its last search, as a logarithm */
    choice usual;
    roster final; /* of all its finals; the scores are its standings */
    roster heats; /* for the results, and on rank 0 alone */
    /* From a profile: the program's calls, their time, and what ran the most of it. */
    double calls, seconds;
    choice before;
} site;

typedef enum { RULE_NONE, RULE_UNCHECKED, RULE_HELD, RULE_LOST } rule_state;

/* One kind of call on one shape, over sizes. */
typedef struct {
    job_shape shape;
    workload work;
    rule scope; /* the calls that its rules are for; in a revalidation, the old rule */
    rule_state old_rule;
    int64_t check_bytes; /* where the old rule is measured again */
    site *sites;         /* rising */
    int site_count, site_capacity;
} curve;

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
    double spent;               /* seconds, over all runs */
    int64_t finished_budget_ns; /* that it has finished under; 0 while it has not */
    int step_count;
} tuning;

typedef enum { STEP_SEARCH, STEP_SETTLE, STEP_CHECK, STEP_PURPOSE_COUNT } step_purpose;

void tuning_release(tuning *t);

/* NULL where there is none. */
site *curve_site(const curve *c, int64_t bytes);
/* Finds or adds it. Pointers to the curve's sites do not outlast this. */
site *curve_add_site(curve *c, int64_t bytes);
workload curve_workload(const curve *c, int64_t bytes);
/* "allreduce 8 KiB on 2 ranks"; without the size where `bytes` is 0. Interned. */
const char *curve_name(const curve *c, int64_t bytes);

/* Whether the curve's grid is to be searched: that of an old rule is only once the rule has lost.
 */
static inline bool curve_is_open(const curve *c)
{
    return c->old_rule == RULE_NONE || c->old_rule == RULE_LOST;
}

/* Takes in what a step measured. */
void tuning_learn(tuning *t, int curve_index, int64_t bytes, step_purpose purpose,
                  const choice *usual, const search_outcome *outcome);
void tuning_add_fault(tuning *t, fault f);
bool tuning_bars(const tuning *t, const workload *w, const choice *c);
