/* The collectives whose blocks each have a size of their own. */
#include "mpi/translate.h"

#include "base/units.h"

bool block_at(const side *s, bool wide, int index, typed_block *out)
{
    out->count = count_at(s->list, wide, index);
    out->offset = displacement_at(s->list, wide, index);
    out->type = s->type;
    if (s->type)
        out->offset *= s->type->extent;
    else if (out->count > 0)
        out->type = datatype_of(s->list->types[index]);
    return out->count == 0 || (out->count > 0 && out->type);
}

static void place_back_to_back(const int64_t *bytes, int64_t *offsets, int count)
{
    int64_t next = 0;
    for (int i = 0; i < count; next += bytes[i++])
        offsets[i] = next;
}

/* `room` has two entries a rank. */
static bool describe_list(side *s, const arguments *a, const buffer_arguments *b, int size,
                          int64_t *room, block_list *blocks)
{
    bool one_type = a->collective != ALLTOALLW;
    *s = (side){.base = b->base, .list = b, .data = (char *)b->base};
    if (!b->counts || !b->displacements ||
        !(one_type ? !!(s->type = datatype_of(b->type)) : !!b->types))
        return false;
    int64_t *bytes = room, *offsets = room + size;
    for (int i = 0; i < size; i++) {
        typed_block block;
        if (!block_at(s, a->wide, i, &block))
            return false;
        bytes[i] = block.count ? block.count * block.type->size : 0;
        offsets[i] = block.offset;
        if (!bytes[i])
            continue;
        offsets[i] += block.type->true_lb;
        if (b->base == MPI_IN_PLACE || (b->base == MPI_BOTTOM && !offsets[i]))
            return false;
        s->bytes += bytes[i];
        s->staged |= !block.type->dense || b->base == MPI_BOTTOM;
    }
    if (s->staged)
        place_back_to_back(bytes, offsets, size);
    *blocks = (block_list){bytes, offsets};
    return true;
}

/* Gatherv, scatterv and allgatherv: see translate_blocks. */
static bool translate_list_and_own(const arguments *a, const team *t, int64_t *lists,
                                   translation *out)
{
    bool scatters = a->collective == SCATTERV;
    bool has_all = a->collective == ALLGATHERV || t->rank == a->root;
    const buffer_arguments *own = scatters ? &a->recv : &a->send;
    side *all_side = scatters ? &out->send : &out->recv;
    side *own_side = scatters ? &out->recv : &out->send;
    block_list *blocks = scatters ? &out->call.send_blocks : &out->call.recv_blocks;
    call_key *key = &out->call.key;
    key->in_place = has_all && own->base == MPI_IN_PLACE;
    if (!key->in_place && !describe_buffer(own_side, own, 1))
        return false;
    key->bytes = own_side->bytes;
    if (!has_all)
        return true;
    if (!describe_list(all_side, a, scatters ? &a->send : &a->recv, t->size, lists, blocks))
        return false;
    key->bytes = a->collective == ALLGATHERV ? all_side->bytes / t->size : blocks->bytes[t->rank];
    out->sizes_differ = !key->in_place && own_side->bytes != blocks->bytes[t->rank];
    return !out->sizes_differ;
}

/* From the first byte of the blocks to the end of the last. */
static range span_of(const block_list *blocks, int count)
{
    range span = {INT64_MAX, INT64_MIN};
    for (int i = 0; i < count; i++) {
        if (blocks->bytes[i])
            span = (range){min64(span.low, blocks->offsets[i]),
                           max64(span.high, blocks->offsets[i] + blocks->bytes[i])};
    }
    return span;
}

/* MPI forbids it, but programs do pass one array for both sides. They get the right result. */
static bool sides_may_overlap(const translation *tr, int size)
{
    if (likely(tr->send.base != tr->recv.base) || tr->send.staged || tr->recv.staged)
        return false;
    range sent = span_of(&tr->call.send_blocks, size), got = span_of(&tr->call.recv_blocks, size);
    return sent.low < got.high && got.low < sent.high;
}

static bool translate_two_lists(const arguments *a, const team *t, int64_t *lists, translation *out)
{
    call *c = &out->call;
    if (!describe_list(&out->recv, a, &a->recv, t->size, lists, &c->recv_blocks))
        return false;
    if ((c->key.in_place = a->send.base == MPI_IN_PLACE))
        return true;
    int64_t *send_lists = lists + 2 * (ptrdiff_t)t->size;
    if (!describe_list(&out->send, a, &a->send, t->size, send_lists, &c->send_blocks))
        return false;
    if (sides_may_overlap(out, t->size)) {
        out->send.staged = true;
        place_back_to_back(send_lists, send_lists + t->size, t->size);
    }
    out->sizes_differ = c->send_blocks.bytes[t->rank] != c->recv_blocks.bytes[t->rank];
    return !out->sizes_differ;
}

static bool translate_reduce_scatter(const arguments *a, const team *t, int64_t *lists,
                                     translation *out)
{
    int64_t *bytes = lists, *offsets = lists + t->size, total = 0;
    if (!a->recv.counts)
        return false;
    for (int i = 0; i < t->size; i++) {
        if ((bytes[i] = count_at(&a->recv, a->wide, i)) < 0)
            return false;
        total += bytes[i];
    }
    if (!translate_reduction(a, t, total, count_at(&a->recv, a->wide, t->rank), out))
        return false;
    call_key *key = &out->call.key;
    for (int i = 0; i < t->size; i++)
        bytes[i] *= key->element_bytes;
    place_back_to_back(bytes, offsets, t->size);
    out->call.send_blocks = (block_list){bytes, offsets};
    key->bytes = total * key->element_bytes / t->size;
    return true;
}

bool translate_ragged(const arguments *a, const team *t, int64_t *lists, translation *out)
{
    if (a->collective == REDUCE_SCATTER)
        return translate_reduce_scatter(a, t, lists, out);
    if (a->collective == ALLTOALLV || a->collective == ALLTOALLW)
        return translate_two_lists(a, t, lists, out);
    return translate_list_and_own(a, t, lists, out);
}
