#include "runtime/short_plan.h"

#include "base/memory.h"

static int64_t longest_short_step(step_kind kind, const shm_method *m)
{
    if (kind == STEP_REPEAT || kind == STEP_COPY_STRIDED)
        return -1;
    if (!step_is_transfer(kind))
        return INT64_MAX;
    return kind == STEP_PUBLISH ? MAX_SLOTTED_BYTES : (int64_t)shm_longest_short(m);
}

bool short_plan_arrange(plan *p, const group *g, const shm_method *m)
{
    if (g->needs_network || p->step_count > MAX_SHORT_PLAN_STEPS ||
        p->scratch_bytes > SHORT_PLAN_SCRATCH_BYTES)
        return false;
    for (int i = 0; i < p->step_count; i++) {
        const plan_step *step = &p->steps[i];
        /* A wait for some transfers only must not be held up by a receive that it does not name. */
        if (step->kind == STEP_WAIT ? step->labels != ALL_LABELS
                                    : step->length > longest_short_step(step->kind, m))
            return false;
    }
    for (int i = 1; i < p->step_count; i++) {
        if (p->steps[i].kind == STEP_WAIT || step_is_incoming(p->steps[i].kind))
            continue;
        for (int at = i; at > 0 && step_is_incoming(p->steps[at - 1].kind); at--) {
            plan_step receive = p->steps[at - 1];
            p->steps[at - 1] = p->steps[at];
            p->steps[at] = receive;
        }
    }
    return true;
}

/* Returns whether every length and offset divides. */
static bool rescale(plan *p, int64_t times, int64_t over)
{
    bool divides = true;
    for (plan_step *step = p->steps; step < p->steps + p->step_count; step++) {
        int64_t *values[] = {&step->length, &step->source.offset, &step->target.offset,
                             &step->operand.offset};
        for (int i = 0; step->kind != STEP_WAIT && i < COUNT_OF(values); i++) {
            divides &= *values[i] % over == 0;
            *values[i] = *values[i] / over * times;
        }
    }
    p->scratch_bytes = divide_up(p->scratch_bytes, over) * times;
    return divides;
}

static void *copy_of(const void *items, int count, size_t size)
{
    void *copy = allocate((size_t)count, size);
    return count ? memcpy(copy, items, (size_t)count * size) : copy;
}

static int64_t most_short_elements(const prepared *unit)
{
    const plan *p = &unit->plan;
    int64_t most = p->scratch_bytes ? SHORT_PLAN_SCRATCH_BYTES / p->scratch_bytes : INT32_MAX;
    for (const plan_step *step = p->steps; step < p->steps + p->step_count; step++) {
        if (step->kind != STEP_WAIT && step->length)
            most = min64(most, longest_short_step(step->kind, &unit->method) / step->length);
    }
    return most;
}

prepared *short_plan_per_element(const prepared *p, int64_t count, range *counts)
{
    if (p->sizes.low == p->sizes.high || !p->key.bytes)
        return NULL;
    const plan *from = &p->plan;
    prepared *unit = NEW(prepared);
    *unit = (prepared){.key = p->key, .references = 1, .is_short = true, .method = p->method};
    unit->plan = (plan){.steps = copy_of(from->steps, from->step_count, sizeof(plan_step)),
                        .readers = copy_of(from->readers, from->reader_count, sizeof(int32_t)),
                        .step_count = from->step_count,
                        .reader_count = from->reader_count,
                        .scratch_bytes = from->scratch_bytes};
    if (!rescale(&unit->plan, 1, count) || most_short_elements(unit) < count) {
        prepared_release(unit);
        return NULL;
    }
    int64_t element_bytes = p->key.bytes / count;
    *counts = (range){max64(1, divide_up(p->sizes.low, element_bytes)),
                      min64(most_short_elements(unit), p->sizes.high / element_bytes)};
    return unit;
}

prepared *short_plan_scaled(const prepared *per_element, int64_t count)
{
    static prepared scaled;
    static plan_step steps[MAX_SHORT_PLAN_STEPS];
    scaled = *per_element;
    scaled.plan.steps =
        memcpy(steps, scaled.plan.steps, (size_t)scaled.plan.step_count * sizeof *steps);
    rescale(&scaled.plan, count, 1);
    return &scaled;
}

bool short_plan_publish(const prepared *p, const member *members, uint64_t channel,
                        const plan_step *step, const char *data, size_t length)
{
    const int32_t *readers = p->plan.readers + step->index;
    for (int i = 0; i < step->count; i++) {
        if (!shm_has_slots_for(members[readers[i]].link, &p->method, length))
            return false;
    }
    for (int i = 0; i < step->count; i++)
        shm_send_now(members[readers[i]].link, &p->method, channel, data, length);
    return true;
}
