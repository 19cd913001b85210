tutti_unit_test(proofs SOURCES algorithms.c LIBRARIES tutti-core)
tutti_unit_test(broken-plans SOURCES broken.c LIBRARIES tutti-core)
tutti_unit_test(traffic SOURCES traffic.c LIBRARIES tutti-core)
