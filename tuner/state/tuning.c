#include "state/tuning.h"

#include "base/memory.h"
#include "state/ranking.h"

#include <math.h>

/* With so many of its candidates barred, the fault is taken to be the algorithm's. */
enum { BARS_THAT_END_AN_ALGORITHM = 2 };

/* An old rule stands unless it is confirmed to be this much slower than another choice. */
static const double LOSS_THAT_ENDS_A_RULE = 0.05;

void tuning_release(tuning *t)
{
    for (int i = 0; i < t->curve_count; i++) {
        curve *c = &t->curves[i];
        for (int k = 0; k < c->site_count; k++) {
            candidates_release(&c->sites[k].final);
            candidates_release(&c->sites[k].explored);
            candidates_release(&c->sites[k].held_out);
            candidates_release(&c->sites[k].warm);
        }
        free(c->sites);
    }
    free(t->curves);
    free(t->faults);
    *t = (tuning){0};
}

workload step_workload(const tuning *t, const step *s)
{
    workload w = curve_workload(&t->curves[s->curve], s->bytes);
    if (s->purpose == STEP_WARM_CHECK)
        w.conditions.buffers = BUFFERS_REWRITTEN;
    return w;
}

/* The engine runs one plan in every form, while the host has other code for each. */
static bool concerns(const tuning *t, const fault *f, const workload *w)
{
    const workload *where = &t->curves[f->curve].work;
    return where->collective == w->collective &&
           (!choice_is_host(&f->use) || where->form == w->form);
}

bool tuning_bars(const tuning *t, const workload *w, const choice *c)
{
    int in_algorithm = 0;
    for (int i = 0; i < t->fault_count; i++) {
        const fault *f = &t->faults[i];
        if (f->bars && f->use.algorithm == c->algorithm && concerns(t, f, w) &&
            (choice_equal(&f->use, c) || ++in_algorithm == BARS_THAT_END_AN_ALGORITHM))
            return true;
    }
    return false;
}

static void rank_site(const tuning *t, const curve *c, site *s)
{
    for (int i = 0; i < s->final.count; i++) {
        scored_candidate *e = &s->final.candidates[i];
        e->wrong |= tuning_bars(t, &c->work, &e->use);
    }
    site_rank(s, t->cores_may_move && c->shape.nodes == 1);
}

/* A death may have come from outside, as by kill -9, so it counts only where it happens again at
 * the same point. */
static bool repeats(const tuning *t, const fault *earlier, const fault *f)
{
    return choice_equal(&earlier->use, &f->use) &&
           concerns(t, earlier, &t->curves[f->curve].work) &&
           ((earlier->kind == FAULT_HANG && f->kind == FAULT_HANG) ||
            (earlier->curve == f->curve && earlier->bytes == f->bytes));
}

void tuning_add_fault(tuning *t, fault f)
{
    f.bars = f.kind == FAULT_WRONG;
    for (int i = 0; i < t->fault_count; i++)
        f.bars |= repeats(t, &t->faults[i], &f);
    RESERVE(fault, t->faults, t->fault_capacity, t->fault_count + 1);
    t->faults[t->fault_count++] = f;
    for (curve *c = t->curves; f.bars && c < t->curves + t->curve_count; c++) {
        if (c->old_rule && c->site_count && tuning_bars(t, &c->work, &c->scope.use))
            c->old_rule = RULE_LOST;
        for (int i = 0; i < c->site_count; i++)
            rank_site(t, c, &c->sites[i]);
    }
}

static rule_state judge_old_rule(const curve *c, const site *s)
{
    const scored_candidate *old = candidates_measured(&s->final, &c->scope.use);
    if (!old)
        return RULE_UNCHECKED;
    for (int i = 0; i < s->final.count; i++) {
        gap behind = candidate_gap(old, &s->final.candidates[i], 0);
        if (!s->final.candidates[i].wrong && behind.typical > LOSS_THAT_ENDS_A_RULE &&
            gap_exceeds(behind, 0))
            return RULE_LOST;
    }
    return RULE_HELD;
}

void tuning_begin_launch(tuning *t)
{
    t->launch += t->step_count > t->launch_first_step;
    t->launch_first_step = t->step_count;
    if (t->step_count == 0)
        t->budget_origin = t->spent;
    t->launch_has_finished = false;
    for (curve *c = t->curves; c < t->curves + t->curve_count; c++)
        for (site *s = c->sites; s < c->sites + c->site_count; s++) {
            s->repeats = s->held_outs = s->warm_checks = 0;
            s->repeat_seconds = 0;
        }
}

void tuning_finish(tuning *t, int64_t budget_ns)
{
    t->finished_budget_ns = budget_ns;
    t->budget_origin = t->spent;
    t->launch_has_finished = true;
}

static void append_as_setup(const tuning *t, candidate_set *to, const candidate_set *more)
{
    int first_round = to->rounds;
    candidates_append(to, more);
    for (scored_candidate *e = to->candidates; e < to->candidates + to->count; e++)
        for (int i = e->sample_count - 1; i >= 0 && e->samples[i].round >= first_round; i--) {
            e->samples[i].launch = t->launch;
            e->samples[i].setup = t->step_count + 1;
        }
}

void tuning_learn(tuning *t, int curve_index, int64_t bytes, step_purpose purpose,
                  const choice *usual, const search_outcome *outcome)
{
    curve *c = &t->curves[curve_index];
    site *s = curve_add_site(c, bytes);
    choice was = site_best(s) ? *site_best(s) : *usual;
    s->usual = *usual;
    candidate_set *evidence = purpose == STEP_HOLD_OUT     ? &s->held_out
                              : purpose == STEP_WARM_CHECK ? &s->warm
                                                           : &s->final;
    append_as_setup(t, evidence, &outcome->final);
    append_as_setup(t, &s->explored, &outcome->explored);
    if (purpose == STEP_CONFIRM || purpose == STEP_HOLD_OUT || purpose == STEP_WARM_CHECK) {
        s->repeats++;
        s->held_outs += purpose == STEP_HOLD_OUT;
        s->warm_checks += purpose == STEP_WARM_CHECK;
        s->repeat_seconds += fmax(outcome->ended - t->spent, 0);
    }
    t->spent = s->last_measured = fmax(outcome->ended, t->spent);
    for (int i = 0; i < outcome->final.count; i++) {
        const scored_candidate *e = &outcome->final.candidates[i];
        if (e->wrong)
            tuning_add_fault(t, (fault){FAULT_WRONG, curve_index, bytes, e->use, true});
    }
    rank_site(t, c, s);
    t->step_count++;
    if (purpose == STEP_CHECK && c->old_rule == RULE_UNCHECKED)
        c->old_rule = judge_old_rule(c, s);
    if (purpose != STEP_SEARCH)
        return;
    s->passes++;
    s->complete |= outcome->complete;
    s->gain = site_best(s) ? fmin(site_score(s, &was) - site_score(s, site_best(s)), 1) : 0;
    t->finished_budget_ns = 0;
    t->launch_has_finished = false;
}
