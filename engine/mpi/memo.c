#include "mpi/memo.h"

#include "runtime/runtime.h"
#include "runtime/short_plan.h"

memo memos_by_octave[MEMO_COUNT], memos_by_count[MEMO_COUNT];
last_call last_calls[COLLECTIVE_COUNT];

static bool is_plain(const side *s, int64_t given_count, int64_t count)
{
    return !s->type ||
           (s->type->predefined && !s->staged && s->data == s->base && given_count == count);
}

static bool may_note(const arguments *a, const translation *tr, const team *t, const prepared *plan)
{
    bool reduces = collective_reduces(a->collective);
    int64_t count = memo_count(a);
    /* A team that is not ready counts its calls. Plans grow with the ranks, and the tables would
     * hold thousands of them. */
    return !runtime.threads && !runtime.profiling && (t->group || t->host_reason) &&
           is_plain(&tr->send, reduces ? a->recv.count : a->send.count, count) &&
           is_plain(&tr->recv, a->recv.count, count) && (!reduces || tr->kernel) &&
           (!plan || plan->plan.step_capacity <= MAX_SHORT_PLAN_STEPS);
}

static void note_aliases(memo *m, const arguments *a, const translation *tr, const team *t)
{
    bool possible = tr->send.bytes && tr->recv.bytes;
    int64_t own_block = possible ? t->rank * tr->send.type->size : 0;
    m->alias_offset = possible ? 0 : INT64_MIN;
    m->alias_stride = a->collective == SCATTER                                ? own_block
                      : a->collective == GATHER || a->collective == ALLGATHER ? -own_block
                                                                              : 0;
}

void memo_note(const arguments *a, const translation *tr, team *t, prepared *plan)
{
    if (!may_note(a, tr, t, plan))
        return;
    memo *m = memo_by_octave(a);
    bool first_of_octave = !memo_is_alike(m, a);
    if (!first_of_octave)
        m = memo_by_count(a);
    for (int c = 0; c < COLLECTIVE_COUNT; c++) {
        if (last_calls[c].shortcut == &m->shortcut)
            last_calls[c].epoch = 0;
    }
    if (m->shortcut.plan)
        prepared_release(m->shortcut.plan);

    int64_t count = memo_count(a);
    range counts = {count, count};
    prepared *unit = plan && first_of_octave ? short_plan_per_element(plan, count, &counts) : NULL;
    if (plan && !unit)
        plan->references++;
    m->shortcut = shortcut_for(t, unit ? unit : plan, tr->kernel, unit != NULL);
    m->least_count = counts.low;
    m->more_counts = counts.high - counts.low;

    bool reduces = collective_reduces(a->collective);
    m->send_mask = tr->send.type && !reduces ? -1 : 0;
    m->recv_mask = tr->recv.type || reduces ? -1 : 0;
    m->epoch = team_epoch;
    m->kind = memo_kind(a);
    m->root = a->root;
    m->comm = a->comm;
    m->send_type = a->send.type;
    m->recv_type = a->recv.type;
    m->op = a->op;
    note_aliases(m, a, tr, t);
}
