/* One lock guards the transports, the plan caches and the running operations. A program that calls
 * from one thread needs it only while the progress thread has something to advance. */
#pragma once

#include "base/numbers.h"
#include "runtime/runtime.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    pthread_mutex_t mutex;
    /* Whether operations are running in the background. The progress thread touches nothing unless
     * it holds the mutex and then finds this set. */
    atomic_bool background;
} runtime_lock;

extern runtime_lock engine_lock;

static inline bool lock_is_needed(void)
{
    return runtime.threads || atomic_load_explicit(&engine_lock.background, memory_order_acquire);
}

/* For what the progress thread shares. Returns what unlock() needs. */
static inline bool lock_shared(void)
{
    bool needed = lock_is_needed();
    if (unlikely(needed))
        pthread_mutex_lock(&engine_lock.mutex);
    return needed;
}

/* For what only the program's threads touch. */
static inline bool lock_callers(void)
{
    if (unlikely(runtime.threads))
        pthread_mutex_lock(&engine_lock.mutex);
    return runtime.threads;
}

static inline void unlock(bool held)
{
    if (unlikely(held))
        pthread_mutex_unlock(&engine_lock.mutex);
}
