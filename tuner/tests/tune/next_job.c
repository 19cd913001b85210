/* Whether what a campaign says holds in the next job, on a simulated machine whose set-ups and
 * launches each have luck of their own. The truth is known here, so claims can be checked. */
#include "simulation.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "state/gains.h"
#include "state/rules.h"
#include "tests/unit.h"

#include <math.h>

enum { SEEDS = 20, LARGEST = 32L * KIB, SIZES = 7 };

static simulation lucky_machine(const char *keys, double (*cost_us)(const choice *, int64_t),
                                uint64_t seed)
{
    simulation s = simulation_create(keys, &made_up_algorithm, 1, 2, seed);
    s.cost_us = cost_us;
    s.setup_noise = 0.05;
    s.launch_noise = 0.01;
    return s;
}

static int count_rules(const simulation *s)
{
    table t = tuning_table(&s->tuning);
    int count = t.rule_count;
    table_release(&t);
    return count;
}

static double all_alike(const choice *c, int64_t bytes)
{
    return choice_is_host(c) ? 20 : 10;
}

static void luck_earns_no_rule(void **state)
{
    int rules = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        simulation s = lucky_machine("budget: 5s, bytes: 8-32k", all_alike, seed);
        simulation_run(&s);
        rules += count_rules(&s);
        gains g = curves_gains(s.tuning.curves, 1, ALL_SIZES);
        assert_float_equal(g.over_host.median, 2, 0.15);
        simulation_release(&s);
    }
    print_message("%d rules in %d campaigns of %d points\n", rules, SEEDS, SIZES);
    assert_in_range(rules, 0, SEEDS / 5);
}

/* From 2 KiB a = 4 gains 25%; everything else lies within a few percent of the default. */
static double one_real_gain(const choice *c, int64_t bytes)
{
    if (choice_is_host(c))
        return 20;
    uint64_t hash = (uint64_t)bytes;
    for (int i = 0; i < 4; i++)
        hash = hash_mix(hash, (uint64_t)c->values[i]);
    double roughness = 1 + 0.02 * (double)(hash % 100) / 100;
    return 10 * roughness * (c->values[0] != 4 ? 1 : bytes >= 2L * KIB ? 0.8 : 1.2);
}

static void the_predicted_gain_is_the_true_one(void **state)
{
    int covered = 0;
    double widths = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        simulation s = lucky_machine("budget: 5s, bytes: 8-32k", one_real_gain, seed);
        simulation_run(&s);
        double truth = 1;
        for (int64_t bytes = 8; bytes <= LARGEST; bytes *= 4) {
            choice c = simulation_decision(&s, bytes);
            double gain = one_real_gain(&s.usual, bytes) / one_real_gain(&c, bytes);
            assert_true(gain > (bytes >= 2L * KIB ? 1.2 : 0.95));
            truth *= pow(gain, 1.0 / SIZES);
        }
        estimate predicted = curves_gains(s.tuning.curves, 1, ALL_SIZES).over_default;
        print_message("predicted %.3f (%.3f-%.3f), true %.3f, %d rules\n", predicted.median,
                      predicted.low, predicted.high, truth, count_rules(&s));
        assert_float_equal(predicted.median, truth, 0.03);
        widths += predicted.high - predicted.low;
        covered += predicted.low <= truth && truth <= predicted.high;
        assert_in_range(count_rules(&s), 1, 4);
        simulation_release(&s);
    }
    assert_true(widths / SEEDS < 0.07);
    assert_in_range(covered, SEEDS * 17 / 20, SEEDS);
}

static void a_gain_that_turns_into_a_loss_with_the_cores_earns_no_rule(void **state)
{
    int rules[2] = {0};
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        simulation s = lucky_machine("budget: 2s, bytes: 8k", one_real_gain, seed);
        s.far_share = 0.2;
        s.far_penalty = seed % 2 ? 1.6 : 1;
        simulation_run(&s);
        rules[seed % 2] += count_rules(&s);
        simulation_release(&s);
    }
    assert_int_equal(rules[0], SEEDS / 2);
    assert_in_range(rules[1], 0, SEEDS / 10); /* a few campaigns never meet far cores twice */
}

static int rules_for_cold_buffers(const char *keys, double warm_penalty)
{
    int rules = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        simulation s = lucky_machine(keys, one_real_gain, seed);
        s.warm_penalty = warm_penalty;
        simulation_run(&s);
        rules += count_rules(&s);
        simulation_release(&s);
    }
    return rules;
}

static void a_rule_for_small_cold_buffers_must_not_lose_when_they_are_warm(void **state)
{
    assert_int_equal(rules_for_cold_buffers("budget: 2s, bytes: 8k, buffers: cold", 1), SEEDS);
    assert_int_equal(rules_for_cold_buffers("budget: 2s, bytes: 8k, buffers: cold", 1.6), 0);
    assert_int_equal(rules_for_cold_buffers("budget: 2s, bytes: 1M, buffers: cold", 1.6), SEEDS);
}

static void a_slow_start_up_takes_no_more_from_the_search_than_from_the_rest(void **state)
{
    int explored[2];
    for (int start_up = 0; start_up < 2; start_up++) {
        simulation s = lucky_machine(
            start_up ? "budget: 10.2s, bytes: 8k" : "budget: 0.2s, bytes: 8k", one_real_gain, 1);
        s.tuning.spent = 10 * start_up;
        tuning_begin_launch(&s.tuning);
        simulation_step(&s);
        explored[start_up] = s.tuning.curves->sites->explored.count;
        simulation_release(&s);
    }
    assert_int_equal(explored[1], explored[0]);
}

static void a_later_launch_adds_evidence_and_searches_nothing(void **state)
{
    simulation s = lucky_machine("budget: 20s, bytes: 8k", one_real_gain, 1);
    simulation_run(&s);
    const site *at = s.tuning.curves->sites;
    choice pick = simulation_decision(&s, at->bytes);
    const scored_candidate *e = &at->final.candidates[candidates_find(&at->final, &pick)];
    inference before = e->gain;
    int passes = at->passes;
    assert_false(simulation_step(&s));
    tuning_begin_launch(&s.tuning);
    simulation_run(&s);
    e = &at->final.candidates[candidates_find(&at->final, &pick)];
    assert_int_equal(at->passes, passes);
    assert_int_equal(e->gain.launches, 2);
    assert_true(e->gain.setups > before.setups && e->gain.error < before.error);
    simulation_release(&s);
}

static double a_small_gain(const choice *c, int64_t bytes)
{
    return choice_is_host(c) ? 20 : c->values[0] == 4 ? 8.7 : 10;
}

static void a_small_gain_needs_a_second_launch_where_cores_may_move(void **state)
{
    simulation s = simulation_create("budget: 20s, bytes: 8k", &made_up_algorithm, 1, 2, 1);
    s.cost_us = a_small_gain;
    s.tuning.cores_may_move = true;
    for (int launch = 0; launch < 2; launch++) {
        tuning_begin_launch(&s.tuning);
        simulation_run(&s);
        assert_int_equal(count_rules(&s), launch);
    }
    simulation_release(&s);
}

static void held_out_setups_decide_nothing(void **state)
{
    simulation s = lucky_machine("budget: 2s, bytes: 8k", all_alike, 1);
    simulation_run(&s);
    search_outcome glowing = {0};
    choice other = s.usual;
    other.values[0] = 16;
    candidates_enter(&glowing.final, &s.usual);
    candidates_enter(&glowing.final, &other);
    candidate_add_sample(&glowing.final.candidates[0], &(sample){.us = 10});
    candidate_add_sample(&glowing.final.candidates[1], &(sample){.us = 5});
    glowing.final.rounds = 1;
    for (step_purpose purpose = STEP_HOLD_OUT; purpose >= STEP_CONFIRM; purpose--) {
        for (int i = 0; i < 100; i++)
            tuning_learn(&s.tuning, 0, 8L * KIB, purpose, &s.usual, &glowing);
        assert_int_equal(count_rules(&s), purpose == STEP_CONFIRM);
    }
    search_outcome_release(&glowing);
    simulation_release(&s);
}

static void learn_times(simulation *s, step_purpose purpose, int64_t bytes, double us_of_a2,
                        double us_of_a4)
{
    const double us[] = {10, us_of_a2, us_of_a4};
    search_outcome outcome = {.final.rounds = 1};
    for (int i = 0; i < COUNT_OF(us); i++) {
        choice c = s->usual;
        c.values[0] = 1 << i;
        int at = candidates_enter(&outcome.final, &c);
        candidate_add_sample(&outcome.final.candidates[at], &(sample){.us = us[i]});
    }
    for (int i = 0; i < 20; i++)
        tuning_learn(&s->tuning, 0, bytes, purpose, &s->usual, &outcome);
    search_outcome_release(&outcome);
}

static void no_gain_outweighs_a_warm_loss_where_one_rule_serves_all_sizes(void **state)
{
    for (int warm_us = 10; warm_us <= 11; warm_us++) {
        simulation s = lucky_machine("bytes: [8, 32], buffers: cold", all_alike, 1);
        s.tuning.curves->rules_all_sizes = s.tuning.curves->one_rule = true;
        learn_times(&s, STEP_CONFIRM, 8, 5, 20);
        learn_times(&s, STEP_CONFIRM, 32, 5, 20);
        learn_times(&s, STEP_WARM_CHECK, 8, warm_us, 20);
        assert_int_equal(count_rules(&s), warm_us == 10);
        simulation_release(&s);
    }
}

static int rules_for_all_sizes(double small_us, double large_us)
{
    simulation s = lucky_machine("bytes: [8, 32]", all_alike, 1);
    s.tuning.curves->rules_all_sizes = true;
    learn_times(&s, STEP_CONFIRM, 8, small_us, 20);
    learn_times(&s, STEP_CONFIRM, 32, 20, large_us);
    int rules = count_rules(&s);
    simulation_release(&s);
    return rules;
}

static void where_all_sizes_need_rules_a_harmless_one_completes_a_gain(void **state)
{
    assert_int_equal(rules_for_all_sizes(5, 10), 2);
    assert_int_equal(rules_for_all_sizes(10, 5), 2);
    assert_int_equal(rules_for_all_sizes(5, 11), 0);
    assert_int_equal(rules_for_all_sizes(10, 10), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(luck_earns_no_rule),
        cmocka_unit_test(the_predicted_gain_is_the_true_one),
        cmocka_unit_test(a_gain_that_turns_into_a_loss_with_the_cores_earns_no_rule),
        cmocka_unit_test(a_rule_for_small_cold_buffers_must_not_lose_when_they_are_warm),
        cmocka_unit_test(a_slow_start_up_takes_no_more_from_the_search_than_from_the_rest),
        cmocka_unit_test(a_later_launch_adds_evidence_and_searches_nothing),
        cmocka_unit_test(a_small_gain_needs_a_second_launch_where_cores_may_move),
        cmocka_unit_test(where_all_sizes_need_rules_a_harmless_one_completes_a_gain),
        cmocka_unit_test(no_gain_outweighs_a_warm_loss_where_one_rule_serves_all_sizes),
        cmocka_unit_test(held_out_setups_decide_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
