#include "plan/verify/contents.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <string.h>

void contents_release(contents *c)
{
    free(c->runs);
}

static int first_ending_after(const contents *c, int64_t offset)
{
    int low = 0, high = c->count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (c->runs[middle].end > offset)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

bool contents_cover(const contents *c, int64_t start, int64_t end)
{
    for (int i = first_ending_after(c, start); start < end; start = c->runs[i++].end) {
        if (i == c->count || c->runs[i].start > start)
            return false;
    }
    return true;
}

static run part_of(run r, int64_t start, int64_t end)
{
    r.origin = run_origin_at(&r, start);
    r.start = start;
    r.end = end;
    return r;
}

static bool continues(const run *a, const run *b)
{
    return a->end == b->start && a->term == b->term && a->writer == b->writer &&
           (a->term == TERM_UNSET || run_origin_at(a, a->end) == b->origin);
}

/* Adds a run after the last of `count`, joining the two where it can. Returns the new count. */
static int extend(run *runs, int count, run r)
{
    if (count && continues(&runs[count - 1], &r))
        runs[count - 1].end = r.end;
    else
        runs[count++] = r;
    return count;
}

void contents_put(contents *c, run r)
{
    if (r.start == r.end)
        return;
    /* Runs that only touch the new one are rewritten too, so that they can join it. */
    int first = first_ending_after(c, r.start - 1), past = first;
    while (past < c->count && c->runs[past].start <= r.end)
        past++;
    run fresh[3];
    int count = 0;
    if (first < past && c->runs[first].start < r.start)
        count = extend(fresh, count, part_of(c->runs[first], c->runs[first].start, r.start));
    count = extend(fresh, count, r);
    if (first < past && c->runs[past - 1].end > r.end)
        count = extend(fresh, count, part_of(c->runs[past - 1], r.end, c->runs[past - 1].end));

    RESERVE(run, c->runs, c->capacity, c->count + count);
    memmove(c->runs + first + count, c->runs + past, (size_t)(c->count - past) * sizeof(run));
    memcpy(c->runs + first, fresh, (size_t)count * sizeof(run));
    c->count += count - (past - first);
}

void contents_read(const contents *c, int64_t start, int64_t end, contents *out)
{
    out->count = 0;
    for (int i = first_ending_after(c, start); i < c->count && c->runs[i].start < end; i++) {
        run r = part_of(c->runs[i], max64(c->runs[i].start, start), min64(c->runs[i].end, end));
        r.start -= start;
        r.end -= start;
        r.writer = NO_WRITER;
        RESERVE(run, out->runs, out->capacity, out->count + 1);
        out->count = extend(out->runs, out->count, r);
    }
}
