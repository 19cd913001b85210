#pragma once

#include "session/brief.h"

/* Collective. Prints the space and the time to expect, and measures no candidate. */
void preview_print(const brief *b, bool as_json);
