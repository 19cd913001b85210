/* Finding out whether the kernel lets two ranks copy to and from each other's memory. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* The peer holds `expected` at `address`. Checking that guards against a process id that means
 * another process here, as it does between containers. */
bool single_copy_works(pid_t pid, uintptr_t address, uint64_t expected);
