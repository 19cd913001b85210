/* The registry of algorithms, for people and for programs. Bit c of `collectives` selects c. */
#pragma once

#include "algorithms/algorithm.h"

#include <jansson.h>
#include <stdio.h>

void reference_write_text(uint32_t collectives, FILE *out);
void reference_write_markdown(uint32_t collectives, FILE *out);
json_t *reference_json(uint32_t collectives);

/* A number, a boolean, a name, or a list of names. */
json_t *parameter_json(const parameter *p, int64_t value);
/* The items of "a+b". */
json_t *list_json(const char *text);
