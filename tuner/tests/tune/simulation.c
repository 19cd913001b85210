#include "simulation.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "grid/grid.h"
#include "state/records.h"
#include "state/rules.h"
#include "tests/unit.h"
#include "topology/machine.h"

#include <math.h>
#include <string.h>

enum { TURNS_BETWEEN_SHIFTS = 150, SHIFT = 4, TURNS_BETWEEN_INTERRUPTIONS = 40, INTERRUPTION = 3 };

static const double NOISE = 0.06, SHORTEST_TURN_US = 300, SETUP_SECONDS = 5e-4;
static const double NEAR_NS = 50, FAR_NS = 240;

#define MADE_UP(name)                                                                              \
    {                                                                                              \
        name, PARAMETER_INT, 1, 16, .default_value = 1, SWEEP(1, 2, 4, 8, 16)                      \
    }
static const parameter parameters[] = {MADE_UP("a"), MADE_UP("b"), MADE_UP("c"), MADE_UP("d")};

static void build(plan_builder *b, const problem *p, const int64_t *values)
{
    for (int i = 0; i < COUNT_OF(parameters); i++) {
        for (int k = 0; k < values[i]; k++)
            plan_signal(b, (p->rank + 1) % p->size);
        plan_wait_all(b);
    }
}

const algorithm made_up_algorithm = {"made_up", BCAST, .parameters = parameters,
                                     .parameter_count = COUNT_OF(parameters), .build = build};

simulation simulation_create(const char *campaign_keys, const algorithm *only, int nodes, int ppn,
                             uint64_t seed)
{
    failure why;
    simulation s = {.layout = layout_pretend(NULL, nodes, ppn, &why), .random = hash_mix(seed, 1)};
    char *text = format_text("{format: tutti-campaign/1, %s}", campaign_keys);
    if (!campaign_parse("test", text, strlen(text), &s.campaign, &why))
        fail_msg("%s", why.text);
    free(text);
    s.campaign.seed = (int64_t)seed;
    s.campaign.conditions.objective = OBJECTIVE_CALL;
    if (only) {
        s.campaign.sweeps = NEW(family);
        s.campaign.sweep_count = 1;
        *s.campaign.sweeps = family_declared(only->collective, only);
        memset(s.campaign.sweeps->axes + MAX_PARAMETERS, 0, OPTION_COUNT * sizeof(axis));
    }
    s.usual = choice_default(s.campaign.sweeps->algorithm);
    assert_true(grid_from_campaign(&(grid_terms){&s.campaign, s.layout}, &s.tuning, &why));
    return s;
}

static double normal(uint64_t *random)
{
    double sum = 0;
    for (int i = 0; i < 12; i++)
        sum += (double)random_below(random, 1000) / 1000;
    return sum - 6;
}

static bool admits(arena *a, const choice *c)
{
    const simulation *s = a->context;
    return !tuning_bars(&s->tuning, &a->work, c);
}

static void new_setup(arena *a, double pause)
{
    simulation *s = a->context;
    s->setup = random_next(&s->random);
    if (s->far_share > 0)
        s->core_ns = (double)random_below(&s->random, 100) < 100 * s->far_share ? FAR_NS : NEAR_NS;
    a->now += pause + SETUP_SECONDS;
}

/* The same all through a set-up, or a launch. */
static double luck(const choice *c, int64_t bytes, uint64_t occasion, double deviation)
{
    uint64_t random = hash_mix(hash_mix(occasion, (uint64_t)bytes), choice_is_host(c));
    for (int i = 0; i < c->algorithm->parameter_count; i++)
        random = hash_mix(random, (uint64_t)c->values[i]);
    return deviation > 0 ? exp(deviation * normal(&random)) : 1;
}

static void run_round(arena *a, scored_candidate *const *candidates, int count, sample *samples)
{
    simulation *s = a->context;
    int first = (int)random_below(&s->random, count);
    for (int turn = 0; turn < count; turn++, s->turns++) {
        int i = (first + turn) % count;
        s->slow ^= !random_below(&s->random, TURNS_BETWEEN_SHIFTS);
        double us = s->cost_us(&candidates[i]->use, a->work.bytes) *
                    exp(NOISE * normal(&s->random)) * (s->slow ? SHIFT : 1) *
                    (random_below(&s->random, TURNS_BETWEEN_INTERRUPTIONS) ? 1 : INTERRUPTION);
        if (s->core_ns == FAR_NS && !choice_equal(&candidates[i]->use, &s->usual))
            us *= s->far_penalty;
        if (s->warm_penalty > 0 && a->work.conditions.buffers != BUFFERS_COLD &&
            !choice_equal(&candidates[i]->use, &s->usual))
            us *= s->warm_penalty;
        us *=
            luck(&candidates[i]->use, a->work.bytes, s->setup, s->setup_noise) *
            luck(&candidates[i]->use, a->work.bytes,
                 hash_mix((uint64_t)s->campaign.seed, (uint64_t)s->tuning.launch), s->launch_noise);
        samples[i] = (sample){.core_ns = s->core_ns,
                              .us = us,
                              .calls = 1,
                              .wrong = s->is_wrong && s->is_wrong(&candidates[i]->use)};
        a->now += fmax(us, SHORTEST_TURN_US) * NS_PER_US / NS_PER_SECOND;
    }
}

static void learn_by_record(simulation *s, json_t *record)
{
    failure why;
    char *line = record_line(record);
    json_decref(record);
    fprintf(s->journal, "%s\n", line);
    record = json_loads(line, 0, NULL);
    assert_true(record_apply(&s->tuning, record, &why));
    json_decref(record);
    free(line);
}

bool simulation_step(simulation *s)
{
    step next;
    if (!scheduler_next(&s->tuning, &s->campaign, (double)s->campaign.budget_ns / NS_PER_SECOND,
                        &next))
        return false;
    const curve *c = &s->tuning.curves[next.curve];
    arena a = {step_workload(&s->tuning, &next),
               s->layout,
               s->usual,
               s->tuning.spent,
               .context = s,
               .admits = admits,
               .round = run_round,
               .new_setup = new_setup};
    space candidates = campaign_space(&s->campaign, c->work.collective, c->shape, &s->pool);
    next.terms.space = &candidates;
    search_outcome outcome =
        next.unaffordable ? (search_outcome){.ended = a.now} : search_point(&a, &next.terms);
    if (s->journal) {
        learn_by_record(s, record_step(&next, &s->usual, &outcome, a.now));
    } else {
        tuning_learn(&s->tuning, next.curve, next.bytes, next.purpose, &s->usual, &outcome);
    }
    search_outcome_release(&outcome);
    space_release(&candidates);
    free(next.terms.required.items);
    return true;
}

void simulation_run(simulation *s)
{
    while (simulation_step(s))
        ;
    tuning_finish(&s->tuning, s->campaign.budget_ns);
}

void simulation_release(simulation *s)
{
    campaign_release(&s->campaign);
    tuning_release(&s->tuning);
    layout_destroy(s->layout);
}

choice simulation_decision(const simulation *s, int64_t bytes)
{
    table t = tuning_table(&s->tuning);
    workload w = curve_workload(s->tuning.curves, bytes);
    call_signature call = workload_signature(&w, s->layout);
    choice found = s->usual;
    for (int i = t.rule_count - 1; i >= 0; i--)
        if (rule_matches(&t.rules[i], &call))
            found = t.rules[i].use;
    table_release(&t);
    return found;
}
