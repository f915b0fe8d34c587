/* Eight pixels at a time. The window is four layers, as a permute within each half of a register is up to
 * four times as fast as one across it. */
#include "kernel.h"

#ifdef HAS_X86_PATHS
#include "x86.h"

#define TARGET FOR_PROCESSORS_WITH("avx2,fma")

enum { LANES = 8 };
typedef __m256 Floats, Mask;
typedef __m256i Ints;

#define load _mm256_loadu_ps
#define store _mm256_storeu_ps
#define splat _mm256_set1_ps
#define multiply_add _mm256_fmadd_ps
#define fraction(v) _mm256_sub_ps(v, _mm256_cvtepi32_ps(_mm256_cvttps_epi32(v)))
#define layers_from(depths, first) _mm256_sub_epi32(_mm256_cvttps_epi32(depths), _mm256_set1_epi32(first))
#define in_window(layers) \
    _mm256_castsi256_ps(_mm256_cmpeq_epi32(_mm256_srli_epi32(layers, 2), _mm256_setzero_si256()))
#define window_around(depth) (depth < 1.5f ? 0 : (int)(depth - 1.5f))
#define picks_for(layers) \
    _mm256_add_epi32(_mm256_mullo_epi32(layers, _mm256_set1_epi32(0x04040404)), _mm256_set1_epi32(0x03020100))
#define pick(table, picks) \
    _mm256_castsi256_ps(_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)(table))), picks))
#define choose(mask, yes, no) _mm256_blendv_ps(no, yes, mask)
#define bits(mask) (unsigned)_mm256_movemask_ps(mask)

#include "lanes.h"

bool run_avx2(const Job *job) { return run(job); }
#endif
