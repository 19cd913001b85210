/* The attribute callbacks take no lock: the host may run them inside any of its calls, ours too. */
#include "runtime/team.h"

#include "base/memory.h"
#include "runtime/ending.h"
#include "runtime/group.h"
#include "runtime/runtime.h"

/* Agreed ids lie below WORLD_ID. The ids above it go to duplicates of MPI_COMM_WORLD. */
#define END_OF_IDS ((uint64_t)1 << (CHANNEL_BITS - TEAM_CHANNEL_BITS))
#define WORLD_ID (END_OF_IDS / 2)

enum { RECENT_BITS = 8 };
/* What rank 0 may send in the place of a block's first id. */
enum { NO_IDS_LEFT, FROM_SESSION };

team *world_team;
uint64_t team_epoch = 1;
atomic_bool unknown_may_be_from_session;

static int keyval = MPI_KEYVAL_INVALID;
static const char *reason_for_all;
static _Atomic uint64_t blocks_taken;
/* Spares the query for the attribute, where only one thread calls at a time and every free comes
 * to team_end_communicator. */
static team *recent[1 << RECENT_BITS];
static bool sees_frees;

static team *self_team; /* MPI_Finalize deletes its attribute, after the engine has stopped */

void teams_expect_frees(void)
{
    sees_frees = true;
}

void teams_changed(void)
{
    if (!runtime.threads)
        team_epoch++;
}

static team **recent_entry(MPI_Comm comm)
{
    return &recent[(uint64_t)(uintptr_t)comm * 0x9e3779b97f4a7c15U >> (64 - RECENT_BITS)];
}

static team *team_create(int size, int rank, bool inter, hint_id hint)
{
    team *t = NEW(team);
    t->comm = MPI_COMM_NULL;
    t->size = size;
    t->rank = rank;
    t->inter = inter;
    t->hint = hint;
    t->host_reason = inter ? "intercommunicator" : reason_for_all;
    atomic_init(&t->references, 1);
    return t;
}

static void assign_ids(team *t, uint64_t first, uint64_t count)
{
    t->id = t->persistent_id = first;
    t->next_spare_id = first + 1;
    t->end_spare_id = first + count;
    t->ids_per_duplicate = count > TEAM_ID_BLOCK ? TEAM_ID_BLOCK : 1;
}

void team_release(team *t)
{
    if (atomic_fetch_sub_explicit(&t->references, 1, memory_order_acq_rel) > 1)
        return;
    group_release(t->group);
    group_release(t->unready_group);
    free(t);
}

/* All ranks duplicate a communicator in the same order, so they hand out the same ids. */
static int on_duplicate(MPI_Comm comm, int key, void *state, void *value, void *copy, int *keep)
{
    (void)comm, (void)key, (void)state;
    team *parent = value;
    if (!(*keep = !parent->freed))
        return MPI_SUCCESS;
    team *t = team_create(parent->size, parent->rank, parent->inter, parent->hint);
    t->host_reason = parent->host_reason;
    t->from_session = parent->from_session;
    if (parent->group &&
        parent->next_spare_id + parent->ids_per_duplicate <= parent->end_spare_id) {
        t->group = group_hold(parent->group);
        assign_ids(t, parent->next_spare_id, parent->ids_per_duplicate);
        parent->next_spare_id += parent->ids_per_duplicate;
    }
    *(team **)copy = t;
    return MPI_SUCCESS;
}

static int on_free(MPI_Comm comm, int key, void *value, void *state)
{
    (void)key, (void)state;
    team *t = value;
    if (t->freed && !ending_is_running(comm))
        ending_mark(comm);
    if (*recent_entry(comm) == t)
        *recent_entry(comm) = NULL;
    teams_changed();
    team_release(t);
    return MPI_SUCCESS;
}

static team *attach(MPI_Comm comm)
{
    int size, rank, inter;
    PMPI_Comm_size(comm, &size);
    PMPI_Comm_rank(comm, &rank);
    PMPI_Comm_test_inter(comm, &inter);
    team *t = team_create(size, rank, inter, runtime.settings.hint);
    PMPI_Comm_set_attr(comm, keyval, t);
    return t;
}

int team_end_communicator(MPI_Comm *comm, int (*host_call)(MPI_Comm *))
{
    team *t = comm ? team_of(*comm) : NULL;
    if (!t || t == world_team || t == self_team)
        return host_call(comm);
    t->freed = true;
    if (!runtime.threads)
        *recent_entry(*comm) = NULL;
    teams_changed();
    return ending_run(comm, host_call);
}

team *team_find(MPI_Comm comm)
{
    team *t = *recent_entry(comm);
    if (t && t->comm == comm)
        return t;
    if (comm == MPI_COMM_SELF)
        return self_team;
    int found;
    if (!runtime.running || comm == MPI_COMM_NULL || ending_is_running(comm) ||
        PMPI_Comm_get_attr(comm, keyval, &t, &found) != MPI_SUCCESS)
        return NULL;
    if (found ? t->freed : ending_is_marked(comm))
        return NULL;
    if (!found) {
        t = attach(comm);
        t->from_session = unknown_may_be_from_session;
    }
    if (t->comm != comm)
        t->comm = comm;
    if (sees_frees && !runtime.threads)
        *recent_entry(comm) = t;
    return t;
}

/* Rank 0 takes a block that is its alone, so agreements in several threads cannot collide. */
static uint64_t take_ids(void)
{
    uint64_t turn = atomic_fetch_add_explicit(&blocks_taken, 1, memory_order_relaxed) + 1;
    uint64_t first = (turn * (uint64_t)runtime.size + (uint64_t)runtime.rank) * TEAM_ID_BLOCK;
    return first < WORLD_ID ? first : NO_IDS_LEFT;
}

static uint64_t follow_rank_0(const team *t, uint64_t value)
{
    if (t->size > 1 && PMPI_Bcast(&value, 1, MPI_UINT64_T, 0, t->comm) != MPI_SUCCESS)
        fatal("the host MPI failed while a communicator was being set up");
    return value;
}

uint64_t team_agree_on_ids(team *t)
{
    return follow_rank_0(t, t->rank == 0 ? take_ids() : 0);
}

void team_make_ready(team *t)
{
    teams_changed();
    /* If one rank sees a stranger, all do. */
    group *g = group_create(t->comm, t->size);
    if (!g) {
        t->host_reason = "the communicator reaches outside MPI_COMM_WORLD";
        return;
    }
    uint64_t first = follow_rank_0(t, t->rank == 0 && !t->from_session ? take_ids() : FROM_SESSION);
    if (first == NO_IDS_LEFT || first == FROM_SESSION) {
        t->host_reason = first == NO_IDS_LEFT ? "the job has used up its team ids" : SESSION_REASON;
        group_release(g);
        return;
    }
    t->group = g;
    assign_ids(t, first, TEAM_ID_BLOCK);
}

const layout *team_layout(team *t)
{
    if (!t->group && !t->unready_group && !t->inter && !t->has_strangers) {
        t->unready_group = group_create(t->comm, t->size);
        t->has_strangers = !t->unready_group;
    }
    const group *g = t->group ? t->group : t->unready_group;
    return g ? g->layout : NULL;
}

void teams_start(const char *host_reason)
{
    reason_for_all = host_reason;
    PMPI_Comm_create_keyval(on_duplicate, on_free, &keyval, NULL);
    world_team = attach(MPI_COMM_WORLD);
    world_team->comm = MPI_COMM_WORLD;
    self_team = attach(MPI_COMM_SELF);
    self_team->comm = MPI_COMM_SELF;
    if (!host_reason) {
        world_team->group = group_create(MPI_COMM_WORLD, runtime.size);
        assign_ids(world_team, WORLD_ID, END_OF_IDS - WORLD_ID);
    }
}

void teams_stop(void)
{
    world_team = self_team = NULL;
    memset(recent, 0, sizeof recent);
    PMPI_Comm_delete_attr(MPI_COMM_WORLD, keyval);
    PMPI_Comm_free_keyval(&keyval);
}
