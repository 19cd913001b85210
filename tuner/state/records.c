#include "state/records.h"

#include "base/memory.h"
#include "base/names.h"
#include "table/spec.h"

#include <inttypes.h>
#include <string.h>

enum { DIGITS = 7, MAX_ROUNDS_OF_A_STEP = 1 << 20, MAX_ROUNDS_OF_A_SITE = 1 << 30 };
enum { RECORD_CLOCK = STEP_PURPOSE_COUNT, RECORD_FINISH, RECORD_HANG, RECORD_DEATH };

static const double LONGEST_TIME = 1e12;
static const char *const record_names[] = {"search",   "settle",     "check", "confirm",
                                           "hold_out", "warm_check", "clock", "finish",
                                           "hang",     "death",      NULL};

static json_t *spec_to_json(const choice *c)
{
    char *spec = spec_format(c);
    json_t *json = json_string(spec);
    free(spec);
    return json;
}

/* A sample is [round, calls, us, tail_us, core_ns, lost_us, hidden]. */
static json_t *candidates_to_json(const candidate_set *r)
{
    json_t *candidates = json_array();
    for (int i = 0; i < r->count; i++) {
        const scored_candidate *e = &r->candidates[i];
        json_t *samples = json_array();
        for (int k = 0; k < e->sample_count; k++) {
            const sample *s = &e->samples[k];
            json_array_append_new(samples,
                                  json_pack("[iifffff]", s->round, s->calls, s->us, s->tail_us,
                                            s->core_ns, s->lost_us, s->hidden));
        }
        json_array_append_new(candidates,
                              json_pack("{so so* so* so}", "use", spec_to_json(&e->use), "twin_of",
                                        e->twin_of == i ? NULL : json_integer(e->twin_of), "wrong",
                                        e->wrong ? json_true() : NULL, "samples", samples));
    }
    return candidates;
}

json_t *record_step(const step *s, const choice *usual, const search_outcome *outcome, double spent)
{
    return json_pack("{ss sf si sI sb so so so}", "record", record_names[s->purpose], "spent_s",
                     spent, "curve", s->curve, "bytes", (json_int_t)s->bytes, "complete",
                     outcome->complete, "default", spec_to_json(usual), "final",
                     candidates_to_json(&outcome->final), "heats",
                     candidates_to_json(&outcome->explored));
}

json_t *record_clock(double spent)
{
    return json_pack("{ss sf}", "record", record_names[RECORD_CLOCK], "spent_s", spent);
}

json_t *record_launch(double spent, bool cores_may_move)
{
    json_t *record = record_clock(spent);
    json_object_set_new(record, "cores_may_move", json_boolean(cores_may_move));
    return record;
}

json_t *record_finish(double spent, int64_t budget_ns)
{
    return json_pack("{ss sf sI}", "record", record_names[RECORD_FINISH], "spent_s", spent,
                     "budget_ns", (json_int_t)budget_ns);
}

void record_fault_line(char *line, size_t room, fault_kind kind, int curve_index, int64_t bytes,
                       const char *spec, double spent)
{
    snprintf(line, room,
             "{\"record\":\"%s\",\"spent_s\":%.3f,\"curve\":%d,\"bytes\":%" PRId64
             ",\"use\":\"%s\"}",
             record_names[kind == FAULT_HANG ? RECORD_HANG : RECORD_DEATH], spent, curve_index,
             bytes, spec);
}

char *record_line(const json_t *record)
{
    return json_dumps(record, JSON_COMPACT | JSON_REAL_PRECISION(DIGITS));
}

void record_lighten(json_t *record)
{
    json_object_del(record, "heats");
}

static bool is_time(double value)
{
    return value >= 0 && value <= LONGEST_TIME;
}

static bool read_samples(json_t *samples, scored_candidate *e, candidate_set *r, failure *why)
{
    int next_round = 0;
    for (size_t i = 0; i < json_array_size(samples); i++) {
        sample s = {.wrong = e->wrong};
        if (json_unpack(json_array_get(samples, i), "[iiFFFFF]", &s.round, &s.calls, &s.us,
                        &s.tail_us, &s.core_ns, &s.lost_us, &s.hidden) != 0 ||
            s.round < next_round || s.round >= MAX_ROUNDS_OF_A_STEP || s.calls < 0 ||
            !is_time(s.us) || !is_time(s.tail_us) || !is_time(s.lost_us) || !is_time(s.core_ns))
            return fail(why, "a sample is damaged");
        candidate_add_sample(e, &s);
        next_round = s.round + 1;
    }
    r->rounds = next_round > r->rounds ? next_round : r->rounds;
    return true;
}

static bool read_candidates(json_t *json, collective_id collective, candidate_set *out,
                            failure *why)
{
    for (int i = 0; i < (int)json_array_size(json); i++) {
        const char *spec;
        json_t *samples;
        int twin_of = i, wrong = 0;
        choice use;
        if (json_unpack(json_array_get(json, (size_t)i), "{ss s?i s?b so}", "use", &spec, "twin_of",
                        &twin_of, "wrong", &wrong, "samples", &samples) != 0)
            return fail(why, "a candidate is damaged");
        if (!spec_parse(spec, collective, &use, why))
            return false;
        if (candidates_enter(out, &use) != i || twin_of < 0 || twin_of > i ||
            out->candidates[twin_of].twin_of != twin_of)
            return fail(why, "the candidate " QUOTED " is out of place", spec);
        out->candidates[i].twin_of = twin_of;
        out->candidates[i].wrong = wrong;
        if (!read_samples(samples, &out->candidates[i], out, why))
            return false;
    }
    return true;
}

/* Which point a record is about, and the choice under `key`. */
static bool read_place(const tuning *t, json_t *record, const char *key, fault *out, failure *why)
{
    const char *spec;
    json_int_t bytes;
    if (json_unpack(record, "{si sI ss}", "curve", &out->curve, "bytes", &bytes, key, &spec) != 0 ||
        out->curve < 0 || out->curve >= t->curve_count || !t->curves[out->curve].site_count)
        return fail(why, "the record names no point of this campaign");
    const curve *c = &t->curves[out->curve];
    out->bytes = bytes;
    if (bytes < c->sites[0].bytes || bytes > c->sites[c->site_count - 1].bytes)
        return fail(why, "the record's size is outside this campaign");
    return spec_parse(spec, c->work.collective, &out->use, why);
}

static bool suits_curve(const curve *c, step_purpose purpose, int64_t bytes)
{
    const site *s = curve_site(c, bytes);
    if (s && (s->final.rounds > MAX_ROUNDS_OF_A_SITE || s->explored.rounds > MAX_ROUNDS_OF_A_SITE ||
              s->held_out.rounds > MAX_ROUNDS_OF_A_SITE || s->warm.rounds > MAX_ROUNDS_OF_A_SITE))
        return false;
    if (purpose == STEP_CHECK)
        return c->old_rule == RULE_UNCHECKED && bytes == c->check_bytes;
    return curve_is_open(c) &&
           (purpose == STEP_CROSSOVER || (s && (s->on_grid || purpose != STEP_SEARCH)));
}

static bool apply_step(tuning *t, json_t *record, step_purpose purpose, double spent, failure *why)
{
    fault at;
    if (!read_place(t, record, "default", &at, why))
        return false;
    const curve *c = &t->curves[at.curve];
    if (!suits_curve(c, purpose, at.bytes))
        return fail(why, "this campaign has no such step");
    search_outcome outcome = {.complete = json_is_true(json_object_get(record, "complete")),
                              .ended = spent};
    bool valid = read_candidates(json_object_get(record, "final"), c->work.collective,
                                 &outcome.final, why) &&
                 read_candidates(json_object_get(record, "heats"), c->work.collective,
                                 &outcome.explored, why);
    if (valid)
        tuning_learn(t, at.curve, at.bytes, purpose, &at.use, &outcome);
    search_outcome_release(&outcome);
    return valid;
}

bool record_apply(tuning *t, json_t *record, failure *why)
{
    const char *name;
    double spent;
    json_int_t budget_ns = 0;
    int kind;
    if (json_unpack(record, "{ss sF s?I}", "record", &name, "spent_s", &spent, "budget_ns",
                    &budget_ns) != 0 ||
        !is_time(spent))
        return fail(why, "this is no record of a journal");
    if (!name_parse("record", record_names, name, &kind, why))
        return false;
    if (kind < STEP_PURPOSE_COUNT && !apply_step(t, record, (step_purpose)kind, spent, why))
        return false;
    if (kind == RECORD_HANG || kind == RECORD_DEATH) {
        fault f = {.kind = kind == RECORD_HANG ? FAULT_HANG : FAULT_DEATH};
        if (!read_place(t, record, "use", &f, why))
            return false;
        tuning_add_fault(t, f);
    }
    t->spent = spent > t->spent ? spent : t->spent;
    t->cores_may_move |= json_is_true(json_object_get(record, "cores_may_move"));
    if (kind == RECORD_CLOCK)
        tuning_begin_launch(t);
    if (kind == RECORD_FINISH)
        tuning_finish(t, budget_ns);
    return true;
}

static bool replay_line(tuning *t, const char *line, size_t length, const json_t *header,
                        json_t *shared, failure *why)
{
    json_error_t error;
    json_t *record = json_loadb(line, length, 0, &error);
    if (!record)
        return fail(why, "%s: %s", header ? "this is no journal" : "the journal is damaged",
                    error.text);
    bool valid = header ? record_header_check(record, header, why) : record_apply(t, record, why);
    record_lighten(record);
    if (!header)
        json_array_append(shared, record);
    json_decref(record);
    return valid;
}

bool records_replay(tuning *t, const char *name, const char *text, size_t length,
                    const json_t *header, json_t *shared, size_t *sound, failure *why)
{
    *sound = 0;
    for (int line = 1; *sound < length; line++) {
        const char *start = text + *sound, *end = memchr(start, '\n', length - *sound);
        if (!end)
            return line > 1 || fail(why, "%s:1: this is no journal", name);
        if (!replay_line(t, start, (size_t)(end - start), line == 1 ? header : NULL, shared, why))
            return fail_within(why, "%s:%d: ", name, line);
        *sound = (size_t)(end - text) + 1;
    }
    return true;
}
