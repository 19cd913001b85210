# The launcher inherits it too, so it loads neither the MPI nor a sanitizer.
add_library(pretend-nodes MODULE pretend_nodes.c)
target_include_directories(pretend-nodes PRIVATE ${MPI_C_INCLUDE_DIRS})
target_compile_options(pretend-nodes PRIVATE -fno-sanitize=all)
target_link_options(pretend-nodes PRIVATE -fno-sanitize=all LINKER:-z,lazy)
set_target_properties(pretend-nodes PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
