/* The walk over the rows. The grid is interpolated once for each, which leaves x and depth to the pixels.
 *
 * The including file defines TARGET (a function attribute) first, and the cells' layout afterwards.
 */
#pragma once

#include <stdlib.h>

#include "kernel.h"

/* A row goes through its stages in chunks that stay in the L1 cache. SLACK lets a stage read and write
 * whole vectors past the end of any of these arrays. */
enum { CHUNK = 512, SLACK = 32 };

typedef struct {
    ptrdiff_t first_pixel;
    const float *line; /* the grid at this row, with its first and last cell repeated */
    ptrdiff_t line_size;
    void *scratch;       /* room for three such lines */
    const float *across; /* how far each pixel is on the way from one cell's centre to the next */
} Row;

/* The pixels up to `stop`, which all lie between the cell at `cell` in the line and the next. */
typedef struct {
    ptrdiff_t stop, cell;
} Span;

/* How a path lays out a cell: its size in numbers, and where each coefficient of each layer lies. */
static ptrdiff_t cell_size(ptrdiff_t depth);
static ptrdiff_t place(ptrdiff_t layer, int output, int input, ptrdiff_t depth);

static inline ptrdiff_t least(ptrdiff_t a, ptrdiff_t b) { return a < b ? a : b; }

/* NaN becomes `low`. */
TARGET static inline float clamp(float value, float low, float high) {
    value = value > low ? value : low;
    return value < high ? value : high;
}

/* How many cells have their centres at or before a pixel's, and its way from the last of them to the next. */
static inline ptrdiff_t centres_passed(ptrdiff_t pixel, ptrdiff_t pixels, ptrdiff_t cells, float *fraction) {
    const int64_t period = 2 * (int64_t)pixels, position = (2 * (int64_t)pixel + 1) * cells + pixels;
    *fraction = (float)(position % period) / (float)period;
    return (ptrdiff_t)(position / period);
}

/* The span that begins `start` pixels into a chunk, which has `count` of them from column `left` on. */
static inline Span span_at(const Job *job, ptrdiff_t left, ptrdiff_t start, ptrdiff_t count) {
    float fraction;
    const int64_t cells = job->grid_columns,
                  cell = centres_passed(left + start, job->width, job->grid_columns, &fraction);
    const ptrdiff_t next_centre = (ptrdiff_t)(((2 * cell + 1) * job->width + cells - 1) / (2 * cells));
    return (Span){least(next_centre - left, count), (ptrdiff_t)cell * cell_size(job->depth)};
}

/* The cell for an index that counts a repeated cell at each end. */
static inline ptrdiff_t unpadded(ptrdiff_t index, ptrdiff_t cells) {
    return index ? least(index, cells) - 1 : 0;
}

static void lay_out(float *cell, const Job *job) {
    const ptrdiff_t depth = job->depth, columns = job->grid_columns;
    for (ptrdiff_t row = 0; row < job->grid_rows; row++)
        for (ptrdiff_t column = 0; column < columns + 2; column++, cell += cell_size(depth)) {
            const float *value =
                job->grid + (row * columns + unpadded(column, columns)) * depth * COEFFICIENTS;
            for (ptrdiff_t layer = 0; layer < depth; layer++)
                for (int n = 0; n < COEFFICIENTS; n++) cell[place(layer, n / 4, n % 4, depth)] = *value++;
        }
}

TARGET static void interpolate(float *restrict out, const float *a, const float *b, float fraction,
                               ptrdiff_t count) {
    for (ptrdiff_t i = 0; i < count; i++) out[i] = a[i] + fraction * (b[i] - a[i]);
}

static bool edit_rows(const Job *job, void (*edit_row)(const Job *, const Row *)) {
    const ptrdiff_t size = (job->grid_columns + 2) * cell_size(job->depth), rows = job->grid_rows;
    float *cells = calloc((size_t)(rows * size), sizeof(float));
    float *line = calloc((size_t)(size + SLACK), 4 * sizeof(float));
    float *across = calloc((size_t)(job->width + SLACK), sizeof(float));
    const bool allocated = cells && line && across;
    if (allocated) {
        lay_out(cells, job);
        for (ptrdiff_t x = 0; x < job->width; x++)
            centres_passed(x, job->width, job->grid_columns, across + x);
        for (ptrdiff_t y = 0; y < job->rows; y++) {
            float down;
            const ptrdiff_t above = centres_passed(job->top + y, job->height, rows, &down);
            interpolate(line, cells + unpadded(above, rows) * size, cells + unpadded(above + 1, rows) * size,
                        down, size);
            edit_row(job, &(Row){y * job->width, line, size, line + size + SLACK, across});
        }
    }
    free(cells);
    free(line);
    free(across);
    return allocated;
}
