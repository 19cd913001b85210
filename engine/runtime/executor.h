/* Runs a plan. Blocking, non-blocking and persistent calls all come here. */
#pragma once

#include "runtime/prepared.h"

typedef struct transfer transfer;

/* How many messages an operation has exchanged with one peer over the network. */
typedef struct {
    int peer_plus_one; /* 0 marks an empty entry */
    uint32_t count[2]; /* received, sent */
} message_counts;

struct operation {
    /* What to run. */
    prepared *prepared;
    team *team;
    char *buffers[BUFFER_COUNT];
    reducer reduce;
    uint64_t channel;
    uint32_t call; /* counts the runs on the channel */

    /* How far it has come. `end` is the end of the repeat, inside one. */
    const plan_step *next, *end, *repeat_start;
    int64_t pass, passes;
    int64_t step_bytes_done;
    transfer *in_flight;

    /* Memory that outlives a run, so that the next allocates nothing. */
    transfer *spare_transfers;
    int64_t scratch_capacity;
    int64_t kept_bytes; /* scratch and staging */
    message_counts *counts;
    int counts_capacity;
    uint32_t counts_mask;

    /* In the background. */
    atomic_bool finished;
    uint32_t *turn; /* the operation waits until this equals `call`; or NULL */
    int64_t spent_ns;
    bool unrecorded; /* the profile has yet to count this run */
    operation *next_listed;
};

/* Gives the operation its scratch memory, and what it needs for the network. */
void executor_equip(operation *op);
void executor_release(operation *op);

static inline void executor_begin(operation *op)
{
    const plan *p = &op->prepared->plan;
    if (unlikely(p->scratch_bytes > op->scratch_capacity || op->prepared->route))
        executor_equip(op);
    op->next = p->steps;
    op->end = p->steps + p->step_count;
}

typedef enum { RUN_STUCK, RUN_MOVED, RUN_FINISHED } run_state;

/* Runs steps until one must wait, or a slice of a long local step is done. It does not advance the
 * transports. */
run_state executor_run(operation *op);

/* The world rank of a peer that the operation waits for, or -1. */
int executor_awaited_rank(const operation *op);
