#include "kernels/copy.h"

static void copy_libc(void *target, const void *source, size_t bytes)
{
    memcpy(target, source, bytes);
}

#if defined(__x86_64__)
#include <immintrin.h>

typedef void line_function(char *target, const char *source);

/* How many parts of a long copy advance together, and by how many lines at a time. */
typedef struct {
    size_t streams, lines;
} interleaving;

static const interleaving IN_ORDER = {1, 1}, FROM_A_CACHE = {2, 1}, FROM_MEMORY = {4, 2};

/* Returns how many bytes it has copied. */
__attribute__((always_inline)) static inline size_t
copy_interleaved(char *target, const char *source, size_t bytes, line_function *line,
                 interleaving how)
{
    size_t turn = how.lines * CACHE_LINE_BYTES;
    /* An odd number of turns keeps the parts out of each other's cache sets. */
    size_t part = ((bytes / how.streams / turn - 1) | 1) * turn;
    for (size_t at = 0; at < part; at += turn) {
#pragma GCC unroll 8
        for (size_t i = 0; i < how.streams * how.lines; i++) {
            size_t place = at + i / how.lines * part + i % how.lines * CACHE_LINE_BYTES;
            line(target + place, source + place);
        }
    }
    return how.streams * part;
}

/* The lines in the middle are aligned to the target; the first and last overlap them. */
__attribute__((always_inline)) static inline void copy_lines(char *target, const char *source,
                                                             size_t bytes, line_function *edge,
                                                             line_function *middle,
                                                             interleaving how)
{
    if (bytes < CACHE_LINE_BYTES) {
        copy_short(target, source, bytes);
        return;
    }
    size_t at = -(uintptr_t)target % CACHE_LINE_BYTES, last = bytes - CACHE_LINE_BYTES;
    if (at)
        edge(target, source);
    if (how.streams > 1 && bytes >= INTERLEAVED_FROM_BYTES)
        at += copy_interleaved(target + at, source + at, bytes - at, middle, how);
    for (; at <= last; at += CACHE_LINE_BYTES) {
        middle(target + at, source + at);
        /* Keeps the compiler from turning the loop back into memcpy. */
        __asm__("" : "+r"(at));
    }
    if (at < bytes)
        edge(target + last, source + last);
}

FOR_AVX2 static inline void line_avx2(char *target, const char *source)
{
    __m256i low = _mm256_loadu_si256((const __m256i *)source);
    __m256i high = _mm256_loadu_si256((const __m256i *)source + 1);
    _mm256_storeu_si256((__m256i *)target, low);
    _mm256_storeu_si256((__m256i *)target + 1, high);
}

FOR_AVX2 static inline void line_streamed(char *target, const char *source)
{
    __m256i low = _mm256_loadu_si256((const __m256i *)source);
    __m256i high = _mm256_loadu_si256((const __m256i *)source + 1);
    _mm256_stream_si256((__m256i *)target, low);
    _mm256_stream_si256((__m256i *)target + 1, high);
}

FOR_AVX512 static inline void line_avx512(char *target, const char *source)
{
    _mm512_storeu_si512(target, _mm512_loadu_si512(source));
}

FOR_AVX2 static void copy_avx2(void *target, const void *source, size_t bytes)
{
    copy_lines(target, source, bytes, line_avx2, line_avx2, FROM_A_CACHE);
}

FOR_AVX512 static void copy_avx512(void *target, const void *source, size_t bytes)
{
    copy_lines(target, source, bytes, line_avx512, line_avx512, FROM_A_CACHE);
}

FOR_AVX2 static void copy_streamed(void *target, const void *source, size_t bytes)
{
    copy_lines(target, source, bytes, line_avx2, line_streamed, FROM_MEMORY);
    _mm_sfence();
}

FOR_AVX2 static void copy_streamed_in_order(void *target, const void *source, size_t bytes)
{
    copy_lines(target, source, bytes, line_avx2, line_streamed, IN_ORDER);
    _mm_sfence();
}

static void copy_movsb(void *target, const void *source, size_t bytes)
{
    __asm__ volatile("rep movsb" : "+D"(target), "+S"(source), "+c"(bytes) : : "memory");
}
#endif

copy_function *copy_kernel(copy_kind kind, instruction_set isa)
{
    static copy_function *const kernels[COPY_KIND_COUNT][ISA_COUNT] = {
        [COPY_MEMCPY] = {copy_libc, copy_libc, copy_libc},
#if defined(__x86_64__)
        [COPY_VECTOR] = {copy_libc, copy_avx2, copy_avx512},
        [COPY_MOVSB] = {copy_movsb, copy_movsb, copy_movsb},
        [COPY_STREAM] = {copy_libc, copy_streamed, copy_streamed},
#endif
    };
    return kernels[kind][isa] ? kernels[kind][isa] : copy_libc;
}

copy_function *copy_kernel_past_caches(instruction_set isa)
{
#if defined(__x86_64__)
    if (isa != ISA_PORTABLE)
        return copy_streamed_in_order;
#endif
    (void)isa;
    return copy_libc;
}
