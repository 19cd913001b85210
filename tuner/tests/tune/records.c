#include "sample_campaign.h"
#include "simulation.h"

#include "base/file.h"
#include "base/formats/json_file.h"
#include "base/intern.h"
#include "base/memory.h"
#include "grid/grid.h"
#include "grid/profile_calls.h"
#include "results/text.h"
#include "state/rules.h"
#include "tests/unit.h"

#include <string.h>

static const char *source_path(const char *path)
{
    return intern_and_free(format_text("%s/tuner/tests/%s", getenv("SOURCE_DIR"), path));
}

static double reading_pays_when_large(const choice *c, int64_t bytes)
{
    return choice_is_host(c)                            ? 20
           : c->transfer.values[OPTION_SHM] == SHM_READ ? 4
                                                        : (double)bytes / 1000;
}

static simulation fresh(const char *keys)
{
    simulation s = simulation_create(keys, NULL, 1, 2, 1);
    s.cost_us = reading_pays_when_large;
    return s;
}

static bool replay(simulation *s, const machine_kind *kind, const char *text, size_t length,
                   size_t *sound, failure *why)
{
    json_t *header = record_header(&s->tuning, &s->campaign, kind), *shared = json_array();
    bool valid = records_replay(&s->tuning, "journal", text, length, header, shared, sound, why);
    json_decref(header);
    json_decref(shared);
    return valid;
}

static const char *table_text(const simulation *s)
{
    table t = tuning_table(&s->tuning);
    const char *text = intern_and_free(table_file_format(&(table_file){&t, 1}));
    table_release(&t);
    return text;
}

static void a_journal_cut_anywhere_gives_the_table_of_its_whole_lines(void **state)
{
    simulation s = fresh(SAMPLE_CAMPAIGN);
    draft d;
    s.journal = draft_open(&d);
    json_t *header = record_header(&s.tuning, &s.campaign, &sample_machine);
    fprintf(s.journal, "%s\n", intern_and_free(record_line(header)));
    json_decref(header);
    const char *tables[400];
    int steps = 0;
    do
        tables[steps++] = table_text(&s);
    while (steps < COUNT_OF(tables) && simulation_step(&s));
    assert_in_range(steps, 4, COUNT_OF(tables) - 1);
    char *text = draft_text(&d);
    int line = -1;
    for (size_t cut = 1, whole = 0, sound; cut <= strlen(text); cut++) {
        if (text[cut - 1] == '\n') {
            whole = cut;
            line++;
        }
        if (line < 0 || (cut != whole && cut % 3971))
            continue;
        simulation again = fresh(SAMPLE_CAMPAIGN);
        failure why;
        assert_true(replay(&again, &sample_machine, text, cut, &sound, &why));
        assert_int_equal(sound, whole);
        assert_string_equal(table_text(&again), tables[line]);
        simulation_release(&again);
    }
    free(text);
    simulation_release(&s);
}

static void warm_checks_are_journalled_apart_from_the_evidence(void **state)
{
    const char *keys = SAMPLE_CAMPAIGN ", buffers: cold";
    simulation s = fresh(keys), again = fresh(keys);
    draft d;
    s.journal = draft_open(&d);
    json_t *header = record_header(&s.tuning, &s.campaign, &sample_machine);
    fprintf(s.journal, "%s\n", intern_and_free(record_line(header)));
    json_decref(header);
    simulation_run(&s);
    const char *text = intern_and_free(draft_text(&d));
    size_t sound;
    failure why;
    assert_true(replay(&again, &sample_machine, text, strlen(text), &sound, &why));
    assert_true(curve_site(again.tuning.curves, 8192)->warm.rounds > 0);
    assert_string_equal(table_text(&again), table_text(&s));
    simulation_release(&s);
    simulation_release(&again);
}

static const char *stored_journal(void)
{
    failure why;
    size_t length;
    char *text =
        file_read(source_path("fuzz/seeds/journal/version-1.jsonl"), MAX_JSON_BYTES, &length, &why);
    assert_non_null(text);
    return intern_and_free(text);
}

static void the_stored_journal_still_resumes(void **state)
{
    simulation s = fresh(SAMPLE_CAMPAIGN);
    failure why;
    size_t sound;
    assert_true(
        replay(&s, &sample_machine, stored_journal(), strlen(stored_journal()), &sound, &why));
    assert_int_equal(simulation_decision(&s, 2048).transfer.values[OPTION_SHM], SHM_CELLS);
    assert_int_equal(simulation_decision(&s, 8192).transfer.values[OPTION_SHM], SHM_READ);
    assert_int_equal(s.tuning.fault_count, 2);
    assert_false(simulation_step(&s));
    simulation_release(&s);
}

static void a_released_journal_that_swept_all_values_resumes(void **state)
{
    simulation s = fresh("bytes: 2k, sweep: {bcast: {linear: all}}");
    json_t *header = record_header(&s.tuning, &s.campaign, &sample_machine);
    json_t *released = json_deep_copy(header), *section = json_object_get(released, "campaign");
    failure why;
    json_object_set_new(section, "sweep", json_string("131be34c3cc42047"));
    assert_false(record_header_check(released, header, &why));
    json_object_del(section, "conditions");
    json_object_del(section, "base");
    assert_true(record_header_check(released, header, &why));
    json_decref(released);
    json_decref(header);
    simulation_release(&s);
}

static void expect_refusal(const char *keys, const machine_kind *kind, const char *text,
                           const char *cause)
{
    simulation s = fresh(keys);
    failure why;
    size_t sound;
    assert_false(replay(&s, kind, text, strlen(text), &sound, &why));
    if (!strstr(why.text, cause))
        fail_msg("no '%s' in: %s", cause, why.text);
    simulation_release(&s);
}

static void foreign_and_damaged_journals_are_refused(void **state)
{
    const char *text = stored_journal();
    expect_refusal(SAMPLE_CAMPAIGN, &(machine_kind){"Other", "MPICH 4.0.2", "tcp"}, text,
                   "journal:1: this journal is from another kind of machine: it has cpu 'AMD "
                   "EPYC', not 'Other'");
    expect_refusal("bytes: 2k, sweep: {bcast: {linear: {shm: [cells, read]}}}", &sample_machine,
                   text, "other sizes");
    expect_refusal("bytes: 2k-8k, sweep: {bcast: {linear: {}}}", &sample_machine, text,
                   "other sweeps");
    expect_refusal(SAMPLE_CAMPAIGN, &sample_machine, "{\"format\": \"tutti-journal/2\"}\n",
                   "tutti-journal/2");
    expect_refusal(SAMPLE_CAMPAIGN, &sample_machine, "notes", "journal:1: this is no journal");
    expect_refusal(SAMPLE_CAMPAIGN, &sample_machine,
                   intern_and_free(format_text("%.*s\n{\n", (int)strcspn(text, "\n"), text)),
                   "journal:2: the journal is damaged");
}

static void the_stored_profile_puts_the_budget_where_the_time_went(void **state)
{
    simulation s = simulation_create("budget: 1s, sweep: {bcast: {linear: all}}", NULL, 1, 2, 1);
    failure why;
    json_t *profile =
        json_file_load(source_path("tune/samples/profile.json"), "tutti-profile/1", &why);
    tuning t = {0};
    assert_true(
        grid_from_profile(&(grid_terms){&s.campaign, s.layout}, "profile", profile, &t, &why));
    assert_int_equal(t.curve_count, 2);
    assert_int_equal(t.curves[0].work.collective, ALLTOALL);
    assert_int_equal(t.curves[0].sites->bytes, 262144);
    assert_int_equal(t.curves[1].work.type, TYPE_DOUBLE);
    assert_float_equal(t.curves[0].sites->weight / t.curves[1].sites->weight, 9, 0.01);
    json_decref(profile);
    tuning_release(&t);
    simulation_release(&s);
}

static void ragged_calls_are_tuned_at_their_size_or_else_at_all(void **state)
{
    simulation s =
        simulation_create("bytes: 8-8M, sweep: {alltoallv: {linear: all}}", NULL, 1, 2, 1);
    const int sizes[] = {4 << 20, 0};
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        json_t *profile = json_pack("{s[{ss si si si si si si}]}", "calls", "collective",
                                    "alltoallv", "nodes", 1, "ppn", 2, "bytes_min", sizes[i],
                                    "bytes_max", sizes[i], "count", 100, "seconds", 1);
        tuning t = {0};
        failure why;
        assert_true(
            grid_from_profile(&(grid_terms){&s.campaign, s.layout}, "p", profile, &t, &why));
        assert_int_equal(t.curves->site_count, sizes[i] ? 1 : 6);
        assert_int_equal(t.curves->sites->bytes, sizes[i] ? sizes[i] : 8);
        assert_int_equal(t.curves->sites->calls, sizes[i] ? 100 : 0);
        json_decref(profile);
        tuning_release(&t);
    }
    simulation_release(&s);
}

static int64_t arrival_of(const char *collective, json_t *seconds_least)
{
    json_t *profile = json_pack("{s[{ss si si si si si sf so*}]}", "calls", "collective",
                                collective, "nodes", 1, "ppn", 2, "bytes_min", 8, "bytes_max", 8,
                                "count", 1000, "seconds", 0.03, "seconds_least", seconds_least);
    int64_t ns = profile_arrival_ns(profile);
    json_decref(profile);
    return ns;
}

static void a_profile_tells_how_late_the_ranks_are(void **state)
{
    assert_int_equal(arrival_of("allreduce", json_real(0.005)), 50000);
    assert_int_equal(arrival_of("allreduce", json_real(0.029)), 0);
    assert_int_equal(arrival_of("allreduce", NULL), 0);
    assert_int_equal(arrival_of("bcast", json_real(0.005)), 0);
}

#define SWEPT "bytes: 8, sweep: {alltoallv: {linear: all}}"

static void the_pattern_is_the_profiles_unless_stated(void **state)
{
    const struct {
        const char *campaign;
        double share, ratio;
        traffic_pattern expected;
    } cases[] = {{SWEPT, 0.9, 2, PATTERN_DENSE},
                 {SWEPT, 0.05, 1, PATTERN_SPARSE},
                 {SWEPT, 1, 8, PATTERN_SKEWED},
                 {SWEPT ", pattern: dense", 0.05, 1, PATTERN_DENSE}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        simulation s = simulation_create(cases[i].campaign, NULL, 1, 2, 1);
        json_t *profile =
            json_pack("{s[{ss si si si si si si sf sf}]}", "calls", "collective", "alltoallv",
                      "nodes", 1, "ppn", 2, "bytes_min", 8, "bytes_max", 8, "count", 100, "seconds",
                      1, "nonempty_share", cases[i].share, "largest_to_mean", cases[i].ratio);
        tuning t = {0};
        failure why;
        assert_true(
            grid_from_profile(&(grid_terms){&s.campaign, s.layout}, "p", profile, &t, &why));
        assert_int_equal(t.curves->work.pattern, cases[i].expected);
        json_decref(profile);
        tuning_release(&t);
        simulation_release(&s);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(warm_checks_are_journalled_apart_from_the_evidence),
        cmocka_unit_test(a_journal_cut_anywhere_gives_the_table_of_its_whole_lines),
        cmocka_unit_test(the_stored_journal_still_resumes),
        cmocka_unit_test(a_released_journal_that_swept_all_values_resumes),
        cmocka_unit_test(foreign_and_damaged_journals_are_refused),
        cmocka_unit_test(the_pattern_is_the_profiles_unless_stated),
        cmocka_unit_test(ragged_calls_are_tuned_at_their_size_or_else_at_all),
        cmocka_unit_test(a_profile_tells_how_late_the_ranks_are),
        cmocka_unit_test(the_stored_profile_puts_the_budget_where_the_time_went),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
