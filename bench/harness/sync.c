#include "harness/sync.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "harness/binding.h"
#include "harness/pages.h"
#include "harness/shm_room.h"

#include <sched.h>
#include <string.h>

enum {
    SPIN_NS = 50 * NS_PER_US,
    SPINS_PER_READING = 64,
    /* Long enough for the news of a start to cross the slowest path between two sockets. */
    NOTICE_NS = 1000,
    NOTICE_NS_PER_RANK = 10,
    /* A line also takes longer if its page's home is far away, which a hypervisor hides. So each
     * batch has a page of its own, and the quickest counts. */
    ECHO_BATCHES = 8,
    /* Neighbouring pages often share their home. The pages between are touched too, or the kernel
     * would give the batches neighbours all the same. */
    ECHO_SPACING = 256 * KIB,
    /* Of /dev/shm: below the first the batches lie side by side, and below the second, beyond the
     * flags, the host may not survive making a window. */
    AMPLE_ROOM = 4 * ECHO_BATCHES * ECHO_SPACING,
    LEAST_ROOM = 128 * KIB,
    ECHOES_PER_BATCH = 8,
    UNUSED_TAG = 1,
};

typedef struct {
    unsigned spins;
    int64_t since_ns;
    bool over;
} patience;

/* Spins for a while where each rank has a core, and from then on returns true. */
static bool patience_is_over(const rank_sync *m, patience *p)
{
    if (m->crowded || p->over)
        return true;
    if (++p->spins % SPINS_PER_READING == 0) {
        int64_t now = clock_ns();
        if (p->since_ns == 0)
            p->since_ns = now;
        p->over = now - p->since_ns > SPIN_NS;
    }
    return false;
}

void sync_complete(const rank_sync *m, MPI_Request *request)
{
    patience p = {0};
    for (int done; PMPI_Test(request, &done, MPI_STATUS_IGNORE), !done;)
        if (patience_is_over(m, &p))
            sched_yield();
}

/* A peer may still need this rank's host library to push out a message, hence the probe. */
static void await(const rank_sync *m, const flag *f, uint64_t sequence)
{
    enum { YIELDS_PER_PROBE = 16 };
    patience p = {0};
    unsigned yields = 0;
    while (atomic_load_explicit(&f->sequence, memory_order_acquire) < sequence) {
        if (!patience_is_over(m, &p))
            continue;
        int found;
        if (++yields % YIELDS_PER_PROBE == 0)
            PMPI_Iprobe(MPI_ANY_SOURCE, UNUSED_TAG, m->comm, &found, MPI_STATUS_IGNORE);
        sched_yield();
    }
}

static void raise_flag(flag *f, uint64_t sequence)
{
    atomic_store_explicit(&f->sequence, sequence, memory_order_release);
}

void sync_max(const rank_sync *m, double *values, int count)
{
    MPI_Request request;
    PMPI_Iallreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_MAX, m->comm, &request);
    sync_complete(m, &request);
}

void sync_gather(const rank_sync *m, const void *own, void *all, int bytes_each)
{
    MPI_Request request;
    PMPI_Iallgather(own, bytes_each, MPI_BYTE, all, bytes_each, MPI_BYTE, m->comm, &request);
    sync_complete(m, &request);
}

/* The node's first rank collects the others' arrivals, and answers with its own and a time shortly
 * after it, which is returned. */
static int64_t synchronise(rank_sync *m, bool across_nodes)
{
    uint64_t sequence = ++m->arrivals;
    flag *answer = &m->flags[0].arrival;
    if (m->node_rank != 0) {
        raise_flag(&m->flags[m->node_rank].arrival, sequence);
        await(m, answer, sequence);
        return answer->payload;
    }
    for (int i = 1; i < m->node_size; i++)
        await(m, &m->flags[i].arrival, sequence);
    if (across_nodes && m->leaders != MPI_COMM_NULL) {
        MPI_Request request;
        PMPI_Ibarrier(m->leaders, &request);
        sync_complete(m, &request);
    }
    int64_t soon = clock_ns() + NOTICE_NS + (int64_t)NOTICE_NS_PER_RANK * m->shape.ppn;
    answer->payload = soon;
    raise_flag(answer, sequence);
    return soon;
}

void sync_barrier(rank_sync *m)
{
    synchronise(m, true);
}

/* Ranks leave a barrier up to a cache line's latency apart, which is as long as the quickest calls
 * take. So they meet again, now that all are spinning, and start by the clock that they share. */
int64_t sync_start(rank_sync *m)
{
    synchronise(m, true);
    int64_t start = m->crowded ? 0 : synchronise(m, false), now;
    do
        now = clock_ns();
    while (now < start);
    return now;
}

void sync_wait_until(const rank_sync *m, int64_t instant_ns)
{
    while (clock_ns() < instant_ns)
        if (m->crowded)
            sched_yield();
}

void sync_finish(rank_sync *m)
{
    synchronise(m, m->crowded);
}

static void echo(rank_sync *m, flag *pair)
{
    uint64_t sequence = ++m->echoes;
    bool first = m->node_rank == 0;
    if (first)
        raise_flag(&pair[0], sequence);
    await(m, &pair[first], sequence);
    if (!first)
        raise_flag(&pair[1], sequence);
}

double sync_core_ns(rank_sync *m)
{
    int last = m->node_size - 1;
    if (m->crowded || last == 0 || (m->node_rank != 0 && m->node_rank != last))
        return 0;
    double one_way[ECHO_BATCHES];
    for (size_t batch = 0; batch < ECHO_BATCHES; batch++) {
        flag *pair = (flag *)(m->echo_pages + batch * m->echo_spacing);
        echo(m, pair);
        int64_t began = clock_ns();
        for (int i = 0; i < ECHOES_PER_BATCH; i++)
            echo(m, pair);
        one_way[batch] = (double)(clock_ns() - began) / (2 * ECHOES_PER_BATCH);
    }
    return m->rank == 0 ? quantile(one_way, ECHO_BATCHES, 0) : 0;
}

typedef struct {
    binding binding;
    int node_rank;
    int64_t shm_room;
} seat;

/* Returns whether ranks outnumber cores on this rank's machine. */
static bool survey(rank_sync *m, const seat *all)
{
    const binding *mine = &all[m->rank].binding;
    int neighbours = 0;
    cpu_set_t cpus = mine->cpus;
    for (const seat *s = all; s < all + m->shape.ranks; s++) {
        m->shape.nodes += s->node_rank == 0;
        m->shape.ppn = (int)max64(m->shape.ppn, s->node_rank + 1);
        m->unbound |= !s->binding.on_one_core;
        if (s->binding.machine == mine->machine) {
            neighbours++;
            CPU_OR(&cpus, &cpus, &s->binding.cpus);
        }
    }
    return neighbours > CPU_COUNT(&cpus);
}

static bool fit_into_room(rank_sync *m, const seat *all, failure *why)
{
    int tightest = 0;
    for (int rank = 1; rank < m->shape.ranks; rank++)
        if (all[rank].shm_room < all[tightest].shm_room)
            tightest = rank;
    int64_t room = all[tightest].shm_room;
    int64_t needed = LEAST_ROOM + m->shape.ppn * (int64_t)sizeof(rank_flags);
    m->echo_spacing = room < AMPLE_ROOM ? PAGE_BYTES : ECHO_SPACING;
    return room >= needed ||
           fail(why,
                "timing needs %d KiB in /dev/shm, and the node of rank %d has %d KiB left: free or "
                "enlarge it",
                (int)divide_up(needed, KIB), tightest, (int)(room / KIB));
}

static void share_flags(rank_sync *m, MPI_Comm node)
{
    size_t bytes = (size_t)m->node_size * sizeof(rank_flags) + ECHO_BATCHES * m->echo_spacing;
    MPI_Aint size = m->node_rank == 0 ? (MPI_Aint)(bytes + FLAG_BYTES) : 0;
    char *memory;
    int unit;
    PMPI_Win_allocate_shared(size, 1, MPI_INFO_NULL, node, &memory, &m->window);
    PMPI_Win_shared_query(m->window, 0, &size, &unit, &memory);
    m->flags = (rank_flags *)(memory + (-(uintptr_t)memory % FLAG_BYTES));
    m->echo_pages = (char *)(m->flags + m->node_size);
    if (m->node_rank == 0)
        memset(m->flags, 0, bytes);
}

bool sync_open(rank_sync *m, MPI_Comm comm, failure *why)
{
    /* Crowded until the survey shows otherwise, so that its own waits yield. */
    *m = (rank_sync){.leaders = MPI_COMM_NULL, .crowded = true};
    PMPI_Comm_rank(comm, &m->rank);
    PMPI_Comm_size(comm, &m->shape.ranks);
    /* A split, since a duplicate would copy the engine's attributes. */
    PMPI_Comm_split(comm, 0, m->rank, &m->comm);
    MPI_Comm node;
    PMPI_Comm_split_type(m->comm, MPI_COMM_TYPE_SHARED, m->rank, MPI_INFO_NULL, &node);
    PMPI_Comm_rank(node, &m->node_rank);
    PMPI_Comm_size(node, &m->node_size);
    seat mine = {binding_here(), m->node_rank, shm_room()}, *all = NEW_ARRAY(seat, m->shape.ranks);
    sync_gather(m, &mine, all, sizeof mine);
    double crowded = survey(m, all);
    bool fits = fit_into_room(m, all, why);
    free(all);
    if (fits)
        share_flags(m, node);
    PMPI_Comm_free(&node);
    if (!fits) {
        PMPI_Comm_free(&m->comm);
        return false;
    }
    sync_max(m, &crowded, 1); /* also orders the clearing of the flags before their use */
    m->crowded = crowded > 0;
    if (m->shape.nodes > 1)
        PMPI_Comm_split(m->comm, m->node_rank == 0 ? 0 : MPI_UNDEFINED, m->rank, &m->leaders);
    return true;
}

void sync_close(rank_sync *m)
{
    sync_barrier(m);
    PMPI_Win_free(&m->window);
    if (m->leaders != MPI_COMM_NULL)
        PMPI_Comm_free(&m->leaders);
    PMPI_Comm_free(&m->comm);
}
