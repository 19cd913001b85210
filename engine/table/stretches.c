#include "table/stretches.h"

#include "base/memory.h"
#include "base/numbers.h"

static int rising(const void *a, const void *b)
{
    int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

static void lay_out_slots(stretches *s)
{
    int cuts_in[OCTAVES] = {0}, slot = 0, stretch = 0;
    for (int i = 0; i < s->count; i++)
        cuts_in[octave_of(s->starts[i])]++;
    s->stretch_of_slot = NEW_ARRAY(int, 2 * s->count + OCTAVES + 1);
    for (int octave = 0; octave < OCTAVES; octave++) {
        int64_t start = octave_start(octave), slots = power_of_two_above(cuts_in[octave]);
        int64_t width = max64(start, 1) / slots;
        s->octaves[octave].first_slot = slot;
        s->octaves[octave].shift = __builtin_ctzll((uint64_t)width);
        for (int64_t i = 0; i < slots; i++) {
            while (stretch + 1 < s->count && s->starts[stretch + 1] <= start + i * width)
                stretch++;
            s->stretch_of_slot[slot++] = stretch;
        }
    }
    s->stretch_of_slot[slot] = s->count - 1;
}

void stretches_init(stretches *s, int64_t *cuts, int count)
{
    *s = (stretches){.starts = cuts};
    qsort(cuts, (size_t)count, sizeof *cuts, rising);
    for (int i = 0; i < count; i++)
        if (!i || cuts[i] != cuts[s->count - 1])
            cuts[s->count++] = cuts[i];
    lay_out_slots(s);
}

void stretches_release(stretches *s)
{
    free(s->starts);
    free(s->stretch_of_slot);
}
