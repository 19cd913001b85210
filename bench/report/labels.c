#include "report/labels.h"

#include "base/memory.h"

#include <string.h>

int labels_index(labels *l, const char *text)
{
    for (int i = 0; i < l->count; i++)
        if (strcmp(l->texts[i], text) == 0)
            return i;
    RESERVE(char *, l->texts, l->capacity, l->count + 1);
    l->texts[l->count] = copy_text(text);
    return l->count++;
}

static int natural_order(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

void labels_sort(labels *l)
{
    if (l->count)
        qsort(l->texts, (size_t)l->count, sizeof *l->texts, natural_order);
}

void labels_release(labels *l)
{
    for (int i = 0; i < l->count; i++)
        free(l->texts[i]);
    free(l->texts);
}
