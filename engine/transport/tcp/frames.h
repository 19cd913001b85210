/* What goes over a TCP connection, in the hosts' byte order.
 *
 * 1. The rank that dials sends a hello. Anything else is hung up on.
 * 2. A piece goes at once as EAGER frames, as far as the sender's credit allows. The receiver keeps
 *    a copy of those that come early, and returns the credit when they are in place.
 * 3. For the rest of a piece the sender makes an OFFER. The receiver answers with a GRANT when the
 *    receive is posted, and BULK frames follow. The eager part hides that round trip.
 *
 * So every frame can be read when it comes, and none holds up another. */
#pragma once

#include "base/numbers.h"
#include "transport/driver.h"

#define HELLO_MAGIC UINT64_C(0x312f70637474) /* "ttcp/1" */

typedef struct {
    uint64_t magic;
    job_token token;
    int32_t from, to;
    int64_t path;
} hello;

typedef enum { FRAME_EAGER = 1, FRAME_OFFER, FRAME_GRANT, FRAME_BULK, FRAME_CREDIT } frame_kind;

typedef struct {
    uint32_t kind;
    uint32_t credit; /* returned to the peer */
    envelope envelope;
} frame_header;

enum {
    FRAME_PAYLOAD_BYTES = 256 * KIB, /* at most; a grant waits for no more than one frame */
    FRAME_OVERHEAD_BYTES = 128,      /* what keeping an early frame costs beside its payload */
};

static inline size_t frame_payload(const frame_header *h)
{
    return h->kind == FRAME_EAGER || h->kind == FRAME_BULK ? h->envelope.length : 0;
}

/* The credit that so many bytes take as EAGER frames. */
static inline size_t eager_cost(size_t length)
{
    return length +
           FRAME_OVERHEAD_BYTES * (size_t)max64(divide_up((int64_t)length, FRAME_PAYLOAD_BYTES), 1);
}
