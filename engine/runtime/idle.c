/* A wait spins at first. Then it also keeps the host MPI moving, since the awaited rank may be
 * stuck on a message from this one, and offers the core to others. Where ranks outnumber cores it
 * yields from the start and in the end sleeps. */
#include "runtime/idle.h"

#include "base/clock.h"
#include "lanes/network.h"
#include "runtime/runtime.h"
#include "runtime/world.h"

#include <sched.h>

enum {
    PASSES_PER_LOOK_AT_CLOCK = 32,
    SPIN_NS = 20 * NS_PER_US,
    YIELD_NS = 20 * NS_PER_MS,
    SLEEP_NS = 50 * NS_PER_US,
};

void let_the_host_advance(void)
{
    /* A probe that matches, or one on MPI_COMM_SELF, makes no progress in MPICH. */
    int found;
    PMPI_Iprobe(MPI_ANY_SOURCE, NETWORK_UNUSED_TAG, world.comm, &found, MPI_STATUS_IGNORE);
}

bool idle_pass(idle_state *idle)
{
    if (runtime.oversubscribed)
        sched_yield();
    if (++idle->passes % PASSES_PER_LOOK_AT_CLOCK && !idle->patient)
        return false;
    int64_t now = clock_ns();
    if (!idle->since_ns)
        idle->since_ns = now;
    int64_t waited = now - idle->since_ns;
    if (waited < SPIN_NS)
        return false;
    let_the_host_advance();
    idle->patient = waited > YIELD_NS;
    if (!runtime.oversubscribed)
        sched_yield();
    else if (idle->patient)
        sleep_ns(SLEEP_NS);
    if (idle->logged || waited < runtime.settings.timeout_ns)
        return false;
    return idle->logged = true;
}

void operation_idle(idle_state *idle)
{
    if (runtime.running)
        idle_pass(idle);
}
