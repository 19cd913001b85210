tutti_unit_test(selector SOURCES selector.c LIBRARIES tutti-core)
tutti_unit_test(settings SOURCES settings.c LIBRARIES tutti-core)
tutti_unit_test(spelling SOURCES spelling.c LIBRARIES tutti-core)
tutti_test_program(table-speed SOURCES speed.c LIBRARIES tutti-core)
