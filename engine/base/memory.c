#include "base/memory.h"

#include "base/log.h"
#include "base/numbers.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

enum { FIRST_CAPACITY = 8 };

static void *checked(void *memory, size_t count, size_t size)
{
    if (!memory)
        fatal("out of memory (%zu items of %zu bytes)", count, size);
    return memory;
}

void *allocate(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size ? size : 1), count, size);
}

void *allocate_buffer(size_t bytes)
{
    return checked(malloc(bytes ? bytes : 1), 1, bytes);
}

void *allocate_lines(size_t bytes)
{
    size_t lines = bytes / CACHE_LINE_BYTES + 1;
    return checked(aligned_alloc(CACHE_LINE_BYTES, lines * CACHE_LINE_BYTES), 1, bytes);
}

void *reallocate(void *old, size_t count, size_t size)
{
    return checked(reallocarray(old, count ? count : 1, size), count, size);
}

void *reserve(void *array, int *capacity, int needed, size_t size)
{
    if (array && needed <= *capacity)
        return array;
    int64_t doubled = max64(2 * (int64_t)*capacity, FIRST_CAPACITY);
    *capacity = (int)min64(max64(doubled, needed), INT_MAX);
    return reallocate(array, (size_t)*capacity, size);
}

char *copy_text(const char *text)
{
    return format_text("%s", text);
}

char *format_text(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : text, 1, 0);
}
