#pragma once

#include "report/views.h"

/* The HTML page, with the album's pictures inside it. `trouble` says why there are none, or is
 * NULL. */
void page_write(FILE *out, const cast *files, const album *a, const char *trouble);
