/* Choices as text: ALGORITHM[:name=value,...], with + between the items of a list. */
#pragma once

#include "algorithms/algorithm.h"
#include "base/status.h"

bool spec_parse(const char *text, collective_id collective, choice *out, failure *why);

/* Sets one of the algorithm's parameters or a transfer option, `lanes` and `lane_weights` too. */
bool choice_set(choice *c, const char *name, const char *value, failure *why);

/* Leaves out what is at its default. The caller frees the text. */
char *spec_format(const choice *c);
