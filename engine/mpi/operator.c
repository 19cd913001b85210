#include "mpi/operator.h"

#include "base/memory.h"
#include "mpi/host.h"

#include <pthread.h>

typedef struct held_operator {
    MPI_Op handle;
    int holders;
    bool freed;
    struct held_operator *next;
} held_operator;

static held_operator *held;
static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;

bool operator_is_valid(MPI_Op handle, const datatype *type, bool *ordered)
{
    int commutative = true;
    bool valid = handle != MPI_REPLACE && handle != MPI_NO_OP &&
                 host_accepts_reduction(handle, type->handle) &&
                 PMPI_Op_commutative(handle, &commutative) == MPI_SUCCESS;
    *ordered = !commutative;
    return valid;
}

static held_operator **entry_of(MPI_Op handle)
{
    held_operator **at = &held;
    while (*at && (*at)->handle != handle)
        at = &(*at)->next;
    return at;
}

void operator_hold(MPI_Op handle)
{
    if (operator_of(handle) != OP_USER)
        return;
    pthread_mutex_lock(&guard);
    held_operator **at = entry_of(handle);
    if (!*at) {
        *at = NEW(held_operator);
        (*at)->handle = handle;
    }
    (*at)->holders++;
    pthread_mutex_unlock(&guard);
}

void operator_release(MPI_Op handle)
{
    if (operator_of(handle) != OP_USER)
        return;
    pthread_mutex_lock(&guard);
    held_operator **at = entry_of(handle), *entry = *at;
    bool last = entry && --entry->holders == 0;
    if (last)
        *at = entry->next;
    pthread_mutex_unlock(&guard);
    if (!last)
        return;
    if (entry->freed)
        PMPI_Op_free(&handle);
    free(entry);
}

bool operator_free_later(MPI_Op handle)
{
    if (operator_of(handle) != OP_USER)
        return false;
    pthread_mutex_lock(&guard);
    held_operator *entry = *entry_of(handle);
    if (entry)
        entry->freed = true;
    pthread_mutex_unlock(&guard);
    return entry;
}
