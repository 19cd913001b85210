tutti_unit_test(strided-kernels SOURCES strided.c LIBRARIES tutti-core)
tutti_unit_test(tiled-plans SOURCES tiled.c calls.c LIBRARIES tutti-core)
tutti_unit_test(proportional-plans SOURCES proportional.c calls.c LIBRARIES tutti-core)
tutti_unit_test(plan-costs SOURCES costs.c calls.c LIBRARIES tutti-core)
target_link_options(test-plan-costs PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=reallocarray)

# Prints timings, so it is built but is no test.
tutti_test_program(time-plan-building SOURCES time_building.c calls.c LIBRARIES tutti-core)
