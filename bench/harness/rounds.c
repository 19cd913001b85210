/* A turn is a few calls of one candidate. Each call goes:
 *   1. rewrite the input;
 *   2. start together or each at its own delay, call, perhaps read the result, and read the clock;
 *   3. wait until no rank is still in the call;
 *   4. check the output.
 * Only after the turn do the ranks share their times, and keep the slowest of each call. */
#include "harness/rounds.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "calls/calls.h"
#include "harness/engine.h"
#include "harness/hand_written.h"
#include "harness/host_algorithms/validation.h"
#include "harness/state.h"
#include "table/spec.h"

#include <math.h>
#include <stdatomic.h>

enum {
    DEFAULT_TURN_NS = 300 * NS_PER_US,
    MAX_CALLS = 1024,
    /* What the previous candidate left in the caches no longer matters to so long a call. */
    NEEDS_NO_WARMING_NS = 2 * NS_PER_MS,
    CALLS_PER_WARMING_CALL = 8,
    /* Where ranks share cores, any other process may take a whole time slice out of a call. A turn
     * of quick calls has enough of them to outvote that one. */
    CROWDED_QUICK_NS = 20 * NS_PER_MS,
    CROWDED_CALLS = 3,
    /* Each round puts the buffers elsewhere, so that no launch is stuck with a lucky or unlucky
     * place in the caches. They stay aligned as malloc aligns buffers of their size. */
    BUFFER_PLACES = 256,
    LARGE_BUFFER_PLACES = 16,
    MALLOC_ALIGNMENT = 16,
    MALLOC_MAPS_FROM_BYTES = 128 * KIB,
    /* Flushing leaves the kernel's records of the pages in the caches, which flatters a copy that
     * it makes. So cold calls also move on, through this much memory for each buffer. */
    COLD_WALK_BYTES = 64 * MIB,
};

static const double TAIL_SHARE = 0.99, LEAST_NS = 1;
/* A loss is the difference of two long times, and cannot be resolved below this share of them. */
static const double LOSS_GRAIN = 0.001;

struct round_runner {
    harness *h;
    call_buffers x;
    char *send, *recv;
    uint64_t first_size; /* where this round's run of varying sizes starts */
    int64_t delay_ns;    /* of this rank's arrival in this round */
    double computing_ns; /* for overlap; 0 until the first round has set it */
};

typedef struct {
    round_runner *t;
    candidate_kind kind;
    MPI_Request request;
    int calls_made;
    bool wrong;
} turn;

typedef enum { CALL_ALONE, CALL_WHILE_COMPUTING, COMPUTING_ALONE } activity;

round_runner *rounds_create(harness *h, const workload *w, failure *why)
{
    workload work = *w;
    workload_normalise(&work);
    if (work.form == FORM_PERSISTENT && !HAVE_PERSISTENT_COLLECTIVES) {
        failure_set(why, "this MPI has no persistent collectives");
        return NULL;
    }
    if (!call_is_possible(&work, h->sync.shape.ranks, why))
        return NULL;
    round_runner *t = NEW(round_runner);
    t->h = h;
    bool among_neighbors = collective_has_neighbors(work.collective);
    if (among_neighbors && h->halo == MPI_COMM_NULL)
        h->halo = halo_communicator_create(h->comm);
    call_buffers_create(&t->x, &work, among_neighbors ? h->halo : h->comm);
    return t;
}

void rounds_destroy(round_runner *t)
{
    call_buffers_release(&t->x);
    free(t);
}

bool rounds_admit(round_runner *t, const timed_candidate *c)
{
    if (c->kind == CANDIDATE_HAND_WRITTEN)
        return hand_written_serves(&t->h->sync, &t->x.work);
    if (c->kind != CANDIDATE_FORCED)
        return true;
    if (c->use.host_settings)
        return !host_obstacle(c->use.host_settings, &t->x.work, t->x.ranks);
    return engine_can_force(t->h->comm, t->h->layout, &t->x.work, &c->use);
}

char *rounds_spec(round_runner *t, const timed_candidate *c)
{
    if (c->kind == CANDIDATE_ENGINE)
        return engine_decision(t->h->comm, t->h->layout, &t->x.work);
    return c->kind == CANDIDATE_FORCED ? spec_format(&c->use)
                                       : copy_text(candidate_kind_names[c->kind]);
}

static inline void make_call(turn *u, int64_t computing_steps)
{
    const call_buffers *x = &u->t->x;
    bool host = u->kind == CANDIDATE_HOST;
    if (u->kind == CANDIDATE_HAND_WRITTEN)
        hand_written_call(&u->t->h->sync, x);
    else if (x->work.form == FORM_PERSISTENT)
        (void)(host ? PMPI_Start(&u->request) : MPI_Start(&u->request));
    else
        call_collective(x, host, &u->request);
    if (x->work.form == FORM_BLOCKING)
        return;
    if (computing_steps)
        compute(computing_steps);
    (void)(host ? PMPI_Wait(&u->request, MPI_STATUS_IGNORE)
                : MPI_Wait(&u->request, MPI_STATUS_IGNORE));
}

static int64_t buffer_alignment(size_t bytes)
{
    return bytes < MALLOC_MAPS_FROM_BYTES ? MALLOC_ALIGNMENT : PAGE_BYTES;
}

static void move_to_cold_pages(round_runner *t)
{
    harness *h = t->h;
    size_t bytes = call_buffers_bytes(&t->x.work, t->x.ranks);
    harness_reserve(h, &cold_pages, (size_t)max64((int64_t)bytes, COLD_WALK_BYTES));
    if (h->cold_offset + bytes > cold_pages.bytes)
        h->cold_offset = 0;
    t->send = cold_pages.send + h->cold_offset;
    t->recv = cold_pages.recv + h->cold_offset;
    h->cold_offset += (size_t)round_up((int64_t)bytes + CACHE_LINE_BYTES, buffer_alignment(bytes));
}

static void prepare_buffers(turn *u)
{
    round_runner *t = u->t;
    const workload *w = &t->x.work;
    bool moves = w->conditions.buffers == BUFFERS_COLD && w->form != FORM_PERSISTENT;
    if (moves)
        move_to_cold_pages(t);
    if (moves || w->varying)
        call_buffers_arrange(&t->x, call_element_count(w, t->first_size + (uint64_t)u->calls_made),
                             t->send, t->recv);
    if (w->conditions.buffers != BUFFERS_UNCHANGED || u->calls_made == 0)
        call_buffers_write(&t->x, ++t->h->serial);
    if (w->conditions.buffers == BUFFERS_COLD)
        call_buffers_flush(&t->x);
    u->calls_made++;
}

/* This rank's time for one call. */
static double time_call(turn *u, activity what)
{
    harness *h = u->t->h;
    int64_t steps =
        what == CALL_ALONE ? 0 : (int64_t)(u->t->computing_ns * h->computing_steps_per_ns);
    if (what != COMPUTING_ALONE)
        prepare_buffers(u);
    conditions around = u->t->x.work.conditions;
    int64_t began = sync_start(&h->sync);
    if (around.arrival_ns) {
        sync_wait_until(&h->sync, began + u->t->delay_ns);
        began += around.arrival_ns; /* no algorithm saves the wait for the last rank */
    }
    if (what == COMPUTING_ALONE)
        compute(steps);
    else
        make_call(u, steps);
    if (around.objective == OBJECTIVE_USE && what != COMPUTING_ALONE)
        call_buffers_read(&u->t->x);
    /* Or a candidate that ends with its stores to cold memory would leave their misses untimed. */
    if (around.buffers == BUFFERS_COLD)
        atomic_thread_fence(memory_order_seq_cst);
    int64_t ended = clock_ns();
    sync_finish(&h->sync);
    if (what != COMPUTING_ALONE && u->t->x.work.conditions.buffers != BUFFERS_UNCHANGED)
        u->wrong |= !call_buffers_output_is_right(&u->t->x, h->serial);
    return fmax((double)(ended - began) - h->clock_cost_ns, LEAST_NS);
}

typedef struct {
    double ns, tail_ns, pace_ns;
} batch;

static batch time_batch(turn *u, activity what, int calls)
{
    double ns[MAX_CALLS + 2], paces[MAX_CALLS];
    for (int i = 0; i < calls; i++) {
        int64_t began = clock_ns();
        ns[i] = time_call(u, what);
        paces[i] = (double)(clock_ns() - began);
    }
    if (u->t->x.work.conditions.buffers == BUFFERS_UNCHANGED)
        u->wrong |= !call_buffers_output_is_right(&u->t->x, u->t->h->serial);
    ns[calls] = middle_mean(paces, calls);
    ns[calls + 1] = u->wrong;
    harness_max(u->t->h, ns, calls + 2);
    u->wrong = ns[calls + 1] > 0;
    return (batch){middle_mean(ns, calls), quantile(ns, calls, TAIL_SHARE), ns[calls]};
}

static int calls_that_fit(double turn_ns, double pace_ns)
{
    return (int)fmin(fmax(turn_ns / pace_ns, 1), MAX_CALLS);
}

static void time_calls(turn *u, timed_candidate *c, double turn_ns, sample *out)
{
    batch b = {0};
    out->calls = 1;
    if (c->pace_ns == 0) {
        /* The first call builds plans and connections; the second shows how many fit a turn. */
        time_call(u, CALL_ALONE);
        u->wrong |= !call_buffers_input_is_intact(&u->t->x, u->t->h->serial);
        b = time_batch(u, CALL_ALONE, 1);
        c->pace_ns = b.pace_ns;
    }
    int calls = calls_that_fit(turn_ns, c->pace_ns);
    int warming = c->pace_ns < NEEDS_NO_WARMING_NS ? 1 + calls / CALLS_PER_WARMING_CALL : 0;
    if (u->t->h->sync.crowded && c->pace_ns < CROWDED_QUICK_NS)
        calls = (int)max64(calls, CROWDED_CALLS);
    if (b.ns == 0 || calls > 1) {
        for (int i = 0; i < warming; i++)
            time_call(u, CALL_ALONE);
        b = time_batch(u, CALL_ALONE, calls);
        c->pace_ns = b.pace_ns;
        out->calls = calls;
    }
    out->us = b.ns / NS_PER_US;
    out->tail_us = b.tail_ns / NS_PER_US;
}

static void time_overlap(turn *u, const timed_candidate *c, double turn_ns, sample *out)
{
    int calls = calls_that_fit(turn_ns, c->pace_ns + u->t->computing_ns);
    double call = out->us * NS_PER_US, alone = time_batch(u, COMPUTING_ALONE, calls).ns;
    double lost = fmax(time_batch(u, CALL_WHILE_COMPUTING, calls).ns - alone, LOSS_GRAIN * alone);
    out->lost_us = lost / NS_PER_US;
    out->hidden = fmin(fmax((call - lost) / fmin(call, alone), 0), 1);
}

static void take_turn(round_runner *t, timed_candidate *c, double turn_ns, sample *out)
{
    const workload *w = &t->x.work;
    turn u = {.t = t, .kind = c->kind};
    bool host = c->kind == CANDIDATE_HOST;
    if (c->kind == CANDIDATE_FORCED)
        engine_force(w->collective, &c->use);
    if (w->form == FORM_PERSISTENT)
        call_collective(&t->x, host, &u.request);
    time_calls(&u, c, turn_ns, out);
    if (t->computing_ns > 0)
        time_overlap(&u, c, turn_ns, out);
    if (w->form == FORM_PERSISTENT)
        (void)(host ? PMPI_Request_free(&u.request) : MPI_Request_free(&u.request));
    if (c->kind == CANDIDATE_FORCED)
        engine_force(w->collective, NULL);
    out->wrong |= u.wrong;
}

static void take_forced_host_turn(round_runner *t, timed_candidate *c, double turn_ns, sample *out)
{
    MPI_Comm usual = t->x.comm;
    forced_host forced = host_force(t->x.work.collective, c->use.host_settings, usual);
    if (c->pace_ns == 0)
        out->wrong =
            harness_any(t->h, !host_variants_are_right(&forced, &t->x.work, t->h->sync.shape));
    timed_candidate host = {CANDIDATE_HOST, .pace_ns = c->pace_ns};
    t->x.comm = forced.comm;
    take_turn(t, &host, turn_ns, out);
    t->x.comm = usual;
    c->pace_ns = host.pace_ns;
    host_unforce(&forced);
    double skipped_ns = host_skipped_ns();
    harness_max(t->h, &skipped_ns, 1);
    out->us += skipped_ns / NS_PER_US;
    out->tail_us += skipped_ns / NS_PER_US;
}

static void take_turns(round_runner *t, timed_candidate *const *candidates, int count,
                       const round_options *options, sample *samples)
{
    int *order = NEW_ARRAY(int, count + 1);
    for (int i = 0; i < count; i++) {
        int64_t other = random_below(&t->h->random, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    double turn_ns = options->turn_ns ? (double)options->turn_ns : DEFAULT_TURN_NS;
    for (int i = 0; i < count; i++) {
        if (options->before_turn)
            options->before_turn(order[i], options->context);
        timed_candidate *c = candidates[order[i]];
        (c->use.host_settings ? take_forced_host_turn : take_turn)(t, c, turn_ns,
                                                                   &samples[order[i]]);
    }
    free(order);
}

static void place_buffers(round_runner *t)
{
    harness *h = t->h;
    size_t bytes = call_buffers_bytes(&t->x.work, t->x.ranks);
    int64_t step = buffer_alignment(bytes);
    int64_t places = step == PAGE_BYTES ? LARGE_BUFFER_PLACES : BUFFER_PLACES;
    if (t->x.work.conditions.buffers == BUFFERS_COLD) {
        move_to_cold_pages(t);
    } else {
        harness_reserve(h, &h->pages, bytes + (size_t)(places * step));
        t->send = h->pages.send + step * random_below(&h->random, places);
        t->recv = h->pages.recv + step * random_below(&h->random, places);
    }
    t->first_size = (uint32_t)random_next(&h->random);
    call_buffers_arrange(&t->x, call_element_count(&t->x.work, t->first_size), t->send, t->recv);
}

/* Ranks arrive evenly spaced, and each round has another come first. */
static void draw_arrival(round_runner *t)
{
    int64_t ranks = t->x.ranks, position = (t->x.rank + random_below(&t->h->random, ranks)) % ranks;
    int64_t spread_ns = t->x.work.conditions.arrival_ns;
    t->delay_ns = ranks > 1 ? spread_ns * position / (ranks - 1) : spread_ns;
}

static double lower_median_ns(const sample *samples, int count)
{
    double *us = NEW_ARRAY(double, count + 1); /* the extra 0 tips an even count downwards */
    for (int i = 0; i < count; i++)
        us[i] = samples[i].us;
    double middle = median(us, count + (count % 2 == 0));
    free(us);
    return middle * NS_PER_US;
}

void rounds_run(round_runner *t, timed_candidate *const *candidates, int count,
                const round_options *options, sample *samples)
{
    harness *h = t->h;
    static const round_options defaults;
    if (!options)
        options = &defaults;
    for (int i = 0; i < count; i++)
        samples[i] = (sample){.launch = h->launch, .round = h->round, .setup = h->setup};
    h->round++;
    engine_set_hint(t->x.comm, t->x.work.hint);
    place_buffers(t);
    draw_arrival(t);
    double work_ns = measure_work_ns(), core_ns = sync_core_ns(&h->sync);
    if (t->x.work.overlap && t->computing_ns == 0) {
        take_turns(t, candidates, count, options, samples);
        t->computing_ns = lower_median_ns(samples, count);
    }
    take_turns(t, candidates, count, options, samples);
    if (options->before_turn)
        options->before_turn(-1, options->context);
    if (h->sync.crowded)
        return;
    double state[] = {(work_ns + measure_work_ns()) / 2, (core_ns + sync_core_ns(&h->sync)) / 2};
    harness_max(h, state, COUNT_OF(state));
    for (int i = 0; i < count; i++) {
        samples[i].work_ns = state[0];
        samples[i].core_ns = state[1];
    }
}
