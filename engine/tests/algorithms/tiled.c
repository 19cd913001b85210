/* Reads from the plans of the tiled alltoall that each parameter does what its help says. */
#include "algorithms/alltoall/tiled/tiling.h"
#include "tests/algorithms/calls.h"

#include "algorithms/prove.h"
#include "base/memory.h"
#include "plan/scenario.h"
#include "table/spec.h"
#include "tests/unit.h"

#include <stdio.h>
#include <string.h>

enum { CELL = 8, TEXT_BYTES = 512 };

static choice tiled_with(const char *settings)
{
    char spec[TEXT_BYTES];
    snprintf(spec, sizeof spec, "tiled%s%s", *settings ? ":" : "", settings);
    choice c;
    failure why;
    if (!spec_parse(spec, ALLTOALL, &c, &why))
        fail_msg("%s", why.text);
    return c;
}

/* What one rank's plan does towards other nodes, with a word in each text for each event. */
typedef struct {
    char blocks[TEXT_BYTES]; /* transposed into chunks, as HxW */
    char nodes[TEXT_BYTES], cells[TEXT_BYTES], chunks[TEXT_BYTES]; /* of each message */
    char waits[TEXT_BYTES]; /* the chunk waited for before each message, or - */
    int messages, local_messages;
    int64_t bytes, scratch_bytes; /* over all passes; at once */
} activity;

#define NOTE(text, format, ...)                                                                    \
    snprintf((text) + strlen(text), TEXT_BYTES - strlen(text), *(text) ? " " format : format,      \
             __VA_ARGS__)

static void note_message(activity *a, const plan *p, const plan_step *send, int node)
{
    int chunk = send->label - FIRST_CHUNK_LABEL;
    const plan_step *fill = send;
    while (fill > p->steps && fill[-1].kind == STEP_COPY_STRIDED)
        fill--;
    assert_true(same_address(fill->target, send->source));
    bool waited = fill[-1].kind == STEP_WAIT && fill[-1].labels == label_bit(send->label);
    for (; fill < send; fill++) {
        const plan_shape *s = &p->shapes[fill->index];
        assert_int_equal(s->target_row_stride, fill->length);
        assert_int_equal(s->target_column_stride, s->rows * fill->length);
        NOTE(a->blocks, "%dx%d", (int)s->rows, (int)s->columns);
    }
    NOTE(a->nodes, "%d", node);
    NOTE(a->cells, "%d", (int)(send->length / CELL));
    NOTE(a->chunks, "%d", chunk);
    NOTE(a->waits, "%c", waited ? '0' + chunk : '-');
}

static activity watch_sized(const char *settings, int nodes, int ppn, int rank, int64_t bytes)
{
    sample_call call = sample_call_of(ALLTOALL, nodes * ppn, ppn, bytes);
    call.problem.rank = rank;
    choice c = tiled_with(settings);
    plan p = {0};
    assert_null(choice_build(&c, &call.problem, &p));
    activity a = {.scratch_bytes = p.scratch_bytes};
    int passes = 1, repeat_end = 0;
    for (int i = 0; i < p.step_count; i++) {
        const plan_step *step = &p.steps[i];
        if (i >= repeat_end)
            passes = 1;
        if (step->kind == STEP_REPEAT) {
            passes = (int)step->length;
            repeat_end = i + 1 + step->count;
        } else if (step->kind == STEP_SEND && step->peer / ppn == rank / ppn) {
            a.local_messages += passes;
        } else if (step->kind == STEP_SEND) {
            note_message(&a, &p, step, step->peer / ppn);
            a.messages += passes;
            a.bytes += passes * step->length;
        }
    }
    plan_release(&p);
    sample_call_release(&call);
    return a;
}

static activity watch(const char *settings, int nodes, int ppn, int rank)
{
    return watch_sized(settings, nodes, ppn, rank, CELL);
}

static void auto_picks_the_largest_squarest_block_that_fits(void **state)
{
    (void)state;
    static const struct {
        int ppn, bytes;
        const char *settings;
        int h, w;
    } cases[] = {
        {32, 8, "", 32, 32},
        {32, 16, "", 32, 16},
        {32, 16, "force_wider=true,force_longer=false", 16, 32},
        {32, 16, "force_wider=true", 16, 16},
        {28, 64, "", 28, 4},
        {13, 128, "", 13, 1},
        {13, 128, "force_regular=false", 8, 8},
        {32, 16, "force_longer=false", 16, 32},
        {32, 8, "tile_bytes=2k", 16, 16},
        {32, 1, "tile_bytes=512", 4, 4},
        {128, 8, "tile_bytes=1M", 64, 64},
        {8, 16384, "", 1, 1},
        {32, 64, "block_h=16", 16, 8},
        {32, 64, "block_w=2", 32, 2},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        sample_call call = sample_call_of(ALLTOALL, 2 * cases[i].ppn, cases[i].ppn, cases[i].bytes);
        choice asked = tiled_with(cases[i].settings);
        choice resolved = choice_resolved(&asked, &call.problem.shared);
        assert_int_equal(resolved.values[TILED_BLOCK_H], cases[i].h);
        assert_int_equal(resolved.values[TILED_BLOCK_W], cases[i].w);
        sample_call_release(&call);
    }
}

static void small_cells_cross_the_network_in_one_message(void **state)
{
    (void)state;
    activity leader = watch_sized("", 2, 8, 0, 128), other = watch_sized("", 2, 8, 5, 128);
    assert_int_equal(leader.messages, 1);
    assert_int_equal(leader.local_messages, 7);
    assert_int_equal(other.messages, 0);
    assert_int_equal(other.local_messages, 1);
}

static void blocks_have_the_shape_asked_for_and_are_cut_at_the_edges(void **state)
{
    (void)state;
    activity a = watch("block_h=4,block_w=2", 2, 4, 0);
    assert_string_equal(a.blocks, "4x2 4x2");
    a = watch("block_h=2,block_w=3", 2, 5, 0);
    assert_string_equal(a.blocks, "2x3 2x3 1x3 2x2 2x2 1x2");
}

static void a_message_joins_send_batch_blocks_even_irregular_ones(void **state)
{
    (void)state;
    activity a = watch("block_h=2,block_w=3,send_batch=1", 2, 5, 0);
    assert_string_equal(a.cells, "6 6 3 4 4 2");
    a = watch("block_h=2,block_w=3,send_batch=4", 2, 5, 0);
    assert_string_equal(a.cells, "19 6");
}

#define FOUR_BATCHES "block_h=2,block_w=2,send_batch=1,"

static void nodes_are_visited_in_turn_for_passage_batches(void **state)
{
    (void)state;
    activity a = watch(FOUR_BATCHES "serialized_batches=1,passage=1", 4, 4, 0);
    assert_string_equal(a.nodes, "1 2 3 1 2 3 1 2 3 1 2 3");
    a = watch(FOUR_BATCHES "serialized_batches=1,passage=3", 4, 4, 0);
    assert_string_equal(a.nodes, "1 1 1 2 2 2 3 3 3 1 2 3");
    a = watch(FOUR_BATCHES "chunks=1,passage=32", 4, 4, 8);
    assert_string_equal(a.nodes, "3 3 3 3 0 0 0 0 1 1 1 1");
}

static void a_group_keeps_its_chunk_and_its_refill_holds_up_no_other(void **state)
{
    (void)state;
    activity a = watch(FOUR_BATCHES "serialized_batches=4", 3, 4, 0);
    assert_string_equal(a.nodes, "1 2 1 2 1 2 1 2");
    assert_string_equal(a.chunks, "0 1 0 1 0 1 0 1");
    assert_string_equal(a.waits, "- - 0 1 0 1 0 1");
    a = watch(FOUR_BATCHES "serialized_batches=2", 3, 4, 0);
    assert_string_equal(a.nodes, "1 1 2 2 1 1 2 2");
    assert_string_equal(a.chunks, "0 1 2 3 0 1 2 3");
}

static void no_group_spans_two_visits(void **state)
{
    (void)state;
    activity a = watch(FOUR_BATCHES "serialized_batches=4,passage=1", 2, 4, 0);
    assert_string_equal(a.chunks, "0 1 2 3");
    a = watch(FOUR_BATCHES "serialized_batches=4,passage=3", 2, 4, 0);
    assert_string_equal(a.chunks, "0 1 0 0");
}

static void the_pool_bounds_the_chunks_held_with_more_nodes_than_chunks(void **state)
{
    (void)state;
    activity few = watch("chunks=2", 6, 4, 0), many = watch("chunks=5", 6, 4, 0);
    assert_string_equal(few.chunks, "0 1 0 1 0");
    assert_string_equal(few.waits, "- - 0 1 0");
    assert_string_equal(many.waits, "- - - - -");
    assert_int_equal(many.scratch_bytes - few.scratch_bytes, (5 - 2) * 4 * 4 * CELL);
}

static void large_cells_go_in_passes_with_the_same_staging(void **state)
{
    (void)state;
    const char *settings = "block_h=4,block_w=4,segment_bytes=64";
    activity one = watch_sized(settings, 2, 4, 0, 64), many = watch_sized(settings, 2, 4, 0, 6401);
    assert_int_equal(one.messages, 1);
    assert_int_equal(many.messages, 101);
    assert_int_equal(many.bytes, 4 * 4 * 6401);
    assert_int_equal(many.scratch_bytes, one.scratch_bytes);
}

static void leaders_share_the_sending_evenly(void **state)
{
    (void)state;
    for (int rank = 0; rank < 8; rank++) {
        activity a = watch("block_w=2,leaders=4", 2, 8, rank);
        assert_int_equal(a.bytes, rank % 2 ? 0 : 8 * 8 * CELL / 4);
    }
}

static void prove_on(const layout *l, const char *settings)
{
    choice c = tiled_with(settings);
    for (int in_place = 0; in_place < 2; in_place++) {
        scenario s = {
            .call = {.collective = ALLTOALL, .layout = l, .bytes = 43, .element_bytes = 1},
            .in_place = in_place};
        failure why;
        if (prove_choice(&c, &s, &why) != PROVED)
            fail_msg("%s: %s", settings, why.text);
    }
}

static void uneven_nodes_are_right_in_any_placement(void **state)
{
    (void)state;
    static const char *const placements[] = {"0001111122", "0120120111", "1102110201",
                                             "0000000000"};
    for (int i = 0; i < COUNT_OF(placements); i++) {
        place places[10] = {0};
        for (int r = 0; r < COUNT_OF(places); r++)
            places[r].at[LEVEL_NODE] = placements[i][r] - '0';
        layout *l = layout_create(places, COUNT_OF(places));
        prove_on(l, "");
        prove_on(l, "block_h=2,block_w=3,chunks=1");
        prove_on(l, "block_h=1,block_w=1,send_batch=1,passage=5,serialized_batches=3,chunks=3");
        prove_on(l, "block_h=2,block_w=1,leaders=4,segment_bytes=7");
        layout_destroy(l);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(auto_picks_the_largest_squarest_block_that_fits),
        cmocka_unit_test(small_cells_cross_the_network_in_one_message),
        cmocka_unit_test(blocks_have_the_shape_asked_for_and_are_cut_at_the_edges),
        cmocka_unit_test(a_message_joins_send_batch_blocks_even_irregular_ones),
        cmocka_unit_test(nodes_are_visited_in_turn_for_passage_batches),
        cmocka_unit_test(a_group_keeps_its_chunk_and_its_refill_holds_up_no_other),
        cmocka_unit_test(no_group_spans_two_visits),
        cmocka_unit_test(the_pool_bounds_the_chunks_held_with_more_nodes_than_chunks),
        cmocka_unit_test(large_cells_go_in_passes_with_the_same_staging),
        cmocka_unit_test(leaders_share_the_sending_evenly),
        cmocka_unit_test(uneven_nodes_are_right_in_any_placement),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
