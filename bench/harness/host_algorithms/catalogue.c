#include "harness/host_algorithms/catalogue.h"

#include "base/memory.h"
#include "base/names.h"
#include "base/units.h"
#include "table/host_settings.h"

#include <limits.h>
#include <string.h>

static const char UNTESTED[] = "Tutti does not know which calls it gets right";

/* Intel MPI only numbers its algorithms. These are those of 2021.17, tested as entries.c says. */
static const int INTEL_ALGORITHMS[COLLECTIVE_COUNT] = {
    [ALLGATHER] = 6, [ALLGATHERV] = 5, [ALLREDUCE] = 32,     [ALLTOALL] = 13,
    [ALLTOALLV] = 9, [ALLTOALLW] = 6,  [BARRIER] = 11,       [BCAST] = 22,
    [EXSCAN] = 3,    [GATHER] = 5,     [GATHERV] = 4,        [REDUCE] = 19,
    [SCAN] = 3,      [SCATTER] = 5,    [REDUCE_SCATTER] = 6, [REDUCE_SCATTER_BLOCK] = 4,
    [SCATTERV] = 4};

static const struct {
    collective_id collective;
    int id;
    const char *flaw;
} INTEL_FLAWS[] = {
    {ALLGATHERV, 4, "it is wrong where ranks describe their data with different datatypes"},
    {GATHERV, 3, "it is wrong on some derived datatypes"},
    {REDUCE, 7, "it hangs on some calls"},
    {REDUCE_SCATTER, 2, "it fails on some calls in place"},
    {REDUCE_SCATTER_BLOCK, 2, "it is wrong on some calls in place"},
};

static host_entry intel_entry(host_entry e)
{
    int64_t id;
    failure no_number;
    if (!integer_parse(e.name, 1, INT_MAX, &id, &no_number))
        return e;
    e.id = (int)id;
    e.flaw = id <= INTEL_ALGORITHMS[e.collective] ? NULL : UNTESTED;
    for (int i = 0; i < COUNT_OF(INTEL_FLAWS); i++)
        if (INTEL_FLAWS[i].collective == e.collective && INTEL_FLAWS[i].id == id)
            e.flaw = INTEL_FLAWS[i].flaw;
    return e;
}

host_entry catalogue_entry(vendor_id vendor, collective_id collective, const char *name)
{
    host_entry unknown = {vendor, collective, name, .flaw = UNTESTED};
    if (vendor == VENDOR_INTEL)
        return intel_entry(unknown);
    if (vendor == VENDOR_MPICH && !strcmp(name, "nb"))
        unknown.flaw = "it only hands the call to the non-blocking form";
    const host_entry *e;
    for (int i = 0; (e = catalogue_at(i)); i++)
        if (e->vendor == vendor && e->collective == collective && same_name(e->name, name))
            return *e;
    return unknown;
}

static bool set_parameter(host_choice *c, char *setting, failure *why)
{
    const host_parameter *parameters = c->entry.parameters;
    const char *names[MAX_HOST_PARAMETERS + 1] = {0};
    for (int i = 0; i < MAX_HOST_PARAMETERS; i++)
        names[i] = parameters[i].name;
    char *value = strchr(setting, '=');
    *value++ = '\0';
    int index;
    int64_t number;
    if (!names[0])
        return fail(why, "it takes no parameters, so not " QUOTED, setting);
    if (!name_parse("parameter", names, setting, &index, why))
        return false;
    if (!integer_parse(value, parameters[index].least, INT_MAX, &number, why))
        return fail_within(why, "%s: ", names[index]);
    c->values[index] = (int)number;
    return true;
}

bool host_choice_parse(vendor_id vendor, collective_id collective, const char *settings,
                       host_choice *out, failure *why)
{
    out->entry = catalogue_entry(vendor, collective, host_settings_algorithm(settings));
    for (int i = 0; i < MAX_HOST_PARAMETERS; i++)
        out->values[i] = out->entry.parameters[i].default_value;
    pieces all = pieces_of(settings, ",");
    bool parsed = true;
    for (int i = 1; parsed && i < all.count; i++)
        parsed = set_parameter(out, all.at[i], why);
    pieces_release(&all);
    return parsed || fail_within(why, "%s's %s: ", vendor_titles[vendor], out->entry.name);
}

const char *host_choice_flaw(const mpi_product *mpi, const host_choice *c)
{
    if (c->entry.flaw)
        return c->entry.flaw;
    if (mpi->vendor == VENDOR_OPEN_MPI && c->entry.needs & NEEDS_COMMUTATIVE_OP)
        return "it is wrong on an operator that does not commute, for which Open MPI's file "
               "cannot test";
    for (int i = 0; i < MAX_HOST_PARAMETERS; i++) {
        const host_parameter *p = &c->entry.parameters[i];
        if (c->values[i] == p->default_value)
            continue;
        if (p->flaw)
            return p->flaw;
        if (!strcmp(p->name, "max_requests") && !product_is_at_least(mpi, 5, 0, 7))
            return "the file takes max_requests only from Open MPI 5.0.7 on";
    }
    return NULL;
}

bool needs_allow_ranks(unsigned needs, int64_t ranks)
{
    return !(needs & NEEDS_POWER_OF_TWO && ranks & (ranks - 1)) &&
           !(needs & NEEDS_EVEN_RANKS && ranks % 2) && !(needs & NEEDS_TWO_RANKS && ranks != 2);
}

/* Open MPI takes the size of the gathers and of scatter from arguments that some ranks need not
 * set, so ranks could choose apart; for the scans it ignores the count. MPICH has no size for the
 * scans, and leaves the datatype out of those of gather and scatter. */
size_choice catalogue_size_choice(vendor_id vendor, collective_id collective)
{
    if (!collective_has_bytes(collective))
        return SIZES_NOT_AT_ALL;
    if (vendor == VENDOR_INTEL)
        return SIZES_ALL_OR_NONE;
    bool in_neither =
        collective == GATHER || collective == SCATTER || collective == SCAN || collective == EXSCAN;
    bool gathers = collective == ALLGATHER || collective == ALLGATHERV;
    return in_neither || (gathers && vendor == VENDOR_OPEN_MPI) ? SIZES_NOT_AT_ALL : SIZES_FREELY;
}
