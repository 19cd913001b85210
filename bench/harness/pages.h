/* The memory that the harness's send and receive buffers lie in. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PAGE_BYTES = 4096 };

/* Starts as {0}. */
typedef struct {
    /* Optional. Neighbouring pages then lie apart in physical memory, as in a heap that has been
     * in use. Fresh ones lie together, which makes the kernel's copy of cold data a fifth faster.
     */
    bool scattered;
    char *memory, *send, *recv;
    size_t mapped_bytes;
    size_t bytes; /* of each buffer; set it to 0 to get other pages next time */
} buffer_pages;

/* Makes both buffers at least so long, and maps their pages. `random` picks where they start. */
void pages_reserve(buffer_pages *p, size_t bytes, uint64_t random);
void pages_release(buffer_pages *p);
