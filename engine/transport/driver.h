/* What the mpi, tcp and verbs drivers implement.
 *
 * 1. The sender alone cuts a message into pieces, one a lane, and flow.h turns them into frames.
 * 2. Every frame says where it belongs, so pieces may arrive in any order and on any lane.
 * 3. The mpi driver carries frames. The others carry bytes: stream.h makes the frames into those,
 *    and failover.h watches over their connections.
 *
 * Nothing here waits for a peer. */
#pragma once

#include "base/status.h"
#include "base/transfer_options.h"
#include "transport/frames.h"
#include "transport/sleep.h"

enum { DEVICE_NAME_BYTES = 72, DEVICE_ADDRESS_BYTES = 16, PORT_ADDRESS_BYTES = 32 };

/* Plain data: rank 0's list is sent to all, and each rank pairs its own devices with it. */
typedef struct {
    char name[DEVICE_NAME_BYTES];     /* "rail0", "mlx5_0:1" */
    char hardware[DEVICE_NAME_BYTES]; /* for topology/distance.h: "rail0", "mlx5_0" */
    /* An IPv6 address, a GID, or IPv4 as ::ffff:a.b.c.d. Devices pair if their subnets agree. */
    uint8_t address[DEVICE_ADDRESS_BYTES];
    int subnet_bits;       /* of the 128 */
    double reported_speed; /* bytes a second; 0 where unknown */
    int lag_paths;         /* these two are for single_path_bandwidth() */
    bool reads_over_ndr;
} device_info;

/* All that a peer needs in order to connect to a port. */
typedef struct {
    _Alignas(uint64_t) char bytes[PORT_ADDRESS_BYTES];
} port_address;

/* Random, and the same on all ranks of the job. */
typedef struct {
    uint64_t words[2];
} job_token;

typedef struct driver driver;
typedef struct lane_link lane_link;

enum { MAX_PORTS = 256 };

/* What one rank's ports share. */
typedef struct {
    inbox inbox;
    int rank, ranks, ranks_on_node;
    lane_link **links;   /* by peer, a list for each */
    lane_link *watched;  /* those whose health matters now */
    size_t spare_credit; /* for the peers that turn out to need more */
    bool fails_over;     /* two devices are open, so frames are retained */
    bool has_news;       /* a watched link is lost */
    bool has_failed;     /* ever */
    int64_t timeout_ns;
    job_token token;
    rdma_settings rdma;
    port *ports[MAX_PORTS]; /* the open ones, by number */
    sleep_set sleep;
} transport;

/* One device, opened by one rank. Its lanes are its paths 0 to MAX_LANES - 1, each a link of its
 * own to a peer, made at first use. All but `state` is filled in before driver.open. */
struct port {
    const driver *driver;
    transport *transport;
    const char *name;        /* of path 0, as on rank 0's node: "verbs/mlx5_0:1" */
    int number;              /* the same on all ranks */
    device_info device;      /* this node's */
    int64_t timeout_ns;      /* shorter while probing, so read it at each use */
    port_address *addresses; /* by rank; from driver.meet on */
    bool probing;            /* it is being measured, and may turn out to reach nobody */
    bool failed;             /* while probing */
    failure why;
    int links_down;
    bool has_warned;
    void *state;   /* the driver's */
    void **shared; /* the driver's too, for all its ports in one network; NULL at first */
};

struct driver {
    const char *name;   /* "tcp" */
    size_t frame_bytes; /* the longest payload */
    size_t kept_bytes;  /* the most that an early payload takes up at the receiver */

    /* This node's devices that are up; returns how many. It opens no listener. */
    int (*list)(const rdma_settings *rdma, device_info *devices, int capacity);

    /* After a failure nothing is left to close. */
    bool (*open)(port *p, port_address *own, failure *why);
    /* Optional. The addresses are in: may refuse those that cannot work. */
    bool (*meet)(port *p, failure *why);
    /* For the mpi lane. Collective, after the job's last message. */
    void (*drain)(port *p);
    /* The links are gone. Drops whatever is in flight, without touching its messages. */
    void (*close)(port *p);

    /* Frames without payload keep their order. `m` has the payload, or is NULL; it is advanced when
     * this rank's program need do no more for those bytes. `more` says that a frame follows. */
    void (*send)(lane_link *l, const frame_header *h, message *m, bool more);
    /* Drops l->state, if there is any. */
    void (*disconnect)(lane_link *l);
    /* For all the driver's ports. Returns whether anything moved. */
    bool (*progress)(void *shared);

    /* The rest is for drivers that carry bytes. */

    /* Begins to connect, or tries again; link_connected follows. Repeated at every tick. */
    void (*connect)(lane_link *l);
    /* The link is up, and its stream has bytes. */
    void (*write)(lane_link *l);
    /* Whether the peer's kernel or card has given a sign since the last call. */
    bool (*has_heard)(lane_link *l);
    void (*tick)(void *shared, int64_t now_ns);
    /* Optional. Arms the descriptors; returns false if there is work already. */
    bool (*prepare_sleep)(void *shared);

    /* Optional, for zero copy. `expose` lets the peer write a piece of a receive, if it can.
     * `place` writes there and calls flow_placed, unless it returns false. */
    remote_memory (*expose)(lane_link *l, message *m, const envelope *piece);
    bool (*place)(lane_link *l, message *m, const envelope *piece, remote_memory to);
};

extern const driver tcp_driver, verbs_driver;

/* Interned: "tcp/rail0@1". */
const char *lane_name(const port *p, int number);

/* Ends the job, naming lane and peer. It returns only for a port that is probing, which is then
 * marked as failed and closed soon. */
void port_fail(port *p, int path, int peer, const char *format, ...) PRINTF_LIKE(4, 5);

/* Without such a card, the host MPI can have nothing but TCP between nodes. */
bool node_has_rdma(void);
