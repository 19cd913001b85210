#pragma once

#include "plan/plan.h"

/* A hash of the steps: plans that do the same have the same. Transfer options are no part of a
 * plan, and two choices are alike only if their plans are alike on every rank. */
uint64_t plan_fingerprint(const plan *p);
