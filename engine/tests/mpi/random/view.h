/* A buffer as one rank describes it to MPI: a row of items under a datatype of its own choosing,
 * with guard bytes around and between them. */
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

enum { GUARD = 0xa5 };

typedef enum {
    VIEW_PLAIN,
    VIEW_SPREAD,    /* a gap after each item */
    VIEW_SHIFTED,   /* dense, but starting past the buffer's address */
    VIEW_BACKWARDS, /* a negative extent */
    VIEW_ABSOLUTE,  /* from MPI_BOTTOM */
    /* An element of these has two items. */
    VIEW_PAIRS,
    VIEW_SWAPPED, /* its size equals its extent, and yet it is out of order */
    VIEW_KINDS
} view_kind;

typedef struct {
    view_kind kind;
    int64_t items, item_bytes, memory_bytes;
    int64_t items_per_element, extent;
    char *memory, *expected; /* `expected` is what `memory` should hold */
    void *base;
    MPI_Datatype type;
    bool owns_type;
} view;

/* From now on each type that is not dense is made once, and kept until views_stop. MPICH 4.0.2 over
 * UCX can leak 64 bytes for each one that is freed, which would hide a leak of the engine's. */
void views_keep_types(void);
void views_stop(void);

view view_create(view_kind kind, MPI_Datatype item, int64_t item_bytes, int64_t items);
void view_free_type(view *v);
void view_destroy(view *v);

/* Fills both images with guard bytes. */
void view_reset(const view *v);

/* Where an item lies in either image. */
int64_t view_offset(const view *v, int64_t item);

/* Writes packed items into an image. */
void view_write(const view *v, char *image, int64_t first, int64_t count, const char *items);
