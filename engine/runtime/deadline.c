#include "runtime/deadline.h"

#include "runtime/settle.h"

#include <errno.h>
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum { HANG_UP_SECONDS = 5, LEAVE_SECONDS = 20, ANSWER_LIMIT_MS = 5000, ANSWER_BYTES = 64 };
enum { MOST_DESCRIPTORS = 1 << 14 };

static volatile sig_atomic_t final_status, launcher_socket = -1;
/* The launcher leaks its own connections to us, and a shutdown would end them for it too. */
static bool inherited[MOST_DESCRIPTORS];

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

static bool is_tcp_connection(int fd)
{
    int protocol, listens;
    socklen_t length = sizeof(int);
    return !getsockopt(fd, SOL_SOCKET, SO_PROTOCOL, &protocol, &length) &&
           protocol == IPPROTO_TCP &&
           !getsockopt(fd, SOL_SOCKET, SO_ACCEPTCONN, &listens, &length) && !listens;
}

void deadline_prepare(void)
{
    for (int fd = 0; fd < MOST_DESCRIPTORS; fd++)
        inherited[fd] = is_tcp_connection(fd);
}

/* The hang is a rank that waits for a TCP peer, which has gone on to the launcher's barrier and
 * reads no more. When the connection ends, so does the wait. */
static void hang_up(int signal_number)
{
    int saved = errno; // NOLINT(bugprone-signal-handler): POSIX asks handlers to keep it
    for (int fd = 0; fd < MOST_DESCRIPTORS; fd++) {
        if (!inherited[fd] && is_tcp_connection(fd))
            shutdown(fd, SHUT_RDWR);
    }
    signal(signal_number, leave_now);
    alarm(LEAVE_SECONDS - HANG_UP_SECONDS);
    errno = saved;
}

/* The world's attributes are deleted once the engine has stopped, and no more data moves. */
static int start_countdown(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    signal(SIGALRM, hang_up);
    alarm(HANG_UP_SECONDS);
    return MPI_SUCCESS;
}

void finalize_in_time(int status)
{
    const char *descriptor = getenv("PMI_FD");
    if (descriptor)
        launcher_socket = (int)strtol(descriptor, NULL, 10);
    /* Without that variable, any TCP connection may be the launcher's. */
    if (descriptor && HOST_HANGS_OVER_TCP) {
        int key;
        PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, start_countdown, &key, NULL);
        PMPI_Comm_set_attr(MPI_COMM_WORLD, key, NULL);
        PMPI_Comm_free_keyval(&key);
    }
    final_status = status;
    signal(SIGALRM, leave_now);
    alarm(LEAVE_SECONDS);
    MPI_Finalize();
    alarm(0);
}
