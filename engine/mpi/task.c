#include "mpi/task.h"

#include "runtime/runtime.h"

/* Returns the reducer, which is of no use unless the collective reduces. */
static reducer equip(task *k, const arguments *a, const translation *tr, const team *t)
{
    /* Another thread may free a handle during a blocking call, but cannot know that the call has
     * begun before its input is packed. */
    bool outlasts_call = tr->call.key.form != FORM_BLOCKING;
    bool hold = outlasts_call || runtime.threads;
    k->operation = NULL;
    k->gathered = NULL;
    k->send = staging_create(&tr->send, a->wide, t->size, outlasts_call);
    k->recv =
        staging_create(&tr->recv, a->wide, t->size, tr->recv_is_output ? hold : outlasts_call);
    k->recv_is_input = tr->recv_is_input;
    k->recv_is_output = tr->recv_is_output;
    k->running = k->holds_reduction = false;
    if (!tr->call.key.reducer_calls_mpi)
        return (reducer){.apply = tr->kernel};
    const datatype *type = tr->call.key.in_place ? tr->recv.type : tr->send.type;
    k->reduction = (host_reduction){a->op, type->handle, hold ? datatype_hold(type) : *type};
    if ((k->holds_reduction = hold))
        operator_hold(a->op);
    return (reducer){.apply = reduce_by_host, .context = &k->reduction, .calls_mpi = true};
}

static void take_input(const task *k)
{
    staging_pack(&k->send);
    if (k->recv_is_input)
        staging_pack(&k->recv);
}

static void deliver(task *k)
{
    if (k->recv_is_output)
        staging_unpack(&k->recv);
    k->running = false;
}

void task_create(task *k, const arguments *a, const translation *tr, team *t, prepared *plan)
{
    reducer reduce = equip(k, a, tr, t);
    if (plan)
        k->operation =
            operation_create(t, plan, k->send.data, k->recv.data, reduce.apply ? &reduce : NULL);
    else
        k->gathered = gathered_create(tr, t, k->send.data, k->recv.data, &reduce);
}

void task_start(task *k)
{
    take_input(k);
    k->running = true;
    k->idle = (idle_state){0};
    if (k->operation)
        operation_start(k->operation);
    else
        gathered_start(k->gathered);
}

int task_start_duplication(task *k, const team *parent, MPI_Info info, MPI_Comm *made)
{
    *k = (task){.running = true};
    return duplication_start(&k->duplication, parent, info, made);
}

static bool has_finished(task *k)
{
    if (k->operation)
        return operation_test(k->operation);
    return k->gathered ? gathered_test(k->gathered) : duplication_test(&k->duplication);
}

bool task_test(task *k)
{
    if (!k->running)
        return true;
    if (has_finished(k)) {
        deliver(k);
        return true;
    }
    /* A loop of tests must keep the host moving as a wait does, but not at the cost of a sleep in
     * each. */
    k->idle.patient = false;
    operation_idle(&k->idle);
    return false;
}

void task_wait(task *k)
{
    if (!k->running)
        return;
    if (k->operation)
        operation_wait(k->operation);
    else if (k->gathered)
        gathered_wait(k->gathered);
    else
        duplication_wait(&k->duplication);
    deliver(k);
}

void task_destroy(task *k)
{
    if (k->operation)
        operation_destroy(k->operation);
    if (k->gathered)
        gathered_destroy(k->gathered);
    staging_release(&k->send);
    staging_release(&k->recv);
    if (k->holds_reduction) {
        datatype_release(&k->reduction.type);
        operator_release(k->reduction.op);
    }
}

void task_run(const arguments *a, const translation *tr, team *t, prepared *plan)
{
    task k;
    if (plan) {
        reducer reduce = equip(&k, a, tr, t);
        take_input(&k);
        operation_run(t, plan, k.send.data, k.recv.data, reduce.apply ? &reduce : NULL);
        deliver(&k);
    } else {
        task_create(&k, a, tr, t, NULL);
        task_start(&k);
        task_wait(&k);
    }
    task_destroy(&k);
}
