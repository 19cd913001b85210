#include "mpi/entry/fortran.h"
#include "mpi/signatures.h"

#include <pthread.h>

_Static_assert(sizeof(MPI_Fint) == sizeof(int), "arrays of Fortran integers pass as they are");

/* Arrays of datatypes, in C's form. */
typedef struct {
    MPI_Datatype *send, *recv;
} type_lists;

static void end_call(type_lists *types, int error, MPI_Fint *ierror)
{
    free((void *)types->send);
    free((void *)types->recv);
    give_error(ierror, error);
}

/* Open MPI reads the arrays until its request ends, which we do not see. So they are kept until the
 * request's number, an index that the host uses again, is given out anew. `types` gets the arrays
 * that are then free. */
static void keep_for_request(MPI_Fint number, type_lists *types)
{
    static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
    static type_lists *kept;
    static int count, capacity;
    if (!types->recv)
        return;
    pthread_mutex_lock(&guard);
    RESERVE(type_lists, kept, capacity, number + 1);
    while (count <= number)
        kept[count++] = (type_lists){0};
    type_lists earlier = kept[number];
    kept[number] = *types;
    *types = earlier;
    pthread_mutex_unlock(&guard);
}

#ifdef OPEN_MPI
extern int mpi_fortran_in_place_, mpi_fortran_bottom_;

static void *c_buffer(void *buffer)
{
    return buffer == &mpi_fortran_in_place_ ? MPI_IN_PLACE
           : buffer == &mpi_fortran_bottom_ ? MPI_BOTTOM
                                            : buffer;
}

static MPI_Datatype *c_types(const MPI_Fint *types, void *buffer, MPI_Comm comm)
{
    int inter, count;
    if (c_buffer(buffer) == MPI_IN_PLACE || PMPI_Comm_test_inter(comm, &inter) != MPI_SUCCESS)
        return NULL;
    (inter ? PMPI_Comm_remote_size : PMPI_Comm_size)(comm, &count);
    MPI_Datatype *converted = NEW_ARRAY(MPI_Datatype, count);
    for (int i = 0; i < count; i++)
        converted[i] = PMPI_Type_f2c(types[i]);
    return converted;
}
#endif

// clang-format off
#define DECLARE_FORTRAN(kind, side) void *side##_##kind,
#define TO_C(kind, side) C_##kind(side##_##kind, side),
#define C_INPUT(value, side) c_buffer(value)
#define C_OUTPUT(value, side) c_buffer(value)
#define C_COUNT(value, side) *(MPI_Fint *)(value)
#define C_ROOT(value, side) *(MPI_Fint *)(value)
#define C_COUNTS(value, side) value
#define C_DISPLACEMENTS(value, side) value
#define C_TYPE(value, side) PMPI_Type_f2c(*(MPI_Fint *)(value))
#define C_OP(value, side) PMPI_Op_f2c(*(MPI_Fint *)(value))
#define C_TYPES(value, side) (types.side = c_types(value, BUFFER_OF_##side, MPI_Comm_f2c(*comm)))
#define BUFFER_OF_send send_INPUT
#define BUFFER_OF_recv recv_OUTPUT

#define CALL_WITH_REQUEST(function, ...)                                                           \
    {                                                                                              \
        type_lists types = {0};                                                                    \
        MPI_Request made;                                                                          \
        int error = function(__VA_ARGS__, &made);                                                  \
        if (error == MPI_SUCCESS)                                                                  \
            keep_for_request(*request = MPI_Request_c2f(made), &types);                            \
        end_call(&types, error, ierror);                                                           \
    }

#define DEFINE_FORMS(id, Name, name, parameters)                                                   \
    FORTRAN(name, parameters(DECLARE_FORTRAN) const MPI_Fint *comm, MPI_Fint *ierror)              \
    {                                                                                              \
        type_lists types = {0};                                                                    \
        end_call(&types, MPI_##Name(parameters(TO_C) MPI_Comm_f2c(*comm)), ierror);                \
    }                                                                                              \
                                                                                                   \
    FORTRAN(i##name, parameters(DECLARE_FORTRAN) const MPI_Fint *comm, MPI_Fint *request,          \
            MPI_Fint *ierror)                                                                      \
    CALL_WITH_REQUEST(MPI_I##name, parameters(TO_C) MPI_Comm_f2c(*comm))                           \
                                                                                                   \
    FORTRAN(name##_init, parameters(DECLARE_FORTRAN) const MPI_Fint *comm, const MPI_Fint *info,   \
            MPI_Fint *request, MPI_Fint *ierror)                                                   \
    CALL_WITH_REQUEST(MPI_##Name##_init, parameters(TO_C) MPI_Comm_f2c(*comm), MPI_Info_f2c(*info))
// clang-format on

THE_BARRIER(DEFINE_FORMS)
#ifdef OPEN_MPI
COLLECTIVES_WITH_DATA(DEFINE_FORMS)
#endif
