/* The drop-in brings its own MPI along, so the program's may be either the one that our calls reach
 * or another beside it. Every loaded MPI library is therefore looked at. */
#include "mpi/entry/abi.h"

#include "base/log.h"

#include <dlfcn.h>
#include <link.h>
#include <mpi.h>
#include <string.h>
#include <unistd.h>

#define OPEN_MPI_ABI "Open MPI"
#define MPICH_ABI "MPICH"
#define STANDARD_ABI "the MPI standard's ABI"

#if defined(MPI_ABI_VERSION)
#define OWN_ABI STANDARD_ABI
#elif defined(OPEN_MPI)
#define OWN_ABI OPEN_MPI_ABI
#else
#define OWN_ABI MPICH_ABI
#endif

enum { MAX_LIBRARIES = 16 };

typedef struct {
    const char *paths[MAX_LIBRARIES];
    int count;
} library_list;

static int note_mpi_library(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    library_list *list = context;
    const char *name = basename(object->dlpi_name);
    if (!strncmp(name, "libmpi", strlen("libmpi")))
        list->paths[list->count++] = object->dlpi_name;
    return list->count == MAX_LIBRARIES;
}

/* NULL where the library is no MPI. */
static const char *abi_of(const char *path)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return NULL;
    const char *abi = NULL;
    if (dlsym(library, "ompi_mpi_comm_world"))
        abi = OPEN_MPI_ABI;
    else if (dlsym(library, "PMPI_Init"))
        abi = strstr(path, "libmpi_abi") ? STANDARD_ABI : MPICH_ABI;
    dlclose(library);
    return abi;
}

void require_own_abi(void)
{
    library_list list = {0};
    dl_iterate_phdr(note_mpi_library, &list);
    for (int i = 0; i < list.count; i++) {
        const char *abi = abi_of(list.paths[i]);
        if (abi && strcmp(abi, OWN_ABI) != 0) {
            log_error("this libtutti-mpi.so was built for " OWN_ABI
                      ", but the program uses %s (%s). "
                      "Build Tutti for it with -DMPI_C_COMPILER=its mpicc, or do not preload it",
                      abi, list.paths[i]);
            _exit(EXIT_BAD_INPUT);
        }
    }
}
