tutti_unit_test(proofs SOURCES algorithms.c LIBRARIES tutti-core)
