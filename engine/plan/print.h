/* Plans as text. An address reads BUFFER+OFFSET, then its advance in each pass of a repeat. */
#pragma once

#include "plan/plan.h"

#include <stdio.h>

extern const char *const plan_buffer_names[BUFFER_COUNT];

/* Such as "send 64 B from recv+128 to rank 3". The caller frees the text. */
char *plan_describe_step(const plan *p, int index);

/* One numbered line a step. */
void plan_print(const plan *p, FILE *out);
