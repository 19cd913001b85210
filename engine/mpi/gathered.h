/* A reduction that the runtime cannot take but that must be reproducible. The host gathers every
 * rank's input, and each rank then combines what it needs in the canonical tree. */
#pragma once

#include "mpi/translate.h"

typedef struct gathered gathered;

/* Collective for the persistent form. The buffers are packed. */
gathered *gathered_create(const translation *tr, const team *t, const void *send, void *recv,
                          const reducer *reduce);
void gathered_start(gathered *g);

/* Once either has seen the end, the result is in place and neither is called again for that run. */
bool gathered_test(gathered *g);
void gathered_wait(gathered *g);

void gathered_destroy(gathered *g);
