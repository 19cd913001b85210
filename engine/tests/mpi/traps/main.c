#include "traps.h"

#include <stdio.h>

void sum_ranks(MPI_Comm comm)
{
    int mine = rank + 1, sum = 0;
    CHECK(MPI_Allreduce(&mine, &sum, 1, MPI_INT, MPI_SUM, comm) == MPI_SUCCESS &&
          sum == triangle());
}

static void run(const char *name)
{
#define TRAP_ENTRY(function) {#function, function},
    static const struct {
        const char *name;
        void (*run)(void);
    } traps[] = {TRAPS(TRAP_ENTRY)};
    snprintf(check_context, sizeof check_context, "in %s", name);
    int i = 0;
    while (i < COUNT_OF(traps) && strcmp(traps[i].name, name) != 0)
        i++;
    CHECK(i < COUNT_OF(traps));
    traps[i].run();
}

/* mpi-traps [--threads] NAME... */
int main(int argc, char **argv)
{
    bool with_threads = argc > 1 && !strcmp(argv[1], "--threads");
    test_begin(with_threads);
    for (int i = 1 + with_threads; i < argc; i++)
        run(argv[i]);
    test_end();
    return 0;
}
