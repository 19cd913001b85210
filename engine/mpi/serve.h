/* Who takes a collective call. Invalid arguments go to the host, which so reports them exactly as
 * it would without the engine. */
#pragma once

#include "mpi/declined.h"
#include "mpi/handover.h"
#include "mpi/hint.h"
#include "mpi/memo.h"
#include "mpi/task.h"

/* These functions return an MPI error code, or this once they have begun the handover. */
enum { TO_HOST = -1 };

/* For a call that was not translated. `tr` is NULL if nothing tried. */
int serve_untranslated(const arguments *a, const team *t, form_id form, const translation *tr,
                       handover *h);

/* Whether the engine must still do the arithmetic of a call that the runtime has refused. */
bool must_gather(team *t, collective_id collective);

ALWAYS_INLINE int hand_to_host(const team *t, const call_key *key, const char *reason, handover *h)
{
    handover_begin(h, t, collective_names[key->collective], key->form,
                   collective_has_bytes(key->collective) ? key->bytes : 0, reason);
    return TO_HOST;
}

/* The slow paths get a copy of the arguments, so that the fast one can keep them in registers. */
ALWAYS_INLINE int serve_with_lists(const arguments *a, team *t, int64_t *lists, handover *h)
{
    translation tr;
    bool eligible = t && !t->inter;
    if (unlikely(!eligible || !translate(a, t, FORM_BLOCKING, lists, &tr))) {
        arguments copy = *a;
        return serve_untranslated(&copy, t, FORM_BLOCKING, eligible ? &tr : NULL, h);
    }
    const char *reason;
    prepared *plan = operation_prepare(t, &tr.call, &reason);
    bool reduces = collective_reduces(a->collective);
    bool gathers =
        !plan && reduces && runtime.settings.reproducible && must_gather(t, a->collective);
    if (!gathers && !collective_is_ragged(a->collective))
        memo_note(a, &tr, t, plan);
    else if (!gathers && !plan)
        declined_note(a, &tr, t);
    if (!plan && !gathers)
        return hand_to_host(t, &tr.call.key, reason, h);
    if (unlikely(!plan || tr.send.staged || tr.recv.staged || (reduces && !tr.kernel))) {
        arguments copy = *a;
        task_run(&copy, &tr, t, plan);
    } else {
        reducer reduce = {.apply = tr.kernel};
        operation_run(t, plan, tr.send.data, tr.recv.data, reduces ? &reduce : NULL);
    }
    return MPI_SUCCESS;
}

int serve_ragged(const arguments *a, handover *h);

ALWAYS_INLINE int serve_blocking(const arguments *a, handover *h)
{
    if (collective_is_ragged(a->collective))
        return serve_ragged(a, h);
    return serve_with_lists(a, team_of(a->comm), NULL, h);
}

/* The other forms: makes the task, and does not start it. Only a persistent call takes a wish. */
int serve_later(const arguments *a, form_id form, hint_wish wish, task *k, handover *h);

/* The two halves of serve_later for a translated call. The second follows if the first succeeds. */
ALWAYS_INLINE int decide_later(const arguments *a, team *t, const translation *tr, prepared **plan,
                               handover *h)
{
    const char *reason;
    *plan = operation_prepare(t, &tr->call, &reason);
    if (*plan || (runtime.settings.reproducible && must_gather(t, tr->call.key.collective)))
        return MPI_SUCCESS;
    if (tr->call.key.form == FORM_NONBLOCKING) {
        arguments copy = *a;
        declined_note(&copy, tr, t);
    }
    return hand_to_host(t, &tr->call.key, reason, h);
}

void make_task(const arguments *a, team *t, const translation *tr, prepared *plan, task *k);
