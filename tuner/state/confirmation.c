#include "state/confirmation.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "state/ranking.h"

#include <math.h>

enum {
    SCREENING_SETUPS = 4,
    SETUPS_FOR_A_RULE = 24,
    /* In one launch. A candidate that comes to lead late may take a point on to the last. */
    USUAL_REPEATS = 36,
    LEAST_HELD_OUT = 10,
    MOST_REPEATS = 3 * USUAL_REPEATS,
    HELD_OUT_EVERY = 3,
    /* Buffers so small often outlast a program's other work in some cache. */
    MAY_STAY_WARM_BYTES = 96 * KIB,
    WARM_CHECK_EVERY = 4,
    MOST_PROMISING = 3,
    /* With the calls that build plans and warm the caches. */
    CALLS_OF_A_STEP = 3,
};

/* A candidate stays while it may gain this much, and may be the best. */
static const double GAIN_WORTH_CONFIRMING = 0.03, ABOUT_AS_GOOD = 0.06;
/* A rule's candidate is tried at a neighbouring size until it is behind by so many errors. */
static const double ERRORS_TO_LOSE = 2.5;
/* A host that is so far behind, and so slow, is not measured again. */
static const double HOPELESS_HOST = 6, DEAR_CALL_US = 1000;
/* A point that has had this share of the time that is left counts as done once more. */
static const double AMPLE_SHARE = 0.25;

/* A size between the grid's only places a boundary, so it gets its set-ups so much more slowly. */
static const double OFF_GRID_PACE = 2;

static bool differs_from_usual(const scored_candidate *e)
{
    return isfinite(e->score) && e->gain.error > 0;
}

static bool is_promising(const scored_candidate *e, const scored_candidate *best)
{
    double at_best = e->gain.mean + e->gain.error;
    return differs_from_usual(e) && !e->loses_elsewhere && at_best > GAIN_WORTH_CONFIRMING &&
           (best->loses_elsewhere || at_best + e->gain.error > best->gain.mean - best->gain.error);
}

/* Those worth another set-up, and how few set-ups the least known of them has. */
typedef struct {
    const choice *items[MOST_PROMISING + 3];
    int count, fewest_setups;
} shortlist;

/* Itself, or one that does just the same. */
static bool is_listed(const shortlist *l, const candidate_set *all, const choice *c)
{
    const scored_candidate *measured = candidates_measured(all, c);
    for (int i = 0; i < l->count; i++)
        if (choice_equal(l->items[i], c) ||
            (measured && candidates_measured(all, l->items[i]) == measured))
            return true;
    return false;
}

/* One set-up may have been disturbed. */
static bool is_losing(const scored_candidate *e)
{
    return e->gain.setups > 1 && e->gain.mean + ERRORS_TO_LOSE * e->gain.error < 0;
}

static void enlist_unless_losing(shortlist *l, const candidate_set *all, const choice *c)
{
    int found = candidates_find(all, c);
    const scored_candidate *e = found == NO_CANDIDATE ? NULL : &all->candidates[found];
    if (l->count == COUNT_OF(l->items) || is_listed(l, all, c) ||
        (e && !(differs_from_usual(e) && !is_losing(e))))
        return;
    int setups = e ? e->gain.setups : 0;
    l->fewest_setups = l->count && l->fewest_setups < setups ? l->fewest_setups : setups;
    l->items[l->count++] = c;
}

/* What the next rule in that direction uses, if it does about as well at the sizes in between. It
 * may then reach over this size too, and save a rule. */
static const choice *next_rule(const curve *c, const choice *const *picks, int index, int direction)
{
    int at = index + direction;
    while (at >= 0 && at < c->site_count && picks[at] &&
           !pick_needs_no_rule(&c->sites[at], picks[at]) && choice_equal(picks[at], picks[index]))
        at += direction;
    if (at < 0 || at == c->site_count || !picks[at] || pick_needs_no_rule(&c->sites[at], picks[at]))
        return NULL;
    for (int i = index + direction; i != at; i += direction)
        if (site_score(&c->sites[i], picks[at]) >
            site_score(&c->sites[i], picks[i]) + ABOUT_AS_GOOD)
            return NULL;
    return picks[at];
}

static shortlist shortlist_at(const curve *c, int index, const choice *const *picks)
{
    const candidate_set *all = &c->sites[index].final;
    shortlist l = {0};
    enlist_unless_losing(&l, all, picks[index]);
    const scored_candidate *best =
        &all->candidates[candidates_find(all, site_best(&c->sites[index]))];
    while (l.count < MOST_PROMISING) {
        const scored_candidate *next = NULL;
        for (const scored_candidate *e = all->candidates; e < all->candidates + all->count; e++)
            if (is_promising(e, best) && (!next || e->score < next->score) &&
                !is_listed(&l, all, &e->use))
                next = e;
        if (!next)
            break;
        enlist_unless_losing(&l, all, &next->use);
    }
    for (int i = 0; !curve_has_rules_by_size(c) && i < c->site_count; i++)
        if (picks[i]) /* one rule must serve all sizes */
            enlist_unless_losing(&l, all, site_best(&c->sites[i]));
    for (int direction = -1; direction <= 1; direction += 2) {
        const choice *other = next_rule(c, picks, index, direction);
        if (other)
            enlist_unless_losing(&l, all, other);
    }
    return l;
}

static double median_us(const site *s, const choice *c)
{
    const scored_candidate *e = candidates_measured(&s->final, c);
    return e ? e->median_us : 0;
}

static bool host_is_worth_measuring(const site *s)
{
    choice host = choice_default(&host_algorithm);
    return isfinite(site_score(s, &host)) &&
           (median_us(s, &host) < DEAR_CALL_US ||
            site_score(s, &host) - site_score(s, site_best(s)) < log(HOPELESS_HOST));
}

static bool is_affordable(const site *s, const shortlist *l, double left)
{
    double us = median_us(s, &s->usual) * (l->count + 2);
    return CALLS_OF_A_STEP * us * NS_PER_US / NS_PER_SECOND < left;
}

/* What share of this launch's set-ups the site has had; 1 or more where it needs none. */
static double share_done(const site *s, const choice *pick, const shortlist *l, bool screening)
{
    if (s->repeats >= MOST_REPEATS)
        return 1;
    if (screening)
        return l->count && l->fewest_setups < SCREENING_SETUPS ? (double)s->repeats / MOST_REPEATS
                                                               : 1;
    double held_out = (double)s->held_outs / LEAST_HELD_OUT;
    if (l->count) {
        int picked = candidates_find(&s->final, pick);
        const scored_candidate *e = picked == NO_CANDIDATE ? NULL : &s->final.candidates[picked];
        double of_rule =
            e && differs_from_usual(e) ? (double)e->gain.setups / SETUPS_FOR_A_RULE : 1;
        return fmin(fmin((double)s->repeats / USUAL_REPEATS, of_rule), s->on_grid ? held_out : 1);
    }
    return s->on_grid && !choice_is_host_default(&s->usual) && host_is_worth_measuring(s) ? held_out
                                                                                          : 1;
}

static bool warm_check_is_due(const curve *c, const site *s, const shortlist *l)
{
    return c->work.conditions.buffers == BUFFERS_COLD && s->bytes <= MAY_STAY_WARM_BYTES &&
           l->count &&
           (s->warm_checks < SETUPS_TO_SHOW_A_LOSS ||
            s->warm_checks * WARM_CHECK_EVERY < s->repeats);
}

static void describe_step(const curve *c, const site *s, const shortlist *l, bool screening,
                          step *out)
{
    bool held_out =
        !screening && s->on_grid && (!l->count || s->held_outs * HELD_OUT_EVERY <= s->repeats);
    choice host = choice_default(&host_algorithm);
    out->purpose = held_out                     ? STEP_HOLD_OUT
                   : warm_check_is_due(c, s, l) ? STEP_WARM_CHECK
                                                : STEP_CONFIRM;
    out->bytes = s->bytes;
    out->terms.method = METHOD_ONE_SETUP;
    for (int i = 0; i < l->count; i++)
        choice_list_add(&out->terms.required, l->items[i]);
    if (held_out && host_is_worth_measuring(s))
        choice_list_add(&out->terms.required, &host);
}

int confirmation_next(const tuning *t, bool screening, double left, step *out)
{
    const site *next = NULL;
    shortlist next_list = {0};
    double least_done = INFINITY;
    int waiting = 0;
    for (const curve *c = t->curves; c < t->curves + t->curve_count; c++) {
        const choice **picks = curve_picks(c);
        for (int i = 0; curve_is_open(c) && i < c->site_count; i++) {
            const site *s = &c->sites[i];
            shortlist l = picks[i] ? shortlist_at(c, i, picks) : (shortlist){0};
            double done = picks[i] ? share_done(s, picks[i], &l, screening) : 1;
            if (done >= 1 || !is_affordable(s, &l, left))
                continue;
            done *= s->on_grid ? 1 : OFF_GRID_PACE;
            done += s->repeat_seconds / (AMPLE_SHARE * left);
            waiting++;
            if (done < least_done) {
                least_done = done;
                next = s;
                next_list = l;
                out->curve = (int)(c - t->curves);
            }
        }
        free(picks);
    }
    if (next)
        describe_step(&t->curves[out->curve], next, &next_list, screening, out);
    return waiting;
}
