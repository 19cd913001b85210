#include "base/intern.h"

#include "base/log.h"
#include "base/memory.h"

#include <pthread.h>
#include <search.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *texts;

static int compare(const void *a, const void *b)
{
    return strcmp(a, b);
}

const char *intern(const char *text)
{
    if (!text)
        return NULL;
    pthread_mutex_lock(&lock);
    const char **slot = tfind(text, &texts, compare);
    if (!slot)
        slot = tsearch(copy_text(text), &texts, compare);
    if (!slot)
        fatal("out of memory");
    const char *kept = *slot;
    pthread_mutex_unlock(&lock);
    return kept;
}

const char *intern_and_free(char *text)
{
    const char *kept = intern(text);
    free(text);
    return kept;
}
