/* The engine's requests among the host's, in every call that takes requests. */
#include "traps.h"

enum { OUR_ONCE, HOST_RECEIVE, NULL_REQUEST, OUR_PERSISTENT, OUR_INACTIVE, HOST_SEND, MIXED };
enum { ACTIVE = 4, TAG = 5 };

typedef struct {
    MPI_Request requests[MIXED];
    MPI_Status statuses[MIXED];
    int sum, largest, received;
} mix;

static int left_rank(void)
{
    return (rank + size - 1) % size;
}

static void begin(mix *m)
{
    MPI_Request *r = m->requests;
    m->sum = m->largest = rank + 1;
    r[NULL_REQUEST] = MPI_REQUEST_NULL;
    MPI_Barrier_init(MPI_COMM_WORLD, MPI_INFO_NULL, &r[OUR_INACTIVE]);
    MPI_Allreduce_init(MPI_IN_PLACE, &m->largest, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD,
                       MPI_INFO_NULL, &r[OUR_PERSISTENT]);
    MPI_Send_init(&rank, 1, MPI_INT, (rank + 1) % size, TAG, MPI_COMM_WORLD, &r[HOST_SEND]);
    MPI_Irecv(&m->received, 1, MPI_INT, left_rank(), TAG, MPI_COMM_WORLD, &r[HOST_RECEIVE]);
    IN_ENGINE(1, MPI_Iallreduce(MPI_IN_PLACE, &m->sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD,
                                &r[OUR_ONCE]));
    IN_ENGINE(1, MPI_Startall(2, (MPI_Request[]){r[OUR_PERSISTENT], r[HOST_SEND]}));
}

static void check_results(const mix *m)
{
    CHECK(m->sum == triangle() && m->largest == size && m->received == left_rank());
    CHECK(m->statuses[HOST_RECEIVE].MPI_SOURCE == left_rank() &&
          m->statuses[HOST_RECEIVE].MPI_TAG == TAG);
}

static void end(mix *m)
{
    MPI_Request *r = m->requests;
    check_results(m);
    CHECK(r[OUR_ONCE] == MPI_REQUEST_NULL && r[HOST_RECEIVE] == MPI_REQUEST_NULL);
    int cancelled;
    MPI_Test_cancelled(&m->statuses[OUR_ONCE], &cancelled);
    CHECK(!cancelled);
    for (int i = OUR_PERSISTENT; i < MIXED; i++)
        CHECK(MPI_Request_free(&r[i]) == MPI_SUCCESS && r[i] == MPI_REQUEST_NULL);
}

static void one_by_one(mix *m, bool wait)
{
    for (int i = 0; i < MIXED; i++) {
        for (int done = wait; !done;)
            MPI_Test(&m->requests[i], &done, &m->statuses[i]);
        if (wait)
            MPI_Wait(&m->requests[i], &m->statuses[i]);
    }
}

static void all(mix *m, bool wait)
{
    if (wait)
        MPI_Waitall(MIXED, m->requests, m->statuses);
    for (int done = wait; !done;) {
        MPI_Testall(MIXED, m->requests, &done, m->statuses);
        CHECK(done || m->requests[OUR_ONCE] != MPI_REQUEST_NULL);
    }
}

static void any(mix *m, bool wait)
{
    int seen = 0;
    for (int index = 0, done = true; !done || index != MPI_UNDEFINED;) {
        MPI_Status status;
        if (wait)
            MPI_Waitany(MIXED, m->requests, &index, &status);
        else
            MPI_Testany(MIXED, m->requests, &index, &done, &status);
        if (index != MPI_UNDEFINED)
            m->statuses[index] = status, seen++;
    }
    CHECK(seen == ACTIVE);
}

/* Returns how many it completed. */
static int complete_some(mix *m, bool wait)
{
    int seen = 0;
    for (int done = 0, indices[MIXED]; done != MPI_UNDEFINED;) {
        MPI_Status statuses[MIXED];
        (wait ? MPI_Waitsome : MPI_Testsome)(MIXED, m->requests, &done, indices, statuses);
        CHECK(done || !wait);
        for (int i = 0; i < done; i++, seen++)
            m->statuses[indices[i]] = statuses[i];
    }
    return seen;
}

static void some(mix *m, bool wait)
{
    CHECK(complete_some(m, wait) == ACTIVE);
}

/* The result is there as soon as the status says so, and the request stays. */
static void looking_first(mix *m, bool wait)
{
    /* MPICH 5.0.2 loses track of its own persistent request once it has been looked at. */
    MPI_Wait(&m->requests[HOST_SEND], MPI_STATUS_IGNORE);
    for (int i = 0; i < MIXED; i++) {
        for (int done = false; !done;)
            MPI_Request_get_status(m->requests[i], &done, &m->statuses[i]);
    }
    check_results(m);
#if MPI_VERSION > 4 || (MPI_VERSION == 4 && MPI_SUBVERSION >= 1)
    int done, index, indices[MIXED];
    MPI_Request_get_status_some(MIXED, m->requests, &done, indices, m->statuses);
    CHECK(done == ACTIVE - 1);
    MPI_Request_get_status_any(1, m->requests, &index, &done, m->statuses);
    CHECK(done && index == OUR_ONCE);
    MPI_Request_get_status_all(MIXED, m->requests, &done, m->statuses);
    CHECK(done);
#endif
    CHECK(complete_some(m, wait) == ACTIVE - 1);
}

/* Rank 0's barrier cannot end before it tells the others to enter. */
static void nothing_ends_early(void)
{
    MPI_Request request;
    if (rank > 0)
        MPI_Recv(NULL, 0, MPI_BYTE, 0, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    IN_ENGINE(1, MPI_Ibarrier(MPI_COMM_WORLD, &request));
    if (rank == 0) {
        int done[5], index;
        MPI_Status status;
        MPI_Test(&request, &done[0], &status);
        MPI_Testall(1, &request, &done[1], &status);
        MPI_Testany(1, &request, &index, &done[2], &status);
        MPI_Testsome(1, &request, &done[3], &index, &status);
        MPI_Request_get_status(request, &done[4], &status);
        CHECK(!memcmp(done, (int[5]){0}, sizeof done));
        for (int peer = 1; peer < size; peer++)
            MPI_Send(NULL, 0, MPI_BYTE, peer, TAG, MPI_COMM_WORLD);
    }
    request = MPI_Request_f2c(MPI_Request_c2f(request));
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(request == MPI_REQUEST_NULL);
}

void requests(void)
{
    void (*const ways[])(mix *, bool) = {one_by_one, all, any, some, looking_first};
    for (int i = 0; i < 2 * COUNT_OF(ways); i++) {
        mix m;
        memset(m.statuses, -1, sizeof m.statuses);
        begin(&m);
        ways[i / 2](&m, i % 2);
        end(&m);
    }
    nothing_ends_early();
}
