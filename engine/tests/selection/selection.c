#include "lanes/selection.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "tests/unit.h"

static const double GB = 1e9;
static const size_t CHUNK = (size_t)16 * KIB;

typedef struct {
    lane_facts lanes[MAX_LANES];
    int count;
} fabric;

static void add_device(fabric *f, int paths, lane_facts facts)
{
    facts.device = f->count;
    for (int i = 0; i < paths; i++)
        f->lanes[f->count++] = facts;
}

static fabric plain_devices(int paths, double a, double b, double c)
{
    fabric f = {0};
    double speeds[] = {a, b, c};
    for (int i = 0; i < COUNT_OF(speeds) && speeds[i] > 0; i++)
        add_device(&f, paths, (lane_facts){.bandwidth = speeds[i] * GB});
    return f;
}

static lane_mask choose(const fabric *f, int limit)
{
    return lanes_select(f->lanes, f->count, limit, NO_LANE);
}

/* Cuts a message, checks that the stripes tile it, and counts the bytes on the lanes in `among`. */
static size_t bytes_on(const striping *s, size_t length, size_t min_chunk, lane_mask among)
{
    stripe stripes[MAX_LANES];
    int count = striping_cut(s, length, min_chunk, stripes);
    assert_in_range(count, 1, s->count);
    size_t end = 0, counted = 0;
    lane_mask seen = 0;
    for (int i = 0; i < count; i++) {
        assert_int_equal(stripes[i].offset, end);
        assert_true(count == 1 || (stripes[i].length >= min_chunk && stripes[i].length > 0));
        assert_false(seen & lane_bit(stripes[i].lane));
        seen |= lane_bit(stripes[i].lane);
        end += stripes[i].length;
        counted += among & lane_bit(stripes[i].lane) ? stripes[i].length : 0;
    }
    assert_int_equal(end, length);
    return counted;
}

static int percent_on(const fabric *f, lane_mask chosen, lane_mask among)
{
    const size_t percent = MIB;
    striping s;
    striping_prepare(&s, f->lanes, chosen, NULL);
    return (int)((bytes_on(&s, 100 * percent, CHUNK, among) + percent / 2) / percent);
}

static void another_device_beats_a_second_path(void **state)
{
    fabric f = plain_devices(2, 28, 24, 0);
    assert_int_equal(choose(&f, 2), 0x5);
    assert_int_equal(percent_on(&f, 0x5, 0x1), 54);
}

static void the_two_fastest_share_evenly(void **state)
{
    fabric f = plain_devices(2, 28, 24, 28);
    assert_int_equal(choose(&f, 2), 0x11);
    assert_int_equal(percent_on(&f, 0x11, 0x1), 50);
    assert_int_equal(choose(&f, 1), 0x1);
}

static void spare_paths_come_last_and_add_no_weight(void **state)
{
    fabric f = plain_devices(4, 28, 24, 0);
    assert_int_equal(choose(&f, 8), 0xff);
    assert_int_equal(choose(&f, 4), 0x33);
    assert_int_equal(choose(&f, 3), 0x13);
    assert_int_equal(percent_on(&f, 0x13, 0x3), 54);
}

static fabric ndr_beside(double other)
{
    fabric f = {0};
    double single_path = single_path_bandwidth(50 * GB, 1, true);
    add_device(&f, 2, (lane_facts){.bandwidth = 50 * GB, .single_path = single_path});
    add_device(&f, 1, (lane_facts){.bandwidth = other * GB});
    return f;
}

static void ndr_reads_take_a_second_path_or_a_second_device(void **state)
{
    fabric f = ndr_beside(13);
    assert_int_equal(choose(&f, 2), 0x5);
    assert_int_equal(percent_on(&f, 0x5, 0x1), 75); /* 38 of 51 */
    assert_int_equal(percent_on(&f, 0x7, 0x3), 79); /* 50 of 63 */
    f = ndr_beside(12);
    assert_int_equal(choose(&f, 2), 0x3);
    assert_int_equal(choose(&f, 3), 0x3);
}

static void single_paths(void **state)
{
    assert_true(single_path_bandwidth(50 * GB, 1, true) == 38 * GB);
    assert_true(single_path_bandwidth(20 * GB, 1, true) == 19 * GB);
    assert_true(single_path_bandwidth(50 * GB, 2, false) == 25 * GB);
    assert_true(single_path_bandwidth(50 * GB, 1, false) == 50 * GB);
}

static void distance_turns_the_choice(void **state)
{
    fabric f = plain_devices(1, 28, 24, 0);
    assert_int_equal(choose(&f, 1), 0x1);
    f.lanes[0].cap = 10 * GB;
    assert_int_equal(choose(&f, 1), 0x2);
}

static void a_capped_device_splits_as_before(void **state)
{
    fabric f = {0};
    add_device(&f, 2, (lane_facts){.bandwidth = 25 * GB, .single_path = 20 * GB, .cap = 10 * GB});
    assert_int_equal(choose(&f, 2), 0x3);
    add_device(&f, 1, (lane_facts){.bandwidth = 8 * GB});
    assert_int_equal(percent_on(&f, 0x5, 0x1), 50); /* one path carries 0.8 of the cap */
}

static void slow_lanes_are_dropped_unless_pinned(void **state)
{
    fabric f = plain_devices(1, 9.9, 40, 10);
    assert_int_equal(choose(&f, 3), 0x6);
    assert_int_equal(lanes_select(f.lanes, f.count, 2, 0), 0x3);
    assert_int_equal(lanes_select(f.lanes, 0, 2, NO_LANE), 0);
}

static void all_64_lanes_carry_bytes(void **state)
{
    assert_int_equal(first_lanes(0), 0);
    assert_int_equal(first_lanes(63), UINT64_MAX >> 1);
    assert_int_equal(first_lanes(64), UINT64_MAX);
    assert_int_equal(lane_bit(NO_LANE) | lane_bit(64), 0);
    fabric f = plain_devices(32, 0.7, 0.7, 0);
    assert_int_equal(choose(&f, MAX_LANES), UINT64_MAX);
    assert_int_equal(lanes_select(f.lanes, f.count, 1, 63), (lane_mask)1 << 63);
    striping s;
    striping_prepare(&s, f.lanes, UINT64_MAX, NULL);
    for (int lane = 0; lane < MAX_LANES; lane++)
        assert_int_equal(bytes_on(&s, MAX_LANES * CHUNK, CHUNK, lane_bit(lane)), CHUNK);
}

static void weights_chunks_and_small_messages(void **state)
{
    fabric f = plain_devices(1, 10, 10, 10);
    f.lanes[0].latency_us = 5;
    f.lanes[1].latency_us = 2;
    striping s;
    striping_prepare(&s, f.lanes, 0x7, (double[]){2, 1, 0});
    assert_int_equal(bytes_on(&s, 3 * CHUNK, CHUNK, 0x1), 2 * CHUNK);
    assert_int_equal(bytes_on(&s, 3 * CHUNK - 1, CHUNK, 0x1), 3 * CHUNK - 1);
    assert_int_equal(bytes_on(&s, 2 * CHUNK - 1, CHUNK, 0x2), 2 * CHUNK - 1);
    assert_int_equal(bytes_on(&s, MIB, CHUNK, 0x4), 0);
    assert_int_equal(bytes_on(&s, (size_t)3 << 40, CHUNK, 0x2) >> 20, MIB);
}

static void stripes_always_tile_the_message(void **state)
{
    uint64_t seed = 3;
    for (int round = 0; round < 5000; round++) {
        fabric f = {0};
        for (int64_t n = 1 + random_below(&seed, 16); n > 0; n--)
            add_device(&f, 1 + (int)random_below(&seed, 4),
                       (lane_facts){.bandwidth = (double)(1 + random_below(&seed, 9)) * GB,
                                    .single_path = (double)random_below(&seed, 9) * GB});
        int limit = 1 + (int)random_below(&seed, MAX_LANES);
        lane_mask chosen = choose(&f, limit);
        assert_in_range(__builtin_popcountll(chosen), 1, limit);
        striping s;
        striping_prepare(&s, f.lanes, chosen, NULL);
        size_t length = (size_t)random_below(&seed, (int64_t)1 << random_below(&seed, 36));
        size_t chunk = (size_t)random_below(&seed, (int64_t)1 << random_below(&seed, 18));
        assert_int_equal(bytes_on(&s, length, chunk, chosen), length);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(another_device_beats_a_second_path),
        cmocka_unit_test(the_two_fastest_share_evenly),
        cmocka_unit_test(spare_paths_come_last_and_add_no_weight),
        cmocka_unit_test(ndr_reads_take_a_second_path_or_a_second_device),
        cmocka_unit_test(single_paths),
        cmocka_unit_test(distance_turns_the_choice),
        cmocka_unit_test(a_capped_device_splits_as_before),
        cmocka_unit_test(slow_lanes_are_dropped_unless_pinned),
        cmocka_unit_test(all_64_lanes_carry_bytes),
        cmocka_unit_test(weights_chunks_and_small_messages),
        cmocka_unit_test(stripes_always_tile_the_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
