/* Kinds of machine: what this one is, and which document is meant for it. */
#include "table/settings.h"

#include "base/intern.h"
#include "base/memory.h"
#include "base/names.h"

#include <ctype.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>

enum { MISMATCH = -1 };

static const char *cpuinfo_value(const char *key)
{
    FILE *in = fopen("/proc/cpuinfo", "re");
    if (!in)
        return NULL;
    const char *value = NULL;
    char *line = NULL;
    size_t room = 0;
    /* A blank line ends the first processor's entry; reading all of them is slow. */
    while (!value && getline(&line, &room, in) > 1)
        if (!strncmp(line, key, strlen(key)) && strchr(line, ':'))
            value = product_name(strchr(line, ':') + 1);
    free(line);
    fclose(in);
    return value;
}

static const char *cpu_here(void)
{
    const char *model = cpuinfo_value("model name");
    if (model)
        return model;
    const char *maker = cpuinfo_value("CPU implementer"), *part = cpuinfo_value("CPU part");
    if (maker && part)
        return intern_and_free(format_text("Arm implementer %s part %s", maker, part));
    return cpuinfo_value("cpu");
}

static bool has_rdma_device(void)
{
#ifdef TUTTI_HAVE_VERBS
    glob_t found;
    bool any = glob("/sys/class/infiniband/*", GLOB_NOSORT, NULL, &found) == 0;
    globfree(&found);
    return any;
#else
    return false;
#endif
}

machine_kind machine_kind_here(const char *mpi_library_version)
{
    return (machine_kind){cpu_here(),
                          mpi_library_version ? product_name(mpi_library_version) : NULL,
                          intern(has_rdma_device() ? "tcp+verbs" : "tcp")};
}

/* Whole words, so that "MPICH 4" holds for MPICH 4.0.2 but "EPYC 965" not for an EPYC 9654. */
static bool holds_words(const char *text, const char *words)
{
    for (const char *at = text; *at && (at = strcasestr(at, words)); at++)
        if ((at == text || !isalnum((unsigned char)at[-1])) &&
            !isalnum((unsigned char)at[strlen(words)]))
            return true;
    return false;
}

static bool name_fits(const char *named, const char *here)
{
    return !named || (here && (same_name(named, here) || holds_words(here, named)));
}

static bool lanes_fit(const char *named, const char *here)
{
    pieces kinds = pieces_of(named ? named : "", "+");
    bool fit = true;
    for (int i = 0; i < kinds.count; i++)
        fit &= !strcmp(kinds.at[i], "mpi") || name_fits(kinds.at[i], here);
    pieces_release(&kinds);
    return fit;
}

static int length_of(const char *text)
{
    return text ? (int)strlen(text) : 0;
}

/* The more that a document says of the machine, the better it fits. */
static int fit_of(const machine_kind *named, const machine_kind *here)
{
    if (!name_fits(named->cpu, here->cpu) || !name_fits(named->mpi, here->mpi) ||
        !lanes_fit(named->lanes, here->lanes))
        return MISMATCH;
    return length_of(named->cpu) + length_of(named->mpi) + length_of(named->lanes);
}

const table *table_for_machine(const table_file *file, const machine_kind *here)
{
    const table *best = NULL;
    for (int i = 0, best_fit = MISMATCH; i < file->count; i++) {
        int fit = fit_of(&file->tables[i].machine, here);
        if (fit > best_fit) {
            best = &file->tables[i];
            best_fit = fit;
        }
    }
    return best;
}

static bool same_or_unset(const char *a, const char *b)
{
    return a && b ? same_name(a, b) : a == b;
}

bool machine_kind_equal(const machine_kind *a, const machine_kind *b)
{
    return same_or_unset(a->cpu, b->cpu) && same_or_unset(a->mpi, b->mpi) &&
           same_or_unset(a->lanes, b->lanes);
}

const char *machine_kind_format(const machine_kind *kind)
{
    const char *const parts[] = {kind->cpu, kind->mpi, kind->lanes};
    char *text = NULL;
    for (int i = 0; i < COUNT_OF(parts); i++)
        if (parts[i])
            list_append(&text, ", ", parts[i]);
    return text ? intern_and_free(text) : intern("any machine");
}
