/* The calls on communicators and operators that the engine has to see. */
#include "mpi/entry/abi.h"
#include "mpi/entry/handles.h"
#include "mpi/hint.h"
#include "mpi/operator.h"
#include "runtime/runtime.h"

EXPORTED int MPI_Comm_set_info(MPI_Comm comm, MPI_Info info)
{
    int error = PMPI_Comm_set_info(comm, info);
    team *t = error == MPI_SUCCESS ? team_of(comm) : NULL;
    if (t)
        runtime_set_hint(comm, hint_agree(t, hint_in_info(info), t->hint));
    return error;
}

/* The new hints replace the parent's. */
EXPORTED int MPI_Comm_dup_with_info(MPI_Comm comm, MPI_Info info, MPI_Comm *duplicate)
{
    int error = PMPI_Comm_dup_with_info(comm, info, duplicate);
    team *t = error == MPI_SUCCESS ? team_of(*duplicate) : NULL;
    if (t)
        runtime_set_hint(*duplicate, hint_agree(t, hint_in_info(info), runtime.settings.hint));
    return error;
}

EXPORTED int MPI_Comm_idup_with_info(MPI_Comm comm, MPI_Info info, MPI_Comm *duplicate,
                                     MPI_Request *request)
{
    int error = PMPI_Comm_idup_with_info(comm, info, duplicate, request);
    team *t = error == MPI_SUCCESS ? team_of(comm) : NULL;
    if (!t || !hint_can_be_agreed(t))
        return error;
    engine_request *r = request_take();
    task_start_duplication(&r->task, t, *duplicate, *request, hint_in_info(info));
    r->comm = comm;
    r->persistent = false;
    r->active = true;
    *request = r->handle;
    return MPI_SUCCESS;
}

EXPORTED int MPI_Comm_free(MPI_Comm *comm)
{
    return team_end_communicator(comm, PMPI_Comm_free);
}

EXPORTED int MPI_Comm_disconnect(MPI_Comm *comm)
{
    return team_end_communicator(comm, PMPI_Comm_disconnect);
}

EXPORTED int MPI_Op_free(MPI_Op *op)
{
    if (!op || !operator_free_later(*op))
        return PMPI_Op_free(op);
    *op = MPI_OP_NULL;
    return MPI_SUCCESS;
}

#ifdef MPI_SESSION_NULL
EXPORTED int MPI_Session_init(MPI_Info info, MPI_Errhandler handler, MPI_Session *session)
{
    require_own_abi();
    int error = PMPI_Session_init(info, handler, session);
    if (error == MPI_SUCCESS)
        teams_count_sessions(+1);
    return error;
}

EXPORTED int MPI_Session_finalize(MPI_Session *session)
{
    int error = PMPI_Session_finalize(session);
    if (error == MPI_SUCCESS)
        teams_count_sessions(-1);
    return error;
}

/* A session may outlive MPI_Finalize, and with it the engine. */
EXPORTED int MPI_Comm_create_from_group(MPI_Group members, const char *tag, MPI_Info info,
                                        MPI_Errhandler handler, MPI_Comm *comm)
{
    int error = PMPI_Comm_create_from_group(members, tag, info, handler, comm);
    team *t = error == MPI_SUCCESS ? team_of(*comm) : NULL;
    if (t)
        t->host_reason = "the communicator comes from a session";
    return error;
}
#endif
