#include "kernels/copy.h"

static void copy_libc(void *target, const void *source, size_t bytes)
{
    memcpy(target, source, bytes);
}

#if defined(__x86_64__)
#include <immintrin.h>

typedef void line_function(char *target, const char *source);

/* The lines in the middle are aligned to the target; the first and last overlap them. */
__attribute__((always_inline)) static inline void copy_lines(char *target, const char *source,
                                                             size_t bytes, line_function *edge,
                                                             line_function *middle,
                                                             bool two_streams)
{
    if (bytes < CACHE_LINE_BYTES) {
        copy_short(target, source, bytes);
        return;
    }
    size_t at = -(uintptr_t)target % CACHE_LINE_BYTES, last = bytes - CACHE_LINE_BYTES;
    if (at)
        edge(target, source);
    if (two_streams && bytes >= TWO_STREAMS_FROM_BYTES) {
        size_t half = (bytes - at) / 2 / CACHE_LINE_BYTES * CACHE_LINE_BYTES;
        for (size_t end = at + half; at < end; at += CACHE_LINE_BYTES) {
            middle(target + at, source + at);
            middle(target + at + half, source + at + half);
            __asm__("" : "+r"(at));
        }
        at += half;
    }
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
    copy_lines(target, source, bytes, line_avx2, line_avx2, true);
}

FOR_AVX512 static void copy_avx512(void *target, const void *source, size_t bytes)
{
    copy_lines(target, source, bytes, line_avx512, line_avx512, true);
}

FOR_AVX2 static void copy_streamed(void *target, const void *source, size_t bytes)
{
    copy_lines(target, source, bytes, line_avx2, line_streamed, false);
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
