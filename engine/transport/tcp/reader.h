/* Turns one connection's bytes into deliveries, however they are cut. No sockets. */
#pragma once

#include "transport/tcp/link.h"

typedef struct early_frame early_frame;

/* Starts zeroed. */
typedef struct {
    frame_header header;
    size_t header_bytes; /* how much of it is in */
    char *target;        /* the next `wanted` bytes may be read straight to here */
    size_t wanted;
    message *message; /* the payload goes into this, or else into `early` */
    early_frame *early;
} frame_reader;

/* Returns false if the bytes break the protocol; the reader may then only be released. */
bool reader_feed(frame_reader *r, tcp_link *l, const char *bytes, size_t length);

/* From 1 to r->wanted bytes were put at r->target. */
void reader_placed(frame_reader *r, tcp_link *l, size_t length);

void reader_release(frame_reader *r);
