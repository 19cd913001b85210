#include "kernels/copy.h"

#include "tests/unit.h"

enum { SPAN = 1200, ROOM = INTERLEAVED_FROM_BYTES + SPAN + 2 * CACHE_LINE_BYTES, UNTOUCHED = 0xee };

static _Alignas(CACHE_LINE_BYTES) unsigned char source[ROOM];

static void check(copy_function *kernel, size_t length, size_t target_at, size_t source_at)
{
    _Alignas(CACHE_LINE_BYTES) unsigned char target[ROOM], expected[ROOM];
    memset(target, UNTOUCHED, ROOM);
    memset(expected, UNTOUCHED, ROOM);
    memcpy(expected + target_at, source + source_at, length);
    kernel(target + target_at, source + source_at, length);
    assert_true(memcmp(target, expected, ROOM) == 0); /* cmocka's own is slow in an emulator */
}

static void check_lengths(copy_function *kernel)
{
    for (size_t length = 0; length <= SPAN; length++) {
        for (size_t at = CACHE_LINE_BYTES; at < 2UL * CACHE_LINE_BYTES; at += 21) {
            size_t source_at = (at * length) % CACHE_LINE_BYTES;
            check(kernel, length, at, source_at);
            check(kernel, INTERLEAVED_FROM_BYTES - CACHE_LINE_BYTES + length, at, source_at);
        }
    }
}

static void every_kernel_copies_its_range_and_no_more(void **state)
{
    (void)state;
    for (int isa = 0; isa <= (int)cpu_instruction_set(); isa++) {
        for (int kind = 0; kind < COPY_KIND_COUNT; kind++)
            check_lengths(copy_kernel(kind, isa));
        check_lengths(copy_kernel_past_caches(isa));
    }
}

static void short_copies_cover_a_cache_line(void **state)
{
    (void)state;
    for (size_t length = 0; length <= CACHE_LINE_BYTES; length++)
        check(copy_short, length, 3, 5);
}

int main(void)
{
    for (size_t i = 0; i < ROOM; i++)
        source[i] = (unsigned char)(i % 199);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kernel_copies_its_range_and_no_more),
        cmocka_unit_test(short_copies_cover_a_cache_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
