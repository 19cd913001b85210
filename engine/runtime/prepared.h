/* A call's decision and plan, as its group's cache keeps them. */
#pragma once

#include "runtime/decision.h"
#include "runtime/profile.h"

struct prepared {
    call_key key;
    uint64_t kind; /* the small fields of the key, packed */
    uint32_t epoch;
    int references; /* the cache's and each operation's; changed under lock_callers */
    const char *host_reason;
    bool is_short; /* see short_plan.h */
    plan plan;
    range sizes; /* what a short plan serves, if it is scaled to them */
    shm_method method;
    const route *route;
    profile_row *row; /* while profiling */
    int64_t signature_bytes;
    /* A copy of a ragged call's block lists. */
    int64_t *blocks;
    int block_count, block_capacity;
};

void prepared_destroy(prepared *p);

static inline void prepared_release(prepared *p)
{
    if (unlikely(--p->references == 0))
        prepared_destroy(p);
}
