/* MPI lets a program free a datatype, an operator or a communicator that a call is still using. */
#include "traps.h"

#include "tutti.h"

#include <pthread.h>

enum { VALUES = 4, UNTOUCHED = -1 };

static MPI_Datatype every_nth_int(int n)
{
    MPI_Datatype type;
    MPI_Type_create_resized(MPI_INT, 0, n * (MPI_Aint)sizeof(int), &type);
    MPI_Type_commit(&type);
    return type;
}

static void add_every_other(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < 2 * *count; i += 2)
        ((int *)inout)[i] += ((const int *)in)[i];
}

typedef struct {
    MPI_Datatype type, successor_type;
    MPI_Op op, successor_op;
} handles;

/* The successors would get the same handles. Rank 1 enters the call only after this. */
static void *replace_handles(void *context)
{
    handles *h = context;
    MPI_Recv(NULL, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    sleep_ns(300 * (int64_t)NS_PER_MS);
    MPI_Type_free(&h->type);
    MPI_Op_free(&h->op);
    h->successor_type = every_nth_int(1);
    MPI_Op_create(must_not_run, true, &h->successor_op);
    MPI_Send(NULL, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    return NULL;
}

static void free_during(collective_id collective)
{
    handles h = {.type = every_nth_int(2)};
    MPI_Op_create(add_every_other, true, &h.op);
    const handles used = h;
    int values[2 * VALUES];
    for (int i = 0; i < 2 * VALUES; i++)
        values[i] = i % 2 ? UNTOUCHED : (rank + 1) * i;
    pthread_t other;
    if (rank == 0)
        CHECK(!pthread_create(&other, NULL, replace_handles, &h));
    else
        MPI_Sendrecv(NULL, 0, MPI_BYTE, 0, 0, NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
    IN_ENGINE(1, collective == BCAST ? MPI_Bcast(values, VALUES, used.type, 1, MPI_COMM_WORLD)
                                     : MPI_Allreduce(MPI_IN_PLACE, values, VALUES, used.type,
                                                     used.op, MPI_COMM_WORLD));
    for (int i = 0; i < 2 * VALUES; i++)
        CHECK(values[i] == (i % 2 ? UNTOUCHED : i * (collective == BCAST ? 2 : triangle())));
    if (rank == 0)
        pthread_join(other, NULL);
    MPI_Type_free(rank ? &h.type : &h.successor_type);
    MPI_Op_free(rank ? &h.op : &h.successor_op);
}

/* Two ranks with threads. */
void freed_by_another_thread(void)
{
    free_during(BCAST);
    free_during(ALLREDUCE);
}

enum { MOST_RANKS = 8, RUNS = 3, LONG_BLOCK = 50000 };

/* Rank r has (r + 1) * unit pairs, and the blocks lie in reverse. Odd ranks count pairs, and even
 * ranks single values. */
static void gather_unlike_types(int unit, bool in_place)
{
    MPI_Count counts[MOST_RANKS];
    MPI_Aint places[MOST_RANKS];
    int total = 0, per_element = 1 + rank % 2;
    for (int r = size - 1; r >= 0; total += (int)counts[r--]) {
        counts[r] = 2 * (r + 1) * unit / per_element;
        places[r] = total;
    }
    int own_count = 2 * (rank + 1) * unit;
    int *own = NEW_ARRAY(int, own_count), *all = NEW_ARRAY(int, (int64_t)per_element *total);
    int *input = in_place ? &all[places[rank] * per_element] : own;
    MPI_Datatype own_type = every_nth_int(1), all_type;
    MPI_Type_contiguous(per_element, MPI_INT, &all_type);
    MPI_Type_commit(&all_type);
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    tutti_request request;
    CHECK(tutti_allgatherv_init(in_place ? MPI_IN_PLACE : own, own_count, own_type, all, counts,
                                places, all_type, comm, NULL, &request) == MPI_SUCCESS);
    CHECK(tutti_host_reason(request));
    MPI_Type_free(&own_type), MPI_Type_free(&all_type), MPI_Comm_free(&comm);
    for (int run = 0; run < RUNS; run++) {
        MPI_Datatype successor = every_nth_int(3);
        for (int i = 0; i < own_count; i++)
            input[i] = run + rank + i;
        CHECK(tutti_start(request) == MPI_SUCCESS && tutti_wait(request) == MPI_SUCCESS);
        for (int r = 0; r < size; r++) {
            for (int i = 0; i < counts[r] * per_element; i++)
                CHECK(all[places[r] * per_element + i] == run + r + i);
        }
        MPI_Type_free(&successor);
    }
    tutti_free(&request);
    free(own), free(all);
}

/* Where reductions are reproducible, the host only moves the data. */
static void reduce_on_a_freed_communicator(void)
{
    MPI_Comm comm;
    tutti_request request;
    int mine = rank + 1, sum;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    tutti_allreduce_init(&mine, &sum, 1, MPI_INT, MPI_SUM, comm, NULL, &request);
    MPI_Comm_free(&comm);
    for (int run = 0; run < RUNS; run++) {
        sum = 0;
        CHECK(tutti_start(request) == MPI_SUCCESS && tutti_wait(request) == MPI_SUCCESS);
        CHECK(sum == triangle());
    }
    tutti_free(&request);
}

/* Where the engine cannot take an allgatherv or an allreduce. */
void c_api_on_the_host(void)
{
    CHECK(size <= MOST_RANKS);
    reduce_on_a_freed_communicator();
    for (int in_place = 0; in_place < 2; in_place++) {
        gather_unlike_types(1, in_place);
        gather_unlike_types(LONG_BLOCK, in_place);
    }
}
