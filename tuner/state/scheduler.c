#include "state/scheduler.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "state/confirmation.h"
#include "state/crossovers.h"
#include "state/ranking.h"
#include "table/spec.h"

#include <limits.h>
#include <math.h>

enum { MOST_PASSES_IN_A_ROW = 6, GREATEST_EFFORT = 4, LATENCY_BOUND_BYTES = 2 * KIB };

/* A pass leaves this much of its own length for crossovers, and for points that overrun. */
static const double KEPT_FOR_CROSSOVERS = 0.05;
/* Searches, the priority of screening, and new crossovers end at these shares of the budget. A pass
 * that overruns still gets the last share of what is left. */
static const double SEARCHING_END = 0.55, SCREENING_END = 0.72, CROSSOVERS_END = 0.8,
                    LEAST_SHARE_FOR_SEARCHING = 0.3;
/* A machine's state lasts for seconds, so a point's set-ups lie at least this far apart. */
static const double SETUP_SPACING_SHARE = 0.002, WIDEST_SETUP_SPACING = 0.2;
/* Each crossover that is found calls for more, and for confirmation. */
static const double CROSSOVERS_SHARE = 0.3;
static const double CHECKS_SHARE = 0.5, LEAST_SHARE_FOR_A_PASS = 0.15;
/* Points that were cut short may divide this much of the time among themselves. By weight alone, a
 * light one would starve in every pass while the heavy ones left their time unused. */
static const double SHARE_FOR_CATCHING_UP = 0.5;
static const double LONGEST_OVERRUN = 2; /* of a step's allowance */
static const double GAIN_WORTH_A_PASS = 0.003;
/* A first round makes two calls of each finalist, and writes and checks the buffers around each. */
static const double FIRST_ROUND_CALLS = 3;

/* The state of the passes over the open grid points. */
typedef struct {
    int fewest, most;
    double weight, weight_left, incomplete_weight, gain;
    int count, incomplete;
} passes;

static bool is_searched(const campaign *c, const curve *cv, const site *s)
{
    return s->on_grid && curve_is_open(cv) && !(c->search == SEARCH_EXHAUSTIVE && s->complete);
}

/* Also finds the smallest size among those with the fewest passes. */
static passes survey(const tuning *t, const campaign *c, step *next)
{
    passes p = {.fewest = INT_MAX};
    for (int i = 0; i < t->curve_count; i++)
        for (int k = 0; k < t->curves[i].site_count; k++) {
            const site *s = &t->curves[i].sites[k];
            p.weight += curve_is_open(&t->curves[i]) ? s->weight : 0;
            if (!is_searched(c, &t->curves[i], s))
                continue;
            if (s->passes < p.fewest || (s->passes == p.fewest && s->bytes < next->bytes)) {
                next->curve = i;
                next->bytes = s->bytes;
            }
            if (s->passes < p.fewest)
                p.weight_left = 0;
            p.fewest = (int)min64(p.fewest, s->passes);
            p.most = (int)max64(p.most, s->passes);
            p.weight_left += s->passes == p.fewest ? s->weight : 0;
            p.gain += s->gain;
            p.incomplete += !s->complete;
            p.incomplete_weight += s->complete ? 0 : s->weight;
            p.count++;
        }
    return p;
}

static void require(step *s, const choice *c)
{
    if (c && c->algorithm)
        choice_list_add(&s->terms.required, c);
}

/* The nearest site in that direction that has a winner, or NULL. */
static const site *nearest_known(const curve *c, int64_t bytes, int direction)
{
    for (int i = direction > 0 ? 0 : c->site_count - 1; i >= 0 && i < c->site_count; i += direction)
        if ((c->sites[i].bytes - bytes) * direction > 0 && site_best(&c->sites[i]))
            return &c->sites[i];
    return NULL;
}

static double plan_search(const tuning *t, const campaign *c, const passes *p, step *out)
{
    const curve *cv = &t->curves[out->curve];
    const site *s = curve_site(cv, out->bytes);
    out->purpose = STEP_SEARCH;
    out->terms.method = c->search == SEARCH_EXHAUSTIVE ? METHOD_EXHAUSTIVE : METHOD_ADAPTIVE;
    out->terms.effort = (int)min64(s->passes + 1, GREATEST_EFFORT);
    require(out, site_best(s));
    for (int direction = -1; direction <= 1; direction += 2) {
        const site *neighbour = nearest_known(cv, out->bytes, direction);
        require(out, neighbour ? site_best(neighbour) : NULL);
    }
    require(out, &s->before);
    require(out, cv->old_rule == RULE_LOST ? &cv->scope.use : NULL);
    double share = s->weight / (p->weight_left + KEPT_FOR_CROSSOVERS * p->weight);
    bool was_cut_short = s->passes > 0 && !s->complete;
    return was_cut_short ? fmax(share, SHARE_FOR_CATCHING_UP * s->weight / p->incomplete_weight)
                         : share;
}

static bool awaits_check(const curve *c)
{
    return c->old_rule == RULE_UNCHECKED && c->site_count &&
           !curve_site(c, c->check_bytes)->usual.algorithm;
}

static double plan_check(const tuning *t, step *out)
{
    int waiting = 0;
    for (int i = t->curve_count - 1; i >= 0; i--)
        if (awaits_check(&t->curves[i])) {
            out->curve = i;
            waiting++;
        }
    if (!waiting)
        return 0;
    const curve *c = &t->curves[out->curve];
    out->purpose = STEP_CHECK;
    out->bytes = c->check_bytes;
    require(out, &c->scope.use);
    const char *spec = c->scope.evidence.runner_up;
    choice runner_up;
    failure unknown_by_now;
    if (spec && spec_parse(spec, c->work.collective, &runner_up, &unknown_by_now))
        require(out, &runner_up);
    return CHECKS_SHARE / waiting;
}

static bool is_worth_a_pass(const tuning *t, const passes *p, double budget, double left)
{
    if (!p->count)
        return false;
    if (t->finished_budget_ns > 0)
        return true;
    return left > LEAST_SHARE_FOR_A_PASS * budget && p->most % MOST_PASSES_IN_A_ROW != 0 &&
           (p->incomplete || p->gain / p->count > GAIN_WORTH_A_PASS);
}

/* From the next smaller size, as if time grew with size once bandwidth counts. */
static double first_round_seconds(const curve *c, int64_t bytes)
{
    const site *below = nearest_known(c, bytes, -1);
    if (!below || !sizes_are_bridged(below->bytes, bytes))
        return 0;
    double us = 0, growth = (double)max64(bytes, LATENCY_BOUND_BYTES) /
                            (double)max64(below->bytes, LATENCY_BOUND_BYTES);
    for (int i = 0; i < below->final.count; i++)
        us += candidate_median_us(&below->final.candidates[i]) * growth;
    return FIRST_ROUND_CALLS * us * NS_PER_US / NS_PER_SECOND;
}

/* The time from now until that share of the budget is spent, or of what a larger budget added. */
static double seconds_until(const tuning *t, double share, double end)
{
    return t->budget_origin + share * (end - t->budget_origin) - t->spent;
}

static double plan_confirmation(const tuning *t, bool screening, double left, step *out)
{
    int waiting = confirmation_next(t, screening, left, out);
    return waiting ? left / (waiting + 1) : 0;
}

static double plan_crossover(const tuning *t, double end, step *out)
{
    int missing = seconds_until(t, CROSSOVERS_END, end) > 0 ? crossover_next(t, out) : 0;
    if (missing && first_round_seconds(&t->curves[out->curve], out->bytes) > end - t->spent) {
        free(out->terms.required.items);
        out->terms.required = (choice_list){0};
        return 0;
    }
    out->purpose = STEP_CROSSOVER;
    return missing ? CROSSOVERS_SHARE * (end - t->spent) / (missing + 1) : 0;
}

static double plan_follow_up(const tuning *t, double end, step *out)
{
    bool screens_first = seconds_until(t, SCREENING_END, end) > 0;
    double allowance = screens_first ? 0 : plan_crossover(t, end, out);
    if (allowance == 0)
        allowance = plan_confirmation(t, true, end - t->spent, out);
    return allowance == 0 && screens_first ? plan_crossover(t, end, out) : allowance;
}

/* Returns the step's allowance in seconds, or 0 where there is no step. */
static double choose_step(const tuning *t, const campaign *c, double end, step *out)
{
    double budget = (double)c->budget_ns / NS_PER_SECOND, left = end - t->spent, allowance;
    if (c->budget_ns <= t->finished_budget_ns)
        return t->launch_has_finished ? 0 : plan_confirmation(t, false, left, out);
    if ((allowance = left * plan_check(t, out)) > 0)
        return allowance;
    step search = *out;
    passes p = survey(t, c, &search);
    double searching = seconds_until(t, SEARCHING_END, end);
    bool between_passes = !p.count || (p.fewest > 0 && p.fewest == p.most);
    if (between_passes && (allowance = plan_follow_up(t, end, out)) > 0)
        return allowance;
    if (between_passes && !is_worth_a_pass(t, &p, budget, searching)) {
        allowance = plan_confirmation(t, false, left, out);
        if (allowance > 0 || !p.incomplete || !is_worth_a_pass(t, &p, budget, left))
            return allowance;
    }
    *out = search;
    return fmax(searching, LEAST_SHARE_FOR_SEARCHING * left) * plan_search(t, c, &p, out);
}

bool scheduler_next(const tuning *t, const campaign *c, double end, step *out)
{
    *out = (step){.terms.method = METHOD_FINAL_ONLY};
    double left = end - t->spent;
    double allowance = left > 0 ? choose_step(t, c, end, out) : 0, start = t->spent;
    if (allowance <= 0)
        return false;
    const curve *cv = &t->curves[out->curve];
    if (out->terms.method == METHOD_ONE_SETUP) {
        double spacing = fmin(SETUP_SPACING_SHARE * end, WIDEST_SETUP_SPACING);
        start = fmin(fmax(start, curve_site(cv, out->bytes)->last_measured + spacing), end);
    } else {
        out->unaffordable = first_round_seconds(cv, out->bytes) > left;
    }
    out->terms.seed = hash_mix((uint64_t)c->seed, (uint64_t)t->step_count);
    out->terms.not_before = start;
    out->terms.until = fmin(start + allowance, end);
    out->terms.deadline = fmin(start + LONGEST_OVERRUN * allowance, end);
    return true;
}
