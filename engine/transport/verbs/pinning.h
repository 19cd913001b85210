/* Registered memory, and the process's memlock limit that it counts against. */
#pragma once

#include "base/status.h"

#include <infiniband/verbs.h>

/* Sets aside room for a port's queues and rings, so that a connection made in mid-job finds it.
 * Fails if the limit is too low. */
bool pinning_reserve(struct ibv_pd *domain, size_t bytes, failure *why);
void pinning_release(size_t bytes);

/* Fresh memory within what was reserved; from any thread. NULL, with errno, on failure. */
struct ibv_mr *region_create(struct ibv_pd *domain, size_t bytes, unsigned access);
void region_destroy(struct ibv_mr *region);

/* The program's memory, for one transfer. NULL if the limit or the kind of memory forbids it. */
struct ibv_mr *pin(struct ibv_pd *domain, void *data, size_t bytes, unsigned access);
void unpin(struct ibv_mr *region);
