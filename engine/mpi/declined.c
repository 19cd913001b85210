#include "mpi/declined.h"

#include "runtime/runtime.h"

declined_call declined_calls[1 << DECLINED_BITS];

static bool has_lasting_handles(const arguments *a, const translation *tr)
{
    return (!tr->send.type || tr->send.type->predefined) &&
           (!tr->recv.type || tr->recv.type->predefined) &&
           (!collective_reduces(a->collective) || tr->kernel);
}

void declined_note(const arguments *a, const translation *tr, const team *t)
{
    form_id form = (form_id)tr->call.key.form;
    bool has_bytes = collective_has_bytes(a->collective);
    if (runtime.threads || runtime.profiling || team_still_counts_calls(t) ||
        (has_bytes && !has_lasting_handles(a, tr)))
        return;
    *declined_entry(a, form) =
        (declined_call){.epoch = team_epoch,
                        .kind = declined_kind(a, form),
                        .root = a->root,
                        .ranks = t->size,
                        .comm = a->comm,
                        .send_type = a->send.type,
                        .recv_type = a->recv.type,
                        .op = a->op,
                        .send_count = a->send.count,
                        .recv_count = has_bytes ? declined_recv_count(a, t->size) : 0};
}
