#include "algorithms/patterns/hypercube.h"

#include "algorithms/patterns/fold.h"

static int corner_of(const hypercube *h, int member)
{
    return member < 2 * h->shared_corners ? member / 2 : member - h->shared_corners;
}

static int host_of(const hypercube *h, int corner)
{
    bool is_favoured = h->favoured != NOBODY && corner_of(h, h->favoured) == corner;
    return is_favoured ? h->favoured : corner_start(h, corner);
}

hypercube hypercube_of(const subgroup *g, int favoured)
{
    hypercube h = {.members = g, .corners = (int)power_of_two_below(g->size), .favoured = favoured};
    h.shared_corners = g->size - h.corners;
    h.corner = corner_of(&h, g->self);
    h.mate = h.corner < h.shared_corners ? peer_of(g, g->self ^ 1) : NOBODY;
    h.is_guest = host_of(&h, h.corner) != g->self;
    return h;
}

int peer_across(const hypercube *h, int bit)
{
    return peer_of(h->members, host_of(h, h->corner ^ bit));
}

plan_address hypercube_check_in(plan_builder *b, const hypercube *h, plan_address input,
                                plan_address target, int64_t bytes)
{
    if (h->mate == NOBODY)
        return input;
    if (h->is_guest)
        plan_send(b, h->mate, input, bytes);
    else
        plan_recv_reduce(b, h->mate, target, input, bytes, h->members->self % 2 == 1);
    plan_wait_all(b);
    return h->is_guest ? input : target;
}

static void check_out(plan_builder *b, const hypercube *h, plan_address result, int64_t bytes)
{
    if (h->is_guest)
        plan_recv(b, h->mate, result, bytes);
    else if (h->mate != NOBODY)
        plan_send(b, h->mate, result, bytes);
}

void doubling_allgather(plan_builder *b, const subgroup *g, const blocks *all, int complete)
{
    hypercube h = hypercube_of(g, complete);
    int full_corner = complete == NOBODY ? NOBODY : corner_of(&h, complete);
    if (h.mate != NOBODY && h.corner != full_corner) {
        if (h.is_guest)
            send_block(b, h.mate, all, g->self);
        else
            recv_block(b, h.mate, all, g->self ^ 1);
        plan_wait_all(b);
    }
    for (int bit = 1; bit < h.corners && !h.is_guest; bit *= 2) {
        int ours = h.corner & -bit, theirs = ours ^ bit, peer = peer_across(&h, bit);
        if ((h.corner ^ bit) != full_corner)
            send_span(b, peer, all, corner_start(&h, ours), corner_start(&h, ours + bit));
        if (h.corner != full_corner)
            recv_span(b, peer, all, corner_start(&h, theirs), corner_start(&h, theirs + bit));
        plan_wait_all(b);
    }
    check_out(b, &h, block_at(all, 0), span_bytes(all, 0, g->size));
}

void doubling_allreduce(plan_builder *b, const subgroup *g, const reduction *r)
{
    hypercube h = hypercube_of(g, NOBODY);
    running_value v = {.value = r->input,
                       .output = r->output,
                       .bytes = r->bytes,
                       .rounds_left = __builtin_ctz((unsigned)h.corners) + (h.mate != NOBODY)};
    bool hosts = h.mate != NOBODY && !h.is_guest;
    v.value = hypercube_check_in(b, &h, v.value, hosts ? running_target(b, &v) : v.value, r->bytes);
    for (int bit = 1; bit < h.corners && !h.is_guest; bit *= 2) {
        plan_address target = running_target(b, &v);
        plan_send(b, peer_across(&h, bit), v.value, r->bytes);
        plan_recv_reduce(b, peer_across(&h, bit), target, v.value, r->bytes, h.corner & bit);
        plan_wait_all(b);
        v.value = target;
    }
    if (!h.is_guest)
        plan_copy(b, r->output, v.value, r->bytes);
    check_out(b, &h, r->output, r->bytes);
}

/* Halves with the nearest corner first, which keeps rank order and the most bytes inside a node.
 * Returns the slice that this member ends with. */
static int halve(plan_builder *b, const hypercube *h, blocks values, const blocks *work)
{
    int kept = 0;
    for (int bit = 1, width = h->corners / 2; width; bit *= 2, width /= 2) {
        kept += h->corner & bit ? width : 0;
        int given = kept ^ width;
        send_span(b, peer_across(h, bit), &values, given, given + width);
        plan_recv_reduce(b, peer_across(h, bit), block_at(work, kept), block_at(&values, kept),
                         span_bytes(work, kept, kept + width), h->corner & bit);
        plan_wait_all(b);
        values = *work;
    }
    return kept;
}

static void rejoin(plan_builder *b, const hypercube *h, const blocks *work, int slice)
{
    bool to_all = h->favoured == NOBODY;
    int bits_off_root = to_all ? 0 : h->corner ^ corner_of(h, h->favoured);
    for (int bit = h->corners / 2, width = 1; bit; bit /= 2, width *= 2) {
        int ours = slice & -width, theirs = ours ^ width;
        bool hands_over = bits_off_root & bit;
        if (to_all || hands_over)
            send_span(b, peer_across(h, bit), work, ours, ours + width);
        if (hands_over)
            return;
        recv_span(b, peer_across(h, bit), work, theirs, theirs + width);
        plan_wait_all(b);
    }
}

void rabenseifner_reduce(plan_builder *b, const subgroup *g, int root, const reduction *r,
                         int64_t segment_bytes)
{
    if (g->size == 1) {
        plan_copy(b, r->output, r->input, r->bytes);
        return;
    }
    hypercube h = hypercube_of(g, root);
    bool needs_room = root != NOBODY && root != g->self && !h.is_guest;
    segments s = reduction_segments(b, r, segment_bytes * h.corners);
    for (; s.more; segments_next(b, &s)) {
        reduction piece = reduction_segment(r, &s);
        plan_address room = needs_room ? plan_scratch(b, piece.bytes) : piece.output;
        plan_address operand = hypercube_check_in(b, &h, piece.input, room, piece.bytes);
        if (!h.is_guest) {
            blocks work = blocks_split(room, piece.bytes, piece.element_bytes, h.corners);
            rejoin(b, &h, &work, halve(b, &h, blocks_moved(work, operand), &work));
        }
        if (root == NOBODY)
            check_out(b, &h, piece.output, piece.bytes);
    }
}
