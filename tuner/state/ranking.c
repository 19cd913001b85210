#include "state/ranking.h"

#include "base/memory.h"
#include "table/spec.h"

#include <math.h>

enum { WIDEST_BRIDGE = 16, USUAL_STEP = 4, OTHER_LATENCY_FACTOR = 2 };

/* Logarithms of costs, so 0.01 is 1%. Ties go to the candidate that names least. */
static const double HANDICAP = 0.004, HANDICAP_PER_SETTING = 0.0005;
/* A rule must gain this much over its sizes together, beyond the noise. */
static const double COST_OF_A_RULE = 0.04, LEAST_SHARE_ON_THE_GRID = 0.25;
/* Finite, so that some way through the sizes is always the cheapest. */
static const double COST_OF_THE_UNKNOWN = 1e6;
/* Some hundred candidates are tested in a campaign, each of them after every set-up. Of
 * few set-ups the error is itself uncertain, so the second, over their number, is added. */
static const double ERRORS_TO_CONFIRM = 3, ERRORS_FOR_FEW = 3;
/* A table should nowhere be slower than no table. */
static const double LOSS_WEIGHT = 4;
/* Where the cores may move but one launch met one latency: 14% there has been a 37% loss elsewhere.
 */
static const double GAIN_AT_ONE_LATENCY = 0.2;
/* No change of the core latency is taken to undo this much. */
static const double SURE_GAIN = 0.5;

static double handicap(const choice *c)
{
    double total = HANDICAP;
    choice_setting setting;
    for (int i = 0; choice_setting_at(c, i, &setting); i++)
        total += setting.is_default ? 0 : HANDICAP_PER_SETTING;
    return total;
}

static const scored_candidate *most_measured(const candidate_set *r)
{
    const scored_candidate *most = NULL;
    for (int i = 0; i < r->count; i++)
        if (!r->candidates[i].wrong &&
            r->candidates[i].sample_count > (most ? most->sample_count : 0))
            most = &r->candidates[i];
    return most;
}

static inference gain_within(const scored_candidate *e, const scored_candidate *reference,
                             range core_ns)
{
    observations seen = {0};
    candidate_observe(reference, e, core_ns, 0, &seen);
    inference gain = infer(seen.items, seen.count);
    free(seen.items);
    return gain;
}

/* A hypervisor may keep the next job's cores for good where this one's were only now and then. So a
 * candidate must have been tried at each core latency that the point has met, and not have lost. */
static double table_cost(scored_candidate *e, const scored_candidate *measured,
                         const scored_candidate *reference, bool cores_may_move)
{
    point p = {.samples = measured->samples, .sample_count = measured->sample_count};
    int64_t usual_ns = llround(POINT_MEDIAN(&p, core_ns));
    const range others[] = {{1, usual_ns / OTHER_LATENCY_FACTOR},
                            {usual_ns * OTHER_LATENCY_FACTOR + 1, RANGE_INFINITY}};
    bool confirmed =
        e->gain.mean > (ERRORS_TO_CONFIRM + ERRORS_FOR_FEW / e->gain.setups) * e->gain.error;
    bool is_varied = !cores_may_move || e->gain.launches > 1;
    for (int i = 0; i < COUNT_OF(others); i++) {
        inference there = gain_within(measured, reference, others[i]);
        is_varied |= there.setups >= SETUPS_TO_SHOW_A_LOSS;
        e->loses_elsewhere = there.setups >= SETUPS_TO_SHOW_A_LOSS && there.mean < -TOLERABLE_LOSS;
        if (e->loses_elsewhere)
            return LOSS_WEIGHT * fmax(-there.mean, -e->gain.mean);
        if (confirmed && there.setups < SETUPS_TO_SHOW_A_LOSS && e->gain.mean < SURE_GAIN)
            confirmed =
                gain_within(reference, reference, others[i]).setups < 2 * SETUPS_TO_SHOW_A_LOSS;
    }
    e->confirmed = confirmed && (is_varied || e->gain.mean > GAIN_AT_ONE_LATENCY);
    return e->gain.mean > e->gain.error ? e->gain.error - e->gain.mean
                                        : LOSS_WEIGHT * fmax(e->gain.error / 2 - e->gain.mean, 0);
}

static void veto_if_slower_when_warm(const site *s, scored_candidate *e)
{
    const scored_candidate *usual = candidates_measured(&s->warm, &s->usual),
                           *warm = candidates_measured(&s->warm, &e->use);
    if (!usual)
        return;
    inference gain = warm ? gain_within(warm, usual, ANY_CORE_LATENCY) : (inference){0};
    e->confirmed &= gain.setups >= SETUPS_TO_SHOW_A_LOSS;
    if (gain.setups >= SETUPS_TO_SHOW_A_LOSS && gain.mean < -TOLERABLE_LOSS) {
        e->loses_elsewhere = true;
        e->confirmed = false;
        e->table_cost = fmax(e->table_cost, LOSS_WEIGHT * -gain.mean);
    }
}

void site_rank(site *s, bool cores_may_move)
{
    const scored_candidate *usual = candidates_measured(&s->final, &s->usual);
    const scored_candidate *reference = usual && !usual->wrong ? usual : most_measured(&s->final);
    for (scored_candidate *e = s->final.candidates; e < s->final.candidates + s->final.count; e++) {
        const scored_candidate *measured = &s->final.candidates[e->twin_of];
        e->gain = (inference){.error = INFINITY};
        e->score = e->table_cost = INFINITY;
        e->confirmed = false;
        e->median_us = candidate_median_us(measured);
        if (!reference || e->wrong || measured->wrong)
            continue;
        if (measured == reference) {
            e->gain.error = 0;
            e->score = choice_equal(&e->use, &s->usual) ? 0 : handicap(&e->use);
            e->table_cost = handicap(&e->use);
        } else if ((e->gain = gain_within(measured, reference, ANY_CORE_LATENCY)).setups) {
            e->score = handicap(&e->use) - e->gain.mean;
            e->table_cost = handicap(&e->use) + table_cost(e, measured, reference, cores_may_move);
            veto_if_slower_when_warm(s, e);
        }
    }
}

double site_score(const site *s, const choice *c)
{
    for (int i = 0; i < s->final.count; i++)
        if (choice_equal(&s->final.candidates[i].use, c))
            return s->final.candidates[i].score;
    return INFINITY;
}

static const choice *best_apart_from(const site *s, const scored_candidate *taken)
{
    const scored_candidate *best = NULL;
    for (int i = 0; i < s->final.count; i++) {
        const scored_candidate *e = &s->final.candidates[i];
        if (taken && (e->twin_of == taken->twin_of || choice_is_host_default(&e->use)))
            continue;
        if (e->score < (best ? best->score : INFINITY))
            best = e;
    }
    return best ? &best->use : NULL;
}

const choice *site_best(const site *s)
{
    return best_apart_from(s, NULL);
}

const choice *site_runner_up(const site *s, const choice *c)
{
    return best_apart_from(s, candidates_measured(&s->final, c));
}

double site_speedup(const site *s, const choice *c, const choice *reference)
{
    const scored_candidate *e = candidates_measured(&s->final, c),
                           *other = candidates_measured(&s->final, reference);
    if (!e || !other)
        return 0;
    gap g = candidate_gap(other, e, 0);
    if (g.rounds)
        return exp(g.typical);
    return isfinite(e->score) && isfinite(other->score) ? exp(e->gain.mean - other->gain.mean) : 0;
}

bool sizes_are_bridged(int64_t lower, int64_t higher)
{
    return higher <= lower * WIDEST_BRIDGE;
}

/* A state of a site is no rule, or one finalist under a rule. A rule may reach over sizes where it
 * only seems to gain, but is open, and cannot end, until it has one where that is confirmed. */
enum { NO_RULE = 0, OPEN = 1, STATES_OF_A_FINALIST = 2 };

static int state_count(const site *s)
{
    return 1 + STATES_OF_A_FINALIST * s->final.count;
}

static const scored_candidate *ruled_by(const site *s, int state)
{
    return state == NO_RULE ? NULL : &s->final.candidates[(state - 1) / STATES_OF_A_FINALIST];
}

static bool is_open(int state)
{
    return state % STATES_OF_A_FINALIST == OPEN;
}

/* The cheapest way to reach one state, through the sites below. */
typedef struct {
    double total;
    int from; /* the state at the last site with scores */
} way;

static double cost_of_change(const curve *c, const site *last, int from, const site *s, int to)
{
    const scored_candidate *before = ruled_by(last, from), *e = ruled_by(s, to);
    bool goes_on = before && e ? choice_equal(&before->use, &e->use) : before == e;
    bool must_go_on =
        last && s && (!curve_has_rules_by_size(c) || (c->rules_all_sizes && !(before && e)));
    /* Where the rules stand or fall together, one confirmed size serves them all. */
    bool shares_evidence = goes_on || (c->rules_all_sizes && before && e);
    if ((!goes_on && must_go_on) || (!shares_evidence && is_open(from)))
        return INFINITY;
    if (!e)
        return 0;
    /* Where the usual candidate is barred, or every size needs a rule, some rule there must be. */
    bool needed = !isfinite(site_score(s, &s->usual)) ||
                  (c->rules_all_sizes && choice_equal(&e->use, &s->usual));
    bool confirmed = e->confirmed || needed || (shares_evidence && !is_open(from));
    if (confirmed == is_open(to))
        return INFINITY;
    /* Of two rules side by side, one has always been the luckier. */
    return goes_on ? 0 : COST_OF_A_RULE + (before ? fmin(2 * e->gain.error, COST_OF_A_RULE) : 0);
}

/* `last` is NULL before the first site, and `s` after the last. */
static way cheapest_way(const curve *c, const site *last, const way *ways, const site *s, int to)
{
    way best = {INFINITY, NO_RULE};
    for (int from = 0; from < (last ? state_count(last) : 1); from++) {
        double total = (last ? ways[from].total : 0) + cost_of_change(c, last, from, s, to);
        if (total < best.total)
            best = (way){total, from};
    }
    return best;
}

/* A size counts by the range that it stands for, so that a narrow rule must gain much. A profile's
 * sizes are the program's own and count in full; where one rule serves them all, by their time. */
static double site_share(const curve *c, int index)
{
    const site *s = &c->sites[index];
    bool sized = curve_has_rules_by_size(c);
    if (sized && s->seconds <= 0 && index > 0 && index + 1 < c->site_count) {
        double width = log((double)s[1].bytes / (double)s[-1].bytes) / 2 / log(USUAL_STEP);
        return fmin(fmax(width, s->on_grid ? LEAST_SHARE_ON_THE_GRID : 0), 1);
    }
    if (sized || s->seconds <= 0)
        return 1;
    double seconds = 0;
    for (int i = 0; i < c->site_count; i++)
        seconds += c->sites[i].seconds;
    return s->seconds / seconds;
}

static double state_cost(const curve *c, const site *s, int state)
{
    const scored_candidate *e = ruled_by(s, state);
    if (e && c->rules_all_sizes &&
        (e->loses_elsewhere || e->gain.mean < -TOLERABLE_LOSS ||
         e->gain.setups < SETUPS_TO_SHOW_A_LOSS))
        return INFINITY; /* no gain at other sizes makes up for a loss, or for want of evidence */
    return e ? e->table_cost : site_score(s, &s->usual);
}

/* Viterbi's algorithm, with the sizes as its steps and a price on each rule. */
const choice **curve_picks(const curve *c)
{
    way **ways = NEW_ARRAY(way *, c->site_count), *last_ways = NULL;
    const site *last = NULL;
    for (int i = 0; i < c->site_count; i++) {
        const site *s = &c->sites[i];
        if (!site_best(s))
            continue;
        ways[i] = NEW_ARRAY(way, state_count(s));
        for (int k = 0; k < state_count(s); k++) {
            ways[i][k] = cheapest_way(c, last, last_ways, s, k);
            ways[i][k].total += fmin(site_share(c, i) * state_cost(c, s, k), COST_OF_THE_UNKNOWN);
        }
        last = s;
        last_ways = ways[i];
    }
    const choice **picks = NEW_ARRAY(const choice *, c->site_count);
    int at = cheapest_way(c, last, last_ways, NULL, NO_RULE).from;
    for (int i = c->site_count - 1; i >= 0; i--) {
        if (ways[i]) {
            const scored_candidate *ruled = ruled_by(&c->sites[i], at);
            picks[i] = ruled ? &ruled->use : &c->sites[i].usual;
            at = ways[i][at].from;
        }
        free(ways[i]);
    }
    free(ways);
    return picks;
}
