tutti_test(topo COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/topo.sh)
tutti_unit_test(machine-file SOURCES machine_file.c LIBRARIES tutti-tuner)
