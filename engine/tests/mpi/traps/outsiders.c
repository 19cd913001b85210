/* Communicators that are not the engine's to serve. */
#include "traps.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { CALLS_TO_BE_BUSY = 10 };

static void keep_busy(MPI_Comm comm)
{
    for (int i = 0; i < CALLS_TO_BE_BUSY; i++)
        sum_ranks(comm);
}

static void derive_from(MPI_Comm comm, MPI_Group everyone)
{
    MPI_Comm derived[4];
    MPI_Comm_dup(comm, &derived[0]);
    MPI_Comm_split(comm, 0, -rank, &derived[1]);
    MPI_Comm_create(comm, everyone, &derived[2]);
    MPI_Cart_create(derived[1], 1, &size, (int[]){true}, false, &derived[3]);
    for (int i = 0; i < COUNT_OF(derived); i++) {
        IN_ENGINE(0, keep_busy(derived[i]));
        MPI_Comm_free(&derived[i]);
    }
}

/* They may outlive the engine, and so may all that are made from them. */
void sessions(void)
{
    MPI_Session session;
    MPI_Group everyone;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &everyone);
    MPI_Comm_create_from_group(everyone, "traps", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    IN_ENGINE(0, keep_busy(comm));
    derive_from(comm, everyone);
    MPI_Comm_free(&comm);

    MPI_Comm_split(MPI_COMM_WORLD, 0, rank, &comm);
    keep_busy(comm);
    IN_ENGINE(1, sum_ranks(comm));
    MPI_Comm_free(&comm);
    MPI_Group_free(&everyone);
    MPI_Session_finalize(&session);
}

static MPI_Comm spawn_without_setting(void)
{
    char *arguments[] = {
        "-u", "TUTTI_REPRODUCIBLE", "-u", "TUTTI_PROFILE", program_invocation_name, "another_job",
        NULL};
    MPI_Comm children;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    if (MPI_Comm_spawn("env", arguments, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &children,
                       MPI_ERRCODES_IGNORE) != MPI_SUCCESS) {
        /* A launcher reports the status of whichever rank it sees end first, so a file says it. */
        CHECK(creat("cannot-spawn", S_IRUSR | S_IWUSR) >= 0);
        _exit(EXIT_FAILURE);
    }
    return children;
}

/* Under TUTTI_REPRODUCIBLE, which the job that is spawned here lacks. */
void another_job(void)
{
    MPI_Comm other, both;
    MPI_Comm_get_parent(&other);
    bool spawned = other != MPI_COMM_NULL;
    CHECK(runtime.settings.reproducible == !spawned);
    if (!spawned)
        other = spawn_without_setting();
    MPI_Intercomm_merge(other, spawned, &both);
    int ranks, one = 1, sums[2] = {0};
    MPI_Request request;
    MPI_Comm_size(both, &ranks);
    IN_ENGINE(0, MPI_Iallreduce(&one, &sums[0], 1, MPI_INT, MPI_SUM, both, &request),
              MPI_Wait(&request, MPI_STATUS_IGNORE),
              MPI_Allreduce(&one, &sums[1], 1, MPI_INT, MPI_SUM, both));
    CHECK(ranks > size && sums[0] == ranks && sums[1] == ranks);
    MPI_Comm_free(&both);
    MPI_Comm_disconnect(&other);
}
