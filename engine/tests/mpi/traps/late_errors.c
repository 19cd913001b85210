/* A non-blocking duplicate that fails after its call has returned. No host does so on demand, so
 * this file stands in for the host's call. */
#include "traps.h"

#include <dlfcn.h>

enum { FAILURE = MPI_ERR_INTERN, STALE = -1 };
enum { BARRIER_BEFORE, DUPLICATE, MESSAGE_AFTER, REQUEST_COUNT };

static bool duplicates_fail;

static int query_failure(void *state, MPI_Status *status)
{
    (void)state;
    return status->MPI_ERROR = FAILURE;
}

static int free_nothing(void *state)
{
    (void)state;
    return MPI_SUCCESS;
}

static int cancel_nothing(void *state, int complete)
{
    (void)state, (void)complete;
    return MPI_SUCCESS;
}

__attribute__((visibility("default"))) int
PMPI_Comm_idup_with_info(MPI_Comm comm, MPI_Info info, MPI_Comm *made, MPI_Request *request)
{
    typedef int idup_function(MPI_Comm, MPI_Info, MPI_Comm *, MPI_Request *);
    if (!duplicates_fail)
        return ((idup_function *)dlsym(RTLD_NEXT, __func__))(comm, info, made, request);
    *made = MPI_COMM_NULL;
    MPI_Grequest_start(query_failure, free_nothing, cancel_nothing, NULL, request);
    return MPI_Grequest_complete(*request);
}

static bool has_class(int error, int expected)
{
    int class;
    MPI_Error_class(error, &class);
    return class == expected;
}

static void start_all(MPI_Request *requests, MPI_Status *statuses)
{
    static MPI_Comm made;
    IN_ENGINE(1, MPI_Ibarrier(MPI_COMM_WORLD, &requests[BARRIER_BEFORE]));
    CHECK(MPI_Comm_idup_with_info(MPI_COMM_WORLD, MPI_INFO_NULL, &made, &requests[DUPLICATE]) ==
          MPI_SUCCESS);
    MPI_Isend(NULL, 0, MPI_BYTE, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &requests[MESSAGE_AFTER]);
    for (int i = 0; i < REQUEST_COUNT; i++)
        statuses[i].MPI_ERROR = STALE;
}

static void expect_outcome(const MPI_Request *requests, int index, int error)
{
    CHECK(requests[index] == MPI_REQUEST_NULL);
    CHECK(has_class(error, index == DUPLICATE ? FAILURE : MPI_SUCCESS));
}

static void complete_each(bool waits)
{
    MPI_Request requests[REQUEST_COUNT];
    MPI_Status statuses[REQUEST_COUNT];
    start_all(requests, statuses);
    for (int i = 0; i < REQUEST_COUNT; i++) {
        int done = waits, error = waits ? MPI_Wait(&requests[i], statuses) : MPI_SUCCESS;
        while (!done)
            error = MPI_Test(&requests[i], &done, statuses);
        expect_outcome(requests, i, error);
    }
}

static void complete_any(bool waits)
{
    MPI_Request requests[REQUEST_COUNT];
    MPI_Status statuses[REQUEST_COUNT];
    start_all(requests, statuses);
    for (int left = REQUEST_COUNT, index, done = true; left; left -= done) {
        int error = waits ? MPI_Waitany(REQUEST_COUNT, requests, &index, statuses)
                          : MPI_Testany(REQUEST_COUNT, requests, &index, &done, statuses);
        if (done)
            expect_outcome(requests, index, error);
    }
}

static void complete_some(bool waits)
{
    MPI_Request requests[REQUEST_COUNT];
    MPI_Status statuses[REQUEST_COUNT];
    start_all(requests, statuses);
    for (int left = REQUEST_COUNT, indices[REQUEST_COUNT], done; left; left -= done) {
        int error = (waits ? MPI_Waitsome : MPI_Testsome)(REQUEST_COUNT, requests, &done, indices,
                                                          statuses);
        CHECK(error == MPI_SUCCESS || error == MPI_ERR_IN_STATUS);
        for (int i = 0; i < done; i++)
            expect_outcome(requests, indices[i], error ? statuses[i].MPI_ERROR : MPI_SUCCESS);
    }
}

static void complete_all(bool waits)
{
    MPI_Request requests[REQUEST_COUNT];
    MPI_Status statuses[REQUEST_COUNT];
    start_all(requests, statuses);
    int done = waits, error = waits ? MPI_Waitall(REQUEST_COUNT, requests, statuses) : MPI_SUCCESS;
    while (!done)
        error = MPI_Testall(REQUEST_COUNT, requests, &done, statuses);
    CHECK(error == MPI_ERR_IN_STATUS);
    for (int i = 0; i < REQUEST_COUNT; i++)
        expect_outcome(requests, i, statuses[i].MPI_ERROR);

    start_all(requests, statuses);
    MPI_Status *volatile ignored = MPI_STATUSES_IGNORE; /* gcc takes it for an empty array */
    CHECK(MPI_Waitall(REQUEST_COUNT, requests, ignored) == MPI_ERR_IN_STATUS);
}

static void set_handlers(MPI_Errhandler handler)
{
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
}

void late_errors(void)
{
    set_handlers(MPI_ERRORS_RETURN);
    duplicates_fail = true;
    for (int waits = false; waits <= true; waits++) {
        complete_each(waits);
        complete_any(waits);
        complete_some(waits);
        complete_all(waits);
    }
    duplicates_fail = false;
    set_handlers(MPI_ERRORS_ARE_FATAL);
    sum_ranks(MPI_COMM_WORLD);
}
