/* From MPI's arguments to a call in packed bytes, for every collective, form and binding. It is
 * inlined into the blocking entry points, where the collective is a constant and only its own few
 * lines remain. It touches no buffer, and no argument that is insignificant on this rank. */
#pragma once

#include "mpi/host.h"
#include "mpi/operator.h"
#include "runtime/operation.h"

/* The send or the receive buffer. */
typedef struct {
    const void *base;
    int64_t count;                /* of all its elements */
    const datatype *type;         /* NULL for alltoallw, and for an unused side */
    const buffer_arguments *list; /* set where each rank's block has its own place */
    int64_t bytes;
    char *data;  /* what the engine works on, unless the side is staged */
    bool staged; /* the engine works on a packed copy */
} side;

typedef struct {
    call call;
    side send, recv;
    reduce_function *kernel; /* NULL where the host has to reduce */
    bool recv_is_input, recv_is_output;
    bool sizes_differ; /* between this rank's two descriptions of its own block */
} translation;

/* The room that a ragged collective needs for its block lists, in entries a rank. */
enum { LIST_ENTRIES_PER_RANK = 4 };

/* One block of a list. Returns false for invalid arguments. */
typedef struct {
    const datatype *type; /* may be NULL where the count is 0 */
    int64_t count, offset;
} typed_block;
bool block_at(const side *s, bool wide, int index, typed_block *out);

bool translate_ragged(const arguments *a, const team *t, int64_t *lists, translation *out);

ALWAYS_INLINE void leave_unused(side *s)
{
    s->type = NULL;
    s->list = NULL;
    s->bytes = 0;
    s->data = NULL;
    s->staged = false;
}

/* `blocks` times `count` elements in a row. */
ALWAYS_INLINE bool describe_array(side *s, const void *base, int64_t count, int64_t blocks,
                                  const datatype *type)
{
    if (unlikely(!type || count < 0))
        return false;
    s->base = base;
    s->count = count * blocks;
    s->type = type;
    s->bytes = s->count * type->size;
    s->data = address_plus(base, type->true_lb);
    s->staged = !type->dense;
    return likely(base != MPI_IN_PLACE && s->data) || !s->bytes;
}

ALWAYS_INLINE bool describe_buffer(side *s, const buffer_arguments *b, int64_t blocks)
{
    return describe_array(s, b->base, b->count, blocks, datatype_of(b->type));
}

/* MPI forbids passing the same memory for both sides. A host that does not say so gets programs
 * that do it, and they get the right result. */
ALWAYS_INLINE bool check_aliases(translation *out, int64_t send_offset, int64_t recv_offset)
{
    side *send = &out->send, *recv = &out->recv;
    if (likely(address_plus(send->data, send_offset) != address_plus(recv->data, recv_offset)) ||
        !send->bytes || !recv->bytes || send->type != recv->type || send->staged)
        return true;
    send->staged = true;
    return !host_refuses_aliases;
}

/* Gather, scatter and allgather: one side holds a block for every rank, where `has_all`, and the
 * other side this rank's own. */
ALWAYS_INLINE bool translate_blocks(const arguments *a, const team *t, bool has_all,
                                    translation *out)
{
    bool scatters = a->collective == SCATTER;
    const buffer_arguments *all = scatters ? &a->send : &a->recv;
    const buffer_arguments *own = scatters ? &a->recv : &a->send;
    side *all_side = scatters ? &out->send : &out->recv;
    side *own_side = scatters ? &out->recv : &out->send;
    call_key *key = &out->call.key;
    key->in_place = has_all && own->base == MPI_IN_PLACE;
    if (!key->in_place && !describe_buffer(own_side, own, 1))
        return false;
    if (has_all && !describe_buffer(all_side, all, t->size))
        return false;
    key->bytes = has_all ? all->count * all_side->type->size : own_side->bytes;
    if (!has_all || key->in_place)
        return true;
    int64_t offset = t->rank * key->bytes;
    out->sizes_differ = own_side->bytes != key->bytes;
    return !out->sizes_differ && check_aliases(out, scatters ? offset : 0, scatters ? 0 : offset);
}

ALWAYS_INLINE bool translate_alltoall(const arguments *a, const team *t, translation *out)
{
    if (!describe_buffer(&out->recv, &a->recv, t->size))
        return false;
    out->call.key.bytes = a->recv.count * out->recv.type->size;
    out->call.key.in_place = a->send.base == MPI_IN_PLACE;
    return out->call.key.in_place ||
           (describe_buffer(&out->send, &a->send, t->size) && out->send.bytes == out->recv.bytes &&
            check_aliases(out, 0, 0));
}

ALWAYS_INLINE bool translate_operator(MPI_Op op, const datatype *type, translation *out)
{
    call_key *key = &out->call.key;
    op_id id = operator_of(op);
    key->op = (uint8_t)id;
    key->type = (uint8_t)type->id;
    key->element_bytes = type->size;
    out->kernel = type->kernels[id];
    key->reducer_calls_mpi = !out->kernel;
    return likely(out->kernel) || operator_is_valid(op, type, &key->ordered);
}

/* `inputs` and `outputs` count elements. */
ALWAYS_INLINE bool translate_reduction(const arguments *a, const team *t, int64_t inputs,
                                       int64_t outputs, translation *out)
{
    const datatype *type = datatype_of(a->recv.type);
    if (unlikely(!type) || !translate_operator(a->op, type, out))
        return false;
    bool may_be_in_place = a->collective != REDUCE || t->rank == a->root;
    out->recv_is_output = a->collective == EXSCAN ? t->rank > 0 : may_be_in_place;
    out->call.key.bytes = outputs * type->size;
    out->call.key.in_place = may_be_in_place && a->send.base == MPI_IN_PLACE;
    if (out->call.key.in_place)
        return describe_array(&out->recv, a->recv.base, inputs, 1, type);
    return describe_array(&out->send, a->send.base, inputs, 1, type) &&
           (!out->recv_is_output || (describe_array(&out->recv, a->recv.base, outputs, 1, type) &&
                                     check_aliases(out, 0, 0)));
}

ALWAYS_INLINE bool translate_sides(const arguments *a, const team *t, int64_t *lists,
                                   translation *out)
{
    switch (a->collective) {
    case BARRIER:
        return true;
    case BCAST:
        out->recv_is_input = t->rank == a->root;
        out->recv_is_output = !out->recv_is_input;
        if (!describe_buffer(&out->recv, &a->recv, 1))
            return !a->recv.count && host_accepts_empty_bcast(a->recv.type);
        out->call.key.bytes = out->recv.bytes;
        return true;
    case ALLGATHER:
        return translate_blocks(a, t, true, out);
    case GATHER:
    case SCATTER:
        return translate_blocks(a, t, t->rank == a->root, out);
    case ALLTOALL:
        return translate_alltoall(a, t, out);
    case ALLREDUCE:
    case EXSCAN:
    case REDUCE:
    case SCAN:
        return translate_reduction(a, t, a->recv.count, a->recv.count, out);
    case REDUCE_SCATTER_BLOCK:
        return translate_reduction(a, t, a->recv.count * t->size, a->recv.count, out);
    default:
        return translate_ragged(a, t, lists, out);
    }
}

/* For an intracommunicator. Returns false for invalid arguments. `out` points into `a` and `lists`.
 */
ALWAYS_INLINE bool translate(const arguments *a, const team *t, form_id form, int64_t *lists,
                             translation *out)
{
    out->call.key = (call_key){.collective = (uint8_t)a->collective,
                               .form = (uint8_t)form,
                               .hint = (uint8_t)t->hint,
                               .root = a->root};
    out->call.send_blocks = out->call.recv_blocks = (block_list){0};
    leave_unused(&out->send);
    leave_unused(&out->recv);
    out->kernel = NULL;
    out->recv_is_input = out->sizes_differ = false;
    out->recv_is_output = true;
    if (unlikely(a->root < 0 || a->root >= t->size) || !translate_sides(a, t, lists, out))
        return false;
    out->recv_is_input |= out->call.key.in_place;
    return true;
}
