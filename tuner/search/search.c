#include "search/search.h"

#include "base/memory.h"
#include "search/heats.h"

#include <math.h>

enum { SEMIFINALISTS = 6, SEMIFINAL_ROUNDS = 12, FINALISTS = 2, LEAST_FINAL_ROUNDS = 3 };

/* Of a point's time. */
static const double HEATS_END = 0.6, SEMIFINAL_END = 0.72;
static const double WORTH_A_SEMIFINAL = 1.25;

/* The indices of those with the lowest scores under `limit`, best first. Returns their count. */
static int pick_best(const roster *r, int most, double limit, int *best)
{
    int count = 0;
    for (int i = 0; i < r->count; i++) {
        double score = r->entrants[i].score;
        if (score >= limit || (count == most && score >= r->entrants[best[most - 1]].score))
            continue;
        int at = count < most ? count++ : most - 1;
        for (; at > 0 && r->entrants[best[at - 1]].score > score; at--)
            best[at] = best[at - 1];
        best[at] = i;
    }
    return count;
}

/* The heats' best met different leaders, and luck put some of them there. */
static void run_semifinal(arena *a, roster *heats, double until)
{
    int best[SEMIFINALISTS], count = pick_best(heats, SEMIFINALISTS, log(WORTH_A_SEMIFINAL), best);
    if (count <= FINALISTS || a->stopped || a->now >= until)
        return;
    for (int i = 0; i < heats->count; i++)
        heats->entrants[i].score += log(WORTH_A_SEMIFINAL);
    race(a, heats, best, count, &(race_terms){DROP_BEATEN, 1, SEMIFINAL_ROUNDS, until, until});
}

typedef struct {
    arena *a;
    identifier *ids;
    search_outcome *out;
    int *running, count;
} final;

static void enter_final(final *f, const choice *c)
{
    roster *r = &f->out->final;
    int before = r->count, index = roster_enter(r, c);
    entrant *e = &r->entrants[index];
    if (index < before || !f->a->admits(f->a, c))
        return;
    e->identity = identify(f->ids, c);
    if (e->identity == CANNOT_RUN)
        return;
    for (const entrant *seen = f->out->heats.entrants;
         seen < f->out->heats.entrants + f->out->heats.count; seen++)
        if (seen->identity == e->identity) {
            e->pace_ns = seen->pace_ns;
            e->wrong = seen->wrong;
        }
    for (int i = index - 1; i >= 0; i--)
        if (r->entrants[i].identity == e->identity)
            e->twin_of = i;
    if (e->twin_of == index && !e->wrong)
        f->running[f->count++] = index;
}

static void run_final(arena *a, const search_terms *terms, identifier *ids, search_outcome *out)
{
    const choice simple[] = {a->usual, choice_default(&host_algorithm)};
    final f = {a, ids, out, NEW_ARRAY(int, COUNT_OF(simple) + terms->rivals.count + FINALISTS), 0};
    for (int i = 0; i < COUNT_OF(simple); i++)
        enter_final(&f, &simple[i]);
    for (int i = 0; i < terms->rivals.count; i++)
        enter_final(&f, &terms->rivals.items[i]);
    int best[FINALISTS], count = pick_best(&out->heats, FINALISTS, INFINITY, best);
    for (int i = 0; i < count; i++) {
        const choice *found = &out->heats.entrants[best[i]].use;
        choice simplest = space_simplest(terms->space, ids, found);
        enter_final(&f, a->admits(a, &simplest) ? &simplest : found);
    }
    race_terms rules = {DROP_HOPELESS, LEAST_FINAL_ROUNDS, FINAL_ROUNDS, terms->until,
                        terms->deadline};
    if (f.count && !a->stopped)
        race(a, &out->final, f.running, f.count, &rules);
    for (int i = 0; i < out->heats.count; i++)
        if (out->heats.entrants[i].wrong) {
            int index = roster_enter(&out->final, &out->heats.entrants[i].use);
            out->final.entrants[index].wrong = true;
        }
    free(f.running);
}

search_outcome search_point(arena *a, const search_terms *terms)
{
    search_outcome out = {.complete = true};
    identifier *ids = identifier_create(&a->work, a->layout);
    double began = a->now, allowance = terms->until - began;
    if (terms->method != METHOD_FINAL_ONLY) {
        out.complete = run_heats(a, terms, ids, began + HEATS_END * allowance, &out.heats);
        run_semifinal(a, &out.heats, began + SEMIFINAL_END * allowance);
    }
    run_final(a, terms, ids, &out);
    identifier_destroy(ids);
    return out;
}

void search_outcome_release(search_outcome *o)
{
    roster_release(&o->heats);
    roster_release(&o->final);
}
