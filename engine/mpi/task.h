/* One collective call that the engine has taken, with what the runtime leaves to its caller: packed
 * copies, and keeping datatypes and operators alive. One thread uses a task at a time. */
#pragma once

#include "mpi/duplication.h"
#include "mpi/gathered.h"
#include "mpi/host_reducer.h"
#include "mpi/staging.h"

/* It must not move once it is made. */
typedef struct {
    operation *operation; /* either this */
    gathered *gathered;   /* or this, or else the task is a duplication */
    staging send, recv;
    host_reduction reduction;
    bool holds_reduction, recv_is_input, recv_is_output;
    bool running; /* started, and its result not yet seen to be in place */
    idle_state idle;
    duplication duplication;
} task;

/* Without a plan, the host moves the data of the reduction: see gathered.h. */
void task_create(task *k, const arguments *a, const translation *tr, team *t, prepared *plan);
void task_start(task *k);

/* Makes the task and starts it: see duplication.h. */
int task_start_duplication(task *k, const team *parent, MPI_Info info, MPI_Comm *made);

/* Of a task that has finished. Only a duplication can fail. */
static inline int task_error(const task *k)
{
    return likely(k->operation) || k->gathered ? MPI_SUCCESS : k->duplication.error;
}

/* Returns whether the result is in the program's buffer. */
bool task_test(task *k);
void task_wait(task *k);

/* It is not running. */
void task_destroy(task *k);

/* All of the above for the blocking form. */
void task_run(const arguments *a, const translation *tr, team *t, prepared *plan);
