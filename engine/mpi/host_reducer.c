#include "mpi/host_reducer.h"

#include "base/memory.h"
#include "mpi/host.h"
#include "mpi/packing.h"

#include <stdalign.h>
#include <string.h>

enum { PART_BYTES = 64 * KIB };

static void reduce_local(const host_reduction *r, const void *in, void *inout, int64_t count)
{
    host_must(PMPI_Reduce_local(in, inout, (int)count, r->as_passed, r->op), "apply an operator");
}

/* No type needs more alignment than the greatest power of two in its size. */
static bool is_aligned(const void *address, int64_t size)
{
    return (uintptr_t)address % (uintptr_t)min64(size & -size, alignof(max_align_t)) == 0;
}

static void reduce_where_it_lies(const host_reduction *r, char *target, const char *left,
                                 const char *right, int64_t count, int64_t per_part)
{
    for (int64_t done = 0; done < count; done += per_part) {
        int64_t part = min64(per_part, count - done), offset = done * r->type.size;
        if (target != right)
            memcpy(target + offset, right + offset, (size_t)(part * r->type.size));
        reduce_local(r, left + offset, target + offset, part);
    }
}

/* Room for an array, laid out as the program would have it. An operator may assign whole
 * structures, so the padding around the data is there too. */
static void *allocate_array(const datatype *type, int64_t count, void **array)
{
    int64_t stride = llabs(type->extent), reach = (count - 1) * type->extent;
    int64_t low = (type->true_lb + min64(reach, 0) - stride) & -(int64_t)CACHE_LINE_BYTES;
    int64_t high = type->true_lb + type->true_extent + max64(reach, 0) + stride;
    void *memory = allocate_buffer((size_t)(high - low));
    *array = address_plus(memory, -low);
    return memory;
}

static void reduce_unpacked(const host_reduction *r, char *target, const char *left,
                            const char *right, int64_t count, int64_t per_part)
{
    void *in, *in_memory = allocate_array(&r->type, per_part, &in);
    void *inout, *inout_memory = allocate_array(&r->type, per_part, &inout);
    for (int64_t done = 0; done < count; done += per_part) {
        int64_t part = min64(per_part, count - done), offset = done * r->type.size;
        unpack(&r->type, part, left + offset, in);
        unpack(&r->type, part, right + offset, inout);
        reduce_local(r, in, inout, part);
        pack(&r->type, part, inout, target + offset);
    }
    free(in_memory);
    free(inout_memory);
}

void reduce_by_host(void *target, const void *left, const void *right, size_t bytes,
                    const void *context)
{
    const host_reduction *r = context;
    const datatype *type = &r->type;
    if (!bytes)
        return;
    int64_t count = (int64_t)bytes / type->size;
    int64_t per_part = min64(count, max64(PART_BYTES / max64(type->size, llabs(type->extent)), 1));
    if (type->dense && !type->true_lb && target != left && is_aligned(left, type->size) &&
        is_aligned(target, type->size))
        reduce_where_it_lies(r, target, left, right, count, per_part);
    else
        reduce_unpacked(r, target, left, right, count, per_part);
}
