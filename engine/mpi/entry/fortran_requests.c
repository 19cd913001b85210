#include "mpi/entry/fortran.h"

enum { REQUESTS_ON_STACK = 32 };

/* The requests and statuses of one call, in C's form. */
typedef struct {
    int count, status_count;
    MPI_Fint *fortran_requests, *fortran_statuses;
    MPI_Request *requests;
    MPI_Status *statuses; /* as the C call takes them */
    MPI_Request request_room[REQUESTS_ON_STACK];
    MPI_Status status_room[REQUESTS_ON_STACK];
} converted;

static bool is_ignored(const MPI_Fint *status)
{
    return !status || status == MPI_F_STATUS_IGNORE || status == MPI_F_STATUSES_IGNORE ||
           status == (const MPI_Fint *)MPI_F08_STATUS_IGNORE ||
           status == (const MPI_Fint *)MPI_F08_STATUSES_IGNORE;
}

static MPI_Fint *fortran_status(const converted *c, int i)
{
    return c->fortran_statuses + (ptrdiff_t)i * MPI_F_STATUS_SIZE;
}

static void to_c(converted *c, int count, MPI_Fint *requests, int status_count, MPI_Fint *statuses)
{
    c->count = count;
    c->status_count = is_ignored(statuses) ? 0 : status_count;
    c->fortran_requests = requests;
    c->fortran_statuses = statuses;
    c->requests = count > REQUESTS_ON_STACK ? NEW_ARRAY(MPI_Request, count) : c->request_room;
    c->statuses = c->status_count > REQUESTS_ON_STACK ? NEW_ARRAY(MPI_Status, status_count)
                  : c->status_count > 0               ? c->status_room
                                                      : MPI_STATUSES_IGNORE;
    for (int i = 0; i < count; i++)
        c->requests[i] = MPI_Request_f2c(requests[i]);
    for (int i = 0; i < c->status_count; i++)
        PMPI_Status_f2c(fortran_status(c, i), &c->statuses[i]);
}

static void to_fortran(converted *c, int error, MPI_Fint *ierror)
{
    /* The array may be a constant where the call changes nothing. */
    for (int i = 0; i < c->count; i++) {
        MPI_Fint handle = MPI_Request_c2f(c->requests[i]);
        if (c->fortran_requests[i] != handle)
            c->fortran_requests[i] = handle;
    }
    for (int i = 0; i < c->status_count; i++)
        PMPI_Status_c2f(&c->statuses[i], fortran_status(c, i));
    if (c->requests != c->request_room)
        free((void *)c->requests);
    if (c->status_count > REQUESTS_ON_STACK)
        free(c->statuses);
    give_error(ierror, error);
}

/* Fortran counts from 1. */
static int shift_index(int error, MPI_Fint *index)
{
    *index += *index != MPI_UNDEFINED;
    return error;
}

static int shift_indices(int error, const MPI_Fint *done, MPI_Fint *indices)
{
    for (int i = 0; (error == MPI_SUCCESS || error == MPI_ERR_IN_STATUS) && i < *done; i++)
        indices[i]++;
    return error;
}

#define THROUGH_C(count, status_count, statuses, call)                                             \
    {                                                                                              \
        converted c;                                                                               \
        to_c(&c, count, requests, status_count, statuses);                                         \
        to_fortran(&c, call, ierror);                                                              \
    }

// clang-format off
#define ON_ONE(name, function)                                                                     \
    FORTRAN(name, MPI_Fint *requests, MPI_Fint *ierror)                                            \
    THROUGH_C(1, 0, NULL, function(c.requests))

#define TEST_ALL(name, function)                                                                   \
    FORTRAN(name, const MPI_Fint *count, MPI_Fint *requests, MPI_Fint *flag, MPI_Fint *statuses,   \
            MPI_Fint *ierror)                                                                      \
    THROUGH_C(*count, *count, statuses, function(*count, c.requests, flag, c.statuses))

#define TEST_ANY(name, function)                                                                   \
    FORTRAN(name, const MPI_Fint *count, MPI_Fint *requests, MPI_Fint *index, MPI_Fint *flag,      \
            MPI_Fint *status, MPI_Fint *ierror)                                                    \
    THROUGH_C(*count, 1, status,                                                                   \
              shift_index(function(*count, c.requests, index, flag, c.statuses), index))

#define ON_SOME(name, function)                                                                    \
    FORTRAN(name, const MPI_Fint *count, MPI_Fint *requests, MPI_Fint *done, MPI_Fint *indices,    \
            MPI_Fint *statuses, MPI_Fint *ierror)                                                  \
    THROUGH_C(*count, *count, statuses,                                                            \
              shift_indices(function(*count, c.requests, done, indices, c.statuses), done, indices))

ON_ONE(start, MPI_Start)
ON_ONE(request_free, MPI_Request_free)
ON_ONE(cancel, MPI_Cancel)
TEST_ALL(testall, MPI_Testall)
TEST_ANY(testany, MPI_Testany)
ON_SOME(testsome, MPI_Testsome)
ON_SOME(waitsome, MPI_Waitsome)
#if HAVE_STATUS_OF_MANY
TEST_ALL(request_get_status_all, MPI_Request_get_status_all)
TEST_ANY(request_get_status_any, MPI_Request_get_status_any)
ON_SOME(request_get_status_some, MPI_Request_get_status_some)
#endif

FORTRAN(startall, const MPI_Fint *count, MPI_Fint *requests, MPI_Fint *ierror)
THROUGH_C(*count, 0, NULL, MPI_Startall(*count, c.requests))

FORTRAN(wait, MPI_Fint *requests, MPI_Fint *status, MPI_Fint *ierror)
THROUGH_C(1, 1, status, MPI_Wait(c.requests, c.statuses))

FORTRAN(test, MPI_Fint *requests, MPI_Fint *flag, MPI_Fint *status, MPI_Fint *ierror)
THROUGH_C(1, 1, status, MPI_Test(c.requests, flag, c.statuses))

FORTRAN(request_get_status, MPI_Fint *requests, MPI_Fint *flag, MPI_Fint *status, MPI_Fint *ierror)
THROUGH_C(1, 1, status, MPI_Request_get_status(*c.requests, flag, c.statuses))

FORTRAN(waitall, const MPI_Fint *count, MPI_Fint *requests, MPI_Fint *statuses, MPI_Fint *ierror)
THROUGH_C(*count, *count, statuses, MPI_Waitall(*count, c.requests, c.statuses))

FORTRAN(waitany, const MPI_Fint *count, MPI_Fint *requests, MPI_Fint *index, MPI_Fint *status,
        MPI_Fint *ierror)
THROUGH_C(*count, 1, status, shift_index(MPI_Waitany(*count, c.requests, index, c.statuses), index))
// clang-format on
