#include "transport/driver.h"

#include "base/intern.h"
#include "base/log.h"
#include "base/memory.h"

#include <glob.h>
#include <stdarg.h>
#include <stdio.h>

const char *lane_name(const port *p, int number)
{
    return number ? intern_and_free(format_text("%s@%d", p->name, number)) : p->name;
}

void port_fail(port *p, int path, int peer, const char *format, ...)
{
    char cause[FAILURE_TEXT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it has just been started
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (!p->probing)
        fatal("lane %s to peer rank %d is dead, as seen from rank %d: %s", lane_name(p, path), peer,
              p->transport->rank, cause);
    if (!p->failed)
        failure_set(&p->why, "it does not reach rank %d: %s", peer, cause);
    p->failed = true;
}

bool node_has_rdma(void)
{
    glob_t found;
    bool any = glob("/sys/class/{infiniband,cxi}/*", GLOB_NOSORT | GLOB_BRACE, NULL, &found) !=
               GLOB_NOMATCH;
    globfree(&found);
    return any;
}
