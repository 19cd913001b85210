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
    size_t used = strlen(why->text);
    size_t room = strnlen(cause.text, sizeof why->text - used - 1);
    memcpy(why->text + used, cause.text, room);
    why->text[used + room] = '\0';
}
