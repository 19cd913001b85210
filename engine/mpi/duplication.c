#include "mpi/duplication.h"

#include "mpi/host.h"
#include "runtime/operation.h"
#include "runtime/runtime.h"

void duplication_start(duplication *d, const team *parent, MPI_Comm comm, MPI_Request made,
                       hint_wish wish)
{
    *d = (duplication){.made = made, .comm = comm, .wish = wish};
    host_must(PMPI_Ibcast(&d->wish, 1, MPI_INT, 0, parent->comm, &d->agreed), "broadcast a hint");
}

bool duplication_test(duplication *d)
{
    int made, agreed;
    host_must(PMPI_Test(&d->made, &made, MPI_STATUS_IGNORE), "duplicate a communicator");
    host_must(PMPI_Test(&d->agreed, &agreed, MPI_STATUS_IGNORE), "broadcast a hint");
    if (made && agreed)
        runtime_set_hint(d->comm, d->wish == NO_WISH ? runtime.settings.hint : (hint_id)d->wish);
    return made && agreed;
}

void duplication_wait(duplication *d)
{
    for (idle_state idle = {0}; !duplication_test(d);)
        operation_idle(&idle);
}
