/* Quantities as people write them. Parsers forgive spaces and letter case, ignore the locale, and
 * refuse what could mean two things. */
#pragma once

#include "base/status.h"

#include <stdint.h>

#define RANGE_INFINITY INT64_MAX

/* Inclusive. */
typedef struct {
    int64_t low, high;
} range;

static inline bool range_holds(range r, int64_t value)
{
    return r.low <= value && value <= r.high;
}

/* None of these takes a negative value. */
bool integer_parse(const char *text, int64_t min, int64_t max, int64_t *out, failure *why);
bool number_parse(const char *text, double *out, failure *why);
/* 8192, 8k, 8KB, 8 KiB, 1.5M: every multiple is a power of 1024. */
bool bytes_parse(const char *text, int64_t *out, failure *why);
/* N, A-B or A-inf. */
bool bytes_range_parse(const char *text, range *out, failure *why);
bool integer_range_parse(const char *text, range *out, failure *why);
/* 30s, 500ms, 10 min, 1h30m; a bare number is seconds. */
bool duration_parse(const char *text, int64_t *ns, failure *why);
/* 10% gives 0.1. The sign is required, since 0.5 could be 0.5% or 50%. */
bool percentage_parse(const char *text, double *fraction, failure *why);
/* true, yes, on, 1 and their opposites. */
bool boolean_parse(const char *text, bool *out, failure *why);

/* Returned by value, to be printed at once: printf("%s", bytes_format(n).text). */
typedef struct {
    char text[64];
} unit_text;

/* Exact, so they parse back to the same value: "8KiB", "1000", "0-128", "4KiB-inf". */
unit_text bytes_format(int64_t bytes);
unit_text bytes_range_format(range r);
unit_text integer_range_format(range r);
/* Rounded: "250ms", "1.5s", "10m", "1h30m". */
unit_text duration_format(int64_t ns);
