#include "harness/pages.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"

#include <sys/mman.h>

enum { MALLOC_HEADER_BYTES = 16, MOST_SPACER_PAGES = 32 };

static void touch_out_of_order(char *memory, size_t pages)
{
    const size_t stride = 2654435761U; /* a prime above any count of pages, so all are reached */
    for (size_t i = 0; i < pages; i++)
        memory[i * stride % pages * PAGE_BYTES] = 1;
}

/* Both buffers start where a fresh malloc of a large block does, just past a page boundary. Left to
 * a used heap, their distance would differ by launch, and some distances slow memcpy tenfold. */
void pages_reserve(buffer_pages *p, size_t bytes, uint64_t random)
{
    if (bytes <= p->bytes)
        return;
    size_t each = (size_t)round_up((int64_t)bytes, PAGE_BYTES) + PAGE_BYTES;
    /* The kernel hands out the pages that were freed last, so the old ones are held meanwhile, and
     * a spacer shifts which go where. */
    size_t spacer = random % MOST_SPACER_PAGES * PAGE_BYTES;
    size_t total = spacer + 2 * each;
    char *fresh = mmap(NULL, total, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | (p->scattered ? 0 : MAP_POPULATE), -1, 0);
    if (fresh == MAP_FAILED)
        fatal("out of memory for %zu bytes of buffers", total);
    if (p->scattered)
        touch_out_of_order(fresh, total / PAGE_BYTES);
    pages_release(p);
    char *send = fresh + spacer + MALLOC_HEADER_BYTES;
    *p = (buffer_pages){p->scattered, fresh, send, send + each, total, bytes};
}

void pages_release(buffer_pages *p)
{
    if (p->memory)
        munmap(p->memory, p->mapped_bytes);
    *p = (buffer_pages){.scattered = p->scattered};
}
