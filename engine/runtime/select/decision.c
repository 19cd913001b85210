#include "runtime/select/decision.h"

#include "base/memory.h"
#include "runtime/learn/learner.h"
#include "table/overrides.h"
#include "table/selector.h"

typedef struct rules {
    selector *selector;
    choice forced[COLLECTIVE_COUNT];
} rules;

static bool lanes_exist(const transfer_options *options, void *c)
{
    return network_route(((context *)c)->job.network, options);
}

static void open_lanes_of_rules(const context *c)
{
    const char **sets = NULL;
    int count = 0, capacity = 0;
    const rule *r;
    for (int i = 0; (r = selector_rule_at(c->rules->selector, i)); i++) {
        int known = 0;
        while (known < count && sets[known] != r->use.transfer.lanes)
            known++;
        if (known == count && r->use.transfer.lanes && !choice_is_host(&r->use)) {
            RESERVE(const char *, sets, capacity, count + 1);
            sets[count++] = r->use.transfer.lanes;
        }
    }
    if (count)
        network_open_lanes_for_use(c->job.network, sets, count);
    free((void *)sets);
}

void decisions_use_table(context *c, const table *t)
{
    if (c->rules)
        selector_destroy(c->rules->selector);
    else
        c->rules = NEW(rules);
    const table *tables[] = {&c->job.settings.overrides, &c->job.settings.learned, t};
    c->rules->selector =
        selector_create(tables, t ? COUNT_OF(tables) : 1, c->job.settings.lanes, lanes_exist, c);
    selector_set_processor(c->rules->selector, &c->job.settings.cpu);
    context_end_epoch(c, EPOCH_OF_RULES);
    if (c->job.nodes > 1 && !c->device_buffers)
        open_lanes_of_rules(c);
}

void decisions_force(context *c, collective_id collective, const choice *use)
{
    choice *forced = &c->rules->forced[collective];
    *forced = use ? *use : (choice){0};
    if (!forced->transfer.lanes)
        forced->transfer.lanes = c->job.settings.lanes;
    context_end_epoch(c, EPOCH_OF_RULES);
}

void decisions_stop(context *c)
{
    selector_destroy(c->rules->selector);
    free(c->rules);
    c->rules = NULL;
    context_end_epoch(c, EPOCH_OF_RULES);
}

/* What the user has forced is not open to learning. */
static decision choose(const context *c, const call_signature *call, bool *is_open)
{
    const choice *forced = &c->rules->forced[call->collective];
    range only_this = {call->bytes, call->bytes}, all = {0, RANGE_INFINITY};
    if (forced->algorithm && !choice_obstacle(forced, call) &&
        (layout_nodes(call->layout) == 1 || choice_is_host(forced) ||
         network_route(c->job.network, &forced->transfer)))
        return (decision){forced, .sizes = call->ordered || call->reproducible ? only_this : all};
    selector *s = c->rules->selector;
    const rule *r = selector_decide(s, call);
    *is_open = !forced->algorithm && !rule_is_override(r);
    return (decision){&r->use,
                      .sizes = forced->algorithm ? only_this : selector_sizes_alike(s, call)};
}

static decision to_host(decision d, const char *reason)
{
    return (decision){.host_reason = reason, .sizes = d.sizes, .kind = d.kind};
}

/* Which ranks have GPU buffers is not shared, so the rule goes by size alone. Returns whether the
 * call is short enough to stage, and narrows `sizes` to those of which the same is true. */
static bool is_worth_staging(const context *c, const group *g, const call_signature *call,
                             range *sizes)
{
    collective_id id = call->collective;
    if (!collective_has_bytes(id))
        return id == BARRIER;
    bool has_one_block =
        id == BCAST || id == REDUCE || id == ALLREDUCE || id == SCAN || id == EXSCAN;
    int64_t most = c->job.settings.gpu_staging_bytes / (has_one_block ? 1 : g->layout->ranks);
    if (call->bytes <= most)
        sizes->high = min64(sizes->high, most);
    else
        sizes->low = max64(sizes->low, most + 1);
    return call->bytes <= most;
}

decision decide(context *c, const group *g, learner *l, call_signature *call,
                bool reducer_calls_mpi)
{
    call->layout = g->layout;
    call->reproducible = must_be_reproducible(c, call->collective);
    bool is_open = false;
    decision d = choose(c, call, &is_open);
    if (!c->job.shared_memory && !call->reproducible)
        return to_host(d, "no shared memory");
    bool is_for_gpus =
        c->job.gpu_aware_host && !call->reproducible && !is_worth_staging(c, g, call, &d.sizes);
    if (is_open && !is_for_gpus && (d.kind = learner_kind_of(l, call, d.use, d.sizes)))
        d.use = kind_choice(d.kind, call);
    if (choice_is_host(d.use))
        return to_host(d, d.kind && !choice_is_host(&d.kind->subject.usual)
                              ? "learning tried or chose the host"
                              : "a rule names the host");
    if (is_for_gpus)
        return to_host(d, "it may hold more GPU memory than is worth staging");
    if (g->needs_network) {
        /* Without shared memory, the mpi lane is the only one that serves a node's own ranks. */
        transfer_options mpi_lane = transfer_options_default();
        d.route =
            network_route(c->job.network, c->job.shared_memory ? &d.use->transfer : &mpi_lane);
    }
    /* The program may block in any MPI call meanwhile, so the progress thread must be able to
     * finish the operation alone. */
    if (call->form != FORM_BLOCKING && !c->all_threads) {
        if (reducer_calls_mpi)
            return to_host(d,
                           "advancing this operator in the background needs MPI_THREAD_MULTIPLE");
        if (d.route && route_uses_mpi(d.route))
            return to_host(d, "advancing the mpi lane in the background needs MPI_THREAD_MULTIPLE");
    }
    return d;
}
