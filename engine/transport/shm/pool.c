/* The pool lets one copy of a publication serve all its readers. It is a cache of the pieces that
 * this rank sent last: a sender that finds no free cell uses its ring instead of waiting, so a slow
 * reader can never block the others.
 *
 * 1. The sender counts, privately, the frames that refer to a cell.
 * 2. Each reader adds one to the cell's shared counter when it is done with it.
 * 3. The cell is free while the two are equal. */
#include "transport/shm/internal.h"

static int find(const shm_endpoint *e, const shm_transfer *t)
{
    for (int age = 0; age < POOL_CELLS; age++) {
        int cell = (e->newest_pool_cell + POOL_CELLS - age) % POOL_CELLS;
        if (e->pool[cell].publication == t->publication && e->pool[cell].offset == t->moved)
            return cell;
    }
    return -1;
}

static int refill_oldest(shm_endpoint *e, const shm_transfer *t, size_t length)
{
    int cell = (e->newest_pool_cell + 1) % POOL_CELLS;
    if (atomic_load_explicit(&e->region->pool_releases[cell].value, memory_order_acquire) !=
        e->pool[cell].references)
        return -1;
    t->method->copy_in(region_pool(e->region) + (size_t)cell * POOL_CELL_BYTES,
                       t->source + t->moved, length);
    e->pool[cell].publication = t->publication;
    e->pool[cell].offset = t->moved;
    return e->newest_pool_cell = cell;
}

int pool_reference(shm_endpoint *e, const shm_transfer *t, size_t length)
{
    if (!e->segment.pool_bytes)
        return -1;
    int cell = find(e, t);
    if (cell < 0)
        cell = refill_oldest(e, t, length);
    if (cell >= 0)
        e->pool[cell].references++;
    return cell;
}
