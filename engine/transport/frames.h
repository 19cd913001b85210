/* What two ranks say on a lane, in the hosts' byte order. flow.h has the protocol. */
#pragma once

#include "transport/inbox.h"

typedef enum {
    FRAME_EAGER = 1,
    FRAME_OFFER,
    FRAME_REQUEST,
    FRAME_GRANT,
    FRAME_BULK,
    FRAME_PLACED,
    FRAME_CREDIT,
    FRAME_ACK, /* only in a stream */
} frame_kind;

enum {
    FRAME_HOLDING = 1,   /* the sender holds pieces back on this link */
    FRAME_ZERO_COPY = 2, /* of an offer: the sender would like to place the piece */
    FRAME_RETAINED = 4,  /* in a stream: it is kept until it is acknowledged */
    FRAME_AWAITED = 8,   /* and a send waits for that */
    FRAME_HAS_BODY = 16, /* on the mpi lane: the payload follows in a message of its own */
};

/* Where a card may write; nowhere if the address is 0. */
typedef struct {
    uint64_t address, key;
} remote_memory;

typedef struct {
    uint8_t kind, flags, device, path;
    uint32_t credit; /* returned to the peer */
    union {
        envelope envelope;
        struct {
            message_key key;
            uint64_t offers_seen;
        } request;
        struct {
            message_key key;
            uint64_t offset;
            remote_memory memory;
        } grant;
    };
} frame_header;

static inline bool frame_has_payload(const frame_header *h)
{
    return h->kind == FRAME_EAGER || h->kind == FRAME_BULK;
}

static inline size_t frame_payload(const frame_header *h)
{
    return frame_has_payload(h) ? h->envelope.length : 0;
}
