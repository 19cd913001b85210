tutti_unit_test(lane-selection SOURCES selection.c ../../lanes/selection.c LIBRARIES tutti-core)
