#include "arena/search.h"

#include "arena/explore.h"
#include "base/memory.h"

#include <math.h>

enum { SEMIFINALISTS = 6, SEMIFINAL_ROUNDS = 12, FINALISTS = 2, LEAST_FINAL_ROUNDS = 3 };

/* Of a point's time. */
static const double EXPLORING_END = 0.68, SEMIFINAL_END = 0.82;
static const double WORTH_A_SEMIFINAL = 1.25;

/* The indices of those with the lowest scores under `limit`, best first. Returns their count. */
static int pick_best(const candidate_set *r, int most, double limit, int *best)
{
    int count = 0;
    for (int i = 0; i < r->count; i++) {
        double score = r->candidates[i].score;
        if (score >= limit || (count == most && score >= r->candidates[best[most - 1]].score))
            continue;
        int at = count < most ? count++ : most - 1;
        for (; at > 0 && r->candidates[best[at - 1]].score > score; at--)
            best[at] = best[at - 1];
        best[at] = i;
    }
    return count;
}

/* The exploration' best met different leaders, and luck put some of them there. */
static void run_semifinal(arena *a, candidate_set *explored, double until)
{
    int best[SEMIFINALISTS],
        count = pick_best(explored, SEMIFINALISTS, log(WORTH_A_SEMIFINAL), best);
    if (count <= FINALISTS || a->stopped || a->now >= until)
        return;
    for (int i = 0; i < explored->count; i++)
        explored->candidates[i].score += log(WORTH_A_SEMIFINAL);
    arena_race(a, explored, best, count,
               &(race_terms){DROP_BEATEN, 1, SEMIFINAL_ROUNDS, until, until});
}

typedef struct {
    arena *a;
    equivalence *ids;
    search_outcome *out;
    int *running, count;
} final;

static void enter_final(final *f, const choice *c)
{
    candidate_set *r = &f->out->final;
    int before = r->count, index = candidates_enter(r, c);
    scored_candidate *e = &r->candidates[index];
    if (index < before || !f->a->admits(f->a, c))
        return;
    e->key = equivalence_key(f->ids, c);
    if (e->key == CANNOT_RUN)
        return;
    for (const scored_candidate *seen = f->out->explored.candidates;
         seen < f->out->explored.candidates + f->out->explored.count; seen++)
        if (seen->key == e->key) {
            e->pace_ns = seen->pace_ns;
            e->wrong = seen->wrong;
        }
    for (int i = index - 1; i >= 0; i--)
        if (r->candidates[i].key == e->key)
            e->twin_of = i;
    if (e->twin_of == index && !e->wrong)
        f->running[f->count++] = index;
}

/* Where the way of moving data makes the gain, noise picks the winner's plan, and the usual one may
 * be the better. */
static void enter_usual_plan_moving_as(final *f, const space *s, const choice *winner)
{
    const family *usual_family = space_family(s, f->a->usual.algorithm);
    if (!usual_family || choice_is_host(&f->a->usual))
        return;
    choice model = f->a->usual;
    model.transfer = winner->transfer;
    choice c = family_nearest(usual_family, &model);
    if (f->a->admits(f->a, &c))
        enter_final(f, &c);
}

static void run_final(arena *a, const search_terms *terms, equivalence *ids, search_outcome *out)
{
    const choice simple[] = {a->usual, choice_default(&host_algorithm)};
    final f = {a, ids, out,
               NEW_ARRAY(int, COUNT_OF(simple) + terms->required.count + FINALISTS + 1), 0};
    bool one_setup = terms->method == METHOD_ONE_SETUP;
    for (int i = 0; i < (one_setup ? 1 : COUNT_OF(simple)); i++)
        enter_final(&f, &simple[i]);
    for (int i = 0; i < terms->required.count; i++)
        enter_final(&f, &terms->required.items[i]);
    int best[FINALISTS], count = pick_best(&out->explored, FINALISTS, INFINITY, best);
    for (int i = 0; i < count; i++) {
        const choice *found = &out->explored.candidates[best[i]].use;
        choice simplest = space_simplest(terms->space, ids, found);
        enter_final(&f, a->admits(a, &simplest) ? &simplest : found);
    }
    if (count)
        enter_usual_plan_moving_as(&f, terms->space, &out->explored.candidates[best[0]].use);
    race_terms rules = {DROP_HOPELESS, LEAST_FINAL_ROUNDS, FINAL_ROUNDS, terms->until,
                        terms->deadline};
    if (one_setup)
        rules = (race_terms){DROP_HOPELESS, 1, LEAST_FINAL_ROUNDS, terms->until, terms->deadline};
    if (f.count && !a->stopped)
        arena_race(a, &out->final, f.running, f.count, &rules);
    for (int i = 0; i < out->explored.count; i++)
        if (out->explored.candidates[i].wrong) {
            int index = candidates_enter(&out->final, &out->explored.candidates[i].use);
            out->final.candidates[index].wrong = true;
        }
    free(f.running);
}

search_outcome search_point(arena *a, const search_terms *terms)
{
    search_outcome out = {.complete = true};
    equivalence *ids = workload_equivalence(&a->work, a->layout);
    if (a->new_setup && a->now < terms->not_before)
        a->new_setup(a, terms->not_before - a->now);
    double began = a->now, allowance = terms->until - began;
    if (terms->method == METHOD_ADAPTIVE || terms->method == METHOD_EXHAUSTIVE) {
        out.complete = explore(a, terms, ids, began + EXPLORING_END * allowance, &out.explored);
        run_semifinal(a, &out.explored, began + SEMIFINAL_END * allowance);
    }
    run_final(a, terms, ids, &out);
    equivalence_destroy(ids);
    out.ended = a->now;
    return out;
}

void search_outcome_release(search_outcome *o)
{
    candidates_release(&o->explored);
    candidates_release(&o->final);
}
