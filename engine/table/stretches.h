/* Sizes cut into stretches, and the way from a size to its stretch. Each power of two is divided
 * into about as many equal slots as it has cuts, so a search has next to nothing left to do. */
#pragma once

#include <stdint.h>

enum { OCTAVES = 64 };

typedef struct {
    int count;
    int64_t *starts; /* rising from 0 */
    struct {
        int first_slot, shift;
    } octaves[OCTAVES];
    int *stretch_of_slot; /* where each slot begins; after the last slot, the last stretch */
} stretches;

/* Takes over `cuts`, which hold 0, and may be in any order and repeat. */
void stretches_init(stretches *s, int64_t *cuts, int count);
void stretches_release(stretches *s);

/* Octave 0 holds 0, octave 1 holds 1, octave 2 holds 2 and 3, and so on. */
static inline int octave_of(int64_t bytes)
{
    return OCTAVES - 1 - __builtin_clzll((uint64_t)bytes << 1 | 1);
}

static inline int64_t octave_start(int octave)
{
    return (int64_t)((uint64_t)1 << octave >> 1);
}

static inline int stretch_of(const stretches *s, int64_t bytes)
{
    int octave = octave_of(bytes);
    const int *slot = s->stretch_of_slot + s->octaves[octave].first_slot +
                      ((bytes - octave_start(octave)) >> s->octaves[octave].shift);
    int first = slot[0];
    for (int count = slot[1] - first + 1; count > 1; count -= count / 2)
        first += s->starts[first + count / 2] <= bytes ? count / 2 : 0;
    return first;
}
