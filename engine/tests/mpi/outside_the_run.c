/* Calls that come before the engine starts, after it has stopped, or where it sees no free.
 * mpi-outside CASE, on two ranks. As mpi-outside-api it has libtutti.so and not the drop-in. */
#include "tutti.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RANKS = 2 };

static tutti_request kept;

static void expect(int condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "failed: %s\n", what);
        _Exit(EXIT_FAILURE);
    }
}

static int count_ranks(MPI_Comm comm)
{
    int one = 1, count = 0;
    tutti_request request;
    tutti_allreduce_init(&one, &count, 1, MPI_INT, MPI_SUM, comm, NULL, &request);
    expect(!tutti_host_reason(request), "the engine takes the request");
    tutti_start(request);
    tutti_wait(request);
    tutti_free(&request);
    return count;
}

static int count_when_deleted(MPI_Comm comm, int key, void *value, void *state)
{
    (void)key, (void)value, (void)state;
    expect(count_ranks(comm) == 1, "a rank is alone on its own communicator");
    return MPI_SUCCESS;
}

static int use_kept_request(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    expect(tutti_start(kept) == MPI_ERR_OTHER, "a late start is refused");
    expect(tutti_free(&kept) == MPI_SUCCESS, "a late free succeeds");
    return MPI_SUCCESS;
}

static void on_delete(MPI_Comm comm, MPI_Comm_delete_attr_function *callback)
{
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, callback, &key, NULL);
    MPI_Comm_set_attr(comm, key, NULL);
    MPI_Comm_free_keyval(&key);
}

static void unseen_free(void)
{
    int rank;
    MPI_Comm comm;
    MPI_Init(NULL, NULL);
    on_delete(MPI_COMM_SELF, use_kept_request); /* the older callback runs after the engine's */
    tutti_initialize();
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, rank, 0, &comm);
    on_delete(comm, count_when_deleted);
    count_ranks(comm);
    MPI_Comm_free(&comm);
    MPI_Comm_split(MPI_COMM_WORLD, 0, rank, &comm);
    expect(count_ranks(comm) == RANKS, "the handle's new communicator has both ranks");
    MPI_Comm_free(&comm);
    tutti_barrier_init(MPI_COMM_WORLD, NULL, &kept);
    MPI_Finalize();
    expect(!kept, "the callback ran");
}

static void early_session(void)
{
    MPI_Session session;
    MPI_Group everyone;
    MPI_Comm early, split;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &everyone);
    MPI_Comm_create_from_group(everyone, "early", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &early);
    MPI_Init(NULL, NULL);
    tutti_barrier_init(early, NULL, &kept);
    expect(tutti_host_reason(kept) != NULL, "the session's communicator stays with the host");
    tutti_free(&kept);
    MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &split);
    expect(count_ranks(split) == RANKS, "the world's descendants do not");
    MPI_Comm_free(&split);
    MPI_Comm_free(&early);
    MPI_Group_free(&everyone);
    MPI_Finalize();
    MPI_Session_finalize(&session);
}

static void late_start(void)
{
    MPI_Request request;
    MPI_Init(NULL, NULL);
    MPI_Barrier_init(MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    MPI_Finalize();
    MPI_Start(&request);
}

int main(int argc, char **argv)
{
    expect(argc == 2, "one case is named");
    if (!strcmp(argv[1], "unseen-free"))
        unseen_free();
    else if (!strcmp(argv[1], "early-session"))
        early_session();
    else
        late_start();
    return 0;
}
