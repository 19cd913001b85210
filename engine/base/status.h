/* How failure travels: a function that can fail returns false and leaves its cause in a failure. */
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(format_index, first) __attribute__((format(printf, format_index, first)))

typedef enum {
    EXIT_FINE = 0,
    EXIT_FINDING = 1, /* a regression, a wrong result or a failed proof */
    EXIT_BAD_INPUT = 2,
    EXIT_TOO_NOISY = 3,
} exit_status;

enum { FAILURE_TEXT_BYTES = 1024 };

typedef struct {
    char text[FAILURE_TEXT_BYTES];
} failure;

/* Sets the cause. */
void failure_set(failure *why, const char *format, ...) PRINTF_LIKE(2, 3);

/* Puts context, such as "FILE:LINE: ", before the cause. */
void failure_prefix(failure *why, const char *format, ...) PRINTF_LIKE(2, 3);

/* For `return fail(why, ...)`. Macros, so that static analysis sees the false. */
#define fail(why, ...) (failure_set(why, __VA_ARGS__), false)
#define fail_within(why, ...) (failure_prefix(why, __VA_ARGS__), false)
