/* Remembers what a blocking call's arguments came to, so that the same call again needs neither
 * translation nor a decision. It serves programs that call from one thread, and predefined types
 * and operators, whose handles never change their meaning. */
#pragma once

#include "mpi/translate.h"

typedef struct {
    /* The call. Arguments that are insignificant on this rank are compared, but not followed. */
    _Alignas(CACHE_LINE_BYTES) uint64_t epoch;
    uint32_t kind; /* the collective, and which buffers are special */
    int root;
    int64_t send_count, recv_count;
    MPI_Comm comm;
    MPI_Datatype send_type, recv_type;
    MPI_Op op;
    /* The distance from the send to the receive buffer at which they would be the same memory. */
    int64_t alias_distance;

    team *team;
    prepared *plan; /* held; NULL where the host takes the call */
    reduce_function *kernel;
} memo;

enum { MEMO_COUNT = 4096 };

extern memo memos[MEMO_COUNT];

ALWAYS_INLINE uint32_t memo_kind(const arguments *a)
{
    const void *send = a->send.base, *recv = a->recv.base;
    uint32_t special =
        (uint32_t)((send == MPI_IN_PLACE) | (recv == MPI_IN_PLACE) << 1 | !send << 2 | !recv << 3);
    return special << 8 | a->collective;
}

/* Neighbouring counts never share an entry, so a size that changes with every call still hits. */
ALWAYS_INLINE memo *memo_for(const arguments *a)
{
    uint64_t count = (uint64_t)(a->send.count > a->recv.count ? a->send.count : a->recv.count);
    uint64_t handles = (uintptr_t)a->comm + 3 * (uintptr_t)a->recv.type + 5 * (uintptr_t)a->op;
    uint64_t rest =
        241U * a->collective + 61U * (uint32_t)a->root + (count >> 12) + HANDLE_HASH(handles, 12);
    return &memos[(count + rest) % MEMO_COUNT];
}

ALWAYS_INLINE int64_t buffer_distance(const arguments *a)
{
    return (int64_t)((uintptr_t)a->recv.base - (uintptr_t)a->send.base);
}

/* NULL where the call must be worked out. */
ALWAYS_INLINE const memo *memo_recall(const arguments *a)
{
    if (collective_is_ragged(a->collective))
        return NULL;
    const memo *m = memo_for(a);
    bool same = m->epoch == team_epoch && m->kind == memo_kind(a) && m->comm == a->comm;
    if (a->collective != BARRIER)
        same = same && m->send_count == a->send.count && m->recv_count == a->recv.count &&
               m->send_type == a->send.type && m->recv_type == a->recv.type && m->op == a->op &&
               m->root == a->root && m->alias_distance != buffer_distance(a);
    return likely(same) ? m : NULL;
}

/* Notes a call that translated without staging, if it may be noted. */
void memo_note(const arguments *a, const translation *tr, team *t, prepared *plan);
