add_library(faulty-collectives MODULE faulty.c)
target_link_libraries(faulty-collectives PRIVATE MPI::MPI_C)
set_target_properties(faulty-collectives PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
tutti_test(harness-faults
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/faults.sh $<TARGET_FILE:faulty-collectives>)
tutti_test(harness-shm-room COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/shm-room.sh LABELS faults)
tutti_unit_test(harness-placement SOURCES placement.c LIBRARIES tutti-bench)
