/* Remembers the non-blocking and ragged calls that went to the host, so that the like of them goes
 * there without being translated. Like memo.h, it serves one thread and predefined handles. */
#pragma once

#include "mpi/memo.h"

typedef struct {
    _Alignas(CACHE_LINE_BYTES) uint64_t epoch;
    uint32_t kind;
    int root, ranks;
    MPI_Comm comm;
    MPI_Datatype send_type, recv_type;
    MPI_Op op;
    int64_t send_count, recv_count; /* a list counts as its sum */
} declined_call;

enum { DECLINED_BITS = 8 };

extern declined_call declined_calls[1 << DECLINED_BITS];

ALWAYS_INLINE uint32_t declined_kind(const arguments *a, form_id form)
{
    return (uint32_t)form << 16 | memo_kind(a);
}

ALWAYS_INLINE declined_call *declined_entry(const arguments *a, form_id form)
{
    uint64_t count = collective_is_ragged(a->collective) ? 0 : (uint64_t)memo_count(a);
    uint64_t key = (uintptr_t)a->comm + (count << 16) + ((uint64_t)form << 8) + a->collective;
    return &declined_calls[HANDLE_HASH(key, DECLINED_BITS)];
}

/* Of a collective that has a size. */
ALWAYS_INLINE int64_t declined_recv_count(const arguments *a, int ranks)
{
    if (!collective_is_ragged(a->collective))
        return a->recv.count;
    uint64_t sum = 0;
    for (int i = 0; a->recv.counts && i < ranks; i++)
        sum += (uint64_t)count_at(&a->recv, a->wide, i);
    return (int64_t)sum;
}

ALWAYS_INLINE bool was_declined(const arguments *a, form_id form)
{
    const declined_call *d = declined_entry(a, form);
    if (likely(d->epoch != team_epoch) || d->kind != declined_kind(a, form) || d->comm != a->comm)
        return false;
    return !collective_has_bytes(a->collective) ||
           (d->send_count == a->send.count && d->send_type == a->send.type &&
            d->recv_type == a->recv.type && d->op == a->op && d->root == a->root &&
            d->recv_count == declined_recv_count(a, d->ranks));
}

/* Notes a translated call that goes to the host, if it may be noted. */
void declined_note(const arguments *a, const translation *tr, const team *t);
