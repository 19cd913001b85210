#include "mpi/staging.h"

#include "base/memory.h"
#include "mpi/packing.h"

/* An array in the program's memory. The pieces lie back to back in the packed copy. */
struct piece {
    char *array;
    int64_t count;
    datatype type;
    bool holds_type;
};

static void hold_types(staging *s)
{
    MPI_Datatype last = MPI_DATATYPE_NULL;
    for (piece *p = s->pieces; p < s->pieces + s->piece_count; p++) {
        p->holds_type = p == s->pieces || p->type.handle != last;
        last = p->type.handle;
        p->type = p->holds_type ? datatype_hold(&p->type) : p[-1].type;
    }
}

staging staging_create(const side *s, bool wide, int ranks, bool hold)
{
    if (!s->staged || !s->bytes)
        return (staging){.data = s->data};
    staging made = {.data = allocate_buffer((size_t)s->bytes),
                    .pieces = NEW_ARRAY(piece, s->list ? ranks : 1)};
    if (!s->list)
        made.pieces[made.piece_count++] = (piece){(char *)s->base, s->count, *s->type, false};
    for (int i = 0; s->list && i < ranks; i++) {
        typed_block b;
        if (block_at(s, wide, i, &b) && b.count)
            made.pieces[made.piece_count++] =
                (piece){address_plus(s->base, b.offset), b.count, *b.type, false};
    }
    if (hold)
        hold_types(&made);
    return made;
}

void staging_pack(const staging *s)
{
    char *packed = s->data;
    for (int i = 0; i < s->piece_count; i++) {
        const piece *p = &s->pieces[i];
        pack(&p->type, p->count, p->array, packed);
        packed += p->count * p->type.size;
    }
}

void staging_unpack(const staging *s)
{
    const char *packed = s->data;
    for (int i = 0; i < s->piece_count; i++) {
        const piece *p = &s->pieces[i];
        unpack(&p->type, p->count, packed, p->array);
        packed += p->count * p->type.size;
    }
}

void staging_release(staging *s)
{
    if (!s->pieces)
        return;
    for (int i = 0; i < s->piece_count; i++) {
        if (s->pieces[i].holds_type)
            datatype_release(&s->pieces[i].type);
    }
    free(s->pieces);
    free(s->data);
}
