/* A call that goes to the host, and its line in the profile. */
#pragma once

#include "base/clock.h"
#include "base/numbers.h"
#include "runtime/profile.h"
#include "runtime/runtime.h"

typedef struct {
    const char *reason;
    const team *team; /* NULL where nothing is recorded, and then the rest is not set */
    const char *name;
    form_id form;
    int64_t bytes, started_ns;
} handover;

/* Right before the host's call. `t` may be NULL. */
static inline void handover_begin(handover *h, const team *t, const char *name, form_id form,
                                  int64_t bytes, const char *reason)
{
    h->reason = reason;
    h->team = NULL;
    if (unlikely(runtime.profiling))
        *h = (handover){reason, t, name, form, bytes, clock_ns()};
}

/* Takes the result of the host's call, and returns it. */
static inline int handover_end(const handover *h, int error)
{
    if (unlikely(h->team) && error == MPI_SUCCESS)
        profile_host_call(h->team, h->name, h->form, h->bytes, h->reason,
                          clock_ns() - h->started_ns);
    return error;
}
