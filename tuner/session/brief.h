/* What a run of `tutti tune` is asked to do, read by rank 0 and known to all. */
#pragma once

#include "tuning/tuning.h"

#define TABLE_FILE "table.yaml"

typedef struct {
    campaign campaign;
    const char *folder;
    const layout *allocation; /* NULL in a dry run with a single rank */
    table_file old;           /* the file to revalidate; its other documents are kept */
    int old_document;
    tuning tuning;
} brief;

/* Of a file in the folder. Interned. */
const char *brief_path(const brief *b, const char *name);

/* Collective. Reads the campaign's file, where there is one. */
bool brief_read_campaign(brief *b, const char *path, failure *why);

/* Collective. Reads the profile, or the table to revalidate if that is not NULL, and lays out the
 * tuning for this job. */
bool brief_lay_out(brief *b, const char *revalidate, bool dry_run, failure *why);

void brief_release(brief *b);
