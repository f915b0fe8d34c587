/* Sixteen pixels at a time. */
#include "kernel.h"

#ifdef HAS_X86_PATHS
#include "x86.h"

#define TARGET FOR_PROCESSORS_WITH("avx512f,avx512bw,avx512vl,fma")

enum { LANES = 16 };
typedef __m512 Floats;
typedef __m512i Ints;
typedef unsigned short Mask;

#define load _mm512_loadu_ps
#define store _mm512_storeu_ps
#define splat _mm512_set1_ps
#define multiply_add _mm512_fmadd_ps
#define fraction(v) _mm512_sub_ps(v, _mm512_cvtepi32_ps(_mm512_cvttps_epi32(v)))
#define layers_from(depths, first) _mm512_sub_epi32(_mm512_cvttps_epi32(depths), _mm512_set1_epi32(first))
#define in_window(layers) _mm512_cmpeq_epi32_mask(_mm512_srli_epi32(layers, 3), _mm512_setzero_si512())
#define window_around(depth) ((int)(depth) & ~7)
#define picks_for(layers) (layers)
#define pick(table, picks) _mm512_permutexvar_ps(picks, _mm512_castps256_ps512(_mm256_loadu_ps(table)))
#define choose(mask, yes, no) _mm512_mask_blend_ps(mask, no, yes)
#define bits(mask) (unsigned)(mask)

#include "lanes.h"

bool run_avx512(const Job *job) { return run(job); }
#endif
