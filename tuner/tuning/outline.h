/* Lays out the curves that a campaign will measure. */
#pragma once

#include "tuning/tuning.h"

#include <jansson.h>

typedef struct {
    const campaign *campaign;
    const layout *allocation; /* NULL in a dry run that has none: then every shape fits */
    bool has_persistent;      /* whether this MPI has persistent collectives */
    bool speaks;              /* whether to warn of what is left out */
} outline_terms;

/* Every shape, collective, form, hint and size of the campaign. */
bool outline_grid(const outline_terms *terms, tuning *out, failure *why);

/* The calls that took a program's time, as far as the campaign's own lists allow. `name` is the
 * profile's file. */
bool outline_profile(const outline_terms *terms, const char *name, const json_t *profile,
                     tuning *out, failure *why);

/* A curve for each of the table's rules, in their order. */
void outline_revalidation(const outline_terms *terms, const table *old, tuning *out);

/* The rest is shared by those three. */

/* Of no size yet. Hints with the same objective give the same workload. */
workload outline_workload(const campaign *c, collective_id collective, form_id form, hint_id hint);
bool workload_is_measurable(const outline_terms *terms, const workload *w);
/* Finds or adds it. */
curve *outline_curve(tuning *t, job_shape shape, const workload *w);
/* The largest buffer that a rank needs. */
double curve_buffer_bytes(const curve *c, int64_t bytes);
/* NULL where the campaign's memory does not allow that size. */
site *outline_site(const outline_terms *terms, curve *c, int64_t bytes);
/* The campaign's sizes inside the range. */
void outline_sizes(const outline_terms *terms, curve *c, range within);
/* Gives each curve the calls that its rules are for. */
void outline_scopes(tuning *t);
