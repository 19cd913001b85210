#include "tests/unit.h"

#include "machine/machine_file.h"

#include <stdio.h>
#include <string.h>

#define CORE(l3, socket) "{\"l3\": " #l3 ", \"numa\": null, \"socket\": " #socket "}"

static bool load(const char *members, machine_file *file, failure *why)
{
    FILE *stream = tmpfile();
    fprintf(stream, "{\"format\": \"" MACHINE_FORMAT "\", %s}", members);
    fflush(stream);
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(stream));
    bool loaded = machine_file_load(path, file, why);
    fclose(stream);
    return loaded;
}

static bool has(machine_file *file, const char *lanes)
{
    return machine_file_has_lanes(&(transfer_options){.lanes = lanes}, file);
}

static void places_ranks_and_knows_lanes(void **state)
{
    (void)state;
    machine_file file;
    failure why;
    assert_true(load("\"machine\": {\"cpu\": \"Some CPU\"}, \"lanes\": [{\"name\": \"tcp/a@1\"}],"
                     "\"cores\": [" CORE(0, 0) "," CORE(1, 0) "," CORE(2, 1) "]",
                     &file, &why));
    assert_string_equal(file.kind.cpu, "Some CPU");
    layout *l = machine_file_layout(&file, 2, 4, &why);
    assert_int_equal(l->level[LEVEL_L3].count, 6);
    assert_int_equal(l->level[LEVEL_SOCKET].count, 4);
    assert_true(layout_shares(l, LEVEL_L3, 4, 7));
    layout_destroy(l);
    assert_true(has(&file, NULL) && has(&file, "auto") && has(&file, "mpi+tcp/a+tcp/a@7"));
    assert_false(has(&file, "tcp/a+tcp/b"));
    machine_file_release(&file);
}

static void names_what_is_wrong(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"\"lanes\": [], \"cores\": []", "at least one core"},
        {"\"lanes\": [], \"cores\": [" CORE(0, 0) "," CORE(-1, 0) "]", "core 1: \"l3\""},
        {"\"lanes\": [7], \"cores\": [" CORE(0, 0) "]", "each with a \"name\""},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        machine_file file;
        failure why;
        assert_false(load(cases[i][0], &file, &why));
        assert_non_null(strstr(why.text, cases[i][1]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(places_ranks_and_knows_lanes),
                                       cmocka_unit_test(names_what_is_wrong)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
