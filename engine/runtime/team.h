/* A team is the engine's record of a communicator. It hangs on the communicator as an attribute and
 * outlives it while operations hold it. A team owns no memory or connection of the transports: it
 * is a name for its messages, so any number of them may live at once. */
#pragma once

#include "base/words.h"
#include "topology/layout.h"

#include <mpi.h>
#include <stdatomic.h>
#include <stdint.h>

enum {
    TEAM_CHANNEL_BITS = 16,
    NONBLOCKING_CHANNELS = 16,
    FIRST_PERSISTENT_CHANNEL = 1 + NONBLOCKING_CHANNELS,
    PERSISTENT_CHANNELS = (1 << TEAM_CHANNEL_BITS) - FIRST_PERSISTENT_CHANNEL,
    TEAM_ID_BLOCK = 256,
};

/* Setting a team up costs about as much as a few small calls to the host, or a fraction of a large
 * one, and most communicators do not live to repay that. */
enum { CALLS_TO_EARN_A_TEAM = 3, BYTES_TO_EARN_A_TEAM = 64 * 1024 };

#define SESSION_REASON "the communicator comes from a session"

typedef struct group group;

typedef struct team {
    MPI_Comm comm;
    int size, rank;
    bool inter;
    bool from_session;       /* as far as this rank has seen; rank 0's counts */
    bool freed;              /* by the program; the host has yet to delete it */
    bool being_duplicated;   /* it must not become ready meanwhile */
    bool has_strangers;      /* known to reach outside MPI_COMM_WORLD */
    hint_id hint;            /* the same on all ranks; a duplicate inherits it */
    const char *host_reason; /* set where every call stays with the host */
    /* The runtime's own. */
    group *group;         /* NULL until the team is ready */
    group *unready_group; /* made early, to tell where its ranks are */
    uint64_t id;          /* no other team with two of these ranks has it */
    /* Ids to hand to duplicates, which so become ready without communication. */
    uint64_t next_spare_id, end_spare_id, ids_per_duplicate;
    uint64_t persistent_id, nonblocking_calls;
    uint32_t calls_before_ready, blocking_calls, persistent_operations;
    uint32_t nonblocking_finished[NONBLOCKING_CHANNELS];
    atomic_int references;
} team;

extern team *world_team;

/* Grows, from 1, whenever a communicator's handle may come to mean another team or other decisions.
 * It stands still in a process that calls from several threads. */
extern uint64_t team_epoch;
void teams_changed(void);

/* Set where a session made communicators before the engine could mark them. */
extern atomic_bool unknown_may_be_from_session;

team *team_find(MPI_Comm comm);

/* The communicator's team, made on first sight without communication. NULL where the engine is not
 * running or the handle is not valid. */
static inline team *team_of(MPI_Comm comm)
{
    return comm == MPI_COMM_WORLD ? world_team : team_find(comm);
}

/* While it does, every rank must bring each call to operation_prepare. */
static inline bool team_still_counts_calls(const team *t)
{
    return !t->group && !t->host_reason && t->calls_before_ready < CALLS_TO_EARN_A_TEAM;
}

/* Promises that the program's frees come to team_end_communicator. */
void teams_expect_frees(void);

/* Frees or disconnects the communicator by `host_call`: see ending.h. */
int team_end_communicator(MPI_Comm *comm, int (*host_call)(MPI_Comm *));

/* The rest is the runtime's own. */

/* With a reason, every team stays with the host. */
void teams_start(const char *host_reason);
void teams_stop(void);

/* Collective and blocking. Afterwards the team has a group or a host_reason. */
void team_make_ready(team *t);

/* Collective and blocking. Returns the first of TEAM_ID_BLOCK unused ids, or 0 if none is left. */
uint64_t team_agree_on_ids(team *t);

/* Local. Where the ranks of any team are, or NULL where they are not all in MPI_COMM_WORLD. Ranks
 * outside it may have other settings or no engine, so they must never be waited for. */
const layout *team_layout(team *t);

static inline void team_hold(team *t)
{
    atomic_fetch_add_explicit(&t->references, 1, memory_order_relaxed);
}

/* Needs no lock. */
void team_release(team *t);

/* Channel 0 serves a team's blocking calls. The non-blocking calls take the next
 * NONBLOCKING_CHANNELS in turn, and each persistent operation has one to itself. */
static inline uint64_t team_channel(uint64_t id, uint32_t channel)
{
    return id << TEAM_CHANNEL_BITS | channel;
}
