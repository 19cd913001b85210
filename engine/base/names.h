/* Names as people write them: "Reduce Scatter" and "reduce-scatter" are both reduce_scatter. Lists
 * of names end with NULL. */
#pragma once

#include "base/status.h"

#include <stddef.h>

/* For messages that repeat what the user wrote, however long that is. */
#define QUOTED "'%.100s'"

/* Equal but for letter case, spaces, hyphens and underscores. */
bool same_name(const char *a, const char *b);

/* The index, or -1. */
int name_find(const char *const *names, const char *text);

/* The most alike, or NULL where none comes close. */
const char *name_nearest(const char *const *names, const char *text);

/* Fails with "unknown WHAT 'text'", the nearest name and the valid ones. */
bool name_parse(const char *what, const char *const *names, const char *text, int *index,
                failure *why);

/* "MPICH Version:\t4.0.2" gives "MPICH 4.0.2", and "Open MPI v5.0.3, ..." gives "Open MPI 5.0.3".
 * Interned; NULL for blank text. */
const char *product_name(const char *text);

/* Checks a file's format, such as "tutti-table/1". `found` may be NULL. */
bool format_check(const char *found, const char *expected, failure *why);

/* No-break spaces count as spaces: they come with text pasted from a web page. */
const char *skip_spaces(const char *text);
/* The caller frees it. */
char *copy_trimmed(const char *text, size_t length);

/* Text cut at each of the `separators`, with the pieces trimmed. Empty text has no pieces. */
typedef struct {
    char **at;
    int count;
} pieces;

pieces pieces_of(const char *text, const char *separators);
void pieces_release(pieces *p);

/* Appends to `*list`, which starts as NULL and which the caller frees. */
void list_append(char **list, const char *separator, const char *item);
