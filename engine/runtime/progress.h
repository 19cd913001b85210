/* Advancing the operations that run in the background. A rank with one in flight may block in any
 * MPI call or compute for minutes, so a mostly sleeping thread stands in for it. */
#pragma once

#include "runtime/executor.h"

/* Lists a started operation. This is the last thing before unlock(), since the thread may take over
 * from here. */
void progress_add(operation *op, bool urgent);

/* After unlock(): makes sure that the thread looks within a tick, or at once if that is urgent. */
void progress_wake(bool urgent);

/* With the lock: one pass over the transports and the listed operations. Returns whether anything
 * moved. Only a caller that holds the mutex can find operations listed. */
bool progress_once(void);

/* Gives the next operation on the channel its turn, and marks this one finished. */
void progress_finish(operation *op);

static inline bool progress_has_turn(const operation *op)
{
    return !op->turn || *op->turn == op->call;
}

void progress_stop(void);
