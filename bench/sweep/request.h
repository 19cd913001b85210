/* A whole run of `tutti bench`, from what was asked for to the files. */
#pragma once

#include "results/results.h"

typedef struct {
    uint32_t collectives, forms, hints; /* a bit for each */
    const int64_t *sizes;
    int size_count;
    /* The fields that all workloads share. Its type counts only if `type_given`. */
    workload model;
    bool type_given;
    /* Each is SPEC, COLLECTIVE=SPEC, or "table" for the engine's own decision. */
    const char *const *uses;
    int use_count;
    const char *table;
    bool host_only;
    int64_t budget_ns;
    int most_rounds;
    uint64_t seed;
    /* The files and the label may be NULL. */
    const char *label, *output, *csv;
    bool append, print_json;
} request;

/* Collective over all ranks, which all return the same status. Rank 0 prints and writes. */
exit_status request_run(const request *q, failure *why);
