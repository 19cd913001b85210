/* A short plan has only short messages inside a node. Its steps can mostly run straight through,
 * with no operation to record how far they have come; where one cannot, the executor takes over
 * from that step. This is what keeps a small call close to a hand-written exchange. */
#pragma once

#include "runtime/prepared.h"
#include "transport/shm/immediate.h"

enum {
    /* Moving receives takes quadratic time, and longer plans gain little. */
    MAX_SHORT_PLAN_STEPS = 64,
    SHORT_PLAN_SCRATCH_BYTES = 64 * KIB,
    /* A few microseconds; a longer wait must also keep the host and the other operations moving. */
    SHORT_PLAN_SPINS = 8192,
    SHORT_PLAN_LOOKAHEAD = 8,
};

/* Returns whether the plan is short, and if so moves each receive down to just before the next
 * wait. That changes nothing for the executor, and lets a receive wait where it stands. */
bool short_plan_arrange(plan *p, const group *g, const shm_method *m);

/* From the plan for `count` elements, the one for a single element, which the caller releases; and
 * the counts that it may be scaled to. NULL where the plan does not scale. */
prepared *short_plan_per_element(const prepared *p, int64_t count, range *counts);

/* The result lasts until the next call. */
prepared *short_plan_scaled(const prepared *per_element, int64_t count);

bool short_plan_publish(const prepared *p, const member *members, uint64_t channel,
                        const plan_step *step, const char *data, size_t length);

static inline char *short_plan_address(char *const *buffers, const plan_address *a, int64_t scale)
{
    return (char *)((uintptr_t)buffers[a->buffer] + (uintptr_t)(a->offset * scale));
}

/* Returns the step that could not run, with nothing in flight; or NULL once all have. */
__attribute__((always_inline)) static inline const plan_step *
short_plan_run(const prepared *p, const member *members, uint64_t channel, char *const *buffers,
               reduce_function *kernel, int64_t scale, int spins)
{
    const plan_step *step = p->plan.steps;
    for (int left = p->plan.step_count; left; left--, step++) {
        step_kind kind = step->kind;
        if (kind == STEP_WAIT)
            continue;
        size_t length = (size_t)(step->length * scale);
        const char *source = short_plan_address(buffers, &step->source, scale);
        if (kind <= STEP_SIGNAL) {
            if (unlikely(
                    !shm_send_now(members[step->peer].link, &p->method, channel, source, length)))
                return step;
            continue;
        }
        char *target = short_plan_address(buffers, &step->target, scale);
        if (kind == STEP_COPY) {
            copy_with(p->method.copy_out, target, source, length);
        } else if (unlikely(kind == STEP_REDUCE)) {
            kernel(target, source, short_plan_address(buffers, &step->operand, scale), length,
                   NULL);
        } else if (unlikely(kind == STEP_PUBLISH)) {
            if (!short_plan_publish(p, members, channel, step, source, length))
                return step;
        } else {
            /* Receives come in runs that end with a wait: their misses should overlap. */
            for (const plan_step *later = step + 1;
                 unlikely(later->kind != STEP_WAIT) && later <= step + SHORT_PLAN_LOOKAHEAD;
                 later++) {
                const ring_end *in = &members[later->peer].link->in;
                __builtin_prefetch(ring_slot(in, in->next));
            }
            shm_delivery d = {target, source, kind == STEP_RECV_REDUCE ? kernel : NULL,
                              step->incoming_first};
            if (unlikely(!shm_receive_now(members[step->peer].link, &p->method, channel, d, length,
                                          spins)))
                return step;
        }
    }
    return NULL;
}
