#pragma once

#include <stdint.h>

/* Unique among the messages from one rank to another, so that they may arrive in any order. */
typedef struct {
    uint64_t channel;
    uint32_t call, ordinal;
} message_key;

/* The tag that the mpi lane never uses: waits probe for it to keep the host moving. */
enum { NETWORK_UNUSED_TAG = 0 };
