#include "host/launch_plan.h"

#include "base/intern.h"
#include "base/memory.h"
#include "export/export.h"
#include "harness/host_algorithms/discovery.h"
#include "state/ranking.h"

#include <math.h>
#include <unistd.h>

enum { EXPLORING_LAUNCHES_PER_DEFAULT = 6, LAUNCHES_PER_HOLD_OUT = 6 };

/* A candidate with little evidence gets this much benefit of the doubt, as a logarithm. */
static const double OPTIMISM = 0.08;
/* One that can get no rule gives way to those that may only have had an unlucky launch. */
static const double LOSERS_HANDICAP = 0.4;

static bool applied;

bool campaign_needs_launches(const campaign *c)
{
    return c->host_only && product_here()->vendor == VENDOR_INTEL;
}

static const char *path_in(const char *folder, const char *name)
{
    return intern_and_free(format_text("%s/next-launch/%s", folder, name));
}

const char *launch_plan_path(const char *folder)
{
    return path_in(folder, "plan.yaml");
}

void launch_plan_apply(const char *folder)
{
    applied = product_here()->vendor == VENDOR_INTEL && !getenv("I_MPI_TUNING") &&
              access(launch_plan_path(folder), R_OK) == 0;
    if (applied)
        setenv("I_MPI_TUNING", path_in(folder, "tuning.json"), true);
}

bool launch_plan_is_applied(void)
{
    return applied;
}

bool launch_is_held_out(int launch)
{
    return launch % LAUNCHES_PER_HOLD_OUT == LAUNCHES_PER_HOLD_OUT - 1;
}

static choice host_with(const char *settings)
{
    choice c = choice_default(&host_algorithm);
    c.host_settings = settings;
    return c;
}

const char *untried_candidate(const tuning *t, const campaign *c, const curve *cv, const site *s)
{
    for (const family *f = c->sweeps; f < c->sweeps + c->sweep_count; f++)
        for (int i = 0; f->collective == cv->work.collective && i < f->host_settings.count; i++) {
            choice use = host_with(f->host_settings.items[i]);
            if (candidates_find(&s->final, &use) == NO_CANDIDATE &&
                !tuning_bars(t, &cv->work, &use))
                return use.host_settings;
        }
    return NULL;
}

static double hope(const site *s, const choice *use)
{
    int at = candidates_find(&s->final, use);
    const scored_candidate *e = at == NO_CANDIDATE ? NULL : &s->final.candidates[at];
    if (!e || !e->gain.setups)
        return -INFINITY;
    bool is_known_to_lose =
        e->gain.setups > SETUPS_TO_SHOW_A_LOSS && e->gain.mean < -TOLERABLE_LOSS;
    return OPTIMISM / sqrt(e->gain.setups) - e->score - is_known_to_lose * LOSERS_HANDICAP;
}

/* For the sites from `first` to before `end`, which must share it. */
static const char *likeliest_candidate(const site *first, const site *end)
{
    const char *best = NULL;
    double highest = -INFINITY;
    for (int i = 0; i < first->final.count; i++) {
        const choice use = first->final.candidates[i].use;
        double total = 0;
        for (const site *s = first; s < end; s++)
            total += hope(s, &use);
        if (use.host_settings && total > highest) {
            best = use.host_settings;
            highest = total;
        }
    }
    return best;
}

static const char *untried_on_curve(const tuning *t, const campaign *c, const curve *cv)
{
    const char *untried = NULL;
    for (int i = 0; i < cv->site_count && !untried; i++)
        untried = untried_candidate(t, c, cv, &cv->sites[i]);
    return untried;
}

/* The rules of a curve cover all sizes, as the MPI's file must. */
static void plan_curve(const curve *cv, const char *untried, bool held_out, table *plan)
{
    const choice **picks = curve_picks(cv);
    int stride = curve_has_rules_by_size(cv) && !untried ? 1 : cv->site_count;
    rule r = rule_for(cv->work.collective, host_with(NULL));
    r.ranks = (range){cv->shape.ranks, cv->shape.ranks};
    for (int i = 0; i < cv->site_count; i += stride) {
        const char *picked = held_out && picks[i] ? picks[i]->host_settings : NULL;
        r.use.host_settings = untried  ? untried
                              : picked ? picked
                                       : likeliest_candidate(&cv->sites[i], &cv->sites[i + stride]);
        r.bytes.high = i + stride < cv->site_count ? cv->sites[i].bytes : RANGE_INFINITY;
        if (!r.use.host_settings)
            continue;
        table_append(plan, &r);
        r.bytes.low = cv->sites[i].bytes + 1;
    }
    if (r.bytes.low > 0)
        plan->rules[plan->rule_count - 1].bytes.high = RANGE_INFINITY;
    free(picks);
}

table launch_plan_next(const tuning *t, const campaign *c)
{
    int launch = tuning_launches(t);
    bool exploring = false;
    for (const curve *cv = t->curves; cv < t->curves + t->curve_count; cv++)
        exploring |= untried_on_curve(t, c, cv) != NULL;
    table plan = {0};
    if (launch % (exploring ? EXPLORING_LAUNCHES_PER_DEFAULT : 2) == 0)
        return plan;
    /* Shapes with as many ranks share their rules, so those with something to try go first. */
    for (int trying = 1; trying >= 0; trying--)
        for (const curve *cv = t->curves; cv < t->curves + t->curve_count; cv++) {
            const char *untried = untried_on_curve(t, c, cv);
            if ((untried != NULL) == trying && (untried || !exploring))
                plan_curve(cv, untried, launch_is_held_out(launch), &plan);
        }
    return plan;
}

/* The plan goes first and comes back last, so that it never stands beside another's tuning file. */
bool launch_plan_save(const table *plan, const char *folder, failure *why)
{
    unlink(launch_plan_path(folder));
    if (!plan->rule_count)
        return true;
    bundle b;
    char *lines = export_table(plan, product_here(), &b, why)
                      ? bundle_save(&b, path_in(folder, ""), why)
                      : NULL;
    table copy = *plan;
    bool saved = lines && table_file_save(launch_plan_path(folder), &(table_file){&copy, 1}, why);
    free(lines);
    bundle_release(&b);
    return saved;
}

const choice *launch_plan_at(const table *plan, const curve *c, int64_t bytes)
{
    for (const rule *r = plan->rules; r < plan->rules + plan->rule_count; r++)
        if (r->collective == c->work.collective && range_holds(r->ranks, c->shape.ranks) &&
            range_holds(r->bytes, bytes))
            return &r->use;
    return NULL;
}
