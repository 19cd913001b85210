/* The payload that plans move across the boundaries of a layout. */
#pragma once

#include "plan/plan.h"
#include "topology/layout.h"

/* A publication counts once for each reader. What crosses a level crosses all those inside it. */
typedef struct {
    int64_t messages, bytes; /* that carry payload */
    int64_t signals;
} traffic_count;

typedef struct {
    traffic_count total;
    traffic_count across[LEVEL_COUNT];
} traffic;

/* Adds what one rank sends. */
void traffic_add(traffic *t, const layout *l, int rank, const plan *p);
