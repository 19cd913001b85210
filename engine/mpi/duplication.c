#include "mpi/duplication.h"

#include "mpi/host.h"
#include "runtime/operation.h"
#include "runtime/runtime.h"

/* The broadcast goes first: Open MPI starts the duplicate's own collectives whenever it next makes
 * progress, so their order would otherwise differ between ranks. */
int duplication_start(duplication *d, const team *parent, MPI_Info info, MPI_Comm *made)
{
    *d = (duplication){.wish = hint_in_info(info)};
    host_must(PMPI_Ibcast(&d->wish, 1, MPI_INT, 0, parent->comm, &d->agreed), "broadcast a hint");
    int error = PMPI_Comm_idup_with_info(parent->comm, info, made, &d->made);
    if (error == MPI_SUCCESS)
        d->comm = *made;
    else
        host_wait(&d->agreed);
    return error;
}

bool duplication_test(duplication *d)
{
    int made = true, agreed;
    if (!d->error)
        d->error = PMPI_Test(&d->made, &made, MPI_STATUS_IGNORE);
    host_must(PMPI_Test(&d->agreed, &agreed, MPI_STATUS_IGNORE), "broadcast a hint");
    if (made && agreed && !d->error)
        runtime_set_hint(d->comm, d->wish == NO_WISH ? runtime.settings.hint : (hint_id)d->wish);
    return made && agreed;
}

void duplication_wait(duplication *d)
{
    for (idle_state idle = {0}; !duplication_test(d);)
        operation_idle(&idle);
}
