/* Messages between nodes, striped over lanes. Peers are ranks of MPI_COMM_WORLD. The caller lets
 * one thread in at a time, except where a function says otherwise. A dead peer is fatal. */
#pragma once

#include "base/transfer_options.h"
#include "transport/message_key.h"
#include "transport/out_of_band.h"

#include <stddef.h>

typedef struct network network;
typedef struct driver driver;

/* A lane set with its weights and limits. It lives until network_stop. */
typedef struct route route;

typedef struct message message;

/* What it points to lives until network_stop. */
typedef struct {
    const out_of_band *oob;
    const driver *host_driver; /* the `mpi` lane; NULL where there is none */
    void *host_state;          /* its port's state */
    const int *node_of_rank;   /* nodes are numbered from 0 */
    int64_t timeout_ns;
    const char *topology;      /* TUTTI_TOPOLOGY, or NULL */
    const rdma_settings *rdma; /* NULL for the defaults */
} network_setup;

/* Local and cheap. Afterwards the mpi lane works; no socket is open. */
network *network_start(const network_setup *setup);

/* Collective over all ranks, and blocking. Finds, pairs and measures the lanes that the sets name
 * ("tcp/rail0+tcp/rail1@1"; "auto" stands for all). A lane that fails anywhere is left out
 * everywhere, with one warning. It may be called again for more lanes. Two ranks connect only when
 * they first exchange a message, without blocking either. */
void network_open_lanes(network *n, const char *const *lane_sets, int count);
/* The same, but the bandwidth of a job's only device is left rough until another opens, or until
 * network_open_lanes is called. */
void network_open_lanes_for_use(network *n, const char *const *lane_sets, int count);

/* Collective and blocking, on two or more nodes. Where it is clearly safe and better, long messages
 * on routes that name no lanes are striped over the TCP rails from now on. */
void network_add_rails(network *n);

/* Collective. */
void network_stop(network *n);

/* NULL where a lane is absent, and then on all ranks alike. Unset lanes mean `mpi`,
 * and the rails once they are added. */
const route *network_route(network *n, const transfer_options *options);

/* Whether messages on the route need calls to MPI. */
bool route_uses_mpi(const route *r);

/* Both ends give the same route, key and length, which may be 0. These never block. They return
 * NULL where the message is already complete. Any send may have to wait for its receive. */
message *network_send(const route *r, int peer, message_key key, const void *data, size_t length);
/* With `arrived`, which gets the sender's length, the two may differ: a longer message is dropped
 * whole. Without it, a difference ends the job. */
message *network_recv(const route *r, int peer, message_key key, void *data, size_t length,
                      size_t *arrived);

/* Takes back and frees an incomplete receive for which nothing was or will be sent. */
void network_cancel(message *m);

/* Frees the message and returns true if it is complete. A complete send needs nothing more of the
 * caller: it reaches the peer even if network_progress is never called again. */
bool network_collect(message *m);

/* In the place of network_collect. Once the message is complete, network_progress frees it and
 * calls `done`, which may send and receive. No other function calls `done`. */
void network_notify(message *m, void (*done)(void *), void *argument);

/* Returns whether anything moved. Without `may_call_mpi` the mpi lane stands still. */
bool network_progress(network *n, bool may_call_mpi);

/* Sleeps until a lane other than `mpi` may have work, or the time is up. network_prepare_sleep
 * comes first, and returns false if there is work already. network_sleep alone may run while
 * another thread is in the network. */
bool network_prepare_sleep(network *n);
void network_sleep(network *n, int64_t timeout_ns);

typedef struct {
    const char *name;
    double latency_us, bytes_per_second; /* measured; 0 for `mpi` */
    uint64_t bytes_sent, messages_sent;  /* payload, by this rank */
} lane_report;

/* The open lanes, `mpi` first, in the same order on all ranks. Returns false past the last. */
bool network_lane_at(const network *n, int index, lane_report *out);

typedef struct {
    const char *lane; /* interned */
    double share;
} stripe_report;

/* How an open set shares out a large message, the heaviest lane first. Returns how many lanes. */
int network_stripes(network *n, const char *lane_set, stripe_report stripes[MAX_LANES]);

typedef struct {
    const char *name, *hardware;      /* interned: "verbs/mlx5_0:1", and "mlx5_0" for topology/ */
    double reported_bytes_per_second; /* 0 where unknown */
} device_report;

/* This node's devices that are up, open or not. The caller frees the array. */
device_report *network_list_devices(int *count);

/* Cuts "@K" off a lane's name, which leaves its device's. Returns K. */
int lane_name_split(char *name);
