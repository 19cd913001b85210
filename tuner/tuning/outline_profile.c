#include "base/log.h"
#include "base/memory.h"
#include "base/names.h"
#include "table/spec.h"
#include "tuning/outline.h"
#include "tuning/shapes.h"

#include <math.h>

/* Calls with less of the profile's time than this are not worth any of the budget. */
static const double LEAST_SHARE = 0.002;
static const double LARGEST_NUMBER = 1e18;

typedef struct {
    bool is_ours; /* a collective that the engine knows */
    workload work;
    choice use;
    double nodes, ppn, bytes_min, bytes_max, count, seconds;
} row;

static bool read_number(const json_t *json, const char *key, double *out, failure *why)
{
    const json_t *value = json_object_get(json, key);
    *out = json_is_number(value) ? json_number_value(value) : -1;
    if (json_is_string(value) && !number_parse(json_string_value(value), out, why))
        return fail_within(why, "%s: ", key);
    return (*out >= 0 && *out <= LARGEST_NUMBER) ||
           fail(why, "\"%s\" must be a number from 0 up", key);
}

/* Leaves the index alone where the key is absent. */
static bool read_word(const json_t *json, const char *key, const char *const *names, int *index,
                      failure *why)
{
    const json_t *value = json_object_get(json, key);
    if (!value || json_is_null(value))
        return true;
    return json_is_string(value) ? name_parse(key, names, json_string_value(value), index, why)
                                 : fail(why, "\"%s\" must be text", key);
}

static bool read_row(const outline_terms *terms, const json_t *json, row *out, failure *why)
{
    const char *name = json_string_value(json_object_get(json, "collective"));
    if (!name)
        return fail(why, "it names no collective");
    int collective = name_find(collective_names, name), form = FORM_BLOCKING, hint = HINT_NONE;
    int op = (int)terms->campaign->op, type = (int)terms->campaign->type;
    if (!read_word(json, "form", form_names, &form, why) ||
        !read_word(json, "hint", hint_names, &hint, why) ||
        !read_word(json, "op", op_names, &op, why) ||
        !read_word(json, "datatype", type_names, &type, why) ||
        !read_number(json, "nodes", &out->nodes, why) ||
        !read_number(json, "ppn", &out->ppn, why) ||
        !read_number(json, "bytes_min", &out->bytes_min, why) ||
        !read_number(json, "bytes_max", &out->bytes_max, why) ||
        !read_number(json, "count", &out->count, why) ||
        !read_number(json, "seconds", &out->seconds, why))
        return false;
    if (out->bytes_min > out->bytes_max)
        return fail(why, "\"bytes_min\" is above \"bytes_max\"");
    out->is_ours = collective >= 0;
    if (!out->is_ours)
        return true;
    workload w = out->work =
        outline_workload(terms->campaign, (collective_id)collective, (form_id)form, (hint_id)hint);
    w.op = (op_id)op;
    w.type = (type_id)type;
    if (collective_reduces(w.collective) && workload_is_measurable(terms, &w))
        out->work = w;
    const char *spec = json_string_value(json_object_get(json, "use"));
    failure unknown_by_now;
    if (!spec || !spec_parse(spec, w.collective, &out->use, &unknown_by_now))
        out->use = (choice){0};
    return true;
}

static bool set_allows(uint32_t set, unsigned value)
{
    return !set || set >> value & 1;
}

static bool campaign_allows(const campaign *c, const row *r)
{
    bool sized = !c->range_count || !collective_has_bytes(r->work.collective);
    for (int i = 0; i < c->range_count; i++)
        sized |=
            r->bytes_min <= (double)c->ranges[i].high && r->bytes_max >= (double)c->ranges[i].low;
    return sized && set_allows(c->collectives, r->work.collective) &&
           set_allows(c->forms, r->work.form);
}

/* A row's calls are taken to be spread evenly over a few sizes from its least to its greatest. */
static bool add_row(const outline_terms *terms, const row *r, tuning *out)
{
    job_shape shape;
    if (r->nodes * r->ppn > INT32_MAX || r->bytes_min > MAX_TUNED_BYTES ||
        !workload_is_measurable(terms, &r->work) ||
        !shape_fit(terms->allocation, (int)r->nodes, (int)r->ppn, &shape))
        return false;
    curve *c = outline_curve(out, shape, &r->work);
    double low = fmax(r->bytes_min, 1), high = fmin(fmax(r->bytes_max, 1), MAX_TUNED_BYTES);
    int count = 1 + (int)round(log(high / low) / log((double)terms->campaign->step));
    for (int i = 0; i < count; i++) {
        double bytes = count == 1 ? high : low * pow(high / low, (double)i / (count - 1));
        site *s = outline_site(terms, c, llround(bytes));
        if (!s)
            return false;
        s->before = s->seconds > 0 ? s->before : r->use;
        s->calls += r->count / count;
        s->seconds += r->seconds / count;
    }
    return true;
}

static int by_falling_time(const void *a, const void *b)
{
    const row *x = a, *y = b;
    return (x->seconds < y->seconds) - (x->seconds > y->seconds);
}

/* The weightiest rows come first, and so give their curves the datatype and operator. */
static void add_rows(const outline_terms *terms, row *rows, int count, tuning *out)
{
    int kept = 0;
    double total = 0, missed = 0;
    for (const row *r = rows; r < rows + count; r++)
        if (r->is_ours && r->seconds > 0 && floor(r->nodes) * floor(r->ppn) > 1 &&
            campaign_allows(terms->campaign, r)) {
            total += r->seconds;
            rows[kept++] = *r;
        }
    qsort(rows, (size_t)kept, sizeof *rows, by_falling_time);
    for (int i = 0; i < kept && (i == 0 || rows[i].seconds >= LEAST_SHARE * total); i++)
        missed += add_row(terms, &rows[i], out) ? 0 : rows[i].seconds;
    if (missed > 0 && terms->speaks)
        log_warn("%.0f%% of the profile's time is in calls that cannot be measured here: they need "
                 "more nodes, ranks or `memory` than this campaign has",
                 100 * missed / total);
}

bool outline_profile(const outline_terms *terms, const char *name, const json_t *profile,
                     tuning *out, failure *why)
{
    const json_t *calls = json_object_get(profile, "calls");
    if (!json_is_array(calls))
        return fail(why, "%s: it has no list of \"calls\"", name);
    int count = (int)json_array_size(calls), sites = 0;
    row *rows = NEW_ARRAY(row, count);
    for (int i = 0; i < count; i++)
        if (!read_row(terms, json_array_get(calls, (size_t)i), &rows[i], why)) {
            free(rows);
            return fail_within(why, "%s: call %d: ", name, i + 1);
        }
    add_rows(terms, rows, count, out);
    free(rows);
    for (int i = 0; i < out->curve_count; i++)
        for (int k = 0; k < out->curves[i].site_count; k++, sites++)
            out->curves[i].sites[k].weight = out->curves[i].sites[k].seconds;
    outline_scopes(out);
    return sites || fail(why,
                         "%s: it has no call that this job and campaign can tune; launch tune "
                         "with the nodes and ranks that the program had",
                         name);
}
