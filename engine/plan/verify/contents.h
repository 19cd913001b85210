/* What a buffer or a message holds, as runs of bytes. The cost depends on the number of runs, not
 * on their length. Bytes that no run covers do not exist. */
#pragma once

#include "plan/verify/terms.h"

/* Byte `start + i` is the term's value at offset `origin + i` of the ranks' inputs. */
typedef struct {
    int64_t start, end, origin;
    term_id term;
    int writer; /* the last step that wrote here, or NO_WRITER */
} run;

enum { NO_WRITER = -1 };

/* Runs are in rising order and do not overlap. */
typedef struct {
    run *runs;
    int count, capacity;
} contents;

void contents_release(contents *c);

/* Whether every byte from `start` up to `end` exists. */
bool contents_cover(const contents *c, int64_t start, int64_t end);

/* Replaces whatever lay there. */
void contents_put(contents *c, run r);

/* Makes `out` a copy of existing bytes, moved to offset 0. */
void contents_read(const contents *c, int64_t start, int64_t end, contents *out);

static inline int64_t run_origin_at(const run *r, int64_t offset)
{
    return r->origin + (offset - r->start);
}
