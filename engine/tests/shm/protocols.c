/* The ranks are threads of one process here, so that ThreadSanitizer sees both ends. */
#include "transport/shm/immediate.h"

#include "base/memory.h"
#include "tests/unit.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { RANKS = 3, CHANNELS = 3, ROUNDS = 150, ROOMY = 64 * MIB, TIGHT = RANKS * 300 * KIB };
enum { SPINS = 1000 };

typedef struct {
    const segment *segment;
    int rank;
    long wrong, checked, sent_at_once, received_at_once;
    uint64_t own_seed;
} rank_state;

/* All ranks draw the same. */
typedef struct {
    size_t length;
    shm_method method;
    bool publishes, reduces;
} message_kind;

static message_kind draw(const shm_endpoint *e, uint64_t *seed)
{
    static const int64_t edges[] = {2, 56, 112, 224, 1024, 8192, 16384, 70000};
    transfer_options options = transfer_options_default();
    options.values[OPTION_SHM] =
        random_below(seed, 2) ? SHM_CELLS : random_below(seed, SHM_BOTH + 1);
    options.values[OPTION_COPY] = random_below(seed, COPY_KIND_COUNT);
    options.values[OPTION_CELL_BYTES] = 100L << random_below(seed, 9);
    options.values[OPTION_BYPASS_NS] = 100 * random_below(seed, 2);
    options.values[OPTION_SHUTTLE] = random_below(seed, 4) > 0;
    int64_t length = edges[random_below(seed, COUNT_OF(edges))] + 2 * random_below(seed, 3) - 2;
    return (message_kind){(size_t)length, shm_method_for(e, &options, sizeof(uint16_t)),
                          random_below(seed, 2), random_below(seed, 2)};
}

static uint16_t value_at(int sender, int round, int channel, size_t index)
{
    return (uint16_t)(index * 7 + (size_t)(sender * 1009 + round * 31 + channel * 101));
}

static uint16_t *values_of(int sender, int round, int channel, size_t length)
{
    uint16_t *values = allocate_buffer(length);
    for (size_t i = 0; i < length / sizeof *values; i++)
        values[i] = value_at(sender, round, channel, i);
    return values;
}

static void await(shm_endpoint *e, const shm_transfer *t)
{
    while (!t->complete) {
        if (!shm_progress(e))
            sched_yield();
    }
}

/* Each end decides alone whether to try the short cut. */
static bool tries_at_once(rank_state *me, const shm_transfer *t)
{
    return t->length <= shm_longest_short(t->method) && random_below(&me->own_seed, 2);
}

static void start_send(rank_state *me, shm_link *link, shm_transfer *t)
{
    t->complete =
        tries_at_once(me, t) && shm_send_now(link, t->method, t->channel, t->source, t->length);
    me->sent_at_once += t->complete;
    if (!t->complete)
        shm_send(link, t);
}

static void start_receive(rank_state *me, shm_link *link, shm_transfer *t)
{
    shm_delivery d = {t->target, t->source, t->reduce ? t->reduce->apply : NULL, false};
    t->complete =
        tries_at_once(me, t) && shm_receive_now(link, t->method, t->channel, d, t->length, SPINS);
    me->received_at_once += t->complete;
    if (!t->complete)
        shm_receive(link, t);
}

static void receive_and_check(rank_state *me, shm_endpoint *e, const message_kind *kind, int peer,
                              int round, int channel, const uint16_t *own)
{
    reducer sum = {.apply = reduce_kernel(OP_SUM, TYPE_UINT16)};
    uint16_t *got = allocate(1, kind->length);
    shm_transfer t = {.method = &kind->method,
                      .channel = (uint64_t)channel,
                      .length = kind->length,
                      .source = (const char *)own,
                      .target = (char *)got,
                      .reduce = kind->reduces ? &sum : NULL};
    start_receive(me, shm_link_to(e, peer), &t);
    await(e, &t);
    for (size_t i = 0; i < kind->length / sizeof *got; i++, me->checked++)
        me->wrong +=
            got[i] != (uint16_t)(value_at(peer, round, channel, i) + (kind->reduces ? own[i] : 0));
    free(got);
}

/* Each rank sends on all channels, then takes them one at a time in an order of its own, so that
 * frames come before anyone has asked for them. */
static void run_round(rank_state *me, shm_endpoint *e, int round, uint64_t *seed)
{
    message_kind kinds[CHANNELS];
    uint16_t *own[CHANNELS];
    shm_transfer sends[CHANNELS][RANKS - 1];
    for (int c = 0; c < CHANNELS; c++) {
        kinds[c] = draw(e, seed);
        own[c] = values_of(me->rank, round, c, kinds[c].length);
        for (int i = 0; i < RANKS - 1; i++) {
            sends[c][i] = (shm_transfer){
                .method = &kinds[c].method,
                .channel = (uint64_t)c,
                .length = kinds[c].length,
                .source = (const char *)own[c],
                .publication = kinds[c].publishes ? (uint64_t)(1 + round * CHANNELS + c) : 0};
            start_send(me, shm_link_to(e, (me->rank + 1 + i) % RANKS), &sends[c][i]);
        }
    }
    for (int turn = 0; turn < CHANNELS; turn++) {
        int c = (turn + me->rank + round) % CHANNELS;
        for (int i = 1; i < RANKS; i++)
            receive_and_check(me, e, &kinds[c], (me->rank + i) % RANKS, round, c, own[c]);
    }
    for (int c = 0; c < CHANNELS; c++) {
        for (int i = 0; i < RANKS - 1; i++)
            await(e, &sends[c][i]);
        free(own[c]);
    }
}

static void *run_rank(void *argument)
{
    rank_state *me = argument;
    shm_peer peers[RANKS];
    for (int r = 0; r < RANKS; r++)
        peers[r] = (shm_peer){r, getpid()};
    shm_endpoint *e = shm_open_endpoint(me->segment, me->rank, peers, true);
    uint64_t seed = 7;
    for (int round = 0; round < ROUNDS; round++)
        run_round(me, e, round, &seed);
    shm_close_endpoint(e);
    return NULL;
}

static bool attach(segment *s, int ranks, int64_t limit, mode_t *mode, failure *why)
{
    char *name = format_text("/tutti-test-%ld", (long)getpid());
    char *path = format_text("/dev/shm%s", name);
    bool attached = segment_attach(s, name, ranks, 0, limit, why);
    struct stat status = {0};
    stat(path, &status);
    *mode = status.st_mode & ACCESSPERMS;
    shm_unlink(name);
    free(name);
    free(path);
    return attached;
}

static void exchange_within(int64_t limit)
{
    segment s;
    mode_t mode;
    failure why;
    assert_true(attach(&s, RANKS, limit, &mode, &why));
    rank_state ranks[RANKS];
    pthread_t threads[RANKS];
    for (int r = 0; r < RANKS; r++) {
        ranks[r] = (rank_state){.segment = &s, .rank = r, .own_seed = (uint64_t)r};
        assert_int_equal(pthread_create(&threads[r], NULL, run_rank, &ranks[r]), 0);
    }
    long sent_at_once = 0, received_at_once = 0;
    for (int r = 0; r < RANKS; r++) {
        pthread_join(threads[r], NULL);
        assert_int_equal(ranks[r].wrong, 0);
        assert_true(ranks[r].checked > ROUNDS);
        sent_at_once += ranks[r].sent_at_once;
        received_at_once += ranks[r].received_at_once;
    }
    assert_true(sent_at_once > 0 && received_at_once > 0);
    segment_detach(&s);
}

static void every_protocol_delivers_through_large_rings(void **state)
{
    (void)state;
    exchange_within(ROOMY);
}

static void every_protocol_delivers_through_rings_that_fill_up(void **state)
{
    (void)state;
    exchange_within(TIGHT);
}

static void run_until_still(shm_endpoint *a, shm_endpoint *b)
{
    for (bool moved = true; moved;)
        moved = shm_progress(a) | shm_progress(b);
}

static void open_pair(segment *s, shm_endpoint **a, shm_endpoint **b)
{
    mode_t mode;
    failure why;
    assert_true(attach(s, 2, ROOMY, &mode, &why));
    shm_peer peers[] = {{0, getpid()}, {1, getpid()}};
    *a = shm_open_endpoint(s, 0, peers, false);
    *b = shm_open_endpoint(s, 1, peers, false);
}

/* Returns whether the message went in the ring's own cells. */
static bool pass_message(shm_link *from, shm_link *to, const shm_method *method, int serial)
{
    char sent[KIB], got[KIB];
    memset(sent, serial, sizeof sent);
    shm_transfer out = {method, 0, KIB, sent}, in = {method, 0, KIB, NULL, got};
    uint64_t before = from->cells_written;
    shm_send(from, &out);
    assert_true(out.complete);
    shm_receive(to, &in);
    await(to->endpoint, &in);
    assert_memory_equal(got, sent, KIB);
    return from->cells_written != before;
}

static void answers_use_shuttles_and_a_one_way_stream_the_ring(void **state)
{
    (void)state;
    segment s;
    shm_endpoint *a, *b;
    open_pair(&s, &a, &b);
    shm_link *there = shm_link_to(a, 1), *back = shm_link_to(b, 0);
    transfer_options options = transfer_options_default();
    shm_method method = shm_method_for(a, &options, 1);
    for (int i = 0; i < ROUNDS; i++)
        assert_int_equal(pass_message(there, back, &method, i), i >= SHUTTLES_PER_RING);
    for (int i = 0; i < ROUNDS; i++) {
        assert_false(pass_message(back, there, &method, i));
        assert_false(pass_message(there, back, &method, -i));
    }
    assert_int_equal(there->shuttles_held + back->shuttles_held, 2 * SHUTTLES_PER_RING);
    options.values[OPTION_SHUTTLE] = false;
    method = shm_method_for(a, &options, 1);
    assert_true(pass_message(back, there, &method, 1));
    shm_close_endpoint(a);
    shm_close_endpoint(b);
    segment_detach(&s);
}

static void a_stream_that_nobody_wants_yet_is_paused_and_others_pass_it(void **state)
{
    (void)state;
    enum { STREAM_BYTES = 32 * MIB };
    segment s;
    shm_endpoint *a, *b;
    open_pair(&s, &a, &b);
    transfer_options options = transfer_options_default();
    shm_method method = shm_method_for(a, &options, 1);
    char *sent = (char *)values_of(0, 0, 0, STREAM_BYTES), *got = allocate(1, STREAM_BYTES),
         word[] = "....";
    shm_transfer stream_out = {&method, 0, STREAM_BYTES, sent},
                 stream_in = {&method, 0, STREAM_BYTES, NULL, got};
    shm_transfer word_out = {&method, 1, sizeof word, "word"},
                 word_in = {&method, 1, sizeof word, NULL, word};

    shm_receive(shm_link_to(b, 0), &word_in);
    shm_send(shm_link_to(a, 1), &stream_out);
    run_until_still(a, b);
    assert_in_range(stream_out.moved, 4 * MIB, 6 * MIB);
    shm_send(shm_link_to(a, 1), &word_out);
    run_until_still(a, b);
    assert_string_equal(word, "word");
    shm_receive(shm_link_to(b, 0), &stream_in);
    run_until_still(a, b);
    assert_true(stream_out.complete && stream_in.complete);
    assert_memory_equal(got, sent, STREAM_BYTES);

    free(sent);
    free(got);
    shm_close_endpoint(a);
    shm_close_endpoint(b);
    segment_detach(&s);
}

static void a_region_is_private_and_within_its_limits(void **state)
{
    (void)state;
    segment s;
    mode_t mode;
    failure why;
    for (int ranks = 2; ranks <= 512; ranks *= 2) {
        assert_true(attach(&s, ranks, 1024L * MIB, &mode, &why));
        assert_int_equal(mode, S_IRUSR | S_IWUSR);
        assert_in_range(s.region_bytes, 1, 2 * MIB);
        assert_true(segment_ring(&s, 0, ranks - 1).cells + s.cell_space <=
                    (char *)segment_region(&s, 1));
        segment_detach(&s);
    }
    assert_false(attach(&s, 8, 64L * KIB, &mode, &why));
    assert_non_null(strstr(why.text, "TUTTI_SHM_LIMIT"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_protocol_delivers_through_large_rings),
        cmocka_unit_test(every_protocol_delivers_through_rings_that_fill_up),
        cmocka_unit_test(answers_use_shuttles_and_a_one_way_stream_the_ring),
        cmocka_unit_test(a_stream_that_nobody_wants_yet_is_paused_and_others_pass_it),
        cmocka_unit_test(a_region_is_private_and_within_its_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
