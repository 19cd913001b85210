/* The state of a symbolic run, shared by the verifier's files. */
#pragma once

#include "base/memory.h"
#include "base/numbers.h"
#include "plan/verify.h"
#include "plan/verify/contents.h"

#include <inttypes.h>

/* One execution of one step. */
typedef struct {
    int rank, index;
    int64_t pass;
    bool repeated;
} site;

typedef struct {
    plan_buffer buffer;
    int64_t start, end;
} extent;

typedef struct flight flight;

/* A transfer's place in the queue between two ranks. A publication has one for each reader. */
typedef struct leg {
    flight *owner;
    int peer;
    struct leg *next;
} leg;

/* A transfer, from its start until a wait names it. */
struct flight {
    site at;
    const plan_step *step;
    extent reads, writes;
    bool delivered;
    bool *heard; /* barrier: the ranks whose arrival this message tells of */
    int leg_count;
    leg legs[];
};

typedef struct {
    leg *first, *last;
} leg_queue;

/* What is started but not delivered, from one rank to another. */
typedef struct {
    leg_queue sends, receives;
} channel;

typedef struct {
    site next;
    int repeat; /* the index of the repeat that is running, if next.repeated */
    contents memory[BUFFER_COUNT];
    bool read_only[BUFFER_COUNT];
    flight **flights; /* in the order of their starts */
    int flight_count, flight_capacity;
    bool *heard; /* barrier: the ranks known to have arrived */
} rank_state;

typedef struct {
    int size;
    const problem *problems;
    const plan *plans;
    rank_state *ranks;
    channel *channels;
    term_table terms;
    contents left, right; /* room for a step's operands */
    bool moved;           /* something has happened since this was cleared */
    failure *why;
} proof;

static inline const plan_step *step_at(const proof *v, site at)
{
    return &v->plans[at.rank].steps[at.index];
}

static inline extent extent_at(site at, plan_address a, int64_t length)
{
    int64_t start = a.offset + at.pass * a.advance;
    return (extent){a.buffer, start, start + length};
}

static inline bool extents_overlap(extent a, extent b)
{
    return a.buffer == b.buffer && max64(a.start, b.start) < min64(a.end, b.end);
}

static inline bool rank_finished(const proof *v, int rank)
{
    return v->ranks[rank].next.index == v->plans[rank].step_count;
}

/* Functions that return bool leave the cause of a false in the proof's `why`. */

/* access.c */

/* Puts the rank and the step before the cause. */
void blame(const proof *v, site at);
#define refuse(v, at, ...) (failure_set((v)->why, __VA_ARGS__), blame(v, at), false)

/* Checks bounds, and that no transfer in flight conflicts. */
bool may_read(const proof *v, site at, extent e);
bool may_write(const proof *v, site at, extent e);
/* An operand of a reduction is its target or lies apart from it. */
bool may_alias(const proof *v, site at, extent target, extent operand);

bool load(const proof *v, site at, extent e, contents *out);
void store(proof *v, site at, extent e, const contents *data);
bool store_reduced(proof *v, site at, extent e, const contents *left, const contents *right);

/* local.c */
bool run_local_step(proof *v, site at);

/* transfers.c */
bool start_transfer(proof *v, site at);
/* Delivers each of the rank's outgoing transfers that can move. */
bool deliver_transfers(proof *v, int rank);
/* The first transfer with one of the labels that is not delivered, or NULL. */
const flight *awaited_transfer(const proof *v, int rank, uint64_t labels);
void retire_transfers(proof *v, int rank, uint64_t labels);
/* Finds the cause when no rank can go on. */
void explain_standstill(const proof *v, int stuck_rank);

/* meaning.c */
void lay_out_buffers(proof *v, int rank);
bool check_result(proof *v, int rank, reduction_order order);
