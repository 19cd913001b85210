#include "tests/unit.h"

#include "base/file.h"
#include "base/memory.h"
#include "table/settings.h"

#include <string.h>
#include <unistd.h>

static failure why;
static settings s;
static char path[] = "table-XXXXXX";

static bool start_on(const char *cpu, const char *mpi, const char *lanes)
{
    size_t length;
    settings_release(&s);
    char *block = settings_collect(&(machine_kind){cpu, mpi, lanes}, &length, &why);
    clearenv(); /* other ranks have only the block */
    bool started = block && settings_unpack(block, length, &s, &why);
    free(block);
    return started;
}

static void variables_reach_other_ranks(void **state)
{
    putenv("TUTTI_USE=all=chain; Bcast=host");
    putenv("TUTTI_HINT=Overlap CPU");
    putenv("TUTTI_TIMEOUT=2s");
    putenv("TUTTI_LANES=TCP/Rail0 + mpi");
    assert_true(start_on(NULL, NULL, NULL));
    assert_int_equal(s.hint, HINT_OVERLAP_CPU);
    assert_int_equal(s.timeout_ns, 2000000000);
    assert_int_equal(s.shm_limit_bytes, 1 << 30);
    assert_string_equal(s.lanes, "tcp/Rail0+mpi");
    assert_true(choice_is_host(&s.overrides.rules[0].use));
    assert_in_range(s.overrides.rule_count, 2, COLLECTIVE_COUNT - 1);
    assert_string_equal(s.overrides.rules[1].use.algorithm->name, "chain");
}

static void bad_values_stop_all_but_a_disabled_engine(void **state)
{
    char *bad[] = {"TUTTI_USE=all=chian", "TUTTI_USE=ring",   "TUTTI_TABLE=absent",
                   "TUTTI_TIMEOUT=0",     "TUTTI_LANES=eth0", "TUTTI_REPRODUCIBLE=2"};
    for (int i = 0; i < COUNT_OF(bad); i++) {
        putenv(bad[i]);
        assert_false(start_on(NULL, NULL, NULL));
        putenv(bad[i]);
        putenv("TUTTI_DISABLE=1");
        assert_true(start_on(NULL, NULL, NULL) && s.disable);
    }
}

/* The line of the chosen document's rule, 0 for none, or -1 where the job stops. */
static int line_chosen(const char *cpu, const char *lanes, const char *policy)
{
    setenv("TUTTI_TABLE", path, 1);
    setenv("TUTTI_FOREIGN_TABLE", policy, 1);
    if (!start_on(cpu, "MPICH 4.0.2", lanes))
        return -1;
    return s.chosen.rule_count ? s.chosen.rules[0].line : 0;
}

#define DOCUMENT(machine)                                                                          \
    "--- {format: tutti-table/1, machine: " machine ", rules: [{collective: bcast, use: host}]}\n"

static void the_most_exact_document_is_chosen(void **state)
{
    const char text[] = DOCUMENT("{cpu: epyc 9654, mpi: MPICH 4}") DOCUMENT("{cpu: Xeon}")
        DOCUMENT("{cpu: Xeon, lanes: verbs}");
    assert_true(file_replace(path, text, strlen(text), &why));
    assert_int_equal(line_chosen("AMD EPYC 9654 96-Core", "tcp", "abort"), 1);
    assert_int_equal(line_chosen("Intel Xeon", "tcp", "abort"), 2);
    assert_int_equal(line_chosen("Intel Xeon", "tcp+verbs", "abort"), 3);
    assert_int_equal(line_chosen("AMD EPYC 9654P", "tcp", "warn"), 1);
    assert_int_equal(line_chosen("AMD EPYC 9654P", "tcp", "default"), 0);
    assert_int_equal(line_chosen("AMD EPYC 9654P", "tcp", "abort"), -1);
}

static void libraries_get_short_names(void **state)
{
    assert_string_equal(machine_kind_here("MPICH Version:\t4.0.2\nMPICH Release").mpi,
                        "MPICH 4.0.2");
    assert_string_equal(machine_kind_here("MPICH Version:      5.0.2\n").mpi, "MPICH 5.0.2");
    assert_string_equal(machine_kind_here("Open MPI v5.0.3, package: x").mpi, "Open MPI 5.0.3");
}

int main(void)
{
    close(mkstemp(path));
    clearenv();
    const struct CMUnitTest tests[] = {cmocka_unit_test(variables_reach_other_ranks),
                                       cmocka_unit_test(bad_values_stop_all_but_a_disabled_engine),
                                       cmocka_unit_test(the_most_exact_document_is_chosen),
                                       cmocka_unit_test(libraries_get_short_names)};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(path);
    return failures;
}
