/* What goes into a trial and what must come out. Data repeats after a prime number of items, so the
 * result is quick to work out and no power-of-two misplacement hides in it. No collective of the
 * host takes part: reductions are folded locally, in rank order. */
#include "trial.h"

#include "../check.h"
#include "base/memory.h"
#include "base/numbers.h"

#include <string.h>

enum { PERIOD = 251, MAX_ITEM_BYTES = 32 };

typedef struct {
    _Alignas(MAX_ITEM_BYTES) char bytes[PERIOD * MAX_ITEM_BYTES];
} pattern;

/* Writes `count` items from `place` on, starting with item `phase` of the endless pattern. */
static void repeat(const view *v, char *image, int64_t place, int64_t count, const pattern *p,
                   int64_t phase)
{
    for (int64_t done = 0, run; done < count; done += run) {
        int64_t at = (phase + done) % PERIOD;
        run = min64(PERIOD - at, count - done);
        view_write(v, image, place + done, run, p->bytes + at * v->item_bytes);
    }
}

static void make_message(const trial *t, uint64_t salt, int from, int to, pattern *p)
{
    collective_id c = t->plan.collective;
    bool same_for_all = c == BCAST || c == ALLGATHER || c == ALLGATHERV;
    uint64_t noise = hash_mix(salt, (uint64_t)from * MAX_RANKS + (uint64_t)(same_for_all ? 0 : to));
    int64_t bytes = min64(trial_count(t, from, to), PERIOD) * t->recv.view.item_bytes;
    for (int64_t at = 0; at < bytes; at += sizeof noise) {
        uint64_t word = random_next(&noise);
        memcpy(p->bytes + at, &word, sizeof word);
    }
}

static void fill_movement(const trial *t, uint64_t salt)
{
    collective_id c = t->plan.collective;
    bool exchanges = c == ALLTOALL || c == ALLTOALLV || c == ALLTOALLW;
    const view *send = &t->send.view, *recv = &t->recv.view;
    pattern p;
    for (int peer = 0; peer < t->size; peer++) {
        make_message(t, salt, t->rank, peer, &p);
        if (t->send.used)
            repeat(send, send->memory, t->send.places[peer], t->send.counts[peer], &p, 0);
        else if (exchanges || peer == t->rank)
            repeat(recv, recv->memory, t->recv.places[peer], t->send.counts[peer], &p, 0);
        make_message(t, salt, peer, t->rank, &p);
        if (t->recv.used)
            repeat(recv, recv->expected, t->recv.places[peer], t->recv.counts[peer], &p, 0);
    }
}

static void make_operand(const reduction *r, uint64_t salt, int from, int64_t count, pattern *p)
{
    uint64_t noise = hash_mix(salt, (uint64_t)from);
    memset(p->bytes, GUARD, (size_t)(count * r->extent));
    for (int64_t i = 0; i < count; i++)
        element_fill(r, p->bytes + i * r->extent, random_next(&noise));
}

static void fill_reduction(const trial *t, uint64_t salt)
{
    const reduction *r = &t->plan.reduction;
    collective_id c = t->plan.collective;
    const view *recv = &t->recv.view, *input = t->in_place ? recv : &t->send.view;
    int64_t period = min64(t->send.view.items, PERIOD);
    pattern operand, result;
    make_operand(r, salt, t->rank, period, &operand);
    repeat(input, input->memory, 0, input->items, &operand, 0);
    memcpy(recv->expected, recv->memory, (size_t)recv->memory_bytes);
    int operands = c == SCAN ? t->rank + 1 : c == EXSCAN ? t->rank : t->size;
    if (!operands || !t->recv.used)
        return;
    make_operand(r, salt, operands - 1, period, &result);
    for (int from = operands - 2; from >= 0; from--) {
        make_operand(r, salt, from, period, &operand);
        PMPI_Reduce_local(operand.bytes, result.bytes, (int)period, r->type, r->op);
    }
    repeat(recv, recv->expected, 0, t->recv.counts[0], &result, t->send.places[t->rank]);
}

void trial_fill(const trial *t, uint64_t run)
{
    const view *send = &t->send.view;
    view_reset(send);
    view_reset(&t->recv.view);
    (collective_reduces(t->plan.collective) ? fill_reduction
                                            : fill_movement)(t, hash_mix(t->plan.seed, run));
    memcpy(send->expected, send->memory, (size_t)send->memory_bytes);
}

static bool same_between(const view *v, int64_t start, int64_t end)
{
    return !memcmp(v->memory + start, v->expected + start, (size_t)(end - start));
}

/* In place, a reduce_scatter leaves undefined what lies past its result. */
static void check_reduction(const trial *t)
{
    const view *v = &t->recv.view;
    CHECK(same_between(v, 0, view_offset(v, 0)));
    CHECK(same_between(v, view_offset(v, v->items), v->memory_bytes));
    for (int64_t i = 0; i < t->recv.counts[0]; i++) {
        int64_t at = view_offset(v, i);
        CHECK(element_equal(&t->plan.reduction, v->memory + at, v->expected + at));
    }
}

void trial_check(const trial *t)
{
    const view *recv = &t->recv.view;
    CHECK(same_between(&t->send.view, 0, t->send.view.memory_bytes));
    if (!t->recv.used || same_between(recv, 0, recv->memory_bytes))
        return;
    CHECK(collective_reduces(t->plan.collective));
    check_reduction(t);
}
