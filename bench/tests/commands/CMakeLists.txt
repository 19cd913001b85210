foreach(name bench compare report)
  tutti_test(${name}-command COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh)
endforeach()
