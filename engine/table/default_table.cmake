# Compiles configs/default-table.yaml into tutti-core. An edit to it reconfigures the build.
set(default_table ${PROJECT_SOURCE_DIR}/configs/default-table.yaml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${default_table})
file(READ ${default_table} default_table_bytes HEX)
string(REGEX REPLACE ".." "0x\\0," default_table_bytes ${default_table_bytes})
file(CONFIGURE OUTPUT default_table.c CONTENT [[
#include "table/linked.h"
const unsigned char default_table_text[] = {@default_table_bytes@};
const size_t default_table_length = sizeof default_table_text;
]] @ONLY)
target_sources(tutti-core PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/default_table.c)
