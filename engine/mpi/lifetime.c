#include "mpi/lifetime.h"

#include "mpi/datatype.h"
#include "mpi/gpu.h"
#include "mpi/host.h"
#include "runtime/runtime.h"

static bool started;
static void (*stop_callback)(void);

static int stop(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    if (runtime.running) {
        if (stop_callback)
            stop_callback();
        datatypes_stop();
        host_stop();
    }
    runtime_stop();
    return MPI_SUCCESS;
}

void engine_start(void (*on_stop)(void))
{
    if (started)
        return;
    started = true;
    stop_callback = on_stop;
    runtime_start(may_pass_gpu_memory());
    if (runtime.running) {
        host_start();
        datatypes_start();
    }
    /* MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF, newest first. So the engine
     * still serves libraries that clean up in such a callback, whichever language finalises. */
    int keyval;
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, stop, &keyval, NULL);
    PMPI_Comm_set_attr(MPI_COMM_SELF, keyval, NULL);
    PMPI_Comm_free_keyval(&keyval);
}
