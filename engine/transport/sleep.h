#pragma once

#include <stdbool.h>
#include <stdint.h>

/* While no lane is polled, what makes a descriptor readable stays there: it must not end a sleep.
 */
void sleep_heed_descriptors(bool heed);

void sleep_on_descriptors(int64_t timeout_ns);
