/* One thread may sleep while another changes the descriptors. At worst it wakes early. */
#include "transport/sleep.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/transfer_options.h"
#include "transport/driver.h"

#include <poll.h>
#include <stdatomic.h>

enum { MAX_DESCRIPTORS = 4 * MAX_LANES };

static atomic_int descriptors[MAX_DESCRIPTORS], descriptor_count;
static atomic_bool heeded;

void sleep_add_descriptor(int descriptor)
{
    if (descriptor_count == MAX_DESCRIPTORS)
        fatal("the lanes need more than %d descriptors to sleep on", MAX_DESCRIPTORS);
    descriptors[descriptor_count] = descriptor;
    descriptor_count++;
}

void sleep_remove_descriptor(int descriptor)
{
    for (int i = 0; i < descriptor_count; i++) {
        if (descriptors[i] == descriptor) {
            int last = descriptors[--descriptor_count];
            descriptors[i] = last;
            return;
        }
    }
}

void sleep_heed_descriptors(bool heed)
{
    atomic_store_explicit(&heeded, heed, memory_order_relaxed);
}

void sleep_on_descriptors(int64_t timeout_ns)
{
    struct pollfd wanted[MAX_DESCRIPTORS];
    int count = heeded ? descriptor_count : 0;
    for (int i = 0; i < count; i++)
        wanted[i] = (struct pollfd){.fd = descriptors[i], .events = POLLIN};
    ppoll(wanted, (nfds_t)count,
          &(struct timespec){timeout_ns / NS_PER_SECOND, timeout_ns % NS_PER_SECOND}, NULL);
}
