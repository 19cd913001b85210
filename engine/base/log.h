/* Messages to standard error, one write each so that ranks do not interleave within a line. */
#pragma once

#include "base/status.h"

typedef enum { LOG_ERROR, LOG_WARN, LOG_INFO, LOG_DEBUG, LOG_LEVEL_COUNT } log_level;

extern const char *const log_level_names[LOG_LEVEL_COUNT + 1];

void log_set_level(log_level level);
void log_at(log_level level, const char *format, ...) PRINTF_LIKE(2, 3);

#define log_error(...) log_at(LOG_ERROR, __VA_ARGS__)
#define log_warn(...) log_at(LOG_WARN, __VA_ARGS__)
#define log_info(...) log_at(LOG_INFO, __VA_ARGS__)
#define log_debug(...) log_at(LOG_DEBUG, __VA_ARGS__)

/* Logs an error that cannot be undone and ends the process, from any thread and without calling
 * MPI; the launcher then ends the job. */
_Noreturn void fatal(const char *format, ...) PRINTF_LIKE(1, 2);

/* From then on `fatal` ends the process by SIGTERM, which every launcher answers on all nodes. */
void fatal_spans_nodes(bool spans);
