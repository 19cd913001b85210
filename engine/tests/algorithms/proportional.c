/* An algorithm that calls itself proportional must build the same steps at every size. */
#include "algorithms/prove.h"
#include "base/numbers.h"
#include "calls.h"
#include "tests/unit.h"

enum { CASES = 200, MOST_RANKS = 12, MOST_ELEMENTS = 5000 };

static plan plan_for(const algorithm *a, scenario s, int rank, int64_t elements)
{
    s.call.bytes = elements * s.call.element_bytes;
    choice c = choice_default(a);
    problem_set set = scenario_problems(&s);
    plan p = {0};
    assert_null(choice_build(&c, &set.of_rank[rank], &p));
    problem_set_release(&set);
    return p;
}

static void check_case(const algorithm *a, uint64_t *random)
{
    int ranks = 1 + (int)random_below(random, MOST_RANKS), rank = (int)random_below(random, ranks);
    int64_t elements = 1 + random_below(random, MOST_ELEMENTS);
    layout *l = layout_random(ranks, random);
    scenario s = scenario_random(a->collective, l, random);
    plan unit = plan_for(a, s, rank, 1), sized = plan_for(a, s, rank, elements);
    assert_int_equal(unit.step_count, sized.step_count);
    for (int i = 0; i < unit.step_count; i++) {
        const plan_step *small = &unit.steps[i], *large = &sized.steps[i];
        assert_int_equal(small->kind, large->kind);
        assert_int_equal(small->peer, large->peer);
        assert_int_equal(small->incoming_first, large->incoming_first);
        assert_int_equal(small->length * (small->kind == STEP_WAIT ? 1 : elements), large->length);
    }
    plan_release(&unit);
    plan_release(&sized);
    layout_destroy(l);
}

static void lengths_grow_with_the_size_and_nothing_else_changes(void **state)
{
    (void)state;
    uint64_t random = 1;
    int checked = 0;
    for (const algorithm *a = NULL; (a = algorithm_after(a));) {
        if (!a->proportional || collective_is_ragged(a->collective))
            continue;
        checked++;
        for (int i = 0; i < CASES; i++)
            check_case(a, &random);
    }
    assert_true(checked > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lengths_grow_with_the_size_and_nothing_else_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
