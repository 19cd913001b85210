/* The data moves by alltoallv: it sends each input only where it is needed, and MPICH 4.0.2's
 * persistent gather and allgather give wrong data when they are started a second time. */
#include "mpi/gathered.h"

#include "base/memory.h"

#include <string.h>

struct gathered {
    MPI_Comm comm;
    MPI_Request request, comm_keeper;
    bool persistent;
    /* The lists count whole vectors, and share one allocation. */
    MPI_Datatype vector;
    int64_t vector_bytes;
    int *send_counts, *send_places, *recv_counts, *recv_places;
    const void *input;
    char *inputs, *output;
    /* This rank's result combines the first `operands` vectors, over `bytes` from `offset`. */
    int operands;
    int64_t offset, bytes;
    reducer reduce;
};

static int operands_of(const call_key *key, int rank, int size)
{
    switch (key->collective) {
    case SCAN:
        return rank + 1;
    case EXSCAN:
        return rank;
    case REDUCE:
        return rank == key->root ? size : 0;
    default:
        return size;
    }
}

static void make_lists(gathered *g, const call_key *key, const team *t)
{
    g->send_counts = NEW_ARRAY(int, (int64_t)t->size *LIST_ENTRIES_PER_RANK);
    g->send_places = g->send_counts + t->size;
    g->recv_counts = g->send_places + t->size;
    g->recv_places = g->recv_counts + t->size;
    for (int peer = 0; g->vector_bytes && peer < t->size; peer++) {
        g->send_counts[peer] = t->rank < operands_of(key, peer, t->size);
        g->recv_counts[peer] = peer < g->operands;
        g->recv_places[peer] = peer;
    }
}

static void find_own_part(gathered *g, const call *c, int rank)
{
    bool listed = c->key.collective == REDUCE_SCATTER;
    g->bytes = listed ? c->send_blocks.bytes[rank] : c->key.bytes;
    if (listed)
        g->offset = c->send_blocks.offsets[rank];
    else if (c->key.collective == REDUCE_SCATTER_BLOCK)
        g->offset = rank * g->bytes;
}

gathered *gathered_create(const translation *tr, const team *t, const void *send, void *recv,
                          const reducer *reduce)
{
    const call_key *key = &tr->call.key;
    gathered *g = NEW(gathered);
    g->comm = t->comm;
    g->persistent = key->form == FORM_PERSISTENT;
    g->vector_bytes = key->in_place ? tr->recv.bytes : tr->send.bytes;
    g->vector = host_bytes_type(g->vector_bytes);
    g->input = key->in_place ? recv : send;
    g->output = recv;
    g->reduce = *reduce;
    g->operands = operands_of(key, t->rank, t->size);
    g->inputs = allocate_buffer((size_t)max64(g->operands * g->vector_bytes, 1));
    make_lists(g, key, t);
    find_own_part(g, &tr->call, t->rank);
    g->comm_keeper = host_keep_communicator(g->comm);
    if (g->persistent)
        host_must(PMPI_Alltoallv_init(g->input, g->send_counts, g->send_places, g->vector,
                                      g->inputs, g->recv_counts, g->recv_places, g->vector, g->comm,
                                      MPI_INFO_NULL, &g->request),
                  "prepare a gather");
    return g;
}

void gathered_start(gathered *g)
{
    host_must(g->persistent ? PMPI_Start(&g->request)
                            : PMPI_Ialltoallv(g->input, g->send_counts, g->send_places, g->vector,
                                              g->inputs, g->recv_counts, g->recv_places, g->vector,
                                              g->comm, &g->request),
              "start a gather");
}

/* Joining neighbours at distances 1, 2, 4 and so on builds the canonical tree. */
static void combine(const gathered *g)
{
    if (!g->operands || !g->bytes)
        return;
    char *first = g->inputs + g->offset;
    for (int64_t gap = 1; gap < g->operands; gap *= 2) {
        for (int64_t i = 0; i + gap < g->operands; i += 2 * gap) {
            char *left = first + i * g->vector_bytes;
            g->reduce.apply(left, left, left + gap * g->vector_bytes, (size_t)g->bytes,
                            g->reduce.context);
        }
    }
    memcpy(g->output, first, (size_t)g->bytes);
}

bool gathered_test(gathered *g)
{
    int done;
    host_must(PMPI_Test(&g->request, &done, MPI_STATUS_IGNORE), "complete a gather");
    if (done)
        combine(g);
    return done;
}

void gathered_wait(gathered *g)
{
    host_wait(&g->request);
    combine(g);
}

void gathered_destroy(gathered *g)
{
    if (g->persistent)
        PMPI_Request_free(&g->request);
    PMPI_Request_free(&g->comm_keeper);
    PMPI_Type_free(&g->vector);
    free(g->inputs);
    free(g->send_counts);
    free(g);
}
