#pragma once

#define STARTED_TOO_LATE                                                                           \
    "a collective request was started after MPI_Finalize had stopped the engine"

/* Collective over MPI_COMM_WORLD, once the host is initialised; a second call does nothing. The
 * engine stops by itself inside MPI_Finalize, and first calls `on_stop` unless that is NULL. */
void engine_start(void (*on_stop)(void));
