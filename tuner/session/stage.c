#include "session/stage.h"

#include "base/clock.h"
#include "base/intern.h"
#include "base/log.h"
#include "base/memory.h"
#include "harness/trial.h"
#include "runtime/runtime.h"
#include "session/guard.h"
#include "table/spec.h"
#include "tuning/records.h"
#include "tuning/shapes.h"

enum { TURN_NS = 200 * NS_PER_US };

static const platform *find_platform(const stage *s, job_shape shape)
{
    for (int i = 0; i < s->count; i++)
        if (shape_equal(s->platforms[i].shape, shape))
            return &s->platforms[i];
    return NULL;
}

/* Fails only on the ranks of the shape. */
static bool add_platform(stage *s, job_shape shape, const layout *allocation, int64_t seed,
                         failure *why)
{
    platform *p = &s->platforms[s->count++];
    *p = (platform){.shape = shape, .comm = MPI_COMM_WORLD};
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

bool stage_open(stage *s, const campaign *c, const tuning *t, const layout *allocation,
                failure *why)
{
    *s = (stage){NEW_ARRAY(platform, t->curve_count + 1), .pool = stage_open_lanes(c, t)};
    bool open = add_platform(s, shape_of_layout(allocation), allocation, c->seed, why);
    for (const curve *cv = t->curves; open && cv < t->curves + t->curve_count; cv++)
        if (cv->site_count && !find_platform(s, cv->shape))
            open = !harness_any(s->platforms[0].harness,
                                !add_platform(s, cv->shape, allocation, c->seed, why));
    return open;
}

void stage_close(stage *s)
{
    for (int i = s->count - 1; i >= 0; i--) {
        platform *p = &s->platforms[i];
        if (p->harness)
            harness_destroy(p->harness);
        if (p->comm != MPI_COMM_NULL && p->comm != MPI_COMM_WORLD)
            PMPI_Comm_free(&p->comm);
    }
    free(s->platforms);
}

typedef struct {
    const tuning *t;
    harness *harness;
    trial *trial;
    turn_subject subject;
    entrant *const *entrants; /* of the round that is running */
} live;

static contender contender_for(const choice *c, double pace_ns)
{
    return (contender){choice_is_host(c) ? CONTENDER_HOST : CONTENDER_FORCED, *c, pace_ns};
}

static bool admits(arena *a, const choice *c)
{
    const live *l = a->context;
    contender candidate = contender_for(c, 0);
    return !tuning_bars(l->t, &a->work, c) && trial_admits(l->trial, &candidate);
}

static void announce_turn(int index, void *context)
{
    live *l = context;
    if (index >= 0)
        l->subject.spec = intern_and_free(spec_format(&l->entrants[index]->use));
    guard_turn(index >= 0 ? &l->subject : NULL);
}

static void agree_on_time(arena *a)
{
    const live *l = a->context;
    double shared[] = {runtime.rank == 0 ? guard_spent() : 0, guard_stop_is_asked()};
    harness_max(l->harness, shared, COUNT_OF(shared));
    a->now = shared[0];
    a->stopped = shared[1] > 0;
}

static void run_round(arena *a, entrant *const *entrants, int count, sample *samples)
{
    live *l = a->context;
    l->entrants = entrants;
    contender *contenders = NEW_ARRAY(contender, count), **pointers = NEW_ARRAY(contender *, count);
    for (int i = 0; i < count; i++) {
        contenders[i] = contender_for(&entrants[i]->use, entrants[i]->pace_ns);
        pointers[i] = &contenders[i];
    }
    round_options options = {TURN_NS, runtime.rank == 0 ? announce_turn : NULL, l};
    trial_round(l->trial, pointers, count, &options, samples);
    for (int i = 0; i < count; i++)
        entrants[i]->pace_ns = contenders[i].pace_ns;
    free(contenders);
    free(pointers);
    agree_on_time(a);
}

json_t *stage_run(const stage *s, const campaign *c, const tuning *t, const step *next)
{
    const curve *cv = &t->curves[next->curve];
    const platform *p = find_platform(s, cv->shape);
    if (!p->harness)
        return NULL;
    live l = {t, p->harness,
              .subject = {next->curve, next->bytes, curve_name(cv, next->bytes), NULL}};
    arena a = {curve_workload(cv, next->bytes), p->layout, .context = &l, .admits = admits,
               .round = run_round};
    call_signature call = workload_signature(&a.work, p->layout);
    a.usual = runtime_decision(p->comm, &call);
    failure why;
    l.trial = trial_create(p->harness, &a.work, &why);
    if (!l.trial && runtime.rank == 0)
        log_warn("%s cannot be measured: %s", l.subject.point, why.text);
    agree_on_time(&a);
    search_outcome outcome = {0};
    if (l.trial && !next->unaffordable && !a.stopped) {
        space candidates = space_create(c, cv->work.collective, p->shape, &s->pool);
        search_terms terms = next->terms;
        terms.space = &candidates;
        outcome = search_point(&a, &terms);
        space_release(&candidates);
    }
    json_t *record =
        runtime.rank == 0 && !a.stopped ? record_step(next, &a.usual, &outcome, a.now) : NULL;
    search_outcome_release(&outcome);
    if (l.trial)
        trial_destroy(l.trial);
    return record;
}
