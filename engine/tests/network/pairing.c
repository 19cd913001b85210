#include "tests/unit.h"

#include "lanes/pairing.h"

#include <stdio.h>

enum { MAPPED_BITS = 96 };

static device_list first, own;

static void add(device_list *list, const char *name, uint8_t subnet, uint8_t host, int bits)
{
    device_info *d = &list->at[list->count++];
    *d = (device_info){.address = {[10] = 0xff, 0xff, 198, 18, subnet, host},
                       .subnet_bits = MAPPED_BITS + bits};
    snprintf(d->name, sizeof d->name, "%s", name);
}

static int clear(void **state)
{
    (void)state;
    first.count = own.count = 0;
    return 0;
}

static void subnets_beat_names(void **state)
{
    (void)state;
    add(&first, "eth0", 0, 1, 23);
    add(&first, "eth1", 2, 1, 23);
    add(&own, "eth0", 3, 2, 23);
    add(&own, "eth1", 1, 2, 23);
    assert_int_equal(device_partner(&first, 0, &own), 1);
    assert_int_equal(device_partner(&first, 1, &own), 0);
}

static void one_subnet_pairs_by_name_then_in_order(void **state)
{
    (void)state;
    add(&first, "a", 0, 1, 24);
    add(&first, "same", 0, 2, 24);
    add(&first, "b", 0, 3, 24);
    add(&own, "same", 0, 4, 24);
    add(&own, "x", 0, 5, 24);
    add(&own, "y", 0, 6, 24);
    assert_int_equal(device_partner(&first, 0, &own), 1);
    assert_int_equal(device_partner(&first, 1, &own), 0);
    assert_int_equal(device_partner(&first, 2, &own), 2);
}

static void a_routed_network_pairs_by_name(void **state)
{
    (void)state;
    add(&first, "eth0", 0, 1, 32);
    add(&first, "eth1", 5, 1, 24);
    add(&first, "eth2", 6, 1, 24);
    add(&own, "eth1", 6, 2, 24);
    add(&own, "eth0", 1, 1, 32);
    assert_int_equal(device_partner(&first, 0, &own), 1);
    assert_int_equal(device_partner(&first, 1, &own), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(subnets_beat_names, clear),
        cmocka_unit_test_setup(one_subnet_pairs_by_name_then_in_order, clear),
        cmocka_unit_test_setup(a_routed_network_pairs_by_name, clear)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
