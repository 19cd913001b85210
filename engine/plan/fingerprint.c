#include "plan/fingerprint.h"

#include "base/memory.h"
#include "base/numbers.h"

static uint64_t mix_all(uint64_t hash, const int64_t *values, int count)
{
    for (int i = 0; i < count; i++)
        hash = hash_mix(hash, (uint64_t)values[i]);
    return hash;
}

#define MIX(hash, ...) mix_all(hash, (int64_t[]){__VA_ARGS__}, COUNT_OF(((int64_t[]){__VA_ARGS__})))

static uint64_t mix_address(uint64_t hash, plan_address a)
{
    return MIX(hash, a.buffer, a.offset, a.advance);
}

static uint64_t mix_step(uint64_t hash, const plan *p, const plan_step *step)
{
    hash = MIX(hash, step->kind, step->label, step->incoming_first, step->peer, step->count,
               step->length);
    hash = mix_address(mix_address(mix_address(hash, step->source), step->target), step->operand);
    for (int i = 0; step->kind == STEP_PUBLISH && i < step->count; i++)
        hash = MIX(hash, p->readers[step->index + i]);
    if (step->kind != STEP_COPY_STRIDED)
        return hash;
    const plan_shape *s = &p->shapes[step->index];
    return MIX(hash, s->rows, s->columns, s->source_row_stride, s->source_column_stride,
               s->target_row_stride, s->target_column_stride);
}

uint64_t plan_fingerprint(const plan *p)
{
    uint64_t hash = 0;
    for (int i = 0; i < p->step_count; i++)
        hash = mix_step(hash, p, &p->steps[i]);
    return hash;
}
