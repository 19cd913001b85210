/* The calls on communicators and operators that the engine has to see. */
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

/* The program's copy callbacks may make calls on the parent, before ours on some ranks and after it
 * on others. If that set the parent up, only some would find the duplicate ready. */
static team *begin_duplicate(MPI_Comm parent)
{
    team *t = team_of(parent);
    if (t)
        t->being_duplicated = true;
    return t;
}

static int end_duplicate(team *parent, int error)
{
    if (parent)
        parent->being_duplicated = false;
    return error;
}

EXPORTED int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *duplicate)
{
    team *parent = begin_duplicate(comm);
    return end_duplicate(parent, PMPI_Comm_dup(comm, duplicate));
}

EXPORTED int MPI_Comm_idup(MPI_Comm comm, MPI_Comm *duplicate, MPI_Request *request)
{
    team *parent = begin_duplicate(comm);
    return end_duplicate(parent, PMPI_Comm_idup(comm, duplicate, request));
}

/* The new hints replace the parent's. */
EXPORTED int MPI_Comm_dup_with_info(MPI_Comm comm, MPI_Info info, MPI_Comm *duplicate)
{
    team *parent = begin_duplicate(comm);
    int error = end_duplicate(parent, PMPI_Comm_dup_with_info(comm, info, duplicate));
    team *t = error == MPI_SUCCESS ? team_of(*duplicate) : NULL;
    if (t)
        runtime_set_hint(*duplicate, hint_agree(t, hint_in_info(info), runtime.settings.hint));
    return error;
}

EXPORTED int MPI_Comm_idup_with_info(MPI_Comm comm, MPI_Info info, MPI_Comm *duplicate,
                                     MPI_Request *request)
{
    team *t = begin_duplicate(comm);
    if (!t || !duplicate || !request || !hint_can_be_agreed(t))
        return end_duplicate(t, PMPI_Comm_idup_with_info(comm, info, duplicate, request));
    engine_request *r = request_take();
    int error = end_duplicate(t, task_start_duplication(&r->task, t, info, duplicate));
    if (error != MPI_SUCCESS) {
        request_give_back(r);
        return error;
    }
    *request = request_hand_out(r, comm, false);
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
