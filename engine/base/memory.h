/* Allocation that never returns NULL. A rank that is out of memory cannot fall back alone without
 * hanging its peers, so it ends the job. Release everything here with free(). */
#pragma once

#include "base/status.h"

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define NEVER_NULL __attribute__((returns_nonnull))

/* Zeroed. */
NEVER_NULL void *allocate(size_t count, size_t size);
#define NEW(type) ((type *)allocate(1, sizeof(type)))
#define NEW_ARRAY(type, count) ((type *)allocate((size_t)(count), sizeof(type)))

/* Not zeroed: for payload. */
NEVER_NULL void *allocate_buffer(size_t bytes);

/* The same, aligned to a cache line. For memory that is kept: it fragments the heap. */
NEVER_NULL void *allocate_lines(size_t bytes);

NEVER_NULL void *reallocate(void *old, size_t count, size_t size);

/* Grows `array` by doubling until it has room for `needed` items. */
NEVER_NULL void *reserve(void *array, int *capacity, int needed, size_t size);
#define RESERVE(type, array, capacity, needed)                                                     \
    ((array) = (type *)reserve(array, &(capacity), needed, sizeof(type)))

NEVER_NULL char *copy_text(const char *text);
NEVER_NULL char *format_text(const char *format, ...) PRINTF_LIKE(1, 2);
