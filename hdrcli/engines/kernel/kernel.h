/* Guide, slice and apply in one pass over the pixels: what the binding and the paths share. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The tests define EMULATE_X86 to run the x86 paths on any processor, through SIMDe. */
#if defined(EMULATE_X86) || (defined(__x86_64__) && defined(__GNUC__))
#define HAS_X86_PATHS
#endif

typedef enum { UINT8, UINT16, FLOAT32 } Type;

enum { COEFFICIENTS = 12, KNOTS = 4 };

/* One term of a pixel's depth: the sum of slope * max(mix . (r, g, b, 1), shift) over the knots. */
typedef struct {
    float mix[4], shifts[KNOTS], slopes[KNOTS];
} Curve;

typedef struct {
    const void *source; /* [rows][width][3] */
    void *target;       /* the same shape, and perhaps the same memory */
    Type source_type, target_type;
    ptrdiff_t rows, width;
    ptrdiff_t top, height; /* where these rows lie in the whole picture */
    float low, high;

    const float *grid; /* [grid_rows][grid_columns][depth][COEFFICIENTS] */
    ptrdiff_t grid_rows, grid_columns, depth;

    const Curve *curves;
    ptrdiff_t curve_count;
    float depth_bias; /* with the curves, gives a depth in cells, where 0 is the first one's centre */
} Job;

/* Each returns false if it could not get its working memory. */
bool run_portable(const Job *job);
bool run_avx2(const Job *job);
bool run_avx512(const Job *job);
