#include "harness/placement.h"

#include "base/clock.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

/* Longer than KVM polls for an idle core before it gives up the core's place. */
enum { NAP_NS = 400 * NS_PER_US };

static bool under_hypervisor(void)
{
#if defined(__x86_64__)
    enum { FEATURES_LEAF = 1, HYPERVISOR_BIT = 31 };
    unsigned a, b, c, d;
    return __get_cpuid(FEATURES_LEAF, &a, &b, &c, &d) && c >> HYPERVISOR_BIT;
#else
    return false;
#endif
}

void let_the_cores_move(const harness *h, int64_t duration_ns)
{
    if (harness_crowded(h) || harness_shape(h).ppn == 1 || !under_hypervisor())
        return;
    for (int64_t end = clock_ns() + duration_ns; clock_ns() + NAP_NS < end;)
        sleep_ns(NAP_NS);
}
