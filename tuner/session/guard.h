/* The campaign's clock, its signals, and the watchdog over each turn. */
#pragma once

#include "tuning/tuning.h"

/* Seconds of the budget: those of earlier runs, and this process's age. */
double guard_spent(void);
void guard_add_spent(double seconds);

/* From here SIGTERM and SIGINT only ask for a stop. */
void guard_catch_signals(void);
bool guard_stop_is_asked(void);

/* Rank 0 alone watches: any rank that hangs or dies does so within a turn of rank 0's. The
 * watchdog ends the job. `last_words` is the journal's. */
void guard_start(char *last_words, int64_t limit_ns);
void guard_stop(void);

typedef struct {
    int curve;
    int64_t bytes;
    const char *point; /* for messages; interned */
    const char *spec;  /* interned */
} turn_subject;

/* NULL says that no turn is running. */
void guard_turn(const turn_subject *subject);
