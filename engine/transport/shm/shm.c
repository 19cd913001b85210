#include "transport/shm/internal.h"

#include "base/memory.h"

static ring_end open_ring(const segment *s, int from, int to)
{
    segment_touch(s, from, to);
    return (ring_end){.parts = segment_ring(s, from, to),
                      .slot_mask = (uint32_t)s->slot_count - 1,
                      .lap_shift = (uint32_t)__builtin_ctzll(s->slot_count)};
}

static void open_link(shm_endpoint *e, int rank, int peer, const shm_peer *who)
{
    const segment *s = &e->segment;
    shm_link *link = &e->links[peer];
    *link = (shm_link){.out = open_ring(s, rank, peer),
                       .in = open_ring(s, peer, rank),
                       .writable_below = s->slot_count,
                       .endpoint = e,
                       .region = segment_region(s, peer),
                       .world_rank = who->world_rank,
                       .pid = who->pid};
    link->likely_incoming = link->last_shuttle_in = link->in.parts.cells;
    for (size_t i = 0; s->shuttle_spacing && i < SHUTTLES_PER_RING; i++)
        link->shuttles[link->shuttles_held++] = link->out.parts.shuttles + i * s->shuttle_spacing;
}

shm_endpoint *shm_open_endpoint(const segment *s, int rank, const shm_peer *peers, bool single_copy)
{
    shm_endpoint *e = NEW(shm_endpoint);
    *e = (shm_endpoint){.segment = *s,
                        .region = s->base ? segment_region(s, rank) : NULL,
                        .links = NEW_ARRAY(shm_link, s->ranks),
                        .clock_cost_ns = INT64_MAX,
                        .single_copy = single_copy};
    for (int peer = 0; peer < s->ranks; peer++) {
        if (peer != rank)
            open_link(e, rank, peer, &peers[peer]);
    }
    return e;
}

void shm_close_endpoint(shm_endpoint *e)
{
    for (int peer = 0; peer < e->segment.ranks; peer++)
        receive_discard_early(&e->links[peer]);
    free(e->links);
    free(e->copy_buffer);
    free(e);
}

shm_link *shm_link_to(shm_endpoint *e, int local_rank)
{
    return &e->links[local_rank];
}

static uint32_t whole_elements(int64_t bytes, uint32_t element_bytes)
{
    return (uint32_t)bytes - (uint32_t)bytes % element_bytes;
}

shm_method shm_method_for(const shm_endpoint *e, const transfer_options *options,
                          uint32_t element_bytes)
{
    instruction_set isa = cpu_instruction_set();
    copy_kind copy = (copy_kind)options->values[OPTION_COPY];
    int64_t cell_bytes =
        min64(options->values[OPTION_CELL_BYTES], (int64_t)e->segment.largest_cell);
    return (shm_method){
        .protocol = e->single_copy ? (shm_protocol)options->values[OPTION_SHM] : SHM_CELLS,
        .element_bytes = element_bytes,
        .slot_bytes = whole_elements(SLOT_PAYLOAD_BYTES, element_bytes),
        .cell_bytes = whole_elements(cell_bytes, element_bytes),
        .pool_cell_bytes = whole_elements(POOL_CELL_BYTES, element_bytes),
        .copy_in = copy_kernel(copy == COPY_STREAM ? COPY_VECTOR : copy, isa),
        .bypass_ns = (uint32_t)options->values[OPTION_BYPASS_NS],
        .shuttle = options->values[OPTION_SHUTTLE] && e->segment.shuttle_spacing,
        .copy_past_caches = copy_kernel_past_caches(isa),
        .copy_out = copy_kernel(copy, isa),
    };
}

bool shm_progress(shm_endpoint *e)
{
    bool moved = false;
    for (shm_link **at = &e->busy, *link; (link = *at);) {
        if (link->sends.first)
            moved |= send_advance(link);
        if (link->receives.first)
            moved |= receive_advance(link);
        link->busy = link->sends.first || link->receives.first;
        if (link->busy)
            at = &link->next_busy;
        else
            *at = link->next_busy;
    }
    if (unlikely(e->copying))
        moved |= single_copy_advance(e);
    return moved;
}

bool shm_has_transfers(const shm_endpoint *e)
{
    return e->busy || e->copying;
}
