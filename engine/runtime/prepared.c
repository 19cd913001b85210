#include "runtime/prepared.h"

#include "base/memory.h"
#include "runtime/lock.h"
#include "runtime/short_plan.h"
#include "runtime/world.h"

enum { BLOCK_LISTS = 4 };

void prepared_destroy(prepared *p)
{
    plan_release(&p->plan);
    free(p->blocks);
    free(p);
}

static bool must_be_reproducible(collective_id collective)
{
    return runtime.settings.reproducible && collective_reduces(collective);
}

static call_signature signature_of(const group *g, const call_key *key)
{
    return (call_signature){.collective = key->collective,
                            .form = key->form,
                            .hint = key->hint,
                            .layout = g->layout,
                            .bytes = collective_has_bytes(key->collective) ? key->bytes : 0,
                            .element_bytes = max64(key->element_bytes, 1),
                            .op = key->op,
                            .type = key->type,
                            .ordered = key->ordered,
                            .reproducible = must_be_reproducible(key->collective)};
}

/* Fills `lists` with the block lists that the call has, and returns their number. */
static int lists_of(const call *c, const int64_t **lists)
{
    int count = 0;
    const int64_t *all[] = {c->send_blocks.bytes, c->send_blocks.offsets, c->recv_blocks.bytes,
                            c->recv_blocks.offsets};
    for (int i = 0; i < BLOCK_LISTS; i++) {
        if (all[i])
            lists[count++] = all[i];
    }
    return count;
}

static bool same_blocks(const prepared *p, const call *c, int size)
{
    const int64_t *lists[BLOCK_LISTS];
    int count = lists_of(c, lists);
    bool same = p->block_count == count * size;
    for (int i = 0; same && i < count; i++)
        same = !memcmp(p->blocks + (ptrdiff_t)i * size, lists[i], (size_t)size * sizeof(int64_t));
    return same;
}

static void keep_blocks(prepared *p, const call *c, int size)
{
    const int64_t *lists[BLOCK_LISTS];
    int count = lists_of(c, lists);
    p->block_count = count * size;
    if (p->block_count > p->block_capacity)
        RESERVE(int64_t, p->blocks, p->block_capacity, p->block_count);
    for (int i = 0; i < count; i++)
        memcpy(p->blocks + (ptrdiff_t)i * size, lists[i], (size_t)size * sizeof(int64_t));
}

static inline bool has_blocks(const call *c)
{
    return c->send_blocks.bytes || c->recv_blocks.bytes;
}

/* Field by field: the caller has just stored them so, and a wider load would wait for the stores.
 */
static inline uint64_t kind_of(const call_key *k)
{
    return (uint64_t)k->collective | (uint64_t)k->form << 5 | (uint64_t)k->hint << 8 |
           (uint64_t)k->op << 11 | (uint64_t)k->type << 16 | (uint64_t)k->in_place << 22 |
           (uint64_t)k->ordered << 23 | (uint64_t)k->reducer_calls_mpi << 24 |
           (uint64_t)(uint32_t)k->root << 32;
}

static inline prepared **cache_entry(const team *t, const call *c, uint64_t kind)
{
    const uint64_t odd = 0x9e3779b97f4a7c15U;
    uint64_t hash = (kind * odd >> 7) + (uint64_t)c->key.bytes;
    if (unlikely(has_blocks(c))) {
        const int64_t *bytes = c->recv_blocks.bytes ? c->recv_blocks.bytes : c->send_blocks.bytes;
        for (int r = 0; r < t->size; r++)
            hash = hash * 31 + (uint64_t)bytes[r];
    }
    return &t->group->plans[(hash * odd >> 54) & t->group->plan_mask];
}

static void fill(prepared *p, const team *t, const call *c)
{
    problem task = {.shared = signature_of(t->group, &c->key),
                    .size = t->size,
                    .rank = t->rank,
                    .root = c->key.root,
                    .in_place = c->key.in_place,
                    .own_bytes = c->key.bytes,
                    .send_blocks = c->send_blocks,
                    .recv_blocks = c->recv_blocks};
    decision d = decide(t->group, &task.shared, c->key.reducer_calls_mpi);
    p->key = c->key;
    p->kind = kind_of(&c->key);
    p->epoch = decision_epoch;
    p->host_reason = d.host_reason;
    p->route = d.route;
    p->signature_bytes = task.shared.bytes;
    keep_blocks(p, c, t->size);
    if (!d.use)
        return;
    const char *mistake = choice_build(d.use, &task, &p->plan);
    if (mistake)
        fatal("%s %s built a faulty plan: %s", d.use->algorithm->name,
              collective_names[c->key.collective], mistake);
    /* An operator that calls MPI gets whole messages, so its frames may be cut anywhere. */
    int64_t element_bytes = c->key.reducer_calls_mpi ? 1 : task.shared.element_bytes;
    p->method = shm_method_for(world.shm, &d.use->transfer, (uint32_t)element_bytes);
    p->is_short = !c->key.reducer_calls_mpi && short_plan_arrange(&p->plan, t->group, &p->method);
    bool scales = p->is_short && d.use->algorithm->proportional && !has_blocks(c);
    p->sizes = scales ? decision_sizes(&d, &task.shared) : (range){c->key.bytes, c->key.bytes};
    if (runtime.profiling)
        p->row = profile_row_for(t, &task.shared, d.use);
}

__attribute__((noinline)) static prepared *replace(prepared **entry, const team *t, const call *c)
{
    prepared *p = *entry;
    if (!p || p->references > 1) {
        if (p)
            prepared_release(p);
        p = *entry = NEW(prepared);
        p->references = 1;
    }
    fill(p, t, c);
    return p;
}

/* Returns why the host takes a call on a team that is not ready, or NULL once it is. */
__attribute__((noinline)) static const char *try_to_get_ready(team *t, const call_key *key)
{
    if (t->host_reason)
        return t->host_reason;
    if (t->being_duplicated)
        return "a communicator is not set up in its own copy callbacks";
    t->calls_before_ready += t->calls_before_ready < CALLS_TO_EARN_A_TEAM;
    if (t->size > 1 && key->form == FORM_NONBLOCKING)
        return "a communicator is set up only in a blocking call";
    bool large = collective_has_bytes(key->collective) && key->bytes >= BYTES_TO_EARN_A_TEAM;
    if (t->size > 1 && t->calls_before_ready < CALLS_TO_EARN_A_TEAM && !large &&
        key->form == FORM_BLOCKING && !must_be_reproducible(key->collective))
        return "the communicator has made too few calls to be set up";
    team_make_ready(t);
    return t->host_reason;
}

prepared *operation_prepare(team *t, const call *c, const char **host_reason)
{
    if (unlikely(!t->group || t->host_reason) && (*host_reason = try_to_get_ready(t, &c->key)))
        return NULL;
    bool held = lock_callers();
    uint64_t kind = kind_of(&c->key);
    prepared **entry = cache_entry(t, c, kind), *p = *entry;
    if (unlikely(!p || p->kind != kind || p->key.bytes != c->key.bytes ||
                 p->key.element_bytes != c->key.element_bytes || p->epoch != decision_epoch ||
                 ((p->block_count || has_blocks(c)) && !same_blocks(p, c, t->size))))
        p = replace(entry, t, c);
    if (unlikely(p->host_reason)) {
        *host_reason = p->host_reason;
        p = NULL;
    } else {
        p->references++;
    }
    unlock(held);
    return p;
}

choice runtime_decision(MPI_Comm comm, const call_signature *call)
{
    const team *t = team_of(comm);
    if (!t || !t->group || t->host_reason)
        return choice_default(&host_algorithm);
    call_signature here = *call;
    here.layout = t->group->layout;
    here.element_bytes = max64(here.element_bytes, 1);
    here.reproducible = must_be_reproducible(here.collective);
    bool held = lock_callers();
    decision d = decide(t->group, &here, collective_reduces(here.collective) && here.op == OP_USER);
    choice c = d.use ? *d.use : choice_default(&host_algorithm);
    unlock(held);
    return c;
}
