/* The keys of the results file that reading and writing share. */
#pragma once

#include "results/results.h"

#define RESULTS_FORMAT "tutti-results/1"

/* A number or a switch, by its place in a struct. */
typedef struct {
    const char *key;
    size_t offset;
    enum { FIELD_REAL, FIELD_INT, FIELD_BOOL } type;
} field;

/* Each list ends with a NULL key. A sample's fields are stored as one array each, in the order of
 * the rounds; one that would hold only zeros is left out. */
extern const field sample_fields[], floor_fields[], workload_switches[];

double field_get(const field *f, const void *record);
void field_set(const field *f, void *record, double value);

/* The SPEC without its parameters. The caller frees it. */
char *point_algorithm(const point *p);
