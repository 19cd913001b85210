#include "tests/unit.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/names.h"
#include "base/numbers.h"
#include "base/parameter_text.h"
#include "base/units.h"
#include "base/words.h"

static failure why;

static void sizes_have_many_spellings(void **state)
{
    const char *good[] = {"8192",       "8k",    "8K",         "8KB",  "8KiB",      " 8 KiB ",
                          "8\u00a0kib", "+8192", "8192 bytes", "8.0k", "0.0078125M"};
    const char *bad[] = {"",    "k",    "-8",  "8,192", "8 192",    "1.000", "0.1k",
                         "8kk", "0x10", "nan", "inf",   "9999999T", "1e400"};
    int64_t bytes;
    for (int i = 0; i < COUNT_OF(good); i++) {
        assert_true(bytes_parse(good[i], &bytes, &why));
        assert_int_equal(bytes, 8192);
    }
    for (int i = 0; i < COUNT_OF(bad); i++)
        assert_false(bytes_parse(bad[i], &bytes, &why));
}

static void ranges_read_back(void **state)
{
    uint64_t seed = 1;
    range again;
    for (int i = 0; i < 2000; i++) {
        int64_t low = random_below(&seed, 3000) << random_below(&seed, 50);
        range r = {low, i % 3 ? low + random_below(&seed, 3) * KIB : RANGE_INFINITY};
        assert_true(bytes_range_parse(bytes_range_format(r).text, &again, &why));
        assert_memory_equal(&r, &again, sizeof r);
    }
    const char *bad[] = {"8-4", "8-", "-8", "1-2-3", "inf", "1..4", "1k-2k"};
    for (int i = 0; i < COUNT_OF(bad); i++)
        assert_false(integer_range_parse(bad[i], &again, &why));
}

static void durations_and_percentages(void **state)
{
    const char *ninety_minutes[] = {"5400", "90m", "1h30m", "1.5 hours", "1 h 30 MIN", "5400000ms"};
    int64_t ns;
    for (int i = 0; i < COUNT_OF(ninety_minutes); i++) {
        assert_true(duration_parse(ninety_minutes[i], &ns, &why));
        assert_int_equal(ns, 5400LL * NS_PER_SECOND);
    }
    assert_string_equal(duration_format(ns).text, "1h30m");
    assert_string_equal(duration_format(600LL * NS_PER_SECOND).text, "10m");
    assert_string_equal(duration_format(1500LL * NS_PER_MS).text, "1.5s");
    assert_false(duration_parse("1h30", &ns, &why));
    assert_false(duration_parse("10:00", &ns, &why));
    double share;
    assert_true(percentage_parse("12.5 %", &share, &why));
    assert_true(share == 0.125);
    assert_false(percentage_parse("0.5", &share, &why));
}

static void names_are_forgiven_but_not_guessed(void **state)
{
    assert_int_equal(name_find(collective_names, " Reduce Scatter-block"), REDUCE_SCATTER_BLOCK);
    assert_int_equal(name_find(collective_names, "allreduse"), -1);
    assert_string_equal(name_nearest(collective_names, "allreduse"), "allreduce");
    assert_string_equal(name_nearest(collective_names, "broadcast"), "bcast");
    assert_null(name_nearest(collective_names, "xyzzy"));
}

static void sets_of_names_read_back(void **state)
{
    const parameter p = {"forms", PARAMETER_SET, .names = form_names, .allows_auto = true};
    for (int64_t value = PARAMETER_AUTO, again; value < 1 << FORM_COUNT; value++) {
        assert_true(parameter_parse(&p, parameter_format(&p, value), &again, &why));
        assert_int_equal(again, value);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(sizes_have_many_spellings),
                                       cmocka_unit_test(ranges_read_back),
                                       cmocka_unit_test(durations_and_percentages),
                                       cmocka_unit_test(names_are_forgiven_but_not_guessed),
                                       cmocka_unit_test(sets_of_names_read_back)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
