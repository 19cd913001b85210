#include "base/intern.h"
#include "base/memory.h"
#include "mpi/control.h"
#include "run/allocation.h"
#include "run/broadcast.h"

#include <string.h>

typedef struct {
    const char **at;
    int count, capacity;
} lane_names;

static bool is_among(const char *const *texts, int count, const char *text)
{
    for (int i = 0; i < count; i++)
        if (texts[i] == text)
            return true;
    return false;
}

static void want(lane_names *names, const char *set)
{
    if (!set || is_among(names->at, names->count, set))
        return;
    RESERVE(const char *, names->at, names->capacity, names->count + 1);
    names->at[names->count++] = set;
}

static void want_for_curve(lane_names *names, const campaign *c, const curve *cv)
{
    bool swept = false, any_lanes = false;
    for (int i = 0; i < c->sweep_count; i++) {
        const family *f = &c->sweeps[i];
        if (f->collective != cv->work.collective)
            continue;
        swept = true;
        any_lanes |= f->any_lanes;
        for (int k = 0; k < f->lanes.count; k++)
            want(names, f->lanes.items[k]);
    }
    if ((any_lanes || !swept) && !c->lanes.count)
        want(names, intern("auto"));
    for (int i = 0; i < c->lanes.count; i++)
        want(names, c->lanes.items[i]);
    want(names, cv->scope.use.transfer.lanes);
    for (int i = 0; i < cv->site_count; i++)
        want(names, cv->sites[i].before.transfer.lanes);
}

static lane_pool open_pool(const text_list *allowed)
{
    bool takes_all = !allowed->count || is_among(allowed->items, allowed->count, intern("auto"));
    lane_pool pool = {0};
    lane_report lane;
    for (int i = 1; network_lane_at(runtime.network, i, &lane); i++) {
        /* Every rank must order the lanes alike. */
        broadcast_bytes(&lane.bytes_per_second, sizeof lane.bytes_per_second);
        if (takes_all || is_among(allowed->items, allowed->count, intern(lane.name)))
            lane_pool_add(&pool, lane.name, lane.bytes_per_second);
    }
    return pool;
}

lane_pool allocation_open_lanes(const campaign *c, const tuning *t)
{
    lane_names names = {0};
    for (int i = 0; i < t->curve_count; i++)
        if (t->curves[i].shape.nodes > 1)
            want_for_curve(&names, c, &t->curves[i]);
    network_open_lanes(runtime.network, names.at, names.count);
    free(names.at);
    return open_pool(&c->lanes);
}
