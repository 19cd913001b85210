/* The tables that are part of the library, as YAML. */
#pragma once

#include <stddef.h>

/* The build generates these from configs/default-table.yaml. */
extern const unsigned char default_table_text[];
extern const size_t default_table_length;

/* Empty, until `tutti emit` links a table in their place. */
extern const unsigned char emitted_table_text[];
extern const size_t emitted_table_length;
