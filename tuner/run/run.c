/* Every rank follows the same schedule. After each step rank 0 journals its record and sends it to
 * all, so that ranks outside the step's shape learn what the others did. */
#include "run/run.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "harness/placement.h"
#include "host/launch_plan.h"
#include "mpi/control.h"
#include "run/allocation.h"
#include "run/broadcast.h"
#include "run/journal.h"
#include "run/outputs.h"
#include "run/planned_launch.h"
#include "run/status_line.h"
#include "run/summary.h"
#include "run/watchdog.h"

#include <math.h>
#include <unistd.h>

/* Saving the table as the campaign goes takes at most this share of the time. */
static const double SHARE_FOR_SAVING = 0.02, LARGEST_SHARE_FOR_OUTPUTS = 0.4;

typedef struct {
    run_inputs *b;
    live_allocation job;
    /* Rank 0's. */
    journal journal;
    status_line status;
    double next_save;
    bool failed; /* to write; the cause is in `why` */
    failure *why;
} campaign_run;

static void apply(tuning *t, json_t *record)
{
    failure why;
    if (!record_apply(t, record, &why))
        fatal("a record of this run is invalid: %s", why.text);
}

static bool resume(campaign_run *s)
{
    tuning *t = &s->b->tuning;
    json_t *records = NULL;
    if (runtime.rank == 0) {
        json_t *header = record_header(t, &s->b->campaign, &runtime.machine), *found = json_array();
        if (journal_open(&s->journal, s->b->folder, header, t, found, s->why))
            records = json_incref(found);
        json_decref(header);
        json_decref(found);
        budget_add_spent(t->spent);
    }
    records = broadcast_json(records);
    if (!records)
        return false;
    for (size_t i = 0; runtime.rank != 0 && i < json_array_size(records); i++)
        apply(t, json_array_get(records, i));
    json_decref(records);
    if (runtime.rank == 0 && t->spent > 0)
        fprintf(stderr, "tutti: resuming after %d steps and %s\n", t->step_count,
                duration_format(llround(t->spent * NS_PER_SECOND)).text);
    return true;
}

static void save_if_due(campaign_run *s)
{
    double began = budget_spent();
    if (s->failed || began < s->next_save)
        return;
    journal_sync(&s->journal);
    s->failed = !save_table(s->b, s->why);
    s->next_save = began + (budget_spent() - began) / SHARE_FOR_SAVING;
}

/* Returns the record as the journal now has it, rounded, or NULL. */
static json_t *write_down(campaign_run *s, json_t *record)
{
    char *line = record_line(record);
    s->failed = s->failed || !journal_append(&s->journal, line, s->why);
    json_decref(record);
    record = s->failed ? NULL : json_loads(line, 0, NULL);
    free(line);
    return record;
}

/* Takes rank 0's record. Returns false on all ranks where there is none, or it cannot be kept. */
static bool commit(campaign_run *s, json_t *record)
{
    tuning *t = &s->b->tuning;
    record = record ? write_down(s, record) : NULL;
    if (record) {
        apply(t, record);
        record_lighten(record);
    }
    record = broadcast_json(record);
    if (!record)
        return false;
    if (runtime.rank != 0)
        apply(t, record);
    json_decref(record);
    return true;
}

static void warn_of_placement(const harness *h)
{
    if (harness_crowded(h))
        log_warn(
            "ranks outnumber cores (oversubscribed): the table will suit only jobs that run so");
    else if (harness_unbound(h))
        log_warn(
            "ranks are not bound to cores, so timings will wander: launch with --bind-to core");
}

/* Returns false where a signal or a failure ended it. */
static bool run_steps(campaign_run *s)
{
    const campaign *c = &s->b->campaign;
    tuning *t = &s->b->tuning;
    double budget = (double)c->budget_ns / NS_PER_SECOND;
    double end =
        budget - fmin(seconds_for_outputs(t), LARGEST_SHARE_FOR_OUTPUTS * (budget - t->spent));
    bool leads = runtime.rank == 0;
    bool may_move = cores_may_move(s->job.subjobs[0].harness);
    if (!commit(s, leads ? record_launch(budget_spent(), may_move) : NULL))
        return false;
    for (step next; scheduler_next(t, c, end, &next);) {
        if (leads)
            status_line_show(&s->status, t, &next);
        json_t *record = allocation_run_step(&s->job, c, t, &next);
        free(next.terms.required.items);
        if (!commit(s, record))
            return false;
        if (leads)
            save_if_due(s);
    }
    return true;
}

static bool run_planned_steps(campaign_run *s, const table_file *plan)
{
    tuning *t = &s->b->tuning;
    bool going = commit(s, runtime.rank == 0 ? record_clock(budget_spent()) : NULL);
    for (int i = 0; i < t->curve_count; i++)
        for (int k = 0; going && k < t->curves[i].site_count; k++) {
            const site *at = &t->curves[i].sites[k];
            const choice *use = planned_candidate(plan, t, &t->curves[i], at);
            going = !use || commit(s, planned_launch_measure(s->b, &s->job, i, at, use));
        }
    return going;
}

/* For an MPI that must start anew for each candidate. Sets `again` on rank 0, where the budget has
 * room for another launch. */
static bool run_planned_launch(campaign_run *s, bool *again)
{
    const run_inputs *b = s->b;
    double before = b->tuning.spent;
    table_file plan;
    s->failed |= !planned_launch_open(b, &s->job, &plan, s->why);
    bool finished = run_planned_steps(s, &plan);
    table_file_release(&plan);
    if (!finished || runtime.rank != 0)
        return finished;
    table next = launch_plan_next(&b->tuning, &b->campaign);
    s->failed = !launch_plan_save(&next, b->folder, s->why) || !save_table(s->b, s->why);
    table_release(&next);
    *again = !s->failed && 2 * budget_spent() - before + seconds_for_outputs(&b->tuning) <
                               (double)b->campaign.budget_ns / NS_PER_SECOND;
    /* Across nodes, Intel MPI's launcher now and then reports another status than the ranks'. */
    const char *marker = inputs_path(b, "again");
    unlink(marker);
    if (*again && !file_replace(marker, "", 0, s->why)) {
        s->failed = true;
        *again = false;
    }
    if (*again) {
        watchdog_stop();
        fprintf(stderr,
                "tutti: launch %d is done, after %.0f s of the budget; the same command "
                "goes on\n",
                tuning_launches(&b->tuning), budget_spent());
    }
    return true;
}

static exit_status conclude(campaign_run *s, results *r, bool finished)
{
    run_inputs *b = s->b;
    status_line_clear(&s->status);
    watchdog_stop();
    json_t *last = write_down(s, finished && b->campaign.budget_ns > b->tuning.finished_budget_ns
                                     ? record_finish(budget_spent(), b->campaign.budget_ns)
                                     : record_clock(budget_spent()));
    if (last)
        apply(&b->tuning, last);
    json_decref(last);
    journal_sync(&s->journal);
    bool saved = save_table(b, s->why) && !s->failed;
    describe_campaign(b, r);
    if (saved)
        summary_print(b, r, !finished);
    bool wrong = summary_report_faults(&b->tuning);
    saved = saved && save_results(b, r, s->why);
    return !saved ? EXIT_BAD_INPUT : wrong ? EXIT_FINDING : EXIT_FINE;
}

static exit_status measure(campaign_run *s)
{
    const campaign *c = &s->b->campaign;
    harness *whole_job = s->job.subjobs[0].harness;
    bool leads = runtime.rank == 0;
    results r = {0};
    harness_begin_launch(whole_job, &r, NULL);
    if (leads) {
        warn_of_placement(whole_job);
        watchdog_start(s->journal.crash_record, c->watchdog_ns);
        s->status = status_line_start((double)c->budget_ns / NS_PER_SECOND);
    }
    bool again = false;
    bool finished = campaign_needs_launches(c) ? run_planned_launch(s, &again) : run_steps(s);
    exit_status status = again ? EXIT_TOO_NOISY : leads ? conclude(s, &r, finished) : EXIT_FINE;
    /* The others sleep meanwhile, and leave their cores to gnuplot. */
    broadcast_bytes(&status, sizeof status);
    results_release(&r);
    return status;
}

exit_status run_campaign(run_inputs *b, failure *why)
{
    campaign_run s = {b, .why = why};
    if (!resume(&s))
        return EXIT_BAD_INPUT;
    if (runtime.rank == 0)
        save_if_due(&s);
    runtime_use_table(&b->base);
    bool open = allocation_open(&s.job, &b->campaign, &b->tuning, b->allocation, why);
    exit_status status = open ? measure(&s) : EXIT_BAD_INPUT;
    if (runtime.rank == 0)
        journal_close(&s.journal);
    allocation_close(&s.job);
    return status;
}
