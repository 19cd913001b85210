/* The three forms of a call, on top of the executor. */
#include "runtime/operation.h"

#include "base/clock.h"
#include "base/memory.h"
#include "runtime/idle.h"
#include "runtime/lock.h"
#include "runtime/progress.h"
#include "runtime/short_plan.h"

/* What is kept for the next call, so that it neither allocates nor takes page faults. */
enum { MAX_SPARE_OPERATIONS = 64, MAX_SPARE_BYTES = 128 * MIB };

static operation *spares;
static int spare_count;
static int64_t spare_bytes;
static uint64_t operation_count;

uint64_t runtime_operation_count(void)
{
    bool held = lock_callers();
    uint64_t count = operation_count;
    unlock(held);
    return count;
}

/* Calls that never wait for long must feed the host too: the program may repeat them until one of
 * its own messages has arrived. */
static inline bool count_and_ask_if_host_is_due(void)
{
    enum { OPERATIONS_PER_HOST_TURN = 1024 };
    return unlikely(++operation_count % OPERATIONS_PER_HOST_TURN == 0);
}

static inline operation *acquire(team *t, prepared *p, const void *send, void *recv,
                                 const reducer *reduce)
{
    operation *op = spares;
    if (likely(op)) {
        spares = op->next_listed;
        spare_count--;
        spare_bytes -= op->kept_bytes;
    } else {
        op = NEW(operation);
    }
    op->prepared = p;
    op->team = t;
    op->buffers[BUFFER_SEND] = (char *)send;
    op->buffers[BUFFER_RECV] = recv;
    op->reduce.calls_mpi = false;
    if (reduce) {
        op->reduce.apply = reduce->apply;
        op->reduce.context = reduce->context;
        op->reduce.calls_mpi = reduce->calls_mpi;
    }
    return op;
}

static void discard(operation *op)
{
    executor_release(op);
    free(op);
}

static inline void retire(operation *op)
{
    if (unlikely(spare_count == MAX_SPARE_OPERATIONS ||
                 spare_bytes + op->kept_bytes > MAX_SPARE_BYTES)) {
        discard(op);
        return;
    }
    op->next_listed = spares;
    spares = op;
    spare_count++;
    spare_bytes += op->kept_bytes;
}

void operations_stop(void)
{
    for (operation *op; (op = spares); discard(op))
        spares = op->next_listed;
    spare_count = 0;
    spare_bytes = 0;
}

static inline int64_t profile_clock(void)
{
    return unlikely(runtime.profiling) ? clock_ns() : 0;
}

static void record(const team *t, const prepared *p, int64_t elapsed_ns)
{
    profile_add(p->row, t, p->signature_bytes, elapsed_ns);
}

static void rest(const operation *op, idle_state *idle)
{
    if (likely(!idle_pass(idle)))
        return;
    bool held = lock_shared();
    int rank = executor_awaited_rank(op);
    unlock(held);
    if (rank >= 0)
        log_info("rank %d has waited over TUTTI_TIMEOUT for rank %d in %s; it goes on waiting",
                 runtime.rank, rank, collective_names[op->prepared->key.collective]);
}

/* Called with the lock as `held` says, and returns with it. */
__attribute__((noinline)) static bool run_to_the_end(operation *op, bool held)
{
    for (idle_state idle = {0};;) {
        bool moved = progress_once();
        run_state state = executor_run(op);
        if (state == RUN_FINISHED)
            return held;
        unlock(held);
        if (moved || state == RUN_MOVED)
            idle = (idle_state){0};
        else
            rest(op, &idle);
        held = lock_shared();
    }
}

/* Short plans run only where no other thread can, so one will do. */
static _Alignas(CACHE_LINE_BYTES) char short_scratch[SHORT_PLAN_SCRATCH_BYTES];

/* From the first step, or from where a short plan stopped. Returns with the lock as it says. */
__attribute__((noinline)) static bool run_from(const plan_step *step, team *t, prepared *p,
                                               const void *send, void *recv, const reducer *reduce)
{
    bool held = lock_shared();
    operation *op = acquire(t, p, send, recv, reduce);
    op->channel = team_channel(t->id, 0);
    op->call = t->blocking_calls++;
    executor_begin(op);
    if (step) {
        op->next = step;
        if (p->plan.scratch_bytes)
            memcpy(op->buffers[BUFFER_SCRATCH], short_scratch, (size_t)p->plan.scratch_bytes);
    }
    if (executor_run(op) != RUN_FINISHED)
        held = run_to_the_end(op, held);
    retire(op);
    return held;
}

static inline bool may_run_straight(const prepared *p)
{
    return p->is_short && !lock_is_needed();
}

__attribute__((always_inline)) static inline const plan_step *
run_straight(const team *t, const prepared *p, const void *send, void *recv,
             reduce_function *kernel, int64_t scale)
{
    char *const buffers[] = {(char *)send, recv, short_scratch};
    return short_plan_run(p, t->group->members, team_channel(t->id, 0), buffers, kernel, scale,
                          runtime.oversubscribed ? 0 : SHORT_PLAN_SPINS);
}

void operation_run(team *t, prepared *p, const void *send, void *recv, const reducer *reduce)
{
    int64_t started = profile_clock();
    bool straight = may_run_straight(p), held = false;
    const plan_step *stopped =
        straight ? run_straight(t, p, send, recv, reduce ? reduce->apply : NULL, 1) : NULL;
    if (!straight || stopped)
        held = run_from(stopped, t, p, send, recv, reduce);
    bool host_is_due = count_and_ask_if_host_is_due();
    if (unlikely(runtime.profiling))
        record(t, p, clock_ns() - started);
    prepared_release(p);
    unlock(held);
    if (host_is_due)
        let_the_host_advance();
}

__attribute__((noinline)) static void finish_again(const plan_step *step, const shortcut *s,
                                                   const void *send, void *recv, int64_t scale)
{
    prepared *p = s->per_element ? short_plan_scaled(s->plan, scale) : s->plan;
    if (step)
        step = p->plan.steps + (step - s->plan->plan.steps);
    unlock(run_from(step, s->team, p, send, recv, &(reducer){.apply = s->kernel}));
}

__attribute__((noinline)) static void run_steps_again(const shortcut *s, const void *send,
                                                      void *recv, int64_t scale)
{
    const plan_step *stopped = NULL;
    if (unlikely(!may_run_straight(s->plan) ||
                 (stopped = run_straight(s->team, s->plan, send, recv, s->kernel, scale))))
        finish_again(stopped, s, send, recv, scale);
}

static inline void run_exchange(const shortcut *s, const void *send, void *recv, int64_t scale)
{
    const fused_exchange *x = &s->exchange;
    size_t length = (size_t)(x->length * scale);
    if (unlikely(length > SLOT_PAYLOAD_BYTES ||
                 atomic_load_explicit(&engine_lock.background, memory_order_acquire) ||
                 (x->to && !shm_send_slot(x->to, x->channel,
                                          fused_pointer(x->sent, send, recv, scale), length)))) {
        run_steps_again(s, send, recv, scale);
        return;
    }
    if (x->copies)
        copy_short(fused_pointer(x->copy_target, send, recv, scale),
                   fused_pointer(x->copy_source, send, recv, scale), length);
    if (!x->from)
        return;
    shm_delivery d = {fused_pointer(x->target, send, recv, scale),
                      fused_pointer(x->own, send, recv, scale), x->reduces ? s->kernel : NULL,
                      x->incoming_first};
    if (unlikely(
            !shm_receive_now(x->from, &s->plan->method, x->channel, d, length, SHORT_PLAN_SPINS)))
        finish_again(s->plan->plan.steps + x->receive_step, s, send, recv, scale);
}

void operation_run_again(const shortcut *s, const void *send, void *recv, int64_t scale)
{
    run_exchange(s, send, recv, scale);
    if (count_and_ask_if_host_is_due())
        let_the_host_advance();
}

static uint64_t next_persistent_channel(team *t)
{
    if (t->persistent_operations == PERSISTENT_CHANNELS) {
        t->persistent_operations = 0;
        if (!(t->persistent_id = team_agree_on_ids(t)))
            fatal("the job has made more persistent operations than can be told apart");
    }
    return team_channel(t->persistent_id, FIRST_PERSISTENT_CHANNEL + t->persistent_operations++);
}

operation *operation_create(team *t, prepared *p, const void *send, void *recv,
                            const reducer *reduce)
{
    bool held = lock_callers();
    operation *op = acquire(t, p, send, recv, reduce);
    unlock(held);
    team_hold(t);
    op->unrecorded = false;
    atomic_store_explicit(&op->finished, true, memory_order_relaxed);
    if (p->key.form == FORM_PERSISTENT) {
        op->channel = next_persistent_channel(t);
        op->call = 0;
        op->turn = NULL;
    } else {
        /* Waiting for an earlier call is safe: every rank has started it by the time that it starts
         * this one. */
        uint32_t channel = (uint32_t)(t->nonblocking_calls % NONBLOCKING_CHANNELS);
        op->channel = team_channel(t->id, 1 + channel);
        op->call = (uint32_t)(t->nonblocking_calls++ / NONBLOCKING_CHANNELS);
        op->turn = &t->nonblocking_finished[channel];
    }
    return op;
}

void operation_start(operation *op)
{
    int64_t started = profile_clock();
    bool urgent = op->prepared->key.hint == HINT_OVERLAP_CPU, held = lock_shared();
    bool host_is_due = count_and_ask_if_host_is_due();
    op->call += !op->turn;
    executor_begin(op);
    bool finished = progress_has_turn(op) && executor_run(op) == RUN_FINISHED;
    if (finished) {
        progress_finish(op);
    } else {
        atomic_store_explicit(&op->finished, false, memory_order_relaxed);
        progress_add(op, urgent);
    }
    unlock(held);
    if (!finished)
        progress_wake(urgent);
    if (host_is_due)
        let_the_host_advance();
    if (unlikely(runtime.profiling)) {
        op->spent_ns = clock_ns() - started;
        op->unrecorded = true;
    }
}

static inline bool is_finished(const operation *op)
{
    return atomic_load_explicit(&op->finished, memory_order_acquire);
}

static bool advance(void)
{
    bool held = lock_shared(), moved = progress_once();
    unlock(held);
    return moved;
}

/* The profile counts the time that the program spent in the operation's calls. */
static void account(operation *op, int64_t started, bool finished)
{
    op->spent_ns += clock_ns() - started;
    if (finished && op->unrecorded) {
        bool held = lock_callers();
        record(op->team, op->prepared, op->spent_ns);
        unlock(held);
        op->unrecorded = false;
    }
}

bool operation_test(operation *op)
{
    int64_t started = profile_clock();
    if (!is_finished(op))
        advance();
    bool finished = is_finished(op);
    if (unlikely(runtime.profiling))
        account(op, started, finished);
    return finished;
}

void operation_wait(operation *op)
{
    int64_t started = profile_clock();
    for (idle_state idle = {0}; !is_finished(op);) {
        if (advance())
            idle = (idle_state){0};
        else
            rest(op, &idle);
    }
    if (unlikely(runtime.profiling))
        account(op, started, true);
}

void operation_destroy(operation *op)
{
    team *t = op->team;
    bool held = lock_callers();
    prepared_release(op->prepared);
    retire(op);
    unlock(held);
    team_release(t);
}
