#pragma once

/* The one copy of this text, which lives as long as the process: equal texts give equal pointers.
 * NULL gives NULL. Thread-safe. */
const char *intern(const char *text);

/* The same for text from malloc, which it frees. */
const char *intern_and_free(char *text);
