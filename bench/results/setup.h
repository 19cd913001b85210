/* What two results were measured on, side by side. */
#pragma once

#include "results/grid.h"
#include "results/results.h"

/* One fact of the set-up as text, whatever its JSON type. The caller frees it. */
char *setup_fact_text(const results *r, const char *key);

/* A row for each fact that differs. */
grid setup_changes(const results *base, const results *later);
