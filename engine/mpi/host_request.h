/* A call of the C API as a persistent request of the host. */
#pragma once

#include "mpi/arguments.h"

enum { MAX_OWNED_LISTS = 5, SIDES = 2 };

typedef struct {
    MPI_Request handle, comm_keeper;
    void *lists[MAX_OWNED_LISTS]; /* made for the host, which may read them at every start */
    int list_count;
    MPI_Datatype keepers[SIDES]; /* made from the call's datatypes, which the program may free */
    int keeper_count;
} host_request;

/* `r` is zeroed. Both return the host's error code; after a failure there is nothing to free. */
int host_request_create(host_request *r, const arguments *a);
int host_request_free(host_request *r);
