#include "transport/shm/segment.h"

#include "base/transfer_options.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_REGION_BYTES = 2 * MIB,
    MAX_CELL_SPACE = 1 * MIB,
    MIN_CELL_SPACE = 1 * KIB,
    MIN_SLOTS = 8,
    CELL_SPACE_PER_SLOT = 1 * KIB,
    /* A ring holds at least this many cells, so that both ends can copy at once. */
    MIN_CELLS_IN_RING = 4,
    MIN_SHUTTLE_BYTES = 2 * KIB,
    /* Keeps the prefetcher of one shuttle's reader out of the next. */
    SHUTTLE_BYTES_PER_GAP_BYTE = 16,
};

static size_t ring_bytes(const segment *s)
{
    return sizeof(receipt) + s->slot_count * sizeof(slot) + SHUTTLES_PER_RING * s->shuttle_spacing +
           s->cell_space;
}

/* Takes the largest rings that fit. */
static bool choose_sizes(segment *s, int64_t limit_bytes)
{
    int64_t budget = min64(MAX_REGION_BYTES, limit_bytes / s->ranks);
    s->pool_bytes = s->ranks > 2 ? POOL_CELLS * POOL_CELL_BYTES : 0;
    for (int64_t space = MAX_CELL_SPACE; space >= MIN_CELL_SPACE; space /= 2) {
        s->cell_space = (size_t)space;
        size_t cell = s->largest_cell = (size_t)min64(MAX_CELL_BYTES, space / MIN_CELLS_IN_RING);
        s->shuttle_spacing =
            cell < MIN_SHUTTLE_BYTES ? 0 : cell + cell / SHUTTLE_BYTES_PER_GAP_BYTE;
        s->slot_count = (size_t)min64(MAX_SLOTS, max64(MIN_SLOTS, space / CELL_SPACE_PER_SLOT));
        size_t used = sizeof(region_head) + s->pool_bytes + (size_t)(s->ranks - 1) * ring_bytes(s);
        s->region_bytes = (size_t)round_up((int64_t)used, sysconf(_SC_PAGESIZE));
        if ((int64_t)s->region_bytes <= budget)
            return true;
    }
    return false;
}

static int reserve_and_map(segment *s, int file, int rank)
{
    size_t bytes = (size_t)s->ranks * s->region_bytes;
    if (ftruncate(file, (off_t)bytes))
        return errno;
    int error;
    do {
        error = posix_fallocate(file, rank * (off_t)s->region_bytes, (off_t)s->region_bytes);
    } while (error == EINTR);
    if (error)
        return error;
    void *base = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (base == MAP_FAILED)
        return errno;
    s->base = base;
    return 0;
}

bool segment_attach(segment *s, const char *name, int ranks, int rank, int64_t limit_bytes,
                    failure *why)
{
    *s = (segment){.ranks = ranks};
    if (!choose_sizes(s, limit_bytes))
        return fail(why, "%d ranks need more than TUTTI_SHM_LIMIT, or %d MiB each, allows", ranks,
                    MAX_REGION_BYTES / MIB);
    int file = shm_open(name, O_RDWR | O_CREAT, S_IRUSR | S_IWUSR);
    if (file < 0)
        return fail(why, "cannot create a file in /dev/shm: %s", strerror(errno));
    int error = reserve_and_map(s, file, rank);
    close(file);
    if (error)
        return fail(why, "cannot reserve %zu KiB a rank in /dev/shm: %s", s->region_bytes / KIB,
                    strerror(error));
    return true;
}

void segment_detach(segment *s)
{
    if (s->base)
        munmap(s->base, (size_t)s->ranks * s->region_bytes);
    *s = (segment){0};
}

ring_parts segment_ring(const segment *s, int from, int to)
{
    size_t index = (size_t)(to < from ? to : to - 1);
    char *start = region_pool(segment_region(s, from)) + s->pool_bytes + index * ring_bytes(s);
    slot *slots = (slot *)(start + sizeof(receipt));
    char *shuttles = (char *)(slots + s->slot_count);
    return (ring_parts){(receipt *)start, slots, shuttles,
                        shuttles + SHUTTLES_PER_RING * s->shuttle_spacing};
}

void segment_touch(const segment *s, int from, int to)
{
#ifdef MADV_POPULATE_WRITE
    char *start = (char *)segment_ring(s, from, to).read;
    size_t into_page = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);
    /* Older kernels refuse, and the faults then come later. */
    madvise(start - into_page, ring_bytes(s) + into_page, MADV_POPULATE_WRITE);
#else
    (void)s, (void)from, (void)to;
#endif
}
