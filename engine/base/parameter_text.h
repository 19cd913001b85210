/* A parameter's values as SPECs, tables and campaigns write them. */
#pragma once

#include "base/parameter.h"
#include "base/status.h"

/* Refuses what is outside the domain. The failure names the parameter. */
bool parameter_parse(const parameter *p, const char *text, int64_t *value, failure *why);

/* Interned: "8", "16KiB", "true", "l3+numa", "none", "auto". */
const char *parameter_format(const parameter *p, int64_t value);

/* Interned, for people: "2-64 or auto", "cells, read, write, both". */
const char *parameter_domain(const parameter *p);
