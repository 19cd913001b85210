/* An invented machine: two sockets of two NUMA nodes. mlx5_0 and cuda0 share a PCI switch on node
 * 0, where cuda1 is too; cuda2 is on node 1; mlx5_1 and cuda3 share a switch on node 2. */
#include "lanes/selection.h"
#include "tests/unit.h"
#include "topology/distance.h"

static int load(void **state)
{
    failure why;
    *state = machine_load(GPU_MACHINE, true, &why);
    return !*state;
}

static int unload(void **state)
{
    machine_destroy(*state);
    return 0;
}

static void from_devices_to_memory(void **state)
{
    assert_int_equal(machine_numa_limit(*state), 4);
    assert_int_equal(distance_to_numa(*state, "mlx5_0", 0), DISTANCE_LOCAL);
    assert_int_equal(distance_to_numa(*state, "mlx5_0", 1), DISTANCE_NUMA);
    assert_int_equal(distance_to_numa(*state, "mlx5_0", 2), DISTANCE_SOCKET);
    assert_int_equal(distance_to_numa(*state, "eth0", 3), DISTANCE_LOCAL);
    assert_int_equal(distance_to_numa(*state, "0000:81:00.0", 3), DISTANCE_NUMA);
    assert_int_equal(distance_to_numa(*state, "bridge0", 0), DISTANCE_UNKNOWN);
    assert_int_equal(distance_to_numa(*state, "eth0", 4), DISTANCE_UNKNOWN);
    assert_int_equal(distance_to_numa(*state, "eth0", NUMA_UNKNOWN), DISTANCE_UNKNOWN);
}

static void from_devices_to_gpus(void **state)
{
    assert_int_equal(distance_to_gpu(*state, "mlx5_0", "cuda0"), DISTANCE_LOCAL);
    assert_int_equal(distance_to_gpu(*state, "mlx5_0", "cuda1"), DISTANCE_PCI);
    assert_int_equal(distance_to_gpu(*state, "mlx5_0", "0000:40:00.0"), DISTANCE_NUMA);
    assert_int_equal(distance_to_gpu(*state, "mlx5_0", "cuda3"), DISTANCE_SOCKET);
    assert_int_equal(distance_to_gpu(*state, "mlx5_0", "cuda9"), DISTANCE_UNKNOWN);
}

static lane_mask best_of_two(device_distance first, device_distance second)
{
    lane_facts lanes[] = {{.device = 0, .bandwidth = 28e9, .cap = distance_cap(first)},
                          {.device = 1, .bandwidth = 24e9, .cap = distance_cap(second)}};
    return lanes_select(lanes, 2, 1, NO_LANE);
}

static void the_near_device_is_chosen(void **state)
{
    const machine *m = *state;
    assert_int_equal(
        best_of_two(distance_to_gpu(m, "mlx5_0", "cuda0"), distance_to_gpu(m, "mlx5_1", "cuda0")),
        1);
    assert_int_equal(
        best_of_two(distance_to_gpu(m, "mlx5_0", "cuda3"), distance_to_gpu(m, "mlx5_1", "cuda3")),
        2);
    assert_int_equal(
        best_of_two(distance_to_numa(m, "mlx5_0", 1), distance_to_numa(m, "mlx5_1", 1)), 1);
    assert_int_equal(
        best_of_two(distance_to_numa(m, "mlx5_0", 3), distance_to_numa(m, "mlx5_1", 3)), 2);
    assert_int_equal(best_of_two(DISTANCE_UNKNOWN, DISTANCE_LOCAL), 1);
}

static void a_pretended_machine_holds_no_buffer(void **state)
{
    assert_int_equal(machine_numa_of_buffer(*state, state), NUMA_UNKNOWN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(from_devices_to_memory),
        cmocka_unit_test(from_devices_to_gpus),
        cmocka_unit_test(the_near_device_is_chosen),
        cmocka_unit_test(a_pretended_machine_holds_no_buffer),
    };
    return cmocka_run_group_tests(tests, load, unload);
}
