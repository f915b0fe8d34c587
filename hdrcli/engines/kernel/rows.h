/* The walk over the pixels, compiled once for each instruction set.
 *
 * A row goes in chunks that stay in the L1 cache, through four stages: unpack, guide, slice and pack. All
 * but slice are plain loops over planes of floats, which compilers vectorise. The including file defines
 * TARGET (a function attribute), and after this header the functions declared here without a body.
 */
#include <stdint.h>
#include <stdlib.h>

#include "kernel.h"

/* SLACK lets a path read and write whole vectors past the end of a chunk or a table. */
enum { CHUNK = 512, SLACK = 16 };

typedef struct {
    _Alignas(64) float rgb[3][CHUNK + SLACK];
    float depth[CHUNK + SLACK];
    float result[3][CHUNK + SLACK];
} Chunk;

/* The grid between two columns' centres, along one row of pixels. At a fraction x of the way across, and z
 * from one layer to the next, a coefficient is base + z * per_z + x * (per_x + z * per_xz). */
typedef struct {
    const float *base;
    float *per_z, *per_x, *per_xz;
} Tables;

/* How a path lays out a cell: its size in floats, and where each coefficient of each layer lies. */
static ptrdiff_t cell_size(ptrdiff_t depth);
static ptrdiff_t place(ptrdiff_t layer, int output, int input, ptrdiff_t depth);

/* Fills chunk->result from `start` to `stop`. The first of those pixels is at `x`, and each is `step` on. */
TARGET static void slice(Chunk *restrict chunk, ptrdiff_t start, ptrdiff_t stop, float x, float step,
                         Tables tables, ptrdiff_t depth);

/* NaN becomes `low`. */
TARGET static inline float clamp(float value, float low, float high) {
    value = value > low ? value : low;
    return value < high ? value : high;
}

#define UNPACK(type, white)                                                              \
    for (ptrdiff_t i = 0; i < count; i++)                                                \
        for (int c = 0; c < 3; c++)                                                      \
            chunk->rgb[c][i] = ((const type *)source)[3 * (first + i) + c] * (1.0f / white)

TARGET static void unpack(Chunk *restrict chunk, const void *restrict source, Type type, ptrdiff_t first,
                          ptrdiff_t count) {
    switch (type) {
    case UINT8: UNPACK(uint8_t, 255); break;
    case UINT16: UNPACK(uint16_t, 65535); break;
    case FLOAT32: UNPACK(float, 1); break;
    }
}

#define PACK(type, white, rounding)                                                      \
    for (ptrdiff_t i = 0; i < count; i++)                                                \
        for (int c = 0; c < 3; c++)                                                      \
            ((type *)target)[3 * (first + i) + c] = (type)(clamp(chunk->result[c][i], low, high) * white + rounding)

TARGET static void pack(const Chunk *restrict chunk, void *restrict target, Type type, ptrdiff_t first,
                        ptrdiff_t count, float low, float high) {
    switch (type) {
    case UINT8: PACK(uint8_t, 255, 0.5f); break;
    case UINT16: PACK(uint16_t, 65535, 0.5f); break;
    case FLOAT32: PACK(float, 1, 0); break;
    }
}

TARGET static void guide(Chunk *restrict chunk, const Job *job, ptrdiff_t count) {
    const float bias = job->depth_bias, last = (float)(job->depth - 1);
    for (ptrdiff_t i = 0; i < count; i++) chunk->depth[i] = bias;
    for (ptrdiff_t n = 0; n < job->curve_count; n++) {
        const Curve curve = job->curves[n];
        for (ptrdiff_t i = 0; i < count; i++) {
            float mixed = curve.mix[3], depth = chunk->depth[i];
            for (int c = 0; c < 3; c++) mixed += curve.mix[c] * chunk->rgb[c][i];
            for (int k = 0; k < KNOTS; k++)
                depth += curve.slopes[k] * (mixed > curve.shifts[k] ? mixed : curve.shifts[k]);
            chunk->depth[i] = depth;
        }
    }
    /* This is what keeps every look-up inside the tables, whatever the pixels and the guide hold. */
    for (ptrdiff_t i = 0; i < count; i++) chunk->depth[i] = clamp(chunk->depth[i], 0, last);
}

/* Where a pixel lies among the cells' centres: the cell before it, from -1 on, and the way to the next. */
static ptrdiff_t locate(ptrdiff_t pixel, ptrdiff_t pixels, ptrdiff_t cells, float *fraction) {
    const int64_t period = 2 * (int64_t)pixels, position = (2 * (int64_t)pixel + 1) * cells + pixels;
    *fraction = (float)(position % period) / (float)period;
    return (ptrdiff_t)(position / period) - 1;
}

/* The first pixel at or beyond the centre of `cell`. */
static ptrdiff_t first_pixel(ptrdiff_t cell, ptrdiff_t pixels, ptrdiff_t cells) {
    return (ptrdiff_t)(((2 * (int64_t)cell + 1) * pixels + cells - 1) / (2 * (int64_t)cells));
}

static ptrdiff_t inside(ptrdiff_t cell, ptrdiff_t cells) {
    return cell < 0 ? 0 : cell < cells ? cell : cells - 1;
}

static void lay_out(float *cells, const Job *job) {
    const float *value = job->grid;
    for (ptrdiff_t cell = 0; cell < job->grid_rows * job->grid_columns; cell++, cells += cell_size(job->depth))
        for (ptrdiff_t layer = 0; layer < job->depth; layer++)
            for (int n = 0; n < COEFFICIENTS; n++) cells[place(layer, n / 4, n % 4, job->depth)] = *value++;
}

TARGET static void interpolate(float *restrict out, const float *restrict a, const float *restrict b,
                               float fraction, ptrdiff_t count) {
    for (ptrdiff_t i = 0; i < count; i++) out[i] = a[i] + fraction * (b[i] - a[i]);
}

TARGET static void subtract(float *restrict out, const float *a, const float *b, ptrdiff_t count) {
    for (ptrdiff_t i = 0; i < count; i++) out[i] = a[i] - b[i];
}

TARGET static void edit_row(const Job *job, ptrdiff_t row, const float *line, Tables tables, Chunk *chunk) {
    const ptrdiff_t width = job->width, columns = job->grid_columns, size = cell_size(job->depth);
    const ptrdiff_t next_layer = place(1, 0, 0, job->depth);
    for (ptrdiff_t left = 0; left < width; left += CHUNK) {
        const ptrdiff_t count = width - left < CHUNK ? width - left : CHUNK;
        unpack(chunk, job->source, job->source_type, row * width + left, count);
        guide(chunk, job, count);
        for (ptrdiff_t start = 0, stop; start < count; start = stop) {
            float x;
            const ptrdiff_t column = locate(left + start, width, columns, &x);
            stop = first_pixel(column + 1, width, columns) - left;
            if (stop > count) stop = count;
            const float *before = line + inside(column, columns) * size;
            const float *after = line + inside(column + 1, columns) * size;
            /* The last layer's differences are meaningless, but it is only ever read at z = 0. */
            tables.base = before;
            subtract(tables.per_z, before + next_layer, before, size);
            subtract(tables.per_x, after, before, size + next_layer);
            subtract(tables.per_xz, tables.per_x + next_layer, tables.per_x, size);
            slice(chunk, start, stop, x, (float)columns / (float)width, tables, job->depth);
        }
        pack(chunk, job->target, job->target_type, row * width + left, count, job->low, job->high);
    }
}

TARGET static bool run(const Job *job) {
    const ptrdiff_t table_size = cell_size(job->depth) + SLACK;
    const ptrdiff_t line_size = job->grid_columns * cell_size(job->depth);
    float *cells = calloc((size_t)(job->grid_rows * line_size), sizeof(float));
    float *line = calloc((size_t)(line_size + SLACK), sizeof(float));
    float *differences = calloc((size_t)(3 * table_size), sizeof(float));
    const bool allocated = cells && line && differences;
    if (allocated) {
        const Tables tables = {NULL, differences, differences + table_size, differences + 2 * table_size};
        Chunk chunk = {0};
        lay_out(cells, job);
        for (ptrdiff_t row = 0; row < job->rows; row++) {
            float y;
            const ptrdiff_t above = locate(job->top + row, job->height, job->grid_rows, &y);
            interpolate(line, cells + inside(above, job->grid_rows) * line_size,
                        cells + inside(above + 1, job->grid_rows) * line_size, y, line_size);
            edit_row(job, row, line, tables, &chunk);
        }
    }
    free(cells);
    free(line);
    free(differences);
    return allocated;
}
