/* The live allocation as a machine file's JSON. */
#pragma once

#include "base/status.h"

#include <jansson.h>
#include <stdio.h>

/* Collective. Opens and measures the lane set. Only rank 0 gets the result, or else a cause. */
json_t *survey_take(const char *lanes, failure *why);

void survey_print(const json_t *survey, FILE *out);
