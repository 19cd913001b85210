#include "runtime/short_plan.h"

/* Moving receives takes quadratic time, and longer plans gain little. */
enum { MAX_SHORT_PLAN_STEPS = 64 };

static bool is_receive(step_kind kind)
{
    return step_is_transfer(kind) && !step_is_outgoing(kind);
}

static bool step_is_short(const plan_step *step, const shm_method *m)
{
    if (step->kind == STEP_PUBLISH)
        return step->length <= MAX_SLOTTED_BYTES;
    if (step_is_transfer(step->kind))
        return shm_is_short(m, (size_t)step->length);
    return step->kind != STEP_REPEAT && step->kind != STEP_COPY_STRIDED;
}

bool short_plan_arrange(plan *p, const group *g, const shm_method *m)
{
    if (g->needs_network || p->step_count > MAX_SHORT_PLAN_STEPS ||
        p->scratch_bytes > SHORT_PLAN_SCRATCH_BYTES)
        return false;
    for (int i = 0; i < p->step_count; i++) {
        const plan_step *step = &p->steps[i];
        /* A wait for some transfers only must not be held up by a receive that it does not name. */
        if (!step_is_short(step, m) || (step->kind == STEP_WAIT && step->labels != ALL_LABELS))
            return false;
    }
    for (int i = 1; i < p->step_count; i++) {
        if (p->steps[i].kind == STEP_WAIT || is_receive(p->steps[i].kind))
            continue;
        for (int at = i; at > 0 && is_receive(p->steps[at - 1].kind); at--) {
            plan_step receive = p->steps[at - 1];
            p->steps[at - 1] = p->steps[at];
            p->steps[at] = receive;
        }
    }
    return true;
}

bool short_plan_publish(const prepared *p, const member *members, uint64_t channel,
                        const plan_step *step, const char *data)
{
    const int32_t *readers = p->plan.readers + step->index;
    size_t length = (size_t)step->length;
    for (int i = 0; i < step->count; i++) {
        if (!shm_has_slots_for(members[readers[i]].link, &p->method, length))
            return false;
    }
    for (int i = 0; i < step->count; i++)
        shm_send_now(members[readers[i]].link, &p->method, channel, data, length);
    return true;
}
