/* A team is the engine's record of a communicator. It hangs on the communicator as an attribute and
 * outlives it while operations hold it. A team owns no memory or connection of the transports: it
 * is a name for its messages, so any number of them may live at once. */
#pragma once

#include "base/words.h"

#include <mpi.h>

typedef struct group group;

typedef struct team {
    MPI_Comm comm;
    int size, rank;
    bool inter;
    hint_id hint;            /* the same on all ranks; a duplicate inherits it */
    const char *host_reason; /* set where every call stays with the host */
    /* The runtime's own. */
    group *group; /* NULL until the team is ready */
} team;

/* The communicator's team, made on first sight without communication. NULL where the engine is not
 * running or the handle is not valid. */
team *team_of(MPI_Comm comm);
