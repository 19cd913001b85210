/* Reduction operators: which one a handle names, and how long the program's own must live. */
#pragma once

#include "mpi/datatype.h"

static inline MPI_Op operator_handle(op_id op)
{
    static const MPI_Op handles[OP_USER] = {
        [OP_SUM] = MPI_SUM,   [OP_PROD] = MPI_PROD,     [OP_MIN] = MPI_MIN,
        [OP_MAX] = MPI_MAX,   [OP_LAND] = MPI_LAND,     [OP_LOR] = MPI_LOR,
        [OP_LXOR] = MPI_LXOR, [OP_BAND] = MPI_BAND,     [OP_BOR] = MPI_BOR,
        [OP_BXOR] = MPI_BXOR, [OP_MINLOC] = MPI_MINLOC, [OP_MAXLOC] = MPI_MAXLOC};
    return handles[op];
}

/* OP_USER for any handle that is not predefined, valid or not. */
static inline op_id operator_of(MPI_Op handle)
{
    op_id op = OP_SUM;
    while (op < OP_USER && operator_handle(op) != handle)
        op++;
    return op;
}

/* For a pair that has no kernel: whether the host can reduce it, and if so whether operands must
 * stay in rank order. */
bool operator_is_valid(MPI_Op handle, const datatype *type, bool *ordered);

void operator_hold(MPI_Op handle);
void operator_release(MPI_Op handle);

/* If the operator is held, returns true and frees it at its last release. */
bool operator_free_later(MPI_Op handle);
