/* tutti.h. A request is a task of the engine, or else a persistent request of the host. */
#include "tutti.h"

#include "base/memory.h"
#include "mpi/lifetime.h"
#include "mpi/serve.h"
#include "mpi/signatures.h"

#include <limits.h>

enum { KNOWN_FLAGS = TUTTI_FLAG_ENGINE_ONLY };

struct tutti_operation {
    task task;
    const char *host_reason;
    MPI_Request host_request;
    bool active;
    /* For a host without large counts. */
    int *narrowed[LIST_ENTRIES_PER_RANK];
    int narrowed_count;
};

const char *tutti_version(void)
{
    return TUTTI_VERSION;
}

int tutti_initialize(void)
{
    int initialized, finalized;
    PMPI_Initialized(&initialized);
    PMPI_Finalized(&finalized);
    if (!initialized || finalized) {
        log_error("tutti_initialize belongs between MPI_Init and MPI_Finalize");
        return MPI_ERR_OTHER;
    }
    engine_start(NULL);
    return MPI_SUCCESS;
}

static void discard(tutti_request *request)
{
    for (int i = 0; i < (*request)->narrowed_count; i++)
        free((*request)->narrowed[i]);
    free(*request);
    *request = NULL;
}

static hint_wish wish_of(tutti_hint hint)
{
    static const hint_wish wishes[] = {[TUTTI_HINT_INHERIT] = NO_WISH,
                                       [TUTTI_HINT_NONE] = HINT_NONE,
                                       [TUTTI_HINT_LATENCY] = HINT_LATENCY,
                                       [TUTTI_HINT_OVERLAP_CPU] = HINT_OVERLAP_CPU,
                                       [TUTTI_HINT_OVERLAP_GPU] = HINT_OVERLAP_GPU};
    return (unsigned)hint < (unsigned)COUNT_OF(wishes) ? wishes[hint] : NO_WISH;
}

/* Leaves a request in *request, unless it returns an error. */
static int begin(const arguments *a, const tutti_options *options, tutti_request *request,
                 handover *h)
{
    static const tutti_options defaults = TUTTI_OPTIONS_INIT;
    if (!options)
        options = &defaults;
    if (request)
        *request = NULL;
    /* These are the fields of the first version, which every caller has. */
    if (!request || options->size < offsetof(tutti_options, hint) + sizeof options->hint ||
        options->flags & ~(unsigned)KNOWN_FLAGS)
        return host_raise(a->comm, MPI_ERR_ARG);
    *request = NEW(struct tutti_operation);
    int result = serve_later(a, FORM_PERSISTENT, wish_of(options->hint), &(*request)->task, h);
    if (result == TO_HOST && options->flags & TUTTI_FLAG_ENGINE_ONLY)
        result = MPI_ERR_UNSUPPORTED_OPERATION;
    if (result == TO_HOST)
        (*request)->host_reason = h->reason;
    else if (result != MPI_SUCCESS)
        discard(request);
    return result;
}

static int end_handover(const handover *h, int error, tutti_request *request)
{
    if (error != MPI_SUCCESS)
        discard(request);
    return handover_end(h, error);
}

#if HAVE_LARGE_COUNTS
#define HOST_INIT(Name) PMPI_##Name##_init_c
#define FOR_HOST PASS
#else
#define HOST_INIT(Name) PMPI_##Name##_init
#define FOR_HOST(kind, side) FOR_HOST_##kind(side##_##kind, side),
#define FOR_HOST_INPUT(value, side) value
#define FOR_HOST_OUTPUT(value, side) value
#define FOR_HOST_TYPE(value, side) value
#define FOR_HOST_TYPES(value, side) value
#define FOR_HOST_OP(value, side) value
#define FOR_HOST_ROOT(value, side) value
#define FOR_HOST_COUNT(value, side) narrow(value)
#define FOR_HOST_COUNTS(value, side) narrow_list(*request, &a, &a.side, count_at)
#define FOR_HOST_DISPLACEMENTS(value, side) narrow_list(*request, &a, &a.side, displacement_at)

/* The host refuses a negative count. */
static int narrow(int64_t count)
{
    return count < 0 || count > INT_MAX ? -1 : (int)count;
}

/* How many entries of the side's lists are significant on this rank. */
static int list_length(const arguments *a, const buffer_arguments *b)
{
    int inter, rank, size;
    if (a->comm == MPI_COMM_NULL || !b->counts || b->base == MPI_IN_PLACE)
        return 0;
    PMPI_Comm_test_inter(a->comm, &inter);
    PMPI_Comm_rank(a->comm, &rank);
    if (collective_has_root(a->collective) && a->root != (inter ? MPI_ROOT : rank))
        return 0;
    if (inter && a->collective != REDUCE_SCATTER)
        PMPI_Comm_remote_size(a->comm, &size);
    else
        PMPI_Comm_size(a->comm, &size);
    return size;
}

/* NULL, which the host refuses where it matters, unless all entries fit. */
static const int *narrow_list(tutti_request request, const arguments *a, const buffer_arguments *b,
                              int64_t (*entry_at)(const buffer_arguments *, bool, int))
{
    int length = entry_at == count_at || b->displacements ? list_length(a, b) : 0;
    if (!length)
        return NULL;
    int *list = request->narrowed[request->narrowed_count++] = NEW_ARRAY(int, length);
    for (int i = 0; i < length; i++) {
        list[i] = (int)entry_at(b, true, i);
        if (list[i] != entry_at(b, true, i))
            return NULL;
    }
    return list;
}
#endif

#define DEFINE_INIT_WITH(host_init, id, name, parameters)                                          \
    int tutti_##name##_init(parameters(DECLARE_WIDE) MPI_Comm comm, const tutti_options *options,  \
                            tutti_request *request)                                                \
    {                                                                                              \
        const arguments a = ARGUMENTS(id, parameters, WIDE);                                       \
        handover h;                                                                                \
        int result = begin(&a, options, request, &h);                                              \
        if (result != TO_HOST)                                                                     \
            return result;                                                                         \
        result = host_init(parameters(FOR_HOST) comm, MPI_INFO_NULL, &(*request)->host_request);   \
        return end_handover(&h, result, request);                                                  \
    }
#define DEFINE_INIT(id, Name, name, parameters)                                                    \
    DEFINE_INIT_WITH(HOST_INIT(Name), id, name, parameters)

DEFINE_INIT_WITH(PMPI_Barrier_init, BARRIER, barrier, LIKE_BARRIER)
COLLECTIVES_WITH_DATA(DEFINE_INIT)

int tutti_start(tutti_request request)
{
    if (!request || request->active)
        return MPI_ERR_REQUEST;
    request->active = true;
    if (request->host_reason)
        return PMPI_Start(&request->host_request);
    task_start(&request->task);
    return MPI_SUCCESS;
}

int tutti_test(tutti_request request, int *complete)
{
    if (!request || !complete)
        return request ? MPI_ERR_ARG : MPI_ERR_REQUEST;
    int error = MPI_SUCCESS;
    *complete = true;
    if (request->active && request->host_reason)
        error = PMPI_Test(&request->host_request, complete, MPI_STATUS_IGNORE);
    else if (request->active)
        *complete = task_test(&request->task);
    request->active = !*complete;
    return error;
}

int tutti_wait(tutti_request request)
{
    if (!request)
        return MPI_ERR_REQUEST;
    if (!request->active)
        return MPI_SUCCESS;
    request->active = false;
    if (request->host_reason)
        return PMPI_Wait(&request->host_request, MPI_STATUS_IGNORE);
    task_wait(&request->task);
    return MPI_SUCCESS;
}

int tutti_free(tutti_request *request)
{
    if (!request || !*request || (*request)->active)
        return MPI_ERR_REQUEST;
    int error = MPI_SUCCESS;
    if ((*request)->host_reason)
        error = PMPI_Request_free(&(*request)->host_request);
    else
        task_destroy(&(*request)->task);
    discard(request);
    return error;
}

const char *tutti_host_reason(tutti_request request)
{
    return request ? request->host_reason : NULL;
}
