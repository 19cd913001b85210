/* cmocka, after the headers that it needs, without its `fail` (the project has its own). */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "base/status.h"
#undef fail

#include <cmocka.h>
