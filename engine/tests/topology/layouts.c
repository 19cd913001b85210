#include "tests/unit.h"
#include "topology/machine.h"

#include <string.h>

static const char EPYC[] = "pack:2 numa:4 l3:3 core:8 pu:2";

static void expect_domains(const char *description, int nodes, int ppn, int l3s, int numas,
                           int sockets)
{
    failure why;
    layout *l = layout_pretend(description, nodes, ppn, &why);
    assert_non_null(l);
    assert_int_equal(l->ppn, ppn);
    assert_int_equal(l->l3s_per_node, l3s);
    assert_int_equal(l->level[LEVEL_L3].count, nodes * l3s);
    assert_int_equal(l->level[LEVEL_NUMA].count, nodes * numas);
    assert_int_equal(l->level[LEVEL_SOCKET].count, nodes * sockets);
    assert_int_equal(layout_nodes(l), nodes);
    layout_destroy(l);
}

static void pretended_machines(void **state)
{
    expect_domains(EPYC, 3, 192, 24, 8, 2);
    expect_domains(EPYC, 2, 25, 4, 2, 1);
    expect_domains(EPYC, 1, 200, 24, 8, 2);
    expect_domains(NULL, 4, 16, 1, 1, 1);
    expect_domains("pack:2 pu:4", 1, 8, 2, 2, 2);
    expect_domains("pack:1 l3:1 numa:2 core:2 pu:1", 1, 4, 2, 2,
                   1); /* one L3 over two NUMA nodes */
    expect_domains("pack:1 [numa] l3:2 [numa] core:2 pu:1", 1, 4, 2, 2, 1); /* and shared memory */
    expect_domains(GPU_MACHINE, 1, 4, 4, 4, 2);
}

static void expect_refusal(const char *description, int nodes, const char *cause)
{
    failure why;
    assert_null(layout_pretend(description, nodes, 4, &why));
    assert_non_null(strstr(why.text, cause));
}

static void bad_descriptions_name_their_cause(void **state)
{
    expect_refusal("pack:two", 1, "'pack:two' is neither a file nor");
    expect_refusal("absent.xml", 1, "absent.xml: cannot read");
    expect_refusal("/dev/null", 1, "not an hwloc XML topology");
    expect_refusal(EPYC, 0, "cannot place 0 nodes");
    expect_refusal(EPYC, INT32_MAX, "cannot place");
}

static void interleaved_ranks_and_an_unbound_one(void **state)
{
    const place places[] = {{{5, 0, 0, 70}}, {{5, 0, 0, 30}}, {{6, 0, 0, 70}},
                            {{6, 0, 0, 30}}, {{5, 0, 0, 70}}, {{PLACE_UNKNOWN, 0, 0, 30}}};
    layout *l = layout_create(places, 6);
    assert_memory_equal(l->level[LEVEL_NODE].members, ((int[]){0, 2, 4, 1, 3, 5}), sizeof(int[6]));
    assert_memory_equal(l->level[LEVEL_L3].of_rank, ((int[]){0, 1, 2, 1, 0, 1}), sizeof(int[6]));
    assert_int_equal(l->level[LEVEL_NODE].index_of_rank[5], 2);
    assert_false(l->level[LEVEL_NODE].consecutive);
    assert_int_equal(l->l3s_per_node, 2);
    layout_destroy(l);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pretended_machines),
        cmocka_unit_test(bad_descriptions_name_their_cause),
        cmocka_unit_test(interleaved_ranks_and_an_unbound_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
