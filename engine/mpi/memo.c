#include "mpi/memo.h"

#include "runtime/prepared.h"
#include "runtime/runtime.h"

/* Plans grow with the ranks, and the table would hold thousands of them. */
enum { MAX_REMEMBERED_STEPS = 64 };

memo memos[MEMO_COUNT];

static bool is_plain(const side *s)
{
    return !s->type || (s->type->predefined && !s->staged && s->data == s->base);
}

static int64_t alias_distance(const arguments *a, const translation *tr, const team *t)
{
    int64_t own_block = t->rank * tr->call.key.bytes;
    if (!tr->send.bytes || !tr->recv.bytes)
        return INT64_MIN;
    return a->collective == SCATTER                                ? own_block
           : a->collective == GATHER || a->collective == ALLGATHER ? -own_block
                                                                   : 0;
}

void memo_note(const arguments *a, const translation *tr, team *t, prepared *plan)
{
    /* A team that is not ready counts its calls. */
    if (runtime.threads || runtime.profiling || !(t->group || t->host_reason) ||
        !is_plain(&tr->send) || !is_plain(&tr->recv) ||
        (collective_reduces(a->collective) && !tr->kernel) ||
        (plan && plan->plan.step_capacity > MAX_REMEMBERED_STEPS))
        return;
    memo *m = memo_for(a);
    if (plan)
        plan->references++;
    if (m->plan)
        prepared_release(m->plan);
    m->epoch = team_epoch;
    m->kind = memo_kind(a);
    m->root = a->root;
    m->send_count = a->send.count;
    m->recv_count = a->recv.count;
    m->comm = a->comm;
    m->send_type = a->send.type;
    m->recv_type = a->recv.type;
    m->op = a->op;
    m->alias_distance = alias_distance(a, tr, t);
    m->team = t;
    m->plan = plan;
    m->kernel = tr->kernel;
}
