/* A short list of distinct texts, such as the rows of a map. Starts as {0}. */
#pragma once

typedef struct {
    char **texts;
    int count, capacity;
} labels;

/* The text's index; it is added if it is new. */
int labels_index(labels *l, const char *text);

/* With numbers inside the texts in their natural order. */
void labels_sort(labels *l);
void labels_release(labels *l);
