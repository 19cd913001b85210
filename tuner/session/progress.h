/* On a terminal, one line that is rewritten; in a batch log, a plain line now and then. */
#pragma once

#include "tuning/agenda.h"

typedef struct {
    bool on_terminal, line_is_open;
    double budget, next_at;
} progress;

progress progress_start(double budget);
void progress_show(progress *p, const tuning *t, const step *next);
/* Before anything else is written. */
void progress_clear(progress *p);
