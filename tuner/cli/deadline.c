#include "cli/deadline.h"

#include <mpi.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { FINALIZE_LIMIT_SECONDS = 20, ANSWER_LIMIT_MS = 5000, ANSWER_BYTES = 64 };

static volatile sig_atomic_t final_status, launcher_socket = -1;

/* A PMI launcher kills the job when a rank leaves without this, the last line of that protocol. The
 * answer must be taken, or the launcher fails to write it. */
static void take_leave_of_launcher(void)
{
    static const char farewell[] = "cmd=finalize\n";
    char answer[ANSWER_BYTES];
    struct pollfd line = {.fd = launcher_socket, .events = POLLIN};
    if (write(line.fd, farewell, sizeof farewell - 1) < 0)
        return;
    while (poll(&line, 1, ANSWER_LIMIT_MS) > 0 && read(line.fd, answer, sizeof answer) > 0)
        ;
}

static void leave_now(int signal_number)
{
    (void)signal_number;
    take_leave_of_launcher();
    _exit(final_status);
}

void finalize_in_time(int status)
{
    const char *descriptor = getenv("PMI_FD");
    if (descriptor)
        launcher_socket = (int)strtol(descriptor, NULL, 10);
    final_status = status;
    signal(SIGALRM, leave_now);
    alarm(FINALIZE_LIMIT_SECONDS);
    MPI_Finalize();
    alarm(0);
}
