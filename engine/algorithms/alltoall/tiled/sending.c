/* The order in which a leader sends.
 *
 * It visits its destinations in turn, starting after its own node, and goes round until all are
 * served. A visit is `passage` batches, cut into groups of `serialized_batches`. Groups take chunks
 * in that order. A chunk holds one batch, so a group must wait before each refill; meanwhile the
 * groups that hold the other chunks each send one. */
#include "algorithms/alltoall/tiled/tiling.h"

typedef struct {
    destination to;
    int64_t next_batch; /* kept equal among all groups with one destination */
    int64_t batches_left;
} batch_group;

typedef struct {
    const tiling *tiling;
    destination visited;
    int64_t round, next_batch;
    bool round_was_empty;
} itinerary;

static int64_t batch_count(const tiling *t, const destination *d)
{
    return divide_up(block_count(t, t->node_size, d->stripe.width), t->values[TILED_SEND_BATCH]);
}

/* Returns a group of no batches once all have been given out. */
static batch_group next_group(itinerary *it)
{
    const tiling *t = it->tiling;
    int64_t passage = t->values[TILED_PASSAGE];
    for (;;) {
        if (it->visited.stripe.node == t->home.node) {
            if (it->round_was_empty)
                return (batch_group){0};
            it->round++;
            it->round_was_empty = true;
        } else {
            int64_t end = min64((it->round + 1) * passage, batch_count(t, &it->visited));
            int64_t count = min64(end - it->next_batch, t->values[TILED_SERIALIZED_BATCHES]);
            if (count > 0) {
                it->round_was_empty = false;
                it->next_batch += count;
                return (batch_group){it->visited, it->next_batch - count, count};
            }
        }
        next_destination(t, t->home.index, &it->visited);
        it->next_batch = it->round * passage;
    }
}

void transpose_block(plan_builder *b, const tiling *t, const destination *d, block k,
                     plan_address target, int64_t stride)
{
    int64_t row_bytes = t->row_cells * t->cell;
    plan_address corner = shifted(t->rows, k.top * row_bytes + (d->column + k.left) * t->cell);
    plan_copy_strided(b, target, corner, t->cell,
                      (plan_shape){.rows = k.height,
                                   .columns = k.width,
                                   .source_row_stride = row_bytes,
                                   .source_column_stride = t->cell,
                                   .target_row_stride = t->cell,
                                   .target_column_stride = stride});
}

static void send_batch(plan_builder *b, const tiling *t, const batch_group *g, int chunk)
{
    plan_label(b, FIRST_CHUNK_LABEL + chunk % (PLAN_LABELS - FIRST_CHUNK_LABEL));
    plan_wait(b, label_bit(b->label));
    plan_address staging = shifted(t->pool, chunk * t->chunk_bytes);
    int64_t size = t->values[TILED_SEND_BATCH], first = g->next_batch * size, filled = 0;
    int64_t end = min64(first + size, block_count(t, t->node_size, g->to.stripe.width));
    for (int64_t number = first; number < end; number++) {
        block k = block_numbered(t, t->node_size, g->to.stripe.width, number);
        transpose_block(b, t, &g->to, k, shifted(staging, filled), k.height * t->cell);
        filled += t->cell * k.height * k.width;
    }
    plan_send(b, g->to.stripe.leader, staging, filled);
}

static bool is_sending_to(const batch_group *g, const destination *d)
{
    return g->batches_left && g->to.column == d->column;
}

/* Batches leave in the order of their numbers, whichever group sends them, so that the receiver
 * need not know this leader's schedule. */
void send_batches(plan_builder *b, const tiling *t, const destination *home)
{
    int chunks = (int)t->values[TILED_CHUNKS];
    batch_group holders[MAX_CHUNKS];
    for (int i = 0; i < chunks; i++)
        holders[i].batches_left = 0;
    itinerary it = {.tiling = t, .visited = *home, .round = -1};
    for (int chunk = 0, idle = 0; idle < chunks; chunk = (chunk + 1) % chunks) {
        batch_group g = holders[chunk].batches_left ? holders[chunk] : next_group(&it);
        idle = g.batches_left ? 0 : idle + 1;
        if (idle)
            continue;
        for (int i = 0; i < chunks; i++) {
            if (is_sending_to(&holders[i], &g.to))
                g.next_batch = holders[i].next_batch++;
        }
        send_batch(b, t, &g, chunk);
        holders[chunk] = (batch_group){g.to, g.next_batch + 1, g.batches_left - 1};
    }
}
