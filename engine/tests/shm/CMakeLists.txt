tutti_unit_test(shm-protocols SOURCES protocols.c LIBRARIES tutti-runtime)
set_tests_properties(shm-protocols PROPERTIES LABELS "unit;threads")
