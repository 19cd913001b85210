#pragma once

#include "runtime/operation.h"

/* Called without the lock after a fruitless pass. Returns true once, when the wait has outlasted
 * TUTTI_TIMEOUT. */
bool idle_pass(idle_state *idle);

/* Called without the lock. */
void let_the_host_advance(void);
