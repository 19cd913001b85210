/* Which CPUs of which machine a process may use. */
#pragma once

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t machine; /* equal for containers and namespaces on one kernel, which share its CPUs */
    cpu_set_t cpus;
    bool on_one_core;
} binding;

binding binding_here(void);

/* As "0-3,8". The caller frees the text. */
char *binding_format(const binding *b);
