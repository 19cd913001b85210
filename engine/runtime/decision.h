/* Which choice serves a call in this job. All of it follows from facts that the ranks share. */
#pragma once

#include "lanes/network.h"
#include "runtime/group.h"
#include "table/table.h"

typedef struct {
    const choice *use;       /* NULL where the host takes the call */
    const route *route;      /* NULL where the group needs no network */
    const char *host_reason; /* a literal */
} decision;

/* Grows whenever earlier decisions may no longer hold. */
extern uint32_t decision_epoch;

decision decide(const group *g, const call_signature *call, bool reducer_calls_mpi);

/* Sizes round the call's for which `d` holds too. */
range decision_sizes(const decision *d, const call_signature *call);

void decisions_stop(void);
