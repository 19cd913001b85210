#include "state/crossovers.h"

#include "base/memory.h"
#include "state/ranking.h"

#include <math.h>

enum { SIZE_GRAIN = 8, SETUPS_TO_WAIT_FOR = 16 };

/* A crossover is sought until it lies within this factor, or a wrong side costs under this much. */
static const double FINEST_BRACKET = 1.25, STAKE_WORTH_SEEKING = 0.05;
/* The host changes its own methods at sizes that we do not know, so a thin lead over it is checked
 * between the grid's points. */
static const double THIN_LEAD = 1.15, FINEST_CHECK = 1.5;
static const double LARGEST_STAKE = 1;

typedef struct {
    int missing;
    double urgency;
    int curve;
    int64_t bytes;
    const choice *required[2];
} need;

static void consider(need *best, need found)
{
    found.missing = ++best->missing;
    if (found.urgency > best->urgency)
        *best = found;
}

static bool leads_thinly(const site *s, const choice *pick)
{
    choice host = choice_default(&host_algorithm);
    return !choice_is_host_default(pick) && isfinite(site_score(s, &host)) &&
           site_speedup(s, pick, &host) < THIN_LEAD;
}

/* The boundary beside such a site may yet vanish, and confirming it is the better use of time. */
static bool may_yet_earn_a_rule(const site *s, const choice *pick)
{
    const scored_candidate *best = candidates_measured(&s->final, site_best(s));
    return s->on_grid && pick_needs_no_rule(s, pick) && best && !best->loses_elsewhere &&
           best->gain.mean - best->gain.error > STAKE_WORTH_SEEKING &&
           best->gain.setups < SETUPS_TO_WAIT_FOR;
}

static void examine_pair(need *best, int index, const curve *c, int low, const choice *const *picks)
{
    const site *a = &c->sites[low], *b = a + 1;
    const choice *below = picks[low], *above = picks[low + 1];
    if (!below || !above || !sizes_are_bridged(a->bytes, b->bytes))
        return;
    if (may_yet_earn_a_rule(a, below) || may_yet_earn_a_rule(b, above))
        return;
    /* Where no rule is, each size has its own usual candidate. */
    const choice *above_at_a = pick_needs_no_rule(b, above) ? &a->usual : above;
    const choice *below_at_b = pick_needs_no_rule(a, below) ? &b->usual : below;
    if (candidates_find(&a->final, above_at_a) == NO_CANDIDATE ||
        candidates_find(&b->final, below_at_b) == NO_CANDIDATE)
        return; /* until confirmation has tried them there */
    double width = (double)b->bytes / (double)a->bytes;
    double stake = fmin(fmax(site_score(a, above_at_a) - site_score(a, below),
                             site_score(b, below_at_b) - site_score(b, above)),
                        LARGEST_STAKE);
    if (stake < STAKE_WORTH_SEEKING || width <= FINEST_BRACKET) {
        if (width <= FINEST_CHECK || !(leads_thinly(a, below) || leads_thinly(b, above)))
            return;
        stake = 2 * STAKE_WORTH_SEEKING;
    }
    int64_t middle = llround((double)a->bytes * sqrt(width) / SIZE_GRAIN) * SIZE_GRAIN;
    middle = curve_workload(c, middle).bytes;
    if (a->bytes < middle && middle < b->bytes)
        consider(best, (need){0, stake * log(width), index, middle, {below, above}});
}

int crossover_next(const tuning *t, step *out)
{
    need best = {0};
    for (int index = 0; index < t->curve_count; index++) {
        const curve *c = &t->curves[index];
        if (!curve_is_open(c) || !curve_has_rules_by_size(c))
            continue;
        const choice **picks = curve_picks(c);
        for (int i = 0; i + 1 < c->site_count; i++)
            examine_pair(&best, index, c, i, picks);
        free(picks);
    }
    out->curve = best.curve;
    out->bytes = best.bytes;
    for (int i = 0; best.missing && i < COUNT_OF(best.required); i++)
        choice_list_add(&out->terms.required, best.required[i]);
    return best.missing;
}
