#include "algorithms/patterns/fold.h"

#include "base/numbers.h"

enum { MAX_DEPTH = 32 };

typedef struct {
    plan_builder *builder;
    const subgroup *members;
    plan_address own;
    int64_t bytes;
    plan_address *spares;
    int spare_count;
} folding;

typedef struct {
    int first, end;
} member_range;

static plan_address spare_at(folding *f, int depth)
{
    if (depth == f->spare_count)
        f->spares[f->spare_count++] = plan_scratch(f->builder, f->bytes);
    return f->spares[depth];
}

static plan_address fold_range(folding *f, member_range r, plan_address target, int depth)
{
    plan_builder *b = f->builder;
    int self = f->members->self;
    if (r.end - r.first == 1) {
        if (r.first == self)
            return f->own;
        plan_recv(b, peer_of(f->members, r.first), target, f->bytes);
        return target;
    }
    /* The half with this rank's operand gets the target, which may hold that operand. */
    int middle = r.first + (int)power_of_two_below(r.end - r.first - 1);
    member_range left = {r.first, middle}, right = {middle, r.end};
    bool far_first = self >= middle && self < r.end;
    member_range near = far_first ? right : left, far = far_first ? left : right;
    plan_address kept = fold_range(f, near, target, depth);
    if (far.end - far.first == 1) {
        if (near.first != self || near.end != self + 1)
            await_incoming(b);
        plan_recv_reduce(b, peer_of(f->members, far.first), target, kept, f->bytes, far_first);
        return target;
    }
    plan_address other = fold_range(f, far, spare_at(f, depth), depth + 1);
    await_incoming(b);
    plan_reduce(b, target, far_first ? other : kept, far_first ? kept : other, f->bytes);
    return target;
}

plan_address fold_members(plan_builder *b, const subgroup *g, plan_address own, plan_address target,
                          int64_t bytes)
{
    if (!bytes)
        return target;
    plan_address spares[MAX_DEPTH];
    folding f = {b, g, own, bytes, spares, 0};
    return fold_range(&f, (member_range){0, g->size}, target, 0);
}

void fold_while_sending(plan_builder *b, const subgroup *g, const reduction *r)
{
    bool in_place = same_address(r->input, r->output);
    plan_address target = in_place ? plan_scratch(b, r->bytes) : r->output;
    plan_address result = fold_members(b, g, r->input, target, r->bytes);
    if (in_place)
        plan_wait_all(b);
    plan_copy(b, r->output, result, r->bytes);
}

plan_address running_target(plan_builder *b, running_value *v)
{
    bool outputs_turn = v->rounds_left-- % 2 == 1;
    bool spare_is_busy = v->has_spare && same_address(v->value, v->spare);
    if (spare_is_busy || (outputs_turn && !same_address(v->value, v->output)))
        return v->output;
    if (!v->has_spare)
        v->spare = plan_scratch(b, v->bytes);
    v->has_spare = true;
    return v->spare;
}
