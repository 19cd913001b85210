/* A page of /dev/shm is taken when it is first touched, and where none is left that is a SIGBUS. */
#pragma once

#include <stdint.h>

/* The bytes that are free in this node's /dev/shm; INT64_MAX where it has no known limit. */
int64_t shm_room(void);
