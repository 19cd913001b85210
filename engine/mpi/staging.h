/* The buffers that the engine works on: the program's own, or a packed copy where a datatype has
 * gaps or is out of order. Each rank decides that alone, and its peers cannot tell. */
#pragma once

#include "mpi/translate.h"

typedef struct piece piece;

typedef struct {
    char *data;
    piece *pieces; /* NULL where `data` is the program's buffer */
    int piece_count;
} staging;

/* For a call on `ranks` ranks. With `hold`, it stays valid when the program frees its datatypes. */
staging staging_create(const side *s, bool wide, int ranks, bool hold);

void staging_pack(const staging *s);
void staging_unpack(const staging *s);
void staging_release(staging *s);
