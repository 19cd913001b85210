#include "runtime/prepared.h"
#include "runtime/runtime.h"

enum { NO_EXCHANGE = SLOT_PAYLOAD_BYTES + 1 };

static fused_address fuse_address(plan_address a, bool *fits)
{
    *fits &= a.buffer != BUFFER_SCRATCH && a.offset == (int32_t)a.offset;
    return (fused_address){(int32_t)a.offset, a.buffer == BUFFER_RECV};
}

static fused_exchange fuse(const team *t, const plan *p)
{
    fused_exchange x = {.length = p->steps[0].length, .channel = team_channel(t->id, 0)};
    const member *members = t->group->members;
    const plan_step *step = p->steps, *wait = step + p->step_count - 1;
    bool fits = wait->kind == STEP_WAIT;
    if (step < wait && step->kind <= STEP_SIGNAL) {
        x.to = members[step->peer].link;
        x.sent = fuse_address(step++->source, &fits);
    }
    if (step < wait && step->kind == STEP_COPY && step->length == x.length) {
        x.copies = true;
        x.copy_target = fuse_address(step->target, &fits);
        x.copy_source = fuse_address(step++->source, &fits);
    }
    if (step < wait && step_is_incoming(step->kind) && step->length == x.length) {
        x.from = members[step->peer].link;
        x.receive_step = (uint8_t)(step - p->steps);
        x.reduces = step->kind == STEP_RECV_REDUCE;
        x.incoming_first = step->incoming_first;
        x.target = fuse_address(step->target, &fits);
        x.own = fuse_address(step++->source, &fits);
    }
    return fits && step == wait ? x : (fused_exchange){.length = NO_EXCHANGE};
}

shortcut shortcut_for(team *t, prepared *plan, reduce_function *kernel, bool per_element)
{
    bool may_fuse = plan && plan->is_short && plan->plan.step_count && !runtime.oversubscribed;
    return (shortcut){t, plan, kernel, per_element,
                      may_fuse ? fuse(t, &plan->plan) : (fused_exchange){.length = NO_EXCHANGE}};
}
