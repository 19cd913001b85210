/* The commonest short plan, with its steps fused: at most one send, one copy and one receive, in
 * that order and of one length. It is the whole plan of a pair of ranks and of a tree's leaves. */
#pragma once

#include "plan/plan.h"
#include "transport/shm/shm.h"

/* Whether it is in the receive buffer, and where; the offset scales with the plan. */
typedef struct {
    int32_t offset;
    bool in_recv;
} fused_address;

typedef struct {
    int64_t length; /* more than a slot holds where the plan has another shape */
    shm_link *to, *from;
    uint64_t channel;
    fused_address sent, copy_target, copy_source, target, own;
    bool copies, reduces, incoming_first;
    uint8_t receive_step;
} fused_exchange;

static inline char *fused_pointer(fused_address a, const void *send, void *recv, int64_t scale)
{
    return (char *)((uintptr_t)(a.in_recv ? recv : send) + (uintptr_t)(a.offset * scale));
}
