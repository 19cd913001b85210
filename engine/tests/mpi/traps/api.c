/* What tutti.h adds to the collectives themselves, which the random test covers. */
#include "traps.h"

#include "tutti.h"

static void run_and_free(tutti_request request, bool in_engine)
{
    int complete;
    CHECK(!tutti_host_reason(request) == in_engine);
    CHECK(tutti_test(request, &complete) == MPI_SUCCESS && complete);
    IN_ENGINE(in_engine, CHECK(tutti_start(request) == MPI_SUCCESS));
    CHECK(tutti_start(request) == MPI_ERR_REQUEST && tutti_free(&request) == MPI_ERR_REQUEST);
    CHECK(tutti_wait(request) == MPI_SUCCESS);
    CHECK(tutti_free(&request) == MPI_SUCCESS && !request);
    CHECK(tutti_wait(request) == MPI_ERR_REQUEST);
}

static void refuse_bad_options(MPI_Comm comm)
{
    tutti_request request;
    tutti_options unknown_flag = TUTTI_OPTIONS_INIT, unsized = {0};
    unknown_flag.flags = 1U << 30;
    CHECK(tutti_barrier_init(comm, &unknown_flag, &request) == MPI_ERR_ARG && !request);
    CHECK(tutti_barrier_init(comm, &unsized, &request) == MPI_ERR_ARG && !request);
    int class;
    MPI_Error_class(tutti_bcast_init(&class, 1, MPI_INT, size, comm, NULL, &request), &class);
    CHECK(class == MPI_ERR_ROOT && !request);
}

/* The test's table gives a barrier to the host unless its hint is `latency`. */
void c_api(void)
{
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    CHECK(tutti_initialize() == MPI_SUCCESS && !strcmp(tutti_version(), TUTTI_VERSION));
    refuse_bad_options(comm);

    tutti_request request;
    CHECK(tutti_barrier_init(comm, NULL, &request) == MPI_SUCCESS);
    run_and_free(request, false);

    /* As a program that was built with a later header would pass them. */
    struct {
        tutti_options known;
        int added;
    } options = {{sizeof options, TUTTI_FLAG_ENGINE_ONLY, TUTTI_HINT_INHERIT}, 0};
    CHECK(tutti_barrier_init(comm, &options.known, &request) == MPI_ERR_UNSUPPORTED_OPERATION &&
          !request);
    options.known.hint = rank == 0 ? TUTTI_HINT_LATENCY : TUTTI_HINT_NONE;
    CHECK(tutti_barrier_init(comm, &options.known, &request) == MPI_SUCCESS);
    run_and_free(request, true);
    MPI_Comm_free(&comm);
}
