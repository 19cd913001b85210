#include "kernels/strided.h"

#include "kernels/copy.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

static void copy_by_library(void *target, const void *source, size_t bytes)
{
    memcpy(target, source, bytes);
}

/* Inlined into callers that pass a constant size, so that a cell is one load and one store. */
static inline __attribute__((always_inline)) void
copy_cells(char *target, const char *source, size_t cell_bytes, const plan_shape *shape)
{
    const plan_shape s = *shape;
    for (int64_t row = 0; row < s.rows; row++) {
        for (int64_t column = 0; column < s.columns; column++)
            copy_with(copy_by_library,
                      target + row * s.target_row_stride + column * s.target_column_stride,
                      source + row * s.source_row_stride + column * s.source_column_stride,
                      cell_bytes);
    }
}

static void copy_portably(char *target, const char *source, size_t cell_bytes, const plan_shape *s)
{
    if (cell_bytes == 4)
        copy_cells(target, source, 4, s);
    else if (cell_bytes == 8)
        copy_cells(target, source, 8, s);
    else if (cell_bytes == 16)
        copy_cells(target, source, 16, s);
    else
        copy_cells(target, source, cell_bytes, s);
}

#if defined(__x86_64__)
enum { VECTOR_BYTES = 32, HALF_BYTES = 16 };

/* A tile is as many cells each way as a vector holds. Rows half a tile apart are loaded into the
 * two halves of a vector, so that no shuffle has to cross between halves. */
FOR_AVX2 static inline __m256i load_halves(const char *low, int64_t distance)
{
    __m128i first = _mm_loadu_si128((const __m128i *)low);
    __m128i second = _mm_loadu_si128((const __m128i *)(low + distance));
    return _mm256_inserti128_si256(_mm256_castsi128_si256(first), second, 1);
}

FOR_AVX2 static inline void store(char *target, __m256i value)
{
    _mm256_storeu_si256((__m256i *)target, value);
}

/* Transposes the columns that lie in 16 bytes of each of a tile's rows. */
FOR_AVX2 static inline void transpose_half_tile(char *target, int64_t target_stride,
                                                const char *source, int64_t source_stride,
                                                size_t cell_bytes)
{
    int64_t distance = source_stride * (int64_t)(HALF_BYTES / cell_bytes);
    __m256i a = load_halves(source, distance);
    if (cell_bytes == 16) {
        store(target, a);
        return;
    }
    __m256i b = load_halves(source + source_stride, distance);
    if (cell_bytes == 8) {
        store(target, _mm256_unpacklo_epi64(a, b));
        store(target + target_stride, _mm256_unpackhi_epi64(a, b));
        return;
    }
    __m256i c = load_halves(source + 2 * source_stride, distance);
    __m256i d = load_halves(source + 3 * source_stride, distance);
    __m256i ab_low = _mm256_unpacklo_epi32(a, b), ab_high = _mm256_unpackhi_epi32(a, b);
    __m256i cd_low = _mm256_unpacklo_epi32(c, d), cd_high = _mm256_unpackhi_epi32(c, d);
    store(target, _mm256_unpacklo_epi64(ab_low, cd_low));
    store(target + target_stride, _mm256_unpackhi_epi64(ab_low, cd_low));
    store(target + 2 * target_stride, _mm256_unpacklo_epi64(ab_high, cd_high));
    store(target + 3 * target_stride, _mm256_unpackhi_epi64(ab_high, cd_high));
}

/* Cells are adjacent along the source's rows and the target's columns. */
FOR_AVX2 static inline __attribute__((always_inline)) void
transpose(char *target, const char *source, size_t cell_bytes, plan_shape s)
{
    int64_t cell = (int64_t)cell_bytes, tall = VECTOR_BYTES / cell, wide = HALF_BYTES / cell;
    int64_t rows = s.rows - s.rows % tall, columns = s.columns - s.columns % wide;
    for (int64_t row = 0; row < rows; row += tall) {
        for (int64_t column = 0; column < columns; column += wide)
            transpose_half_tile(target + row * cell + column * s.target_column_stride,
                                s.target_column_stride,
                                source + row * s.source_row_stride + column * cell,
                                s.source_row_stride, cell_bytes);
    }
    plan_shape right = s, bottom = s;
    right.rows = rows;
    right.columns -= columns;
    bottom.rows -= rows;
    if (right.columns)
        copy_cells(target + columns * s.target_column_stride, source + columns * cell, cell_bytes,
                   &right);
    if (bottom.rows)
        copy_cells(target + rows * cell, source + rows * s.source_row_stride, cell_bytes, &bottom);
}

/* Returns false where the copy is no transposition of cells of 4, 8 or 16 bytes. */
FOR_AVX2 static bool transpose_with_avx2(char *target, const char *source, size_t cell_bytes,
                                         const plan_shape *s)
{
    if (s->source_column_stride != (int64_t)cell_bytes ||
        s->target_row_stride != (int64_t)cell_bytes)
        return false;
    if (cell_bytes == 4)
        transpose(target, source, 4, *s);
    else if (cell_bytes == 8)
        transpose(target, source, 8, *s);
    else if (cell_bytes == 16)
        transpose(target, source, 16, *s);
    else
        return false;
    return true;
}
#endif

void copy_strided_for(instruction_set isa, void *target, const void *source, size_t cell_bytes,
                      const plan_shape *shape)
{
#if defined(__x86_64__)
    if (isa >= ISA_AVX2 && transpose_with_avx2(target, source, cell_bytes, shape))
        return;
#else
    (void)isa;
#endif
    copy_portably(target, source, cell_bytes, shape);
}

void copy_strided(void *target, const void *source, size_t cell_bytes, const plan_shape *shape)
{
    copy_strided_for(cpu_instruction_set(), target, source, cell_bytes, shape);
}
