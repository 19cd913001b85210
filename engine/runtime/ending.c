#include "runtime/ending.h"

#include <stdio.h>
#include <string.h>

/* The mark ends the communicator's name: nothing else of it outlasts its attributes. */
static const char MARK[] = " (freed; tutti)";

typedef struct ending {
    MPI_Comm comm;
    const struct ending *outer;
} ending;

static _Thread_local const ending *endings;

int ending_run(MPI_Comm *comm, int (*host_call)(MPI_Comm *))
{
    ending here = {*comm, endings};
    endings = &here;
    int error = host_call(comm);
    endings = here.outer;
    return error;
}

bool ending_is_running(MPI_Comm comm)
{
    const ending *e = endings;
    while (e && e->comm != comm)
        e = e->outer;
    return e;
}

void ending_mark(MPI_Comm comm)
{
    char name[MPI_MAX_OBJECT_NAME], marked[MPI_MAX_OBJECT_NAME];
    int length;
    PMPI_Comm_get_name(comm, name, &length);
    snprintf(marked, sizeof marked, "%.*s%s", (int)(sizeof marked - sizeof MARK), name, MARK);
    PMPI_Comm_set_name(comm, marked);
}

bool ending_is_marked(MPI_Comm comm)
{
    char name[MPI_MAX_OBJECT_NAME];
    int length;
    PMPI_Comm_get_name(comm, name, &length);
    return length && strstr(name, MARK);
}
