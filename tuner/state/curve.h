/* One kind of call over sizes, with all that was measured of it. */
#pragma once

#include "results/results.h"
#include "search/candidates.h"
#include "table/table.h"

/* One size on a curve. */
typedef struct {
    int64_t bytes;
    bool on_grid;  /* it is searched; the others lie between, to find crossovers */
    double weight; /* its claim on the budget */
    int passes;
    bool complete; /* one of its searches had all the time that it wanted */
    double gain;   /* by its last search, as a logarithm */
    choice usual;
    /* Each step's rounds count as one set-up. */
    candidate_set explored;     /* for the results, and on rank 0 alone */
    candidate_set final;        /* the evidence that decides, with the ranking */
    candidate_set held_out;     /* it decides nothing, so it tells what the decision gains */
    candidate_set warm;         /* in a campaign for cold buffers; it can only veto */
    int repeats;                /* confirming and held-out steps in this launch */
    int held_outs, warm_checks; /* among those */
    double repeat_seconds;      /* that those took */
    double last_measured;       /* as the budget is counted */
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
    /* What the host MPI's tuning file cannot say, the rules may not. */
    bool one_rule, rules_all_sizes;
    site *sites; /* rising */
    int site_count, site_capacity;
} curve;

/* NULL where there is none. */
site *curve_site(const curve *c, int64_t bytes);
/* Finds or adds it. Pointers to the curve's sites do not outlast this. */
site *curve_add_site(curve *c, int64_t bytes);
workload curve_workload(const curve *c, int64_t bytes);
/* "allreduce 8 KiB on 2 ranks"; without the size where `bytes` is 0. Interned. */
const char *curve_name(const curve *c, int64_t bytes);

static inline bool curve_has_rules_by_size(const curve *c)
{
    return collective_has_bytes(c->work.collective) && !c->one_rule;
}

/* Whether the curve's grid is to be searched: that of an old rule is only once the rule has lost.
 */
static inline bool curve_is_open(const curve *c)
{
    return c->old_rule == RULE_NONE || c->old_rule == RULE_LOST;
}
