/* Finds the best candidate at one point. Heats explore the space; a final then measures their best
 * afresh beside the default table's choice and the host, and only the final decides. */
#pragma once

#include "search/race.h"
#include "search/space.h"

typedef enum { METHOD_ADAPTIVE, METHOD_EXHAUSTIVE, METHOD_FINAL_ONLY } search_method;

typedef struct {
    search_method method;
    const space *space;
    choice_list rivals; /* these start the heats and have a place in the final */
    uint64_t seed;
    int effort;      /* from 1: scales how widely an adaptive search looks */
    double until;    /* when it should end */
    double deadline; /* when it must */
} search_terms;

typedef struct {
    roster heats;
    roster final;  /* also lists, with no samples, rivals that cannot run and all that were wrong */
    bool complete; /* it ended for lack of candidates, not of time */
} search_outcome;

enum { EXHAUSTIVE_ROUNDS = 5, FINAL_ROUNDS = 15 };

search_outcome search_point(arena *a, const search_terms *terms);
void search_outcome_release(search_outcome *o);
