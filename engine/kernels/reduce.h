/* Element-wise reduction. */
#pragma once

#include "base/words.h"
#include "kernels/cpu.h"

#include <stddef.h>

/* target = left op right over `bytes` packed bytes, a whole number of elements at any alignment.
 * The target may be either operand. */
typedef void reduce_function(void *target, const void *left, const void *right, size_t bytes,
                             const void *context);

typedef struct {
    reduce_function *apply;
    const void *context;
    bool calls_mpi; /* as a user's operator does: only a thread that may call MPI applies it */
} reducer;

/* The best kernel for this CPU, or NULL where the pair has none. All variants give the same bits,
 * and take no context. */
reduce_function *reduce_kernel(op_id op, type_id type);
reduce_function *reduce_kernel_for(op_id op, type_id type, instruction_set isa);

/* The packed size; 0 for TYPE_OTHER. */
size_t type_bytes(type_id type);
