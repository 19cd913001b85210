#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void failure_set(failure *why, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why->text, sizeof why->text, format, arguments);
    va_end(arguments);
}

void failure_prefix(failure *why, const char *format, ...)
{
    failure cause = *why;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why->text, sizeof why->text, format, arguments);
    va_end(arguments);
    strncat(why->text, cause.text, sizeof why->text - strlen(why->text) - 1);
}
