/* A figure is a gnuplot script with its data, which draws NAME.svg and NAME.png. */
#pragma once

#include "results/text.h"

enum { PALETTE_SIZE = 8, FIGURE_WIDTH = 900 };

/* Okabe and Ito's colours, which colour-blind readers can tell apart. */
extern const char *const palette[PALETTE_SIZE];

typedef struct {
    const char *section; /* a literal */
    char *name, *title;
} figure;

/* Starts as {folder}. The first failure sticks. */
typedef struct {
    const char *folder;
    const char *section; /* of the figures to come */
    figure *figures;
    int count, capacity;
    bool failed;
    failure why;
} album;

typedef struct {
    const figure *figure;
    draft script_draft, data_draft;
    FILE *script, *data;
} sketch;

/* Its title is "KIND: SUBJECT". The caller writes the settings, the data and then one
 * plot command, in which `data` names the data file. `s` must stay in place until sketch_end. */
void sketch_begin(sketch *s, album *a, const char *kind, const char *subject, int height);
void sketch_end(sketch *s, album *a);

/* One entry of a list of tics. */
void put_tic(FILE *script, int index, const char *label, double position);

/* FOLDER/NAME.EXTENSION. The caller frees it. */
char *figure_path(const album *a, const figure *f, const char *extension);

/* Runs gnuplot on every script. */
bool album_draw(const album *a, failure *why);
void album_release(album *a);
