/* The rails of a job that names no lanes. They are used only where the host can have nothing but
 * TCP, and only if at least two of them join all nodes. */
#include "base/intern.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/names.h"
#include "base/numbers.h"
#include "lanes/discovery.h"
#include "lanes/pairing.h"
#include "lanes/route.h"

#include <math.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

enum {
    MOST_RAILS = 8,
    SET_BYTES = MOST_RAILS * (DEVICE_NAME_BYTES + sizeof "+tcp/"),
    SLOW_RATIO = 16,     /* a rail this much slower than the fastest is not worth its delays */
    FILES_DIVISOR = 4,   /* of the limit on open files, which sockets may take */
    IPV4_FIRST_BYTE = 12 /* of an address */
};

/* Reduced by minimum. */
typedef struct {
    double rails, lacks_rdma, has_files, address, negated_address;
} node_facts;

static bool is_loopback(const device_info *d)
{
    struct in6_addr address;
    memcpy(&address, d->address, sizeof address);
    return IN6_IS_ADDR_LOOPBACK(&address) ||
           (IN6_IS_ADDR_V4MAPPED(&address) && d->address[IPV4_FIRST_BYTE] == IN_LOOPBACKNET);
}

/* Linux sends for two addresses of one subnet, or of one interface, through a single wire. */
static bool is_a_further_rail(const device_info *d, const device_list *rails)
{
    bool further = !is_loopback(d) && !shares_a_subnet(d, rails);
    for (int i = 0; further && i < rails->count; i++)
        further = strcmp(rails->at[i].hardware, d->hardware) != 0;
    return further;
}

/* Bridges and tunnels report no speed. */
static void list_rails(device_list *rails)
{
    int count = tcp_driver.list(NULL, rails->at, MAX_DEVICES);
    double fastest = 0;
    for (int i = 0; i < count; i++)
        fastest = fmax(fastest, rails->at[i].reported_speed);
    rails->count = 0;
    for (int i = 0; i < count && rails->count < MOST_RAILS; i++) {
        if (rails->at[i].reported_speed * SLOW_RATIO >= fastest &&
            is_a_further_rail(&rails->at[i], rails))
            rails->at[rails->count++] = rails->at[i];
    }
}

/* Collective. Returns why the job stays on the mpi lane, or NULL and rank 0's rails. */
static const char *propose(const network *n, char set[SET_BYTES])
{
    const out_of_band *oob = n->setup.oob;
    device_list *rails = NEW(device_list);
    list_rails(rails);
    uint64_t hash = 0;
    for (int i = 0; i < rails->count; i++) {
        size_t used = strlen(set);
        snprintf(set + used, SET_BYTES - used, "%stcp/%s", i ? "+" : "", rails->at[i].name);
        for (int k = 0; k < DEVICE_ADDRESS_BYTES; k++)
            hash = hash_mix(hash, rails->at[i].address[k]);
    }
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    node_facts all = {rails->count, !node_has_rdma(),
                      files.rlim_max / FILES_DIVISOR >= (rlim_t)rails->count * (rlim_t)oob->size,
                      (uint32_t)hash, -(double)(uint32_t)hash};
    free(rails);
    oob->minimum(oob, (double *)&all, sizeof all / sizeof(double), NULL, NULL);
    if (!all.lacks_rdma)
        return "a node has an RDMA device";
    if (all.rails < 2)
        return "a node has fewer than two rails";
    if (all.address == -all.negated_address)
        return "all nodes have the same addresses";
    if (!all.has_files)
        return "the limit on open files is too low for a socket to every rank";
    oob->broadcast(oob, set, SET_BYTES);
    return NULL;
}

/* Those of the set that are open and fast enough; NULL unless there are two. */
static const char *choose(const network *n, const char *set)
{
    pieces names = pieces_of(set, "+");
    double speeds[MOST_RAILS], fastest = 0;
    for (int i = 0; i < names.count; i++) {
        const lane_device *d = registry_find_device(n, names.at[i]);
        speeds[i] = d->open ? d->single_path : 0;
        fastest = fmax(fastest, speeds[i]);
    }
    char *chosen = NULL;
    for (int i = 0; i < names.count; i++) {
        if (speeds[i] * SLOW_RATIO > fastest)
            list_append(&chosen, "+", names.at[i]);
    }
    pieces_release(&names);
    const char *kept = chosen && strchr(chosen, '+') ? intern(chosen) : NULL;
    free(chosen);
    return kept;
}

void network_add_rails(network *n)
{
    char proposed[SET_BYTES] = "";
    const char *obstacle = propose(n, proposed), *set = NULL;
    if (!obstacle) {
        discovery_open(n, &(const char *){proposed}, 1, OPEN_UNASKED);
        set = choose(n, proposed);
    }
    if (set)
        n->rails = route_of_rails(n, set);
    if (n->transport.rank == 0)
        log_info("long messages take %s%s", set ? set : "the mpi lane: ",
                 set        ? ""
                 : obstacle ? obstacle
                            : "fewer than two rails join all nodes");
}
