/* Copies between ranges that do not overlap. */
#pragma once

#include "base/numbers.h"
#include "base/transfer_options.h"
#include "kernels/cpu.h"

#include <stddef.h>
#include <string.h>

typedef void copy_function(void *target, const void *source, size_t bytes);

/* A kind that this architecture lacks is served by memcpy. */
copy_function *copy_kernel(copy_kind kind, instruction_set isa);

/* For a source that is in this core's cache, and a target that another core will read. */
copy_function *copy_kernel_past_caches(instruction_set isa);

static inline void copy_both_ends(char *target, const char *source, size_t bytes, size_t width)
{
    memcpy(target, source, width);
    memcpy(target + bytes - width, source + bytes - width, width);
}

/* At most a cache line, without a call. */
static inline void copy_short(void *target, const void *source, size_t bytes)
{
    if (bytes > 16) {
        if (bytes > 32)
            copy_both_ends(target, source, bytes, 32);
        else
            copy_both_ends(target, source, bytes, 16);
    } else if (bytes >= 8) {
        copy_both_ends(target, source, bytes, 8);
    } else if (bytes >= 4) {
        copy_both_ends(target, source, bytes, 4);
    } else if (bytes >= 2) {
        copy_both_ends(target, source, bytes, 2);
    } else if (bytes) {
        memcpy(target, source, 1);
    }
}

static inline void copy_with(copy_function *kernel, void *target, const void *source, size_t bytes)
{
    if (bytes <= CACHE_LINE_BYTES)
        copy_short(target, source, bytes);
    else
        kernel(target, source, bytes);
}
