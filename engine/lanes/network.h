/* Messages between nodes, striped over lanes. Peers are ranks of MPI_COMM_WORLD. The caller lets
 * one thread in at a time, except where a function says otherwise. A dead lane or peer is fatal. */
#pragma once

#include "base/transfer_options.h"
#include "transport/message_key.h"

#include <mpi.h>
#include <stddef.h>

/* A lane set with its weights and limits. It lives until network_stop. */
typedef struct route route;

typedef struct message message;

typedef struct {
    /* A private copy of MPI_COMM_WORLD that returns errors; it carries the mpi lane. */
    MPI_Comm comm;
    const int *node_of_rank; /* nodes are numbered from 0; lives until network_stop */
    int64_t timeout_ns;
    const char *topology; /* TUTTI_TOPOLOGY, or NULL */
} network_setup;

/* Local and cheap. Afterwards the mpi lane works; no socket is open. */
void network_start(const network_setup *setup);

/* Collective over all ranks, and blocking. Finds, pairs and measures the lanes that the sets name
 * ("tcp/rail0+tcp/rail1@1"; "auto" stands for all). A lane that fails anywhere is left out
 * everywhere, with one warning. It may be called again for more lanes. Two ranks connect only when
 * they first exchange a message, without blocking either. */
void network_open_lanes(const char *const *lane_sets, int count);

/* Collective. */
void network_stop(void);

/* NULL where a lane is absent, and then on all ranks alike. Unset lanes mean `mpi`. */
const route *network_route(const transfer_options *options);

/* Whether messages on the route need calls to MPI. */
bool route_uses_mpi(const route *r);

/* Both ends give the same route, key and length, which may be 0. These never block. They return
 * NULL where the message is already complete. */
message *network_send(const route *r, int peer, message_key key, const void *data, size_t length);
message *network_recv(const route *r, int peer, message_key key, void *data, size_t length);

/* Frees the message and returns true if it is complete. A complete send needs nothing more of this
 * rank: it reaches the peer even if network_progress is never called again. */
bool network_collect(message *m);

/* Returns whether anything moved. Without `may_call_mpi` the mpi lane stands still. */
bool network_progress(bool may_call_mpi);

/* Sleeps until a lane other than `mpi` may have work, or the time is up. network_prepare_sleep
 * comes first, and returns false if there is work already. network_sleep alone may run while
 * another thread is in the network. */
bool network_prepare_sleep(void);
void network_sleep(int64_t timeout_ns);

typedef struct {
    const char *name;
    double latency_us, bytes_per_second; /* measured; 0 for `mpi` */
    uint64_t bytes_sent, messages_sent;  /* payload, by this rank */
} lane_report;

/* The open lanes, `mpi` first, in the same order on all ranks. Returns false past the last. */
bool network_lane_at(int index, lane_report *out);
