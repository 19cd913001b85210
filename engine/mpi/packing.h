/* Between an array of a datatype and its packed bytes, at any size. */
#pragma once

#include "mpi/datatype.h"

void pack(const datatype *type, int64_t count, const void *array, void *packed);
void unpack(const datatype *type, int64_t count, const void *packed, void *array);
