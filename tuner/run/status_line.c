#include "run/status_line.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { LINES_IN_A_LOG = 20, ANCESTORS_LOOKED_AT = 4, STAT_BYTES = 4096, TERMINAL_COLUMNS = 79 };

static const double TERMINAL_PAUSE = 0.2, LEAST_LOG_PAUSE = 2, LONGEST_LOG_PAUSE = 60;

static bool writes_to_terminal(long process)
{
    char link[64], target[64] = "";
    snprintf(link, sizeof link, "/proc/%ld/fd/2", process);
    return readlink(link, target, sizeof target - 1) > 0 &&
           (strstr(target, "/dev/pts/") == target || strstr(target, "/dev/tty") == target);
}

/* A rank's standard error is a pipe to its launcher, so what counts is the launcher's own. */
static bool launcher_has_terminal(void)
{
    static const char *const launchers[] = {"(mpiexec", "(mpirun", "(prterun", "(orterun"};
    long process = getppid();
    for (int i = 0; i < ANCESTORS_LOOKED_AT && process > 1; i++) {
        char path[64];
        snprintf(path, sizeof path, "/proc/%ld/stat", process);
        size_t length;
        failure ignored;
        char *stat = file_read(path, STAT_BYTES, &length, &ignored);
        bool is_launcher = false;
        for (int k = 0; stat && k < COUNT_OF(launchers); k++)
            is_launcher |= strstr(stat, launchers[k]) != NULL;
        const char *name_end = stat ? strrchr(stat, ')') : NULL;
        long parent = name_end ? strtol(name_end + strlen(") S "), NULL, 10) : 0;
        free(stat);
        if (is_launcher)
            return writes_to_terminal(process);
        process = parent;
    }
    return false;
}

status_line status_line_start(double budget)
{
    const char *terminal = getenv("TERM");
    bool capable = terminal && strcmp(terminal, "dumb") != 0;
    return (status_line){capable && (isatty(STDERR_FILENO) || launcher_has_terminal()),
                         .budget = budget};
}

static char *describe_activity(const tuning *t, const step *next)
{
    static const char *const activities[STEP_PURPOSE_COUNT] = {[STEP_CROSSOVER] = "crossovers",
                                                               [STEP_CHECK] = "checking",
                                                               [STEP_CONFIRM] = "confirming",
                                                               [STEP_HOLD_OUT] = "confirming",
                                                               [STEP_WARM_CHECK] = "confirming"};
    if (next->purpose != STEP_SEARCH)
        return copy_text(activities[next->purpose]);
    int pass = curve_site(&t->curves[next->curve], next->bytes)->passes, done = 0, all = 0;
    for (const curve *c = t->curves; c < t->curves + t->curve_count; c++)
        for (int i = 0; curve_is_open(c) && i < c->site_count; i++) {
            all += c->sites[i].on_grid;
            done += c->sites[i].passes > pass;
        }
    return format_text("pass %d, point %d of %d", pass + 1, done + 1, all);
}

void status_line_show(status_line *p, const tuning *t, const step *next)
{
    if (t->spent < p->next_at)
        return;
    double log_pause = fmin(fmax(p->budget / LINES_IN_A_LOG, LEAST_LOG_PAUSE), LONGEST_LOG_PAUSE);
    p->next_at = t->spent + (p->on_terminal ? TERMINAL_PAUSE : log_pause);
    char *activity = describe_activity(t, next);
    char *line =
        format_text("at most %s left; %s: %s",
                    duration_format(llround(ceil(p->budget - t->spent)) * NS_PER_SECOND).text,
                    activity, curve_name(&t->curves[next->curve], next->bytes));
    if (p->on_terminal)
        fprintf(stderr, "\r%.*s\033[K", TERMINAL_COLUMNS, line);
    else
        fprintf(stderr, "tutti: %s\n", line);
    p->line_is_open = p->on_terminal;
    free(line);
    free(activity);
}

void status_line_clear(status_line *p)
{
    if (p->line_is_open)
        fputs("\r\033[K", stderr);
    p->line_is_open = false;
}
