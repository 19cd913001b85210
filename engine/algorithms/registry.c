#include "algorithms/algorithm.h"

#include "base/memory.h"

#include <string.h>

#define ALGORITHM(symbol) extern const algorithm symbol;
#include "algorithms/registry.def"
#undef ALGORITHM

static const algorithm *const registry[] = {
#define ALGORITHM(symbol) &(symbol),
#include "algorithms/registry.def"
#undef ALGORITHM
};

const algorithm host_algorithm = {.name = "host", .summary = "hand the call to the MPI library"};

const algorithm *algorithm_at(collective_id collective, int index)
{
    for (int i = 0; i < COUNT_OF(registry); i++) {
        if (registry[i]->collective == collective && index-- == 0)
            return registry[i];
    }
    return NULL;
}

const algorithm *algorithm_named(collective_id collective, const char *name)
{
    for (int i = 0; i < COUNT_OF(registry); i++) {
        if (registry[i]->collective == collective && !strcmp(registry[i]->name, name))
            return registry[i];
    }
    return strcmp(name, host_algorithm.name) ? NULL : &host_algorithm;
}
