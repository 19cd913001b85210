set(support check.c yielding_host.c)
foreach(program random traps)
  tutti_sources(sources ${program})
  tutti_test_program(mpi-${program} SOURCES ${sources} ${support} LIBRARIES tutti-dropin)
endforeach()

tutti_test_program(example-plain SOURCES ../../examples/plain.c LIBRARIES MPI::MPI_C)
tutti_test_program(example-c-api SOURCES ../../examples/c_api.c LIBRARIES tutti-shared)
tutti_test_program(mpi-outside-api SOURCES outside_the_run.c LIBRARIES tutti-shared)
tutti_test_program(mpi-outside SOURCES outside_the_run.c LIBRARIES tutti-mpi)

foreach(script random boundaries traps spawn large languages libraries)
  tutti_test(mpi-${script} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh LABELS mpi)
endforeach()
