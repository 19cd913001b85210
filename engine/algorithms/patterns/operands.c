#include "algorithms/patterns/operands.h"

enum { BOUNCE_BYTES = 32 * KIB };

collection collection_of(const problem *p)
{
    collective_id id = p->shared.collective;
    bool scatters = id == SCATTER || id == SCATTERV;
    collection c = {.all = scatters ? blocks_of(p, send_at(0), p->send_blocks) : output_blocks(p),
                    .own = scatters ? recv_at(0) : send_at(0)};
    if (collective_has_root(id) && p->rank != p->root) {
        c.own_bytes = collective_is_ragged(id) ? p->own_bytes : p->shared.bytes;
        return c;
    }
    c.own_bytes = block_bytes(&c.all, p->rank);
    if (p->in_place)
        c.own = block_at(&c.all, p->rank);
    return c;
}

void copy_down(plan_builder *b, plan_address target, plan_address source, int64_t bytes)
{
    if (same_address(target, source) || source.offset - target.offset >= bytes) {
        plan_copy(b, target, source, bytes);
        return;
    }
    for (segments s = segments_begin(b, bytes, BOUNCE_BYTES, 1); s.more; segments_next(b, &s)) {
        int64_t length = segment_length(&s, bytes);
        plan_address bounce = plan_scratch(b, length);
        plan_copy(b, bounce, segment_at(&s, source, bytes), length);
        plan_copy(b, segment_at(&s, target, bytes), bounce, length);
    }
}
