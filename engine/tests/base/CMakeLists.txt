tutti_unit_test(units SOURCES units.c LIBRARIES tutti-core)
tutti_unit_test(files SOURCES files.c LIBRARIES tutti-core)
