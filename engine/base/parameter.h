/* A parameter is declared once, beside the code that reads it. Tables, SPECs, the search space,
 * the tests' sweeps and the reference page all derive from the declaration. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    PARAMETER_INT,
    PARAMETER_BYTES, /* an integer written with units */
    PARAMETER_BOOL,
    PARAMETER_CHOICE, /* an index into `names` */
    PARAMETER_SET,    /* a bit for each of `names`; written a+b, or none */
} parameter_type;

enum { PARAMETER_AUTO = -1, MAX_PARAMETERS = 16, MAX_SWEEP_VALUES = 8 };

typedef struct {
    const char *name;
    parameter_type type;
    int64_t min, max; /* inclusive; for INT and BYTES */
    int64_t default_value;
    const char *const *names; /* for CHOICE and SET; ends with NULL */
    /* What a search tries unless its campaign says otherwise, in ascending order. A parameter with
     * no such values is searched only when a campaign names it. */
    int64_t sweep[MAX_SWEEP_VALUES];
    int sweep_count;
    bool swept_only_by_name; /* a race cannot see what its values cost elsewhere */
    bool allows_auto;
    const char *help;
} parameter;

#define SWEEP(...)                                                                                 \
    .sweep = {__VA_ARGS__}, .sweep_count = (int)(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t))
