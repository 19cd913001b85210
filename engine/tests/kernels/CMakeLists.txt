tutti_unit_test(copy-kernels SOURCES copy.c LIBRARIES tutti-core)
tutti_unit_test(reduce-kernels SOURCES reduce.c LIBRARIES tutti-core)
