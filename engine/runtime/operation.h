/* Running collective calls. Everything here takes the runtime's lock itself where it needs to. */
#pragma once

#include "kernels/reduce.h"
#include "plan/problem.h"
#include "runtime/exchange.h"
#include "runtime/team.h"

/* What decides a call's plan, beside the team and the blocks. Fields that the collective does not
 * have are 0. */
typedef struct {
    int64_t bytes;         /* as in call_signature; own_bytes for gatherv and scatterv */
    int64_t element_bytes; /* of a reduction */
    int32_t root;
    uint8_t collective, form, hint, op, type; /* the enums of base/words.h */
    bool in_place, ordered;
    bool reducer_calls_mpi;
} call_key;

/* One call, in packed bytes: see plan/problem.h for what each collective uses. */
typedef struct {
    call_key key;
    block_list send_blocks, recv_blocks;
} call;

/* A decision with its plan. */
typedef struct prepared prepared;

/* Decides the call, the same way on every rank, and finds or builds its plan. All ranks call this
 * once for each collective call on the team, also where bytes is 0. For the blocking and persistent
 * forms it may communicate, to set the team up; for the non-blocking form it never does.
 *
 * NULL means that the host takes the call, and `host_reason` says why. Under TUTTI_REPRODUCIBLE
 * that befalls only non-blocking and persistent reductions, and teams with a host_reason. Otherwise
 * the result must go to exactly one of operation_run and operation_create. */
prepared *operation_prepare(team *t, const call *c, const char **host_reason);

/* The blocking form. `reduce` is NULL unless the collective reduces. */
void operation_run(team *t, prepared *p, const void *send, void *recv, const reducer *reduce);

/* A blocking call that was worked out before, in a process that has neither threads nor a profile.
 */
typedef struct {
    team *team;
    prepared *plan; /* the shortcut holds a reference */
    reduce_function *kernel;
    bool per_element; /* the plan is for one element, and is scaled to each call's count */
    fused_exchange exchange;
} shortcut;

/* Takes over a reference to the plan, which is NULL where the host takes the call. */
shortcut shortcut_for(team *t, prepared *plan, reduce_function *kernel, bool per_element);

/* `scale` is the call's count for a plan that is per element, and otherwise 1. */
void operation_run_again(const shortcut *s, const void *send, void *recv, int64_t scale);

typedef struct operation operation;

/* The other forms. It holds the team, and copies `reduce` but not its context. For the persistent
 * form it is collective and may block. */
operation *operation_create(team *t, prepared *p, const void *send, void *recv,
                            const reducer *reduce);

/* From here the operation advances by itself. Only a persistent one starts again. */
void operation_start(operation *op);

/* Advances all operations once and returns whether this one is complete. */
bool operation_test(operation *op);
void operation_wait(operation *op);

/* The operation is complete or was never started. */
void operation_destroy(operation *op);

/* For a loop that waits on several things: call it after each fruitless pass, with `idle` zeroed
 * before the first. It keeps the host moving and yields or sleeps as the engine's own waits do. */
typedef struct {
    unsigned passes;
    int64_t since_ns;
    bool patient, logged;
} idle_state;
void operation_idle(idle_state *idle);

/* The runtime's own: frees the operations that were kept for reuse. */
void operations_stop(void);
