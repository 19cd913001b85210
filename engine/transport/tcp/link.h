/* One lane to one peer: what waits to be written, and the credit in both directions. No sockets. */
#pragma once

#include "transport/tcp/frames.h"

#include <sys/uio.h>

typedef struct connection connection;

/* A frame, or a run of frames with payload. */
typedef struct outgoing {
    frame_header header; /* of the next frame */
    message *message;    /* NULL without payload */
    size_t end;          /* of the run, in the message */
    struct outgoing *next;
} outgoing;

typedef struct {
    outgoing *first, *last;
} outgoing_queue;

typedef struct tcp_link {
    port *port;
    int path, peer;
    outgoing_queue queue, offered;
    size_t written; /* of the first frame in the queue */
    size_t window;  /* the credit that each side starts with */
    size_t credit;  /* what this rank may send eagerly */
    size_t lent;    /* what the peer has used and not got back */
    size_t owed;    /* the part of that which is free again */
    void (*flush)(struct tcp_link *l);
    connection *sender;    /* NULL before the first dial and between dials */
    connection *successor; /* takes over from `sender` between two frames */
    int64_t dialing_since_ns;
    int dial_error;
    struct tcp_link *next;
} tcp_link;

/* Each of these queues frames, and calls l->flush. */
void link_send(tcp_link *l, message *m, size_t offset, size_t length);
void link_grant(tcp_link *l, const envelope *offer);
void link_repay(tcp_link *l, size_t cost);
/* Returns false if no such offer was made. */
bool link_take_grant(tcp_link *l, const envelope *offer);

/* What to write next. Returns the number of parts, and their sum in `bytes`. */
int link_gather(const tcp_link *l, struct iovec *parts, int capacity, size_t *bytes);
void link_wrote(tcp_link *l, size_t bytes);

void link_drop_queues(tcp_link *l);
