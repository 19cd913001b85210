/* A table of text, built once and written for a terminal, as Markdown or as HTML. */
#pragma once

#include "base/status.h"

#include <stdio.h>

typedef struct {
    const char *title;
    bool numeric; /* aligned to the right */
} grid_column;

/* Starts as {columns, column_count}. Columns with nothing in them are not written. */
typedef struct {
    const grid_column *columns;
    int column_count;
    char **cells;
    int cell_count, cell_capacity;
} grid;

/* Fills the next cell, row by row. */
void grid_add(grid *g, const char *format, ...) PRINTF_LIKE(2, 3);
void grid_skip(grid *g);
void grid_release(grid *g);

void grid_write_text(const grid *g, FILE *out);
void grid_write_markdown(const grid *g, FILE *out);
void grid_write_html(const grid *g, FILE *out);
