#include "kernels/strided.h"

#include "base/memory.h"
#include "tests/unit.h"

#include <string.h>

enum { MAX_SIDE = 19, ROOM = 32768, UNTOUCHED = 0xee };

static unsigned char source[ROOM], target[ROOM], expected[ROOM];

static void check(int64_t target_at, int64_t cell, plan_shape s)
{
    memset(expected, UNTOUCHED, ROOM);
    for (int64_t row = 0; row < s.rows; row++) {
        for (int64_t column = 0; column < s.columns; column++)
            memcpy(expected + target_at + row * s.target_row_stride +
                       column * s.target_column_stride,
                   source + 1 + row * s.source_row_stride + column * s.source_column_stride,
                   (size_t)cell);
    }
    for (int isa = 0; isa <= (int)cpu_instruction_set(); isa++) {
        memset(target, UNTOUCHED, ROOM);
        copy_strided_for(isa, target + target_at, source + 1, (size_t)cell, &s);
        assert_int_equal(memcmp(target, expected, ROOM), 0);
    }
}

static void every_shape_of_padded_matrix_is_transposed(void **state)
{
    (void)state;
    static const int64_t cells[] = {1, 3, 4, 8, 16, 24, 65};
    for (int i = 0; i < COUNT_OF(cells); i++) {
        int64_t cell = cells[i];
        for (int64_t rows = 1; rows <= MAX_SIDE; rows++) {
            for (int64_t columns = 1; columns <= MAX_SIDE; columns++)
                check(3, cell,
                      (plan_shape){rows, columns, columns * cell + 5, cell, cell, rows * cell + 7});
        }
    }
}

static void other_strides_are_followed_also_backwards(void **state)
{
    (void)state;
    check(0, 8, (plan_shape){9, 9, 200, 8, 100, 8});
    check(0, 8, (plan_shape){9, 9, 200, 16, 8, 100});
    check(ROOM / 2, 8, (plan_shape){1, 9, 0, 8, 0, -8});
    check(ROOM / 2, 4, (plan_shape){9, 9, 100, 4, 4, -100});
}

int main(void)
{
    for (int i = 0; i < ROOM; i++)
        source[i] = (unsigned char)(i % 233);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shape_of_padded_matrix_is_transposed),
        cmocka_unit_test(other_strides_are_followed_also_backwards),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
