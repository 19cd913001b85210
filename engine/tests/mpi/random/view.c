#include "view.h"

#include "../check.h"
#include "base/memory.h"

#include <string.h>

enum { GUARD_BYTES = 64, MAX_KEPT_TYPES = 16 };

static struct {
    view_kind kind;
    MPI_Datatype item, type;
} kept[MAX_KEPT_TYPES];
static int kept_count;
static bool keeps_types;

int64_t view_offset(const view *v, int64_t item)
{
    int64_t place = v->kind == VIEW_SPREAD      ? 2 * item
                    : v->kind == VIEW_BACKWARDS ? v->items - 1 - item
                    : v->kind == VIEW_SWAPPED   ? item ^ 1
                                                : item;
    return GUARD_BYTES + place * v->item_bytes;
}

static MPI_Datatype derive_type(view *v, MPI_Datatype item)
{
    MPI_Datatype type;
    MPI_Aint displacement = GUARD_BYTES;
    if (v->kind == VIEW_SPREAD || v->kind == VIEW_BACKWARDS) {
        MPI_Type_create_resized(item, 0, v->extent, &type);
    } else if (v->kind == VIEW_PAIRS) {
        MPI_Type_contiguous(2, item, &type);
    } else if (v->kind == VIEW_SWAPPED) {
        MPI_Type_create_indexed_block(2, 1, (int[]){1, 0}, item, &type);
    } else {
        if (v->kind == VIEW_ABSOLUTE)
            MPI_Get_address(v->base, &displacement);
        v->base = v->kind == VIEW_ABSOLUTE ? MPI_BOTTOM : v->memory;
        MPI_Type_create_hindexed_block(1, 1, &displacement, item, &type);
    }
    MPI_Type_commit(&type);
    return type;
}

static MPI_Datatype kept_type(view *v, MPI_Datatype item)
{
    for (int i = 0; i < kept_count; i++) {
        if (kept[i].kind == v->kind && kept[i].item == item)
            return kept[i].type;
    }
    CHECK(kept_count < MAX_KEPT_TYPES);
    kept[kept_count].kind = v->kind;
    kept[kept_count].item = item;
    return kept[kept_count++].type = derive_type(v, item);
}

void views_keep_types(void)
{
    keeps_types = true;
}

void views_stop(void)
{
    while (kept_count)
        MPI_Type_free(&kept[--kept_count].type);
}

view view_create(view_kind kind, MPI_Datatype item, int64_t item_bytes, int64_t items)
{
    view v = {.kind = kind, .items = items, .item_bytes = item_bytes};
    v.items_per_element = kind >= VIEW_PAIRS ? 2 : 1;
    v.extent = v.items_per_element * item_bytes *
               (kind == VIEW_SPREAD      ? 2
                : kind == VIEW_BACKWARDS ? -1
                                         : 1);
    v.memory_bytes = 2L * GUARD_BYTES + items * item_bytes * (kind == VIEW_SPREAD ? 2 : 1);
    v.memory = allocate_buffer((size_t)v.memory_bytes);
    v.expected = allocate_buffer((size_t)v.memory_bytes);
    v.base = v.memory + (kind == VIEW_BACKWARDS ? view_offset(&v, 0) : GUARD_BYTES);
    bool keeps =
        keeps_types && (kind == VIEW_SPREAD || kind == VIEW_BACKWARDS || kind == VIEW_SWAPPED);
    v.owns_type = kind != VIEW_PLAIN && !keeps;
    v.type = v.owns_type ? derive_type(&v, item) : keeps ? kept_type(&v, item) : item;
    return v;
}

void view_free_type(view *v)
{
    if (v->owns_type && v->type != MPI_DATATYPE_NULL)
        MPI_Type_free(&v->type);
}

void view_destroy(view *v)
{
    view_free_type(v);
    free(v->memory);
    free(v->expected);
}

void view_reset(const view *v)
{
    memset(v->memory, GUARD, (size_t)v->memory_bytes);
    memset(v->expected, GUARD, (size_t)v->memory_bytes);
}

void view_write(const view *v, char *image, int64_t first, int64_t count, const char *items)
{
    int64_t run = v->kind == VIEW_PLAIN ? count : 1;
    for (int64_t i = 0; i < count; i += run)
        memcpy(image + view_offset(v, first + i), items + i * v->item_bytes,
               (size_t)(run * v->item_bytes));
}
