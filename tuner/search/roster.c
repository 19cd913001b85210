#include "search/roster.h"

#include "base/memory.h"

#include <math.h>

/* Several candidates may hide a call entirely. This share of the call's time decides among them,
 * and keeps noise around zero from looking like a large factor. */
static const double LATENCY_SHARE_IN_OVERLAP = 0.05;
static const double LEAST_COST_US = 1e-4;
/* A few rounds may agree by chance, so their spread is blended with one round's worth of this. */
static const double ASSUMED_SPREAD = 0.1;
/* A single round may have been interrupted. */
static const double ERROR_OF_ONE_ROUND = 0.4;
static const double SPREAD_PER_MEDIAN_DEVIATION = 1.4826, STANDARD_ERRORS = 1.65;

int roster_find(const roster *r, const choice *c)
{
    for (int i = 0; i < r->count; i++)
        if (choice_equal(&r->entrants[i].use, c))
            return i;
    return NO_ENTRANT;
}

int roster_enter(roster *r, const choice *c)
{
    int found = roster_find(r, c);
    if (found != NO_ENTRANT)
        return found;
    RESERVE(entrant, r->entrants, r->capacity, r->count + 1);
    r->entrants[r->count] = (entrant){.use = *c, .twin_of = r->count, .score = INFINITY};
    return r->count++;
}

const entrant *roster_measured(const roster *r, const choice *c)
{
    int found = roster_find(r, c);
    const entrant *e = found == NO_ENTRANT ? NULL : &r->entrants[r->entrants[found].twin_of];
    return e && e->sample_count ? e : NULL;
}

void entrant_add_sample(entrant *e, const sample *s)
{
    RESERVE(sample, e->samples, e->sample_capacity, e->sample_count + 1);
    e->samples[e->sample_count++] = *s;
    e->wrong |= s->wrong;
}

/* Enters the choice, as a twin of whichever of its twins in `more` is known already. */
static int enter_with_twins(roster *r, const roster *more, int index)
{
    int before = r->count, at = roster_enter(r, &more->entrants[index].use);
    for (int i = 0; at == before && i < more->count; i++) {
        if (i == index || more->entrants[i].twin_of != more->entrants[index].twin_of)
            continue;
        int known = roster_find(r, &more->entrants[i].use);
        if (known != NO_ENTRANT)
            r->entrants[at].twin_of = r->entrants[known].twin_of;
    }
    return at;
}

void roster_append(roster *r, const roster *more)
{
    for (int i = 0; i < more->count; i++) {
        int at = enter_with_twins(r, more, i);
        const entrant *from = &more->entrants[more->entrants[i].twin_of];
        entrant *to = &r->entrants[r->entrants[at].twin_of];
        r->entrants[at].wrong |= from->wrong;
        if (to->sample_count && to->samples[to->sample_count - 1].round >= r->rounds)
            continue; /* a twin brought them */
        for (int k = 0; k < from->sample_count; k++) {
            sample s = from->samples[k];
            s.round += r->rounds;
            entrant_add_sample(to, &s);
        }
    }
    r->rounds += more->rounds;
}

void roster_release(roster *r)
{
    for (int i = 0; i < r->count; i++)
        free(r->entrants[i].samples);
    free(r->entrants);
    *r = (roster){0};
}

double sample_cost_us(const sample *s)
{
    double us = s->lost_us > 0 ? s->lost_us + LATENCY_SHARE_IN_OVERLAP * s->us : s->us;
    return fmax(us, LEAST_COST_US);
}

double entrant_median_us(const entrant *e)
{
    point p = {.samples = e->samples, .sample_count = e->sample_count};
    double lost_us = POINT_MEDIAN(&p, lost_us);
    return lost_us > 0 ? lost_us : POINT_MEDIAN(&p, us);
}

static int first_sample_from(const entrant *e, int round)
{
    int first = e->sample_count;
    while (first > 0 && e->samples[first - 1].round >= round)
        first--;
    return first;
}

gap entrant_gap(const entrant *a, const entrant *b, int from_round)
{
    double *logs = NEW_ARRAY(double, a->sample_count);
    gap g = {.least = INFINITY, .error = INFINITY};
    int k = first_sample_from(b, from_round);
    for (int i = first_sample_from(a, from_round); i < a->sample_count; i++) {
        while (k < b->sample_count && b->samples[k].round < a->samples[i].round)
            k++;
        if (k == b->sample_count || b->samples[k].round != a->samples[i].round)
            continue;
        logs[g.rounds] = log(sample_cost_us(&a->samples[i]) / sample_cost_us(&b->samples[k]));
        g.least = fmin(g.least, logs[g.rounds++]);
    }
    if (g.rounds) {
        /* Of three values, the middle half is all three. */
        g.typical = g.rounds == 3 ? median(logs, g.rounds) : middle_mean(logs, g.rounds);
        for (int i = 0; i < g.rounds; i++)
            logs[i] = fabs(logs[i] - g.typical);
        double spread = SPREAD_PER_MEDIAN_DEVIATION * median(logs, g.rounds);
        g.error =
            sqrt(ASSUMED_SPREAD * ASSUMED_SPREAD + (g.rounds - 1) * spread * spread) / g.rounds;
    }
    if (g.rounds == 1)
        g.error = ERROR_OF_ONE_ROUND;
    free(logs);
    return g;
}

bool gap_exceeds(gap g, double margin)
{
    return g.typical - STANDARD_ERRORS * g.error > margin;
}
