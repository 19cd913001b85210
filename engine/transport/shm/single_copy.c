/* Messages that the kernel copies straight from one process to another.
 *
 * 1. The sender takes a free box in its region and sends a frame with the data's address.
 * 2. If the sender is to copy too, the receiver stores the target's address in the box.
 * 3. Whoever copies claims a piece by adding to `claimed`, copies it and adds to `copied`.
 * 4. Both ends are done when `copied` is the length; the receiver then frees the box.
 *
 * A receiver that reduces reads all the pieces itself, through a buffer that stays in its cache. */
#include "transport/shm/single_copy.h"

#include "base/log.h"
#include "base/memory.h"
#include "transport/shm/internal.h"

#include <errno.h>
#include <sys/uio.h>

enum { PIECE_BYTES = 512 * KIB, REDUCED_PIECE_BYTES = 128 * KIB, SHARED_PIECES = 2 };

static bool copy_remote(pid_t pid, void *local, uintptr_t remote, size_t length, bool write)
{
    struct iovec here = {local, length}, there = {(void *)remote, length};
    errno = EFAULT; /* what a short copy means */
    return (write ? process_vm_writev : process_vm_readv)(pid, &here, 1, &there, 1, 0) ==
           (ssize_t)length;
}

bool single_copy_works(pid_t pid, uintptr_t address, uint64_t expected)
{
    uint64_t found = ~expected;
    return copy_remote(pid, &found, address, sizeof found, false) && found == expected &&
           copy_remote(pid, &found, address, sizeof found, true);
}

static void begin(shm_link *link, shm_transfer *t, offer_box *box, uintptr_t remote)
{
    t->link = link;
    t->box = box;
    t->remote = remote;
    t->next = link->endpoint->copying;
    link->endpoint->copying = t;
}

bool single_copy_offer(shm_link *link, shm_transfer *t, frame_reference *offer)
{
    shm_endpoint *e = link->endpoint;
    for (uint64_t i = 0; i < OFFER_BOXES; i++) {
        offer_box *box = &e->region->boxes[i];
        if (e->box_watched[i] || atomic_load_explicit(&box->taken, memory_order_acquire))
            continue;
        e->box_watched[i] = true;
        atomic_store_explicit(&box->taken, true, memory_order_relaxed);
        atomic_store_explicit(&box->claimed, 0, memory_order_relaxed);
        atomic_store_explicit(&box->copied, 0, memory_order_relaxed);
        atomic_store_explicit(&box->target, 0, memory_order_relaxed);
        *offer = (frame_reference){(uintptr_t)t->source, t->length, {i}};
        begin(link, t, box, 0);
        return true;
    }
    return false;
}

void single_copy_accept(shm_link *link, shm_transfer *t, const frame_reference *offer)
{
    begin(link, t, &link->region->boxes[offer->box], offer->at);
    if (t->reduce && !link->endpoint->copy_buffer)
        link->endpoint->copy_buffer = allocate_lines(REDUCED_PIECE_BYTES);
    if (!t->reduce && t->method->protocol != SHM_READ)
        atomic_store_explicit(&t->box->target, (uintptr_t)t->target, memory_order_release);
}

static size_t piece_bytes(const shm_transfer *t)
{
    if (t->reduce)
        return REDUCED_PIECE_BYTES - REDUCED_PIECE_BYTES % t->method->element_bytes;
    if (t->method->protocol == SHM_BOTH)
        return (size_t)min64(PIECE_BYTES, divide_up((int64_t)t->length, SHARED_PIECES));
    return PIECE_BYTES;
}

static bool copy_piece(shm_transfer *t, uintptr_t remote, bool write)
{
    char *incoming = t->link->endpoint->copy_buffer;
    if (atomic_load_explicit(&t->box->claimed, memory_order_relaxed) >= t->length)
        return false;
    size_t length = piece_bytes(t);
    uint64_t at = atomic_fetch_add_explicit(&t->box->claimed, length, memory_order_relaxed);
    if (at >= t->length)
        return false;
    length = length < t->length - at ? length : t->length - at;
    char *local = write ? (char *)t->source + at : t->reduce ? incoming : t->target + at;
    if (!copy_remote(t->link->pid, local, remote + at, length, write))
        fatal("single copy %s rank %d failed: %s", write ? "to" : "from", t->link->world_rank,
              strerror(errno));
    if (t->reduce)
        deliver(t, incoming, length);
    atomic_fetch_add_explicit(&t->box->copied, length, memory_order_release);
    return true;
}

static bool advance(shm_endpoint *e, shm_transfer *t)
{
    bool sending = !t->remote, moved = false;
    if (sending) {
        uintptr_t target = atomic_load_explicit(&t->box->target, memory_order_acquire);
        moved = target && copy_piece(t, target, true);
    } else if (t->reduce || t->method->protocol != SHM_WRITE) {
        moved = copy_piece(t, t->remote, false);
    }
    if (atomic_load_explicit(&t->box->copied, memory_order_acquire) < t->length)
        return moved;
    if (sending)
        e->box_watched[t->box - e->region->boxes] = false;
    else
        atomic_store_explicit(&t->box->taken, false, memory_order_release);
    t->complete = true;
    return true;
}

bool single_copy_advance(shm_endpoint *e)
{
    bool moved = false;
    for (shm_transfer **at = &e->copying, *t; (t = *at);) {
        moved |= advance(e, t);
        if (t->complete)
            *at = t->next;
        else
            at = &t->next;
    }
    return moved;
}
