/* network-messages LANES [WEIGHTS]: the promises of lanes/network.h, on any lanes. Rank 0 then
 * prints its lanes as JSON. */
#include "job.h"

#include "base/clock.h"
#include "base/formats/json_file.h"
#include "base/memory.h"
#include "base/numbers.h"

#include <string.h>

enum { GUARD = 0x5a, FLOOD_MESSAGES = 3000, FLOOD_BYTES = 1500, RANDOM_MESSAGES = 60 };

static const int64_t TIMEOUT_NS = 60L * NS_PER_SECOND;
static const uint64_t SIGNAL_CHANNEL = 1;

static const route *lanes;
static uint32_t call;

typedef struct {
    message *send, *receive;
    char *out, *in;
    size_t length;
} exchange;

static int next_rank(void)
{
    return (rank + 1) % ranks;
}

static int previous_rank(void)
{
    return (rank + ranks - 1) % ranks;
}

static message_key key_of(int index)
{
    /* Keys that differ only in their channel's top bits must not be confused. */
    return (message_key){(uint64_t)(index % 2) << 62, call, (uint32_t)index / 2};
}

static uint64_t seed_of(int sender, int index)
{
    return hash_mix(hash_mix(call, (uint64_t)sender), (uint64_t)index);
}

static void start_send(exchange *all, int i)
{
    all[i].out = pattern_create(seed_of(rank, i), all[i].length);
    all[i].send = network_send(lanes, next_rank(), key_of(i), all[i].length ? all[i].out : NULL,
                               all[i].length);
}

static void start_receive(exchange *all, int i)
{
    all[i].in = memset(allocate_buffer(all[i].length + 1), GUARD, all[i].length + 1);
    all[i].receive = network_recv(lanes, previous_rank(), key_of(i),
                                  all[i].length ? all[i].in : NULL, all[i].length, NULL);
}

static void finish(exchange *all, int count)
{
    for (int i = 0; i < count; i++) {
        await(all[i].send);
        /* A complete send's buffer is the program's again. */
        memset(all[i].out, 0, all[i].length);
    }
    for (int i = 0; i < count; i++) {
        await(all[i].receive);
        CHECK(pattern_holds(all[i].in, seed_of(previous_rank(), i), all[i].length));
        CHECK(all[i].in[all[i].length] == GUARD);
        free(all[i].in);
        free(all[i].out);
    }
    call++;
}

static void pass_signal(int to, int from)
{
    message_key key = {SIGNAL_CHANNEL, call, 0};
    message *signal = network_send(lanes, to, key, NULL, 0);
    await(network_recv(lanes, from, key, NULL, 0, NULL));
    await(signal);
}

/* A message sent after all the others gets through, though none of them is awaited yet. */
static void sends_come_first(exchange *all, int count)
{
    for (int i = 0; i < count; i++)
        start_send(all, i);
    pass_signal(next_rank(), previous_rank());
    for (int i = count - 1; i >= 0; i--)
        start_receive(all, i);
    finish(all, count);
}

static void receives_come_first(exchange *all, int count)
{
    for (int i = 0; i < count; i++)
        start_receive(all, i);
    pass_signal(previous_rank(), next_rank());
    for (int i = count - 1; i >= 0; i--)
        start_send(all, i);
    finish(all, count);
}

static void lengths_around_every_limit(void)
{
    static const size_t limits[] = {1, 64, 8192, 16384, 32768, 64512, 262144, 1048576};
    exchange all[3 * COUNT_OF(limits) + 1] = {{.length = 5 * MIB + 3}};
    for (int i = 1; i < COUNT_OF(all); i++)
        all[i].length = limits[(i - 1) / 3] + (size_t)(i % 3) - 1;
    sends_come_first(all, COUNT_OF(all));
    receives_come_first(all, COUNT_OF(all));
}

static void more_early_messages_than_any_window(void)
{
    exchange *all = NEW_ARRAY(exchange, FLOOD_MESSAGES);
    for (int i = 0; i < FLOOD_MESSAGES; i++)
        all[i].length = i % 5 ? FLOOD_BYTES : 0;
    sends_come_first(all, FLOOD_MESSAGES);
    free(all);
}

static void any_interleaving(void)
{
    exchange all[RANDOM_MESSAGES];
    uint64_t shared = call, own = hash_mix(call, (uint64_t)rank);
    for (int i = 0; i < RANDOM_MESSAGES; i++)
        all[i].length = (size_t)random_below(&shared, 2L << random_below(&shared, 21));
    for (int sent = 0, posted = 0; sent < RANDOM_MESSAGES || posted < RANDOM_MESSAGES;) {
        int64_t move = random_below(&own, 3);
        if (move == 0 && sent < RANDOM_MESSAGES)
            start_send(all, sent++);
        else if (move == 1 && posted < RANDOM_MESSAGES)
            start_receive(all, RANDOM_MESSAGES - ++posted);
        else
            network_progress(net, true);
    }
    finish(all, RANDOM_MESSAGES);
}

/* The sender blocks in the host until the receiver has it all. */
static void a_complete_send_needs_no_more_progress(size_t length)
{
    char *bytes = pattern_create((uint64_t)rank, length);
    if (rank == 0)
        await(network_send(lanes, 1, key_of(0), bytes, length));
    if (rank == 1) {
        await(network_recv(lanes, 0, key_of(0), bytes, length, NULL));
        CHECK(pattern_holds(bytes, 0, length));
    }
    PMPI_Barrier(MPI_COMM_WORLD);
    free(bytes);
    call++;
}

static void lengths_may_differ_where_the_receiver_asks(size_t sent, size_t expected)
{
    char *out = pattern_create(1, sent), *in = pattern_create(2, expected);
    size_t arrived = SIZE_MAX;
    network_cancel(network_recv(lanes, previous_rank(), key_of(1), NULL, 0, NULL));
    message *m = network_recv(lanes, previous_rank(), key_of(0), in, expected, &arrived);
    await(network_send(lanes, next_rank(), key_of(0), out, sent));
    await(m);
    CHECK(arrived == sent);
    CHECK(sent > expected ? pattern_holds(in, 2, expected) : pattern_holds(in, 1, sent));
    free(in);
    free(out);
    call++;
}

static void print_lanes(void)
{
    json_t *list = json_array();
    lane_report lane;
    for (int i = 0; network_lane_at(net, i, &lane); i++)
        json_array_append_new(list, json_pack("{s:s, s:I, s:f}", "name", lane.name, "bytes_sent",
                                              (json_int_t)lane.bytes_sent, "bytes_per_second",
                                              lane.bytes_per_second));
    json_print(list);
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    lanes = job_start(argv[1], argv[2], TIMEOUT_NS);
    if (lanes) {
        lengths_around_every_limit();
        more_early_messages_than_any_window();
        any_interleaving();
        lengths_may_differ_where_the_receiver_asks(0, 8);
        lengths_may_differ_where_the_receiver_asks(MIB, MIB + 1);
        lengths_may_differ_where_the_receiver_asks(MIB, 8);
        a_complete_send_needs_no_more_progress(1);
        a_complete_send_needs_no_more_progress(3L * MIB);
    }
    if (rank == 0)
        print_lanes();
    job_stop();
    return EXIT_FINE;
}
