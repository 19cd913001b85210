#include "mpi/gathered.h"

#include "base/memory.h"

#include <string.h>

enum { ALL_RANKS = -1 };

struct gathered {
    MPI_Comm comm;
    MPI_Request request;
    MPI_Datatype vector;
    bool persistent;
    int root;
    const void *input;
    char *inputs, *output;
    int64_t vector_bytes;
    /* This rank's result combines the first `operands` vectors, over `bytes` from `offset`. */
    int operands;
    int64_t offset, bytes;
    reducer reduce;
};

static void choose_operands(gathered *g, const translation *tr, const team *t)
{
    const call *c = &tr->call;
    collective_id collective = c->key.collective;
    g->operands = !tr->recv_is_output    ? 0
                  : collective == SCAN   ? t->rank + 1
                  : collective == EXSCAN ? t->rank
                                         : t->size;
    g->bytes = collective == REDUCE_SCATTER ? c->send_blocks.bytes[t->rank] : c->key.bytes;
    g->offset = collective == REDUCE_SCATTER         ? c->send_blocks.offsets[t->rank]
                : collective == REDUCE_SCATTER_BLOCK ? t->rank * g->bytes
                                                     : 0;
}

gathered *gathered_create(const translation *tr, const team *t, const void *send, void *recv,
                          const reducer *reduce)
{
    const call_key *key = &tr->call.key;
    gathered *g = NEW(gathered);
    g->comm = t->comm;
    g->persistent = key->form == FORM_PERSISTENT;
    g->root = key->collective == REDUCE ? key->root : ALL_RANKS;
    g->vector_bytes = key->in_place ? tr->recv.bytes : tr->send.bytes;
    g->vector = host_bytes_type(g->vector_bytes);
    /* The host checks the address even of an empty vector. */
    g->input = !g->vector_bytes ? g : key->in_place ? recv : send;
    g->output = recv;
    g->reduce = *reduce;
    choose_operands(g, tr, t);
    bool receives = g->root == ALL_RANKS || g->root == t->rank;
    g->inputs = allocate_buffer((size_t)max64(receives ? t->size * g->vector_bytes : 0, 1));
    if (g->persistent)
        host_must(g->root == ALL_RANKS
                      ? PMPI_Allgather_init(g->input, 1, g->vector, g->inputs, 1, g->vector,
                                            g->comm, MPI_INFO_NULL, &g->request)
                      : PMPI_Gather_init(g->input, 1, g->vector, g->inputs, 1, g->vector, g->root,
                                         g->comm, MPI_INFO_NULL, &g->request),
                  "prepare a gather");
    return g;
}

void gathered_start(gathered *g)
{
    host_must(g->persistent          ? PMPI_Start(&g->request)
              : g->root == ALL_RANKS ? PMPI_Iallgather(g->input, 1, g->vector, g->inputs, 1,
                                                       g->vector, g->comm, &g->request)
                                     : PMPI_Igather(g->input, 1, g->vector, g->inputs, 1, g->vector,
                                                    g->root, g->comm, &g->request),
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
    PMPI_Type_free(&g->vector);
    free(g->inputs);
    free(g);
}
