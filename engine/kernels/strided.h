/* Copies a matrix of cells, with vector instructions where that is a transposition of small ones.
 */
#pragma once

#include "kernels/cpu.h"
#include "plan/plan.h"

#include <stddef.h>

void copy_strided(void *target, const void *source, size_t cell_bytes, const plan_shape *shape);
void copy_strided_for(instruction_set isa, void *target, const void *source, size_t cell_bytes,
                      const plan_shape *shape);
