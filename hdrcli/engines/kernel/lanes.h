/* Slicing with one pixel in each lane of a vector.
 *
 * A register holds one coefficient for a window of layers, and a permute hands each lane its own layer's.
 * Neighbouring pixels lie at much the same depth, so one window nearly always serves the whole vector; lanes
 * outside it get another turn. The including file defines the vector types and operations used here.
 */
#include "rows.h"

static ptrdiff_t cell_size(ptrdiff_t depth) { return COEFFICIENTS * depth; }

static ptrdiff_t place(ptrdiff_t layer, int output, int input, ptrdiff_t depth) {
    return (4 * output + input) * depth + layer;
}

TARGET static inline Floats coefficient(Tables tables, ptrdiff_t at, Ints picks, Floats x, Floats z) {
    const Floats here = multiply_add(z, pick(tables.per_z + at, picks), pick(tables.base + at, picks));
    const Floats across = multiply_add(z, pick(tables.per_xz + at, picks), pick(tables.per_x + at, picks));
    return multiply_add(x, across, here);
}

TARGET static void slice(Chunk *restrict chunk, ptrdiff_t start, ptrdiff_t stop, float first_x, float step,
                         Tables tables, ptrdiff_t depth) {
    static const float lane_numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    for (ptrdiff_t i = start; i < stop; i += LANES) {
        const Floats x = multiply_add(load(lane_numbers), splat(step), splat(first_x + (float)(i - start) * step));
        const Floats depths = load(chunk->depth + i), z = fraction(depths);
        unsigned pending = (1u << LANES) - 1;
        for (bool first_turn = true; pending; first_turn = false) {
            const int window = window_around(chunk->depth[i + __builtin_ctz(pending)]);
            const Ints layers = layers_from(depths, window);
            const Mask served = in_window(layers);
            const Ints picks = picks_for(layers);
            for (int output = 0; output < 3; output++) {
                const ptrdiff_t at = place(window, output, 0, depth);
                Floats sum = coefficient(tables, at + 3 * depth, picks, x, z);
                for (int c = 0; c < 3; c++)
                    sum = multiply_add(coefficient(tables, at + c * depth, picks, x, z), load(chunk->rgb[c] + i), sum);
                float *result = chunk->result[output] + i;
                store(result, first_turn ? sum : choose(served, sum, load(result)));
            }
            pending &= ~bits(served);
        }
    }
}
