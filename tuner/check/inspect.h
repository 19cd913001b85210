#pragma once

#include "base/status.h"

#include <jansson.h>

typedef struct {
    json_t *warnings; /* an array of texts, which the caller provides */
    bool wants_content;
    /* The caller releases these. */
    json_t *content;
    char *summary;
} findings;

/* Reads a file of any of Tutti's formats. */
bool inspect_file(const char *path, findings *f, failure *why);
