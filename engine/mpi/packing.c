#include "mpi/packing.h"

#include "mpi/host.h"

#include <limits.h>
#include <string.h>

typedef enum { PACK, UNPACK } direction;

/* For what MPI_Pack refuses: an element past 2 GiB, and in MPICH the address MPI_BOTTOM. */
static void convert_by_message(direction way, const datatype *type, int count, void *array,
                               void *packed)
{
    MPI_Datatype bytes = host_bytes_type(count * type->size);
    if (way == PACK)
        host_copy(array, count, type->handle, packed, 1, bytes);
    else
        host_copy(packed, 1, bytes, array, count, type->handle);
    PMPI_Type_free(&bytes);
}

static void convert_part(direction way, const datatype *type, int count, void *array, void *packed)
{
    if (type->size > INT_MAX || array == MPI_BOTTOM) {
        convert_by_message(way, type, count, array, packed);
        return;
    }
    int position = 0, bytes = count * (int)type->size;
    host_must(way == PACK
                  ? PMPI_Pack(array, count, type->handle, packed, bytes, &position, host_self)
                  : PMPI_Unpack(packed, bytes, &position, array, count, type->handle, host_self),
              "pack or unpack a datatype");
}

static void convert(direction way, const datatype *type, int64_t count, void *array, char *packed)
{
    if (!count || !type->size)
        return;
    if (type->dense) {
        char *data = address_plus(array, type->true_lb);
        memcpy(way == PACK ? packed : data, way == PACK ? data : packed,
               (size_t)(count * type->size));
        return;
    }
    int64_t per_part = max64(INT_MAX / type->size, 1);
    for (int64_t done = 0; done < count; done += per_part)
        convert_part(way, type, (int)min64(per_part, count - done),
                     address_plus(array, done * type->extent), packed + done * type->size);
}

void pack(const datatype *type, int64_t count, const void *array, void *packed)
{
    convert(PACK, type, count, (void *)array, packed);
}

void unpack(const datatype *type, int64_t count, const void *packed, void *array)
{
    convert(UNPACK, type, count, array, (void *)packed);
}
