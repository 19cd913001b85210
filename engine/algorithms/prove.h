/* Proves algorithms: builds every rank's plan for many calls and hands them to the verifier. */
#pragma once

#include "algorithms/algorithm.h"
#include "base/status.h"
#include "plan/scenario.h"

typedef enum { PROVED, NOT_APPLICABLE, REFUTED } verdict;

/* NOT_APPLICABLE where the choice declines the call. A refutation's cause describes the call. */
verdict prove_choice(const choice *c, const scenario *s, failure *why);

/* Each parameter at its default, a value that searches try, an end of its domain or near one. */
choice choice_random(const algorithm *a, uint64_t *random);

/* Whole elements: none, a few, or near a multiple of the ranks or of one of the choice's sizes. */
int64_t bytes_random(const choice *c, const call_signature *call, uint64_t *random);

typedef struct {
    int min_ranks, max_ranks;
    int cases; /* for each number of ranks */
    uint64_t seed;
} survey;

typedef struct {
    int64_t proved;
    choice culprit; /* after a failure: the parameters that were refuted */
} survey_result;

/* Draws layouts, calls and parameters, the same for the same seed. Stops at the first failure. */
bool prove_algorithm(const algorithm *a, const survey *scope, survey_result *out, failure *why);
