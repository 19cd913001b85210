/* MPI_Finalize needs no entry point: see lifetime.c. */
#include "mpi/entry/abi.h"
#include "mpi/entry/handles.h"
#include "mpi/lifetime.h"

static int after_host_init(int error)
{
    teams_expect_frees();
    if (error == MPI_SUCCESS)
        engine_start(handles_stop);
    return error;
}

EXPORTED int MPI_Init(int *argc, char ***argv)
{
    require_own_abi();
    return after_host_init(PMPI_Init(argc, argv));
}

EXPORTED int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    require_own_abi();
    return after_host_init(PMPI_Init_thread(argc, argv, required, provided));
}
