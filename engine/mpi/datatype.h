/* What the engine needs to know of a datatype, found without asking the host again. */
#pragma once

#include "base/numbers.h"
#include "kernels/reduce.h"
#include "mpi/arguments.h"

typedef struct {
    MPI_Datatype handle;
    MPI_Datatype keeper; /* of a held copy: a type made from it */
    int64_t size, extent, true_lb, true_extent;
    bool dense; /* an array of it is its own packed form, from true_lb on */
    bool predefined;
    type_id id;
    /* By op_id: the kernels for the operators that the host allows on it. */
    reduce_function *const *kernels;
} datatype;

enum { PREDEFINED_TYPE_BITS = 9 };

/* Open addressing. Written only at start-up, so all threads read it freely. */
extern const datatype *predefined_types[1 << PREDEFINED_TYPE_BITS];

void datatypes_start(void);
void datatypes_stop(void);

const datatype *datatype_find(MPI_Datatype handle);

/* NULL unless the handle names a committed type. The result lasts until the type is freed. */
static inline const datatype *datatype_of(MPI_Datatype handle)
{
    const datatype *t = predefined_types[HANDLE_HASH(handle, PREDEFINED_TYPE_BITS)];
    return likely(t && t->handle == handle) ? t : datatype_find(handle);
}

/* A copy for an operation in flight. The program may free the type, and the host keeps it alive
 * until datatype_release. */
datatype datatype_hold(const datatype *t);
void datatype_release(datatype *held);
