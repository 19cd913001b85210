#include "simulation.h"

#include "arena/arena.h"
#include "base/clock.h"
#include "base/intern.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "table/spec.h"
#include "tests/unit.h"
#include "topology/machine.h"

#include <math.h>
#include <string.h>

enum { SEEDS = 10 };

/* A bowl whose bottom moves with the size, with a slanted valley in it and a rough floor. */
static double bowl(const choice *c, int64_t bytes)
{
    if (choice_is_host(c))
        return 60;
    double x[4], bottom = log2((double)bytes) / 4, cost = 0;
    uint64_t hash = 0;
    for (int i = 0; i < 4; i++) {
        x[i] = log2((double)c->values[i]);
        hash = hash_mix(hash, (uint64_t)c->values[i]);
    }
    cost += 0.08 * pow(x[0] + x[1] - 2 * bottom, 2) + 0.03 * pow(x[0] - x[1] - 1, 2);
    cost += 0.06 * pow(x[2] - 3, 2) + 0.04 * pow(x[3] - 4 + bottom, 2);
    return 10 * exp(cost + 0.06 * (double)(hash % 100) / 100);
}

static double mean_cost(const simulation *s)
{
    double sum = 0;
    for (int64_t bytes = 8; bytes <= 8192; bytes *= 4) {
        choice c = simulation_decision(s, bytes);
        sum += log(bowl(&c, bytes));
    }
    return exp(sum / 6);
}

static void adaptive_is_near_exhaustive_in_an_eighth_of_the_time(void **state)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        simulation all = simulation_create("budget: 1h, bytes: 8-8k, search: exhaustive",
                                           &made_up_algorithm, 1, 2, seed);
        simulation few = simulation_create("bytes: 8-8k", &made_up_algorithm, 1, 2, seed);
        all.cost_us = few.cost_us = bowl;
        simulation_run(&all);
        assert_int_equal(all.tuning.curves->sites->explored.count, 625);
        few.campaign.budget_ns = (int64_t)(0.115 * all.tuning.spent * NS_PER_SECOND);
        simulation_run(&few);
        print_message("seed %d: %.3f of the cost in %.3f of the time\n", (int)seed,
                      mean_cost(&few) / mean_cost(&all), few.tuning.spent / all.tuning.spent);
        assert_true(few.tuning.spent <= 0.12 * all.tuning.spent);
        assert_true(mean_cost(&few) <= 1.03 * mean_cost(&all));
        simulation_release(&all);
        simulation_release(&few);
    }
}

static double hopeless_host(const choice *c, int64_t bytes)
{
    return choice_is_host(c) ? 24000 : 100;
}

static void a_hopeless_host_gets_one_turn(void **state)
{
    simulation s = simulation_create("budget: 1s, bytes: 8", &made_up_algorithm, 1, 2, 1);
    s.cost_us = hopeless_host;
    simulation_step(&s);
    choice host = choice_default(&host_algorithm);
    assert_int_equal(candidates_measured(&s.tuning.curves->sites->final, &host)->sample_count, 1);
    simulation_release(&s);
}

static double reading_pays_most_in_a_tree(const choice *c, int64_t bytes)
{
    if (choice_is_host(c) || c->transfer.values[OPTION_SHM] != SHM_READ)
        return 100;
    return strcmp(c->algorithm->name, "knomial") ? 70 : 40;
}

static void the_usual_plan_meets_the_finalists_with_the_winners_transfer_options(void **state)
{
    simulation s =
        simulation_create("budget: 1s, bytes: 1M, sweep: {bcast: {linear: {shm: [cells, read]}, "
                          "knomial: {radix: [2, 3], shm: [cells, read]}}}",
                          NULL, 1, 6, 1);
    s.cost_us = reading_pays_most_in_a_tree;
    simulation_step(&s);
    choice reading = s.usual;
    reading.transfer.values[OPTION_SHM] = SHM_READ;
    assert_non_null(candidates_measured(&s.tuning.curves->sites->final, &reading));
    simulation_release(&s);
}

static bool has_c_of_eight(const choice *c)
{
    return c->values[2] == 8;
}

static void wrong_candidates_never_reach_the_table(void **state)
{
    simulation s = simulation_create("budget: 2s, bytes: 8-8k", &made_up_algorithm, 1, 2, 1);
    s.cost_us = bowl;
    s.is_wrong = has_c_of_eight;
    simulation_run(&s);
    assert_true(s.tuning.fault_count > 0);
    for (int64_t bytes = 8; bytes <= 8192; bytes *= 2) {
        choice c = simulation_decision(&s, bytes);
        assert_false(has_c_of_eight(&c));
    }
    simulation_release(&s);
}

/* Lanes 0, 1, 2 and 5 each add their share; any other spoils the set. */
static double four_good_lanes(const choice *c, int64_t bytes)
{
    const char *lanes = c->transfer.lanes ? c->transfer.lanes : "";
    int good = 0, all = 0;
    for (const char *at = lanes; (at = strstr(at, "tcp/r")); at++, all++) {
        long lane = strtol(at + strlen("tcp/r"), NULL, 10);
        good += lane <= 2 || lane == 5;
    }
    return all ? 100.0 * (1 + all - good) / fmax(good, 0.5) : 150;
}

static void lane_sets_are_grown_greedily(void **state)
{
    simulation s = simulation_create(
        "budget: 5s, bytes: 1M, sweep: {alltoall: {linear: {lanes: all}}}", NULL, 2, 1, 1);
    for (int i = 0; i < MAX_LANES; i++)
        lane_pool_add(&s.pool, intern_and_free(format_text("tcp/r%d", i)), 1e9 - i);
    s.cost_us = four_good_lanes;
    simulation_run(&s);
    assert_string_equal(simulation_decision(&s, MIB).transfer.lanes, "tcp/r0+tcp/r1+tcp/r2+tcp/r5");
    assert_in_range(s.tuning.curves->sites->explored.count, 1, 200);
    simulation_release(&s);
}

static bool are_alike(const char *a, const char *b, int64_t bytes, int nodes, int ppn)
{
    failure why;
    choice x, y;
    assert_true(spec_parse(a, BCAST, &x, &why) && spec_parse(b, BCAST, &y, &why));
    layout *l = layout_pretend(NULL, nodes, ppn, &why);
    workload w = workload_default(BCAST, bytes);
    equivalence *ids = workload_equivalence(&w, l);
    bool alike = equivalence_key(ids, &x) == equivalence_key(ids, &y);
    equivalence_destroy(ids);
    layout_destroy(l);
    return alike;
}

static void options_that_cannot_matter_make_no_candidate(void **state)
{
    assert_true(are_alike("linear", "linear:shm=read,copy=movsb", 8, 1, 2));
    assert_false(are_alike("linear", "linear:shm=read", MIB, 1, 2));
    assert_true(are_alike("linear:shm=read", "linear:shm=read,cell_bytes=1k", MIB, 1, 2));
    assert_true(are_alike("linear", "linear:cell_bytes=32k", 2048, 1, 2));
    assert_false(are_alike("linear", "linear:cell_bytes=1k", 2048, 1, 2));
    assert_true(are_alike("linear", "linear:shuttle=false,bypass_ns=0", 8, 1, 2));
    assert_false(are_alike("linear", "linear:shuttle=false", 128, 1, 2));
    assert_true(are_alike("linear", "linear:bypass_ns=0", 2048, 1, 2));
    assert_false(are_alike("linear", "linear:bypass_ns=0", MIB, 1, 2));
    assert_true(are_alike("linear", "linear:lanes=tcp/a", MIB, 1, 2));
    assert_true(are_alike("linear", "linear:shm=read,lanes=mpi,min_chunk=4k", MIB, 2, 1));
    assert_false(are_alike("linear", "linear:lanes=tcp/a", MIB, 2, 1));
    assert_false(are_alike("linear:lanes=tcp/a+tcp/b", "linear:lanes=tcp/a+tcp/b,lane_weights=2+1",
                           MIB, 2, 1));
}

static double size_of_space(const char *keys)
{
    simulation s = simulation_create(keys, NULL, 1, 2, 1);
    space all = campaign_space(&s.campaign, BCAST, s.tuning.curves->shape, &s.pool);
    double size = space_size(&all);
    space_release(&all);
    simulation_release(&s);
    return size;
}

static void bypass_and_shuttle_are_swept_only_by_name(void **state)
{
    assert_int_equal(
        size_of_space("sweep: {bcast: {linear: all}}"),
        size_of_space("sweep: {bcast: {linear: {shm: all, cell_bytes: all, copy: all}}}"));
    assert_int_equal(size_of_space("sweep: {bcast: {linear: {bypass_ns: all, shuttle: all}}}"), 6);
}

static void winners_name_only_what_matters(void **state)
{
    simulation s = simulation_create("sweep: {bcast: {linear: all, knomial: all}}", NULL, 1, 2, 1);
    space all = campaign_space(&s.campaign, BCAST, s.tuning.curves->shape, &s.pool);
    workload w = workload_default(BCAST, 2048);
    equivalence *ids = workload_equivalence(&w, s.layout);
    choice c;
    failure why;
    assert_true(spec_parse("knomial:shm=read,cell_bytes=1k,copy=stream", BCAST, &c, &why));
    c = space_simplest(&all, ids, &c);
    assert_int_equal(c.transfer.values[OPTION_SHM], SHM_READ);
    assert_string_equal(strchr(intern_and_free(spec_format(&c)), ':'), ":shm=read");
    equivalence_destroy(ids);
    space_release(&all);
    simulation_release(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(adaptive_is_near_exhaustive_in_an_eighth_of_the_time),
        cmocka_unit_test(a_hopeless_host_gets_one_turn),
        cmocka_unit_test(the_usual_plan_meets_the_finalists_with_the_winners_transfer_options),
        cmocka_unit_test(wrong_candidates_never_reach_the_table),
        cmocka_unit_test(lane_sets_are_grown_greedily),
        cmocka_unit_test(bypass_and_shuttle_are_swept_only_by_name),
        cmocka_unit_test(winners_name_only_what_matters),
        cmocka_unit_test(options_that_cannot_matter_make_no_candidate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
