# The build tree is laid out like an installation, so that `tutti emit` works from either: it finds
# the engine's archives in lib/tutti, and the files that it copies in their usual places.
include(CMakePackageConfigHelpers)

set(templates ${CMAKE_CURRENT_LIST_DIR}/package)
set(tree ${PROJECT_BINARY_DIR})
set(kit ${tree}/lib/tutti)

configure_file(${templates}/tutti-run ${tree}/bin/tutti-run COPYONLY)
configure_file(engine/include/tutti.h ${tree}/include/tutti.h COPYONLY)
configure_file(${templates}/TuttiConfig.cmake.in ${tree}/lib/cmake/Tutti/TuttiConfig.cmake @ONLY)
write_basic_package_version_file(${tree}/lib/cmake/Tutti/TuttiConfigVersion.cmake
                                 COMPATIBILITY SameMajorVersion)
foreach(library tutti tutti-mpi)
  configure_file(${templates}/library.pc.in ${tree}/lib/pkgconfig/${library}.pc @ONLY)
  configure_file(engine/mpi/${library}.map ${kit}/${library}.map COPYONLY)
endforeach()

set(module_purpose "the tutti command and libraries")
set(module_tail [[prepend-path MANPATH $prefix/share/man]])
configure_file(${templates}/modulefile.in ${tree}/share/modulefiles/tutti/${PROJECT_VERSION} @ONLY)
set(module_purpose "tuned collectives under every MPI program")
set(module_tail [[
# LD_PRELOAD cannot hold a space, so the library is then found through the search path.
if {[string first " " $prefix] < 0} {
    prepend-path LD_PRELOAD $prefix/lib/libtutti-mpi.so
} else {
    prepend-path LD_PRELOAD libtutti-mpi.so
}]])
configure_file(${templates}/modulefile.in ${kit}/modulefile @ONLY)

# What the shared libraries link with, as a response file for the compiler.
set(link_flags "${CMAKE_SHARED_LINKER_FLAGS} ${MPI_C_LINK_FLAGS} -pthread -Wl,--as-needed\n")
if(TUTTI_SANITIZE)
  string(APPEND link_flags "-fsanitize=${TUTTI_SANITIZE}\n")
endif()
set(dependencies ${MPI_C_LIBRARIES} ${HWLOC_LINK_LIBRARIES} ${YAML_LINK_LIBRARIES}
    ${JANSSON_LINK_LIBRARIES} m ${CMAKE_DL_LIBS})
if(TUTTI_HAVE_VERBS)
  list(APPEND dependencies ${VERBS_LINK_LIBRARIES})
endif()
foreach(dependency IN LISTS dependencies)
  get_filename_component(folder ${dependency} DIRECTORY)
  if(NOT folder)
    string(APPEND link_flags "-l${dependency}\n")
  elseif(folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
    string(APPEND link_flags "\"${dependency}\"\n")
  else()
    string(APPEND link_flags "\"${dependency}\" \"-Wl,-rpath,${folder}\"\n")
  endif()
endforeach()
file(CONFIGURE OUTPUT ${kit}/link-flags CONTENT "@link_flags@" @ONLY)

add_library(tutti-top STATIC $<TARGET_OBJECTS:tutti-api-objects>)
set(kit_targets tutti-core tutti-runtime tutti-top tutti-dropin)
set(kit_archives libtutti-core.a libtutti-runtime.a libtutti-top.a libtutti-mpi-top.a)
list(TRANSFORM kit_archives PREPEND ${kit}/)
foreach(target archive IN ZIP_LISTS kit_targets kit_archives)
  add_custom_command(OUTPUT ${archive} DEPENDS ${target}
                     COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:${target}> ${archive} VERBATIM)
endforeach()
add_custom_target(tutti-kit DEPENDS ${kit_archives})
add_dependencies(tutti tutti-kit)

set(shipped tutti tutti-unlinked tutti-shared tutti-mpi)
# The libraries find their table at ../share, so the layout is fixed: lib, never lib64.
set_target_properties(${shipped} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ${shipped} RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(PROGRAMS ${tree}/bin/tutti-run DESTINATION bin)
install(FILES ${tree}/include/tutti.h DESTINATION include)
install(DIRECTORY ${kit} ${tree}/lib/cmake ${tree}/lib/pkgconfig DESTINATION lib)
install(DIRECTORY ${tree}/share/modulefiles DESTINATION share)
install(DIRECTORY configs DESTINATION share/tutti)
install(DIRECTORY engine/examples DESTINATION share/tutti FILES_MATCHING PATTERN *.c)
install(DIRECTORY docs/ DESTINATION share/doc/tutti/docs)
install(FILES README.md DESTINATION share/doc/tutti OPTIONAL)

# The command writes these itself, which a cross build cannot ask it to do.
if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT tutti.1 tutti.bash DEPENDS tutti
                     COMMAND tutti --man > tutti.1 COMMAND tutti --completion > tutti.bash VERBATIM)
  add_custom_target(tutti-manual ALL DEPENDS tutti.1 tutti.bash)
  install(FILES ${tree}/tutti.1 DESTINATION share/man/man1)
  install(FILES ${tree}/tutti.bash DESTINATION share/bash-completion/completions RENAME tutti)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME tutti)
set(CPACK_PACKAGE_CONTACT "The Tutti project" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION "Tutti measures collective algorithms on a cluster, and links a drop-in\nlibrary that runs the winners under unmodified MPI programs.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gnuplot-nox, fonts-dejavu-core")
# `tutti emit` links, so it needs the development packages, and they bring the libraries.
set(needs gcc libc6-dev libhwloc-dev libyaml-dev libjansson-dev)
if(TUTTI_HAVE_VERBS)
  list(APPEND needs libibverbs-dev)
endif()
if(MPI_C_LIBRARIES MATCHES "^/usr/lib/[^;]*mpich")
  list(APPEND needs mpich libmpich-dev)
elseif(MPI_C_LIBRARIES MATCHES "^/usr/lib/[^;]*openmpi")
  list(APPEND needs openmpi-bin libopenmpi-dev)
endif()
list(JOIN needs ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
