/* Real detection, in a guest whose two CPUs each have a socket, a NUMA node and an L3. */
#include "base/numbers.h"
#include "tests/unit.h"
#include "topology/distance.h"

#include <sched.h>
#include <sys/mman.h>

static void bind_to(int first, int last)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(first, &cpus);
    CPU_SET(last, &cpus);
    assert_int_equal(sched_setaffinity(0, sizeof cpus, &cpus), 0);
}

static void expect_place(int32_t label)
{
    failure why;
    machine *m = machine_load(NULL, false, &why);
    assert_non_null(m);
    place found = machine_place_of_process(m);
    for (int level = 0; level < LEVEL_NODE; level++)
        assert_int_equal(found.at[level], label);
    machine_destroy(m);
}

static void a_process_is_where_it_is_bound(void **state)
{
    for (int cpu = 0; cpu < 2; cpu++) {
        bind_to(cpu, cpu);
        expect_place(cpu);
    }
    bind_to(0, 1);
    expect_place(PLACE_UNKNOWN);
}

static void a_buffer_is_where_it_was_first_touched(void **state)
{
    failure why;
    machine *m = machine_load(NULL, true, &why);
    assert_non_null(m);
    assert_int_equal(machine_numa_limit(m), 2);
    for (int cpu = 0; cpu < 2; cpu++) {
        bind_to(cpu, cpu);
        char *page = mmap(NULL, KIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        assert_int_equal(machine_numa_of_buffer(m, page), NUMA_UNKNOWN);
        *page = 1;
        assert_int_equal(machine_numa_of_buffer(m, page), cpu);
        munmap(page, KIB);
    }
    machine_destroy(m);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_process_is_where_it_is_bound),
        cmocka_unit_test(a_buffer_is_where_it_was_first_touched),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
