#include "transport/tcp/sockets.h"

#include "base/numbers.h"

#include <errno.h>
#include <ifaddrs.h>
#include <limits.h>
#include <linux/tcp.h>
#include <net/if.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    IPV4_BYTES = 4,
    IPV4_START = DEVICE_ADDRESS_BYTES - IPV4_BYTES,
    /* The driver's own watch gives up long before the kernel would. */
    KEEPALIVE_PROBES = 127,
    /* The kernel takes no more than this ahead of the wire, so that a grant is never far back. */
    UNSENT_BYTES = 512 * KIB,
    BYTES_PER_MEGABIT = 125000,
    LINE_BYTES = 64,
};

static const uint8_t IPV4_PREFIX[IPV4_START] = {[IPV4_START - 2] = 0xff, 0xff};

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} socket_address;

static void read_line(const char *path, char line[LINE_BYTES])
{
    FILE *file = fopen(path, "re");
    if (!file || !fgets(line, LINE_BYTES, file))
        line[0] = '\0';
    if (file)
        fclose(file);
}

/* IPv4 takes the last bytes, after `prefix`. */
static void to_bytes(const struct sockaddr *from, const uint8_t *prefix, uint8_t *bytes)
{
    if (from->sa_family == AF_INET) {
        memcpy(bytes, prefix, IPV4_START);
        memcpy(bytes + IPV4_START, &((const struct sockaddr_in *)from)->sin_addr, IPV4_BYTES);
    } else {
        memcpy(bytes, &((const struct sockaddr_in6 *)from)->sin6_addr, DEVICE_ADDRESS_BYTES);
    }
}

static device_info describe(const struct ifaddrs *interface)
{
    device_info d = {.lag_paths = 1};
    snprintf(d.name, sizeof d.name, "%s", interface->ifa_name);
    /* "eth0:1" is a further address on eth0. */
    snprintf(d.hardware, sizeof d.hardware, "%.*s", (int)strcspn(d.name, ":"), d.name);
    uint8_t ones[IPV4_START], mask[DEVICE_ADDRESS_BYTES];
    memset(ones, UINT8_MAX, sizeof ones);
    to_bytes(interface->ifa_addr, IPV4_PREFIX, d.address);
    to_bytes(interface->ifa_netmask, ones, mask);
    for (int i = 0; i < DEVICE_ADDRESS_BYTES; i++)
        d.subnet_bits += __builtin_popcount(mask[i]);
    char path[PATH_MAX], megabits[LINE_BYTES];
    snprintf(path, sizeof path, "/sys/class/net/%s/speed", d.hardware);
    read_line(path, megabits);
    d.reported_speed = (double)max64(strtol(megabits, NULL, 10), 0) * BYTES_PER_MEGABIT;
    return d;
}

static bool is_usable(const struct ifaddrs *interface, int family)
{
    const struct sockaddr *address = interface->ifa_addr;
    return address && interface->ifa_netmask && address->sa_family == family &&
           (interface->ifa_flags & IFF_RUNNING) &&
           (family == AF_INET ||
            !IN6_IS_ADDR_LINKLOCAL(&((const struct sockaddr_in6 *)address)->sin6_addr));
}

/* An interface has its first IPv4 address, or else its first routable IPv6 one. */
int list_interfaces(const rdma_settings *unused, device_info *devices, int capacity)
{
    (void)unused;
    struct ifaddrs *all;
    if (getifaddrs(&all))
        return 0;
    int count = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (const struct ifaddrs *i = all; i && count < capacity; i = i->ifa_next) {
            int known = 0;
            while (known < count && strcmp(devices[known].name, i->ifa_name) != 0)
                known++;
            if (known == count && is_usable(i, pass ? AF_INET6 : AF_INET))
                devices[count++] = describe(i);
        }
    }
    freeifaddrs(all);
    return count;
}

static socklen_t from_bytes(const uint8_t *ip, uint16_t port_number, socket_address *out)
{
    if (memcmp(ip, IPV4_PREFIX, IPV4_START) == 0) {
        out->v4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = port_number};
        memcpy(&out->v4.sin_addr, ip + IPV4_START, IPV4_BYTES);
        return sizeof out->v4;
    }
    out->v6 = (struct sockaddr_in6){.sin6_family = AF_INET6, .sin6_port = port_number};
    memcpy(&out->v6.sin6_addr, ip, DEVICE_ADDRESS_BYTES);
    return sizeof out->v6;
}

/* Many peers on many lanes pass the usual soft limit of 1024, and the program needs descriptors
 * too: the limit doubles once half is used. `made` is a new descriptor, or -1 with errno. Returns
 * whether to try again. */
static bool keep_descriptors_free(int made)
{
    struct rlimit limit;
    if ((made < 0 && errno != EMFILE) || getrlimit(RLIMIT_NOFILE, &limit) ||
        limit.rlim_cur >= limit.rlim_max || (made >= 0 && (rlim_t)made < limit.rlim_cur / 2))
        return false;
    limit.rlim_cur = limit.rlim_cur < limit.rlim_max / 2 ? 2 * limit.rlim_cur : limit.rlim_max;
    return !setrlimit(RLIMIT_NOFILE, &limit) && made < 0;
}

static void set_option(int descriptor, int level, int name, int value)
{
    setsockopt(descriptor, level, name, &value, sizeof value);
}

/* BBR paces a connection at the rate that it last had, so one that has shared its link stays slow
 * when it is alone. Reno is the one other that Linux lets every process choose. */
static void avoid_bbr(int descriptor)
{
    static const char BBR[] = "bbr", RENO[] = "reno";
    char usual[sizeof BBR] = "";
    getsockopt(descriptor, IPPROTO_TCP, TCP_CONGESTION, usual, &(socklen_t){sizeof usual - 1});
    if (strcmp(usual, BBR) == 0)
        setsockopt(descriptor, IPPROTO_TCP, TCP_CONGESTION, RENO, sizeof RENO - 1);
}

static int give_up(int descriptor)
{
    int error = errno;
    close(descriptor);
    errno = error;
    return -1;
}

/* A listener hands these options on to its connections, even before they are accepted. */
static int bound_socket(const device_info *device, int keepalive_seconds, bool dials)
{
    socket_address own;
    socklen_t length = from_bytes(device->address, 0, &own);
    int s;
    do
        s = socket(own.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    while (keep_descriptors_free(s));
    if (s < 0)
        return -1;
    avoid_bbr(s);
    set_option(s, IPPROTO_TCP, TCP_NODELAY, 1);
    set_option(s, IPPROTO_TCP, TCP_NOTSENT_LOWAT, UNSENT_BYTES);
    set_option(s, IPPROTO_TCP, TCP_KEEPIDLE, keepalive_seconds);
    set_option(s, IPPROTO_TCP, TCP_KEEPINTVL, keepalive_seconds);
    set_option(s, IPPROTO_TCP, TCP_KEEPCNT, KEEPALIVE_PROBES);
    set_option(s, SOL_SOCKET, SO_KEEPALIVE, 1);
    set_option(s, IPPROTO_IP, IP_BIND_ADDRESS_NO_PORT, dials);
    return bind(s, &own.any, length) ? give_up(s) : s;
}

static uint64_t stack_identity(void)
{
    char boot[LINE_BYTES];
    read_line("/proc/sys/kernel/random/boot_id", boot);
    struct stat namespace;
    uint64_t hash = stat("/proc/self/ns/net", &namespace) ? 0 : namespace.st_ino;
    for (const char *c = boot; *c; c++)
        hash = hash_mix(hash, (uint8_t)*c);
    return hash;
}

int socket_listen(const device_info *device, int keepalive_seconds, tcp_address *bound)
{
    int s = bound_socket(device, keepalive_seconds, false);
    if (s < 0)
        return -1;
    socket_address own = {0};
    socklen_t length = sizeof own;
    if (listen(s, INT_MAX) || getsockname(s, &own.any, &length))
        return give_up(s);
    memcpy(bound->ip, device->address, sizeof bound->ip);
    bound->port = own.any.sa_family == AF_INET ? own.v4.sin_port : own.v6.sin6_port;
    bound->stack = stack_identity();
    return s;
}

int socket_dial(const device_info *device, int keepalive_seconds, const tcp_address *to)
{
    int s = bound_socket(device, keepalive_seconds, true);
    socket_address peer;
    socklen_t length = from_bytes(to->ip, to->port, &peer);
    return s >= 0 && connect(s, &peer.any, length) && errno != EINPROGRESS ? give_up(s) : s;
}

int socket_accept(int listener)
{
    int s;
    do
        s = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    while (keep_descriptors_free(s));
    return s;
}

uint32_t socket_segments_in(int descriptor)
{
    struct tcp_info info = {0};
    socklen_t length = sizeof info;
    getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, &info, &length);
    return info.tcpi_segs_in;
}
