/* The datatypes and operators that trials reduce, with values for which every order is exact. */
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct element_type element_type;

typedef struct {
    const element_type *element;
    const char *type_name, *op_name;
    MPI_Datatype type;
    MPI_Op op;
    int64_t extent;
    bool by_host; /* the engine has no kernel for it */
} reduction;

void elements_start(void);
void elements_stop(void);

reduction reduction_random(uint64_t *random);

/* Sums of bytes, so that a vector may have any size. */
reduction reduction_of_bytes(void);

/* Leaves the padding alone. */
void element_fill(const reduction *r, void *element, uint64_t noise);

/* Compares the values, and the bytes that are no part of the datatype. */
bool element_equal(const reduction *r, const void *a, const void *b);
