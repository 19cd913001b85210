#include "mpi/hint.h"

#include "base/log.h"
#include "mpi/host.h"
#include "runtime/runtime.h"

#include <string.h>

#define HINT_KEY "tutti_hint"

hint_wish hint_in_info(MPI_Info info)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    char value[MPI_MAX_INFO_VAL + 1];
    int found, room = sizeof value;
    if (!runtime.running || info == MPI_INFO_NULL ||
        PMPI_Info_get_string(info, HINT_KEY, &room, value, &found) != MPI_SUCCESS || !found)
        return NO_WISH;
    for (int hint = 0; hint < HINT_COUNT; hint++) {
        if (!strcmp(value, hint_names[hint]))
            return hint;
    }
    if (!atomic_flag_test_and_set(&warned))
        log_warn("ignoring the info key " HINT_KEY "=%s: use none, latency, overlap_cpu or "
                 "overlap_gpu",
                 value);
    return NO_WISH;
}

bool hint_can_be_agreed(team *t)
{
    return !t->host_reason && team_layout(t);
}

static void broadcast(hint_wish *wish, MPI_Comm comm)
{
#ifdef OPEN_MPI
    /* A non-blocking one could be matched with those of an MPI_Comm_idup that is in flight. */
    host_must(PMPI_Bcast(wish, 1, MPI_INT, 0, comm), "broadcast a hint");
#else
    /* MPICH's blocking one would spin where ranks outnumber cores. */
    MPI_Request request;
    host_must(PMPI_Ibcast(wish, 1, MPI_INT, 0, comm, &request), "broadcast a hint");
    host_wait(&request);
#endif
}

hint_id hint_agree(team *t, hint_wish wish, hint_id otherwise)
{
    if (!hint_can_be_agreed(t))
        return otherwise;
    if (t->size > 1)
        broadcast(&wish, t->comm);
    return wish == NO_WISH ? otherwise : (hint_id)wish;
}
