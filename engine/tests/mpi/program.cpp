// C++'s own datatypes, and tutti.h from C++, with the drop-in linked rather than preloaded.
#include <complex>
#include <tutti.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int rank, size;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    std::complex<double> sum(1, -2);
    bool any = rank == 1;
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_CXX_DOUBLE_COMPLEX, MPI_SUM, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &any, 1, MPI_CXX_BOOL, MPI_LOR, MPI_COMM_WORLD);

    int first = rank;
    tutti_options options = TUTTI_OPTIONS_INIT;
    tutti_request request;
    tutti_bcast_init(&first, 1, MPI_INT, 0, MPI_COMM_WORLD, &options, &request);
    tutti_start(request);
    tutti_wait(request);
    tutti_free(&request);

    MPI_Finalize();
    return sum == std::complex<double>(size, -2 * size) && any && first == 0 ? 0 : 1;
}
