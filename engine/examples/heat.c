/* The heat equation on a periodic square, by FFTW's distributed transform. Each step makes two
 * transposes and one sum. It knows nothing of Tutti. Usage: heat [SIDE [STEPS]] */
#include <fftw3-mpi.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_SIDE = 64, DEFAULT_STEPS = 50000, LEAST_SIDE = 8, MOST_SIDE = 16384 };
enum { WAVES_X = 2, WAVES_Y = 3 };
static const double TWO_PI = 6.283185307179586, DURATION = 0.1, TOLERANCE = 1e-9;

/* This rank's rows. The spectrum is transposed, which on a square gives it the same rows. */
typedef struct {
    ptrdiff_t side, rows, first_row;
    fftw_complex *field, *spectrum;
    double *damping;
    fftw_plan forward, backward;
} slab;

static double exact(const slab *s, ptrdiff_t cell, double time)
{
    ptrdiff_t row = s->first_row + cell / s->side, column = cell % s->side;
    double spacing = TWO_PI / (double)s->side;
    return exp(-(WAVES_X * WAVES_X + WAVES_Y * WAVES_Y) * time) *
           sin(WAVES_X * spacing * (double)row) * cos(WAVES_Y * spacing * (double)column);
}

static double squared_wave_number(ptrdiff_t index, ptrdiff_t side)
{
    double k = (double)(2 * index <= side ? index : index - side);
    return k * k;
}

static slab slab_create(ptrdiff_t side, double time_step)
{
    slab s = {.side = side};
    size_t cells =
        (size_t)fftw_mpi_local_size_2d(side, side, MPI_COMM_WORLD, &s.rows, &s.first_row);
    s.field = fftw_alloc_complex(cells);
    s.spectrum = fftw_alloc_complex(cells);
    s.damping = fftw_alloc_real(cells);
    if (!s.field || !s.spectrum || !s.damping) {
        fputs("heat: out of memory\n", stderr);
        MPI_Abort(MPI_COMM_WORLD, 1);
        exit(1);
    }
    unsigned flags = FFTW_ESTIMATE | FFTW_DESTROY_INPUT;
    s.forward = fftw_mpi_plan_dft_2d(side, side, s.field, s.spectrum, MPI_COMM_WORLD, FFTW_FORWARD,
                                     flags | FFTW_MPI_TRANSPOSED_OUT);
    s.backward = fftw_mpi_plan_dft_2d(side, side, s.spectrum, s.field, MPI_COMM_WORLD,
                                      FFTW_BACKWARD, flags | FFTW_MPI_TRANSPOSED_IN);
    for (ptrdiff_t i = 0; i < s.rows * side; i++) {
        double rate =
            squared_wave_number(s.first_row + i / side, side) + squared_wave_number(i % side, side);
        s.damping[i] = exp(-rate * time_step) / (double)(side * side);
        s.field[i][0] = exact(&s, i, 0);
        s.field[i][1] = 0;
    }
    return s;
}

static void slab_release(slab *s)
{
    fftw_destroy_plan(s->forward);
    fftw_destroy_plan(s->backward);
    fftw_free(s->field);
    fftw_free(s->spectrum);
    fftw_free(s->damping);
}

/* Returns the energy of the whole field, which must fall at every step. */
static double advance(slab *s)
{
    double own[2] = {0, 0}, energy[2];
    fftw_execute(s->forward);
    for (ptrdiff_t i = 0; i < s->rows * s->side; i++)
        for (int part = 0; part < 2; part++) {
            double value = s->spectrum[i][part] *= s->damping[i];
            own[part] += value * value;
        }
    fftw_execute(s->backward);
    MPI_Allreduce(own, energy, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return energy[0] + energy[1];
}

static double largest_error(const slab *s)
{
    double own = 0, largest;
    for (ptrdiff_t i = 0; i < s->rows * s->side; i++) {
        double error = fabs(s->field[i][0] - exact(s, i, DURATION));
        own = isnan(error) ? INFINITY : fmax(own, error);
    }
    MPI_Allreduce(&own, &largest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return largest;
}

int main(int argc, char **argv)
{
    long side = argc > 1 ? strtol(argv[1], NULL, 10) : DEFAULT_SIDE;
    long steps = argc > 2 ? strtol(argv[2], NULL, 10) : DEFAULT_STEPS, done = 0;
    if (side < LEAST_SIDE || side > MOST_SIDE || steps < 1) {
        fprintf(stderr, "usage: heat [SIDE, %d to %d [STEPS]]\n", LEAST_SIDE, MOST_SIDE);
        return 2;
    }
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    fftw_mpi_init();
    slab s = slab_create(side, DURATION / (double)steps);
    for (double last = INFINITY; done < steps; done++) {
        double energy = advance(&s);
        if (!(energy < last))
            break;
        last = energy;
    }
    double error = largest_error(&s);
    if (rank == 0)
        printf("%ld steps on %ld x %ld cells, largest error %.1e\n", done, side, side, error);
    slab_release(&s);
    fftw_mpi_cleanup();
    MPI_Finalize();
    return done == steps && error < TOLERANCE ? 0 : 1;
}
