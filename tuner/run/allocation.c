#include "run/allocation.h"

#include "base/clock.h"
#include "base/intern.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "grid/shapes.h"
#include "harness/rounds.h"
#include "mpi/control.h"
#include "run/watchdog.h"
#include "state/records.h"
#include "table/spec.h"

/* A network's buffers swallow the first calls of a burst, so there a turn of large messages lasts
 * until the rate is steady. */
enum { TURN_NS = 200 * NS_PER_US, STEADY_TURN_NS = 4 * NS_PER_MS, BURST_BYTES = 16 * KIB };

static const subjob *find_subjob(const live_allocation *s, job_shape shape)
{
    for (int i = 0; i < s->count; i++)
        if (shape_equal(s->subjobs[i].shape, shape))
            return &s->subjobs[i];
    return NULL;
}

/* Fails only on the ranks of the shape. */
static bool add_subjob(live_allocation *s, job_shape shape, const layout *allocation, int64_t seed,
                       failure *why)
{
    subjob *p = &s->subjobs[s->count++];
    *p = (subjob){.shape = shape, .comm = MPI_COMM_WORLD};
    if (shape.ranks < allocation->ranks)
        PMPI_Comm_split(MPI_COMM_WORLD,
                        shape_takes(allocation, shape, runtime.rank) ? 0 : MPI_UNDEFINED,
                        runtime.rank, &p->comm);
    if (p->comm == MPI_COMM_NULL)
        return true;
    p->harness = harness_create(p->comm, (uint64_t)seed, why);
    p->layout = runtime_adopt(p->comm);
    if (!p->layout)
        fatal("the engine cannot serve a part of this job");
    return p->harness;
}

bool allocation_open(live_allocation *s, const campaign *c, const tuning *t,
                     const layout *allocation, failure *why)
{
    *s = (live_allocation){NEW_ARRAY(subjob, t->curve_count + 1),
                           .pool = allocation_open_lanes(c, t)};
    bool open = add_subjob(s, shape_of_layout(allocation), allocation, c->seed, why);
    for (const curve *cv = t->curves; open && cv < t->curves + t->curve_count; cv++)
        if (cv->site_count && !find_subjob(s, cv->shape))
            open = !harness_any(s->subjobs[0].harness,
                                !add_subjob(s, cv->shape, allocation, c->seed, why));
    return open;
}

void allocation_close(live_allocation *s)
{
    for (int i = s->count - 1; i >= 0; i--) {
        subjob *p = &s->subjobs[i];
        if (p->harness)
            harness_destroy(p->harness);
        if (p->comm != MPI_COMM_NULL && p->comm != MPI_COMM_WORLD)
            PMPI_Comm_free(&p->comm);
    }
    free(s->subjobs);
}

typedef struct {
    const tuning *t;
    harness *harness;
    round_runner *runner;
    turn_subject subject;
    scored_candidate *const *candidates; /* of the round that is running */
} live;

static timed_candidate candidate_for(const choice *c, double pace_ns)
{
    return (timed_candidate){choice_is_host_default(c) ? CANDIDATE_HOST : CANDIDATE_FORCED, *c,
                             pace_ns};
}

static bool admits(arena *a, const choice *c)
{
    const live *l = a->context;
    timed_candidate timed = candidate_for(c, 0);
    return !tuning_bars(l->t, &a->work, c) && rounds_admit(l->runner, &timed);
}

static void announce_turn(int index, void *context)
{
    live *l = context;
    if (index >= 0)
        l->subject.spec = intern_and_free(spec_format(&l->candidates[index]->use));
    watchdog_turn(index >= 0 ? &l->subject : NULL);
}

static void agree_on_time(arena *a)
{
    const live *l = a->context;
    double shared[] = {runtime.rank == 0 ? budget_spent() : 0, stop_was_asked()};
    harness_max(l->harness, shared, COUNT_OF(shared));
    a->now = shared[0];
    a->stopped = shared[1] > 0;
}

static void run_round(arena *a, scored_candidate *const *candidates, int count, sample *samples)
{
    live *l = a->context;
    l->candidates = candidates;
    timed_candidate *timed = NEW_ARRAY(timed_candidate, count),
                    **pointers = NEW_ARRAY(timed_candidate *, count);
    for (int i = 0; i < count; i++) {
        timed[i] = candidate_for(&candidates[i]->use, candidates[i]->pace_ns);
        pointers[i] = &timed[i];
    }
    bool bursts = layout_nodes(a->layout) > 1 && a->work.bytes >= BURST_BYTES;
    round_options options = {bursts ? STEADY_TURN_NS : TURN_NS,
                             runtime.rank == 0 ? announce_turn : NULL, l};
    rounds_run(l->runner, pointers, count, &options, samples);
    for (int i = 0; i < count; i++)
        candidates[i]->pace_ns = timed[i].pace_ns;
    free(timed);
    free(pointers);
    agree_on_time(a);
}

static void new_setup(arena *a, double pause)
{
    const live *l = a->context;
    harness_new_setup(l->harness, (int64_t)(pause * NS_PER_SECOND));
    agree_on_time(a);
}

/* Where the campaign starts from another table, the default table's candidate still takes part. */
static void require_default(const arena *a, choice_list *required)
{
    call_signature call = workload_signature(&a->work, a->layout);
    const table *defaults = default_table();
    for (const rule *r = defaults->rules; r < defaults->rules + defaults->rule_count; r++)
        if (rule_matches(r, &call) && !choice_obstacle(&r->use, &call)) {
            choice_list_add(required, &r->use);
            return;
        }
}

json_t *allocation_run_step(const live_allocation *s, const campaign *c, const tuning *t,
                            const step *next)
{
    const curve *cv = &t->curves[next->curve];
    const subjob *p = find_subjob(s, cv->shape);
    if (!p->harness)
        return NULL;
    live l = {t, p->harness,
              .subject = {next->curve, next->bytes, curve_name(cv, next->bytes), NULL}};
    arena a = {step_workload(t, next), p->layout,          .context = &l,
               .admits = admits,       .round = run_round, .new_setup = new_setup};
    call_signature call = workload_signature(&a.work, p->layout);
    a.usual = c->host_only ? choice_default(&host_algorithm) : runtime_decision(p->comm, &call);
    failure why;
    l.runner = rounds_create(p->harness, &a.work, &why);
    if (!l.runner && runtime.rank == 0)
        log_warn("%s cannot be measured: %s", l.subject.point, why.text);
    agree_on_time(&a);
    search_outcome outcome = {0};
    if (l.runner && !next->unaffordable && !a.stopped) {
        space candidates = campaign_space(c, cv->work.collective, p->shape, &s->pool);
        search_terms terms = next->terms;
        terms.space = &candidates;
        terms.required = (choice_list){0};
        for (int i = 0; i < next->terms.required.count; i++)
            choice_list_add(&terms.required, &next->terms.required.items[i]);
        if (t->base_digest && !c->host_only && next->purpose == STEP_SEARCH)
            require_default(&a, &terms.required);
        outcome = search_point(&a, &terms);
        free(terms.required.items);
        space_release(&candidates);
    }
    json_t *record =
        runtime.rank == 0 && !a.stopped ? record_step(next, &a.usual, &outcome, a.now) : NULL;
    search_outcome_release(&outcome);
    if (l.runner)
        rounds_destroy(l.runner);
    return record;
}
