#include "mpi/entry/fortran.h"

#include <string.h>

FORTRAN(init, MPI_Fint *ierror)
{
    give_error(ierror, MPI_Init(NULL, NULL));
}

FORTRAN(init_thread, const MPI_Fint *required, MPI_Fint *provided, MPI_Fint *ierror)
{
    give_error(ierror, MPI_Init_thread(NULL, NULL, *required, provided));
}

FORTRAN(comm_set_info, const MPI_Fint *comm, const MPI_Fint *info, MPI_Fint *ierror)
{
    give_error(ierror, MPI_Comm_set_info(MPI_Comm_f2c(*comm), MPI_Info_f2c(*info)));
}

FORTRAN(comm_dup, const MPI_Fint *comm, MPI_Fint *duplicate, MPI_Fint *ierror)
{
    MPI_Comm made = MPI_COMM_NULL;
    give_error(ierror, MPI_Comm_dup(MPI_Comm_f2c(*comm), &made));
    *duplicate = MPI_Comm_c2f(made);
}

FORTRAN(comm_idup, const MPI_Fint *comm, MPI_Fint *duplicate, MPI_Fint *request, MPI_Fint *ierror)
{
    MPI_Comm made = MPI_COMM_NULL;
    MPI_Request started = MPI_REQUEST_NULL;
    give_error(ierror, MPI_Comm_idup(MPI_Comm_f2c(*comm), &made, &started));
    *duplicate = MPI_Comm_c2f(made);
    *request = MPI_Request_c2f(started);
}

FORTRAN(comm_dup_with_info, const MPI_Fint *comm, const MPI_Fint *info, MPI_Fint *duplicate,
        MPI_Fint *ierror)
{
    MPI_Comm made = MPI_COMM_NULL;
    give_error(ierror, MPI_Comm_dup_with_info(MPI_Comm_f2c(*comm), MPI_Info_f2c(*info), &made));
    *duplicate = MPI_Comm_c2f(made);
}

FORTRAN(comm_idup_with_info, const MPI_Fint *comm, const MPI_Fint *info, MPI_Fint *duplicate,
        MPI_Fint *request, MPI_Fint *ierror)
{
    MPI_Comm made = MPI_COMM_NULL;
    MPI_Request started = MPI_REQUEST_NULL;
    give_error(ierror,
               MPI_Comm_idup_with_info(MPI_Comm_f2c(*comm), MPI_Info_f2c(*info), &made, &started));
    *duplicate = MPI_Comm_c2f(made);
    *request = MPI_Request_c2f(started);
}

static void end_communicator(MPI_Fint *comm, int (*call)(MPI_Comm *), MPI_Fint *ierror)
{
    MPI_Comm handle = MPI_Comm_f2c(*comm);
    give_error(ierror, call(&handle));
    *comm = MPI_Comm_c2f(handle);
}

FORTRAN(comm_free, MPI_Fint *comm, MPI_Fint *ierror)
{
    end_communicator(comm, MPI_Comm_free, ierror);
}

FORTRAN(comm_disconnect, MPI_Fint *comm, MPI_Fint *ierror)
{
    end_communicator(comm, MPI_Comm_disconnect, ierror);
}

FORTRAN(op_free, MPI_Fint *op, MPI_Fint *ierror)
{
    MPI_Op handle = MPI_Op_f2c(*op);
    give_error(ierror, MPI_Op_free(&handle));
    *op = MPI_Op_c2f(handle);
}

#ifdef MPI_SESSION_NULL
/* The tag's length follows the declared arguments. Blanks around it do not count. */
FORTRAN(comm_create_from_group, const MPI_Fint *members, const char *tag, const MPI_Fint *info,
        const MPI_Fint *handler, MPI_Fint *comm, MPI_Fint *ierror, int tag_length)
{
    while (tag_length > 0 && tag[tag_length - 1] == ' ')
        tag_length--;
    char *text = format_text("%.*s", tag_length, tag);
    MPI_Comm made = MPI_COMM_NULL;
    give_error(ierror, MPI_Comm_create_from_group(MPI_Group_f2c(*members), text + strspn(text, " "),
                                                  MPI_Info_f2c(*info), MPI_Errhandler_f2c(*handler),
                                                  &made));
    *comm = MPI_Comm_c2f(made);
    free(text);
}
#endif
