/* Remembers what a blocking call's arguments came to, so that the same call again, or one of a like
 * size, needs neither translation nor a decision. It serves programs that call from one thread, and
 * predefined types and operators, whose handles never change their meaning. */
#pragma once

#include "mpi/translate.h"
#include "table/stretches.h"

typedef struct {
    /* The call. Arguments that are insignificant on this rank are compared, but not followed. */
    _Alignas(CACHE_LINE_BYTES) uint64_t epoch;
    uint32_t kind; /* the collective, and which buffers are special */
    int root;
    MPI_Comm comm;
    MPI_Datatype send_type, recv_type;
    MPI_Op op;
    /* The counts that it serves. The masks are 0 for a count that is insignificant. */
    int64_t least_count, more_counts, send_mask, recv_mask;
    /* The buffers are the same memory at a distance of alias_offset + alias_stride * count. */
    int64_t alias_offset, alias_stride;

    shortcut shortcut; /* its plan is NULL where the host takes the call */
} memo;

enum { MEMO_BITS = 10, MEMO_COUNT = 1 << MEMO_BITS };

/* A call is looked for by the power of two of its count, and then by the count itself. */
extern memo memos_by_octave[MEMO_COUNT], memos_by_count[MEMO_COUNT];

ALWAYS_INLINE uint32_t memo_kind(const arguments *a)
{
    const void *send = a->send.base, *recv = a->recv.base;
    int special = (send == MPI_IN_PLACE) | (recv == MPI_IN_PLACE) << 1 | !send << 2 | !recv << 3;
    return (uint32_t)special << 8 | a->collective;
}

ALWAYS_INLINE int64_t memo_count(const arguments *a)
{
    return max64(max64(a->send.count, a->recv.count), 0);
}

ALWAYS_INLINE memo *memo_in(memo *table, const arguments *a, uint64_t size)
{
    uint64_t handles = (uintptr_t)a->comm + 3 * (uintptr_t)a->recv.type + 5 * (uintptr_t)a->op;
    uint64_t rest = 59U * a->collective + 29U * (uint32_t)a->root + HANDLE_HASH(handles, MEMO_BITS);
    return &table[(size + rest) % MEMO_COUNT];
}

ALWAYS_INLINE memo *memo_by_octave(const arguments *a)
{
    return memo_in(memos_by_octave, a, (uint64_t)octave_of(memo_count(a)));
}

ALWAYS_INLINE memo *memo_by_count(const arguments *a)
{
    uint64_t count = (uint64_t)memo_count(a);
    return memo_in(memos_by_count, a, count + (count >> MEMO_BITS));
}

ALWAYS_INLINE bool memo_is_alike(const memo *m, const arguments *a)
{
    return m->epoch == team_epoch && m->kind == memo_kind(a) && m->comm == a->comm &&
           (a->collective == BARRIER ||
            (m->send_type == a->send.type && m->recv_type == a->recv.type && m->op == a->op &&
             m->root == a->root));
}

ALWAYS_INLINE bool memo_serves(const memo *m, const arguments *a)
{
    if (unlikely(!memo_is_alike(m, a)))
        return false;
    int64_t count = memo_count(a);
    uintptr_t distance = (uintptr_t)a->recv.base - (uintptr_t)a->send.base;
    return a->collective == BARRIER ||
           ((uint64_t)(count - m->least_count) <= (uint64_t)m->more_counts &&
            !(((a->send.count ^ count) & m->send_mask) |
              ((a->recv.count ^ count) & m->recv_mask)) &&
            distance != (uintptr_t)m->alias_offset + (uintptr_t)(m->alias_stride * count));
}

/* A collective's latest call that a memo served. The very same again needs no search. */
typedef struct {
    _Alignas(CACHE_LINE_BYTES) uint64_t epoch;
    const void *send, *recv;
    int64_t send_count, recv_count;
    MPI_Datatype send_type, recv_type;
    MPI_Op op;
    MPI_Comm comm;
    int root;
    const shortcut *shortcut;
    int64_t scale;
} last_call;

extern last_call last_calls[COLLECTIVE_COUNT];

ALWAYS_INLINE bool memo_repeats_last(const arguments *a)
{
    const last_call *l = &last_calls[a->collective];
    bool has_send_count = a->collective != BCAST && !collective_reduces(a->collective);
    return !collective_is_ragged(a->collective) && l->epoch == team_epoch && l->comm == a->comm &&
           (a->collective == BARRIER ||
            (l->send == a->send.base && l->recv == a->recv.base && l->recv_count == a->recv.count &&
             l->recv_type == a->recv.type &&
             (!has_send_count ||
              (l->send_count == a->send.count && l->send_type == a->send.type)) &&
             (!collective_reduces(a->collective) || l->op == a->op) &&
             (!collective_has_root(a->collective) || l->root == a->root)));
}

/* Makes this the last call if a memo serves it. */
ALWAYS_INLINE bool memo_recall(const arguments *a)
{
    if (collective_is_ragged(a->collective))
        return false;
    const memo *m = memo_by_octave(a);
    if (unlikely(!memo_serves(m, a)) && !memo_serves(m = memo_by_count(a), a))
        return false;
    last_calls[a->collective] = (last_call){
        team_epoch,    a->send.base, a->recv.base, a->send.count,
        a->recv.count, a->send.type, a->recv.type, a->op,
        a->comm,       a->root,      &m->shortcut, m->shortcut.per_element ? memo_count(a) : 1};
    return true;
}

/* Runs the last call again. Returns false where the host takes it. */
ALWAYS_INLINE bool memo_run_last(const arguments *a)
{
    const last_call *l = &last_calls[a->collective];
    if (!l->shortcut->plan)
        return false;
    operation_run_again(l->shortcut, a->send.base, (void *)a->recv.base, l->scale);
    return true;
}

/* Notes a call that was translated and decided, if it may be noted. */
void memo_note(const arguments *a, const translation *tr, team *t, prepared *plan);
