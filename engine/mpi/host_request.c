#include "mpi/host_request.h"

#include "base/memory.h"
#include "mpi/signatures.h"

#include <limits.h>

/* MPICH 4's persistent gather, scatter and allgather give wrong data from their second start on. */
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION < 50000000
#define RESTARTS_ONLY_LISTS true
#else
#define RESTARTS_ONLY_LISTS false
#endif

static void *own_list(host_request *r, int length, size_t entry_bytes)
{
    return r->lists[r->list_count++] = allocate((size_t)length, entry_bytes);
}

static void free_lists(host_request *r)
{
    while (r->list_count)
        free(r->lists[--r->list_count]);
}

/* How many entries of the side's lists are significant on this rank. */
static int list_length(const arguments *a, const buffer_arguments *b)
{
    int inter, rank, size;
    if (a->comm == MPI_COMM_NULL || b->base == MPI_IN_PLACE)
        return 0;
    PMPI_Comm_test_inter(a->comm, &inter);
    PMPI_Comm_rank(a->comm, &rank);
    if (collective_has_root(a->collective) && a->root != (inter ? MPI_ROOT : rank))
        return 0;
    (inter && a->collective != REDUCE_SCATTER ? PMPI_Comm_remote_size : PMPI_Comm_size)(a->comm,
                                                                                        &size);
    return size;
}

/* Gives the side a list of `length` blocks, which start at `first` and lie `stride` apart. */
static MPI_Count *spell_out(host_request *r, buffer_arguments *b, int length, int64_t first,
                            int64_t stride)
{
    MPI_Count *counts = own_list(r, length, sizeof *counts);
    MPI_Aint *displacements = own_list(r, length, sizeof *displacements);
    for (int i = 0; i < length; i++) {
        counts[i] = b->count;
        displacements[i] = first + i * stride;
    }
    b->counts = counts;
    b->displacements = displacements;
    return counts;
}

/* Not as an allgatherv, in which that host hangs if the ranks' datatypes differ. */
static void allgather_as_alltoallv(host_request *r, arguments *a)
{
    int length = list_length(a, &a->recv), rank = 0;
    bool in_place = length && a->send.base == MPI_IN_PLACE;
    if (in_place) {
        PMPI_Comm_rank(a->comm, &rank);
        a->send = a->recv;
    }
    MPI_Count *send_counts = spell_out(r, &a->send, length, rank * a->send.count, 0);
    MPI_Count *recv_counts = spell_out(r, &a->recv, length, 0, a->recv.count);
    if (in_place && rank < length)
        send_counts[rank] = recv_counts[rank] = 0;
    a->collective = ALLTOALLV;
}

static void use_lists(host_request *r, arguments *a)
{
    if (a->collective == GATHER || a->collective == SCATTER) {
        buffer_arguments *all = a->collective == SCATTER ? &a->send : &a->recv;
        spell_out(r, all, list_length(a, all), 0, all->count);
        a->collective = a->collective == SCATTER ? SCATTERV : GATHERV;
    } else if (a->collective == ALLGATHER) {
        allgather_as_alltoallv(r, a);
    }
}

#if HAVE_LARGE_COUNTS
#define HOST_INIT(Name) PMPI_##Name##_init_c
#define LOAD_COUNT(b) b.count
#define LOAD_COUNTS(b) b.counts
#define LOAD_DISPLACEMENTS(b) b.displacements
#else
#define HOST_INIT(Name) PMPI_##Name##_init
#define LOAD_COUNT(b) narrow(b.count)
#define LOAD_COUNTS(b) (b.counts ? narrow_list(r, a, &b, count_at) : NULL)
#define LOAD_DISPLACEMENTS(b) (b.displacements ? narrow_list(r, a, &b, displacement_at) : NULL)

/* The host refuses a negative count. */
static int narrow(int64_t count)
{
    return count < 0 || count > INT_MAX ? -1 : (int)count;
}

/* NULL, which the host refuses, unless all entries fit. */
static const int *narrow_list(host_request *r, const arguments *a, const buffer_arguments *b,
                              int64_t (*entry_at)(const buffer_arguments *, bool, int))
{
    int length = list_length(a, b), *list = own_list(r, length, sizeof *list);
    for (int i = 0; i < length; i++) {
        list[i] = (int)entry_at(b, true, i);
        if (list[i] != entry_at(b, true, i))
            return NULL;
    }
    return list;
}
#endif

#define LOAD(kind, side) LOAD_##kind(a->side),
#define LOAD_INPUT(b) b.base
#define LOAD_OUTPUT(b) ((void *)(b).base)
#define LOAD_TYPE(b) b.type
#define LOAD_TYPES(b) b.types
#define LOAD_OP(op) op
#define LOAD_ROOT(root) root
#define CASE(id, Name, name, parameters)                                                           \
    case id:                                                                                       \
        return HOST_INIT(Name)(parameters(LOAD) a->comm, MPI_INFO_NULL, &r->handle);

static int call_host(host_request *r, const arguments *a)
{
    switch (a->collective) {
        COLLECTIVES_WITH_DATA(CASE)
    default:
        return PMPI_Barrier_init(a->comm, MPI_INFO_NULL, &r->handle);
    }
}

int host_request_create(host_request *r, const arguments *a)
{
    arguments call = *a;
    if (RESTARTS_ONLY_LISTS)
        use_lists(r, &call);
    int error = call_host(r, &call);
    if (error != MPI_SUCCESS)
        free_lists(r);
    return error;
}

int host_request_free(host_request *r)
{
    int error = PMPI_Request_free(&r->handle);
    free_lists(r);
    return error;
}
