tutti_unit_test(layouts SOURCES layouts.c LIBRARIES tutti-core)
tutti_unit_test(distances SOURCES distances.c ../../lanes/selection.c LIBRARIES tutti-core)
foreach(program test-layouts test-distances)
  target_compile_definitions(${program} PRIVATE
                             GPU_MACHINE="${CMAKE_CURRENT_SOURCE_DIR}/two-sockets-with-gpus.xml")
endforeach()
