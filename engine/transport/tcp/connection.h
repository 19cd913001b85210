/* A port's sockets. Either rank of a pair dials when it first needs the link. If both do, the
 * higher moves over to the lower's connection, so that acknowledgements ride on data. */
#pragma once

#include "transport/tcp/reader.h"
#include "transport/tcp/sockets.h"

typedef enum {
    SOCKET_LISTENING,
    SOCKET_DIALING,  /* this rank's hello is not sent yet */
    SOCKET_STRANGER, /* the other side's hello is not in yet */
    SOCKET_OPEN,
    SOCKET_CLOSED, /* freed at the next tick, when no event can name it */
} socket_state;

/* Connections that may wait at a port, for each rank of the job: two paths, and as much slack. */
enum { CALLERS_PER_RANK = 4 };

typedef struct tcp_port {
    port *port;
    int poller; /* the driver's epoll descriptor */
    int keepalive_seconds;
    int64_t patience_ns; /* how long a stranger may keep silent */
    int64_t ticked_ns;
    size_t window;
    connection *connections; /* the newest first */
    int strangers;
    tcp_link ***links; /* by peer, then by path; made at first use */
    tcp_link *all_links;
    struct tcp_port *next;
} tcp_port;

struct connection {
    int descriptor;
    socket_state state;
    bool awaits_room;
    tcp_port *owner;
    tcp_link *link;
    frame_reader reader;
    int awaited_bytes; /* the socket's low-water mark, or 0 before it is set */
    hello hello;
    size_t hello_bytes;
    uint32_t segments_in;
    int64_t heard_ns; /* when that last changed, or when the socket was made */
    connection *next;
};

connection *connection_add(tcp_port *t, int descriptor, socket_state state, tcp_link *l);
void connection_open(connection *c, tcp_link *l);
void connection_close(connection *c);

void connection_read(connection *c);
/* Writes what the socket takes of its link's queue. */
void connection_write(connection *c);

/* From here on, handshake.c. */

/* Dials if the link is new and `dial` says so. */
tcp_link *link_to(tcp_port *t, int peer, int path, bool dial);
void handshake_dial(tcp_link *l);
/* For a connection that is listening, dialing or a stranger. */
void handshake_advance(connection *c);
