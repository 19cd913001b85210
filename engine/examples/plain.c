/* An ordinary MPI program that knows nothing of Tutti: the collectives of an iterative solver, with
 * next to no computing between them. It checks their results and prints its time.
 *
 *     mpicc plain.c -o plain && mpiexec -n 2 ./plain [STEPS] */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_STEPS = 100000, COEFFICIENTS = 64, BLOCK = 128 };

typedef struct {
    int rank, size;
    double *outgoing, *incoming; /* a block for every rank */
} solver;

/* Returns how many results were wrong. */
static int step(const solver *s, int number)
{
    double coefficients[COEFFICIENTS] = {s->rank == 0 ? number : -1};
    MPI_Bcast(coefficients, COEFFICIENTS, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    int wrong = coefficients[0] != number;

    s->outgoing[0] = number + s->rank;
    MPI_Alltoall(s->outgoing, BLOCK, MPI_DOUBLE, s->incoming, BLOCK, MPI_DOUBLE, MPI_COMM_WORLD);
    wrong += s->rank == 0 && s->incoming[(size_t)(s->size - 1) * BLOCK] != number + s->size - 1;

    MPI_Allgather(s->outgoing, 1, MPI_DOUBLE, s->incoming, 1, MPI_DOUBLE, MPI_COMM_WORLD);
    wrong += s->incoming[s->size - 1] != number + s->size - 1;

    double residual = number;
    MPI_Allreduce(MPI_IN_PLACE, &residual, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    wrong += residual != (double)number * s->size;

    MPI_Barrier(MPI_COMM_WORLD);
    return wrong;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int steps = argc > 1 ? (int)strtol(argv[1], NULL, 10) : DEFAULT_STEPS, wrong = 0;
    solver s;
    MPI_Comm_rank(MPI_COMM_WORLD, &s.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &s.size);
    s.outgoing = calloc(2 * (size_t)s.size * BLOCK, sizeof(double));
    if (!s.outgoing)
        return MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    s.incoming = s.outgoing + (size_t)s.size * BLOCK;

    MPI_Barrier(MPI_COMM_WORLD);
    double started = MPI_Wtime();
    for (int number = 0; number < steps; number++)
        wrong += step(&s, number);
    double seconds = MPI_Wtime() - started;

    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (s.rank == 0)
        printf("%d steps on %d ranks, %d wrong results: %.6f seconds\n", steps, s.size, wrong,
               seconds);
    free(s.outgoing);
    MPI_Finalize();
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
