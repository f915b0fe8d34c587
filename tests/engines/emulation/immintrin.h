/* Stands in for the compiler's header, so that the unchanged AVX-512 source runs on any x86 processor. */
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

#define target(features) unused

/* Older SIMDe releases lack these two conversions. Each is its 256-bit twin, done twice. */
#ifndef _mm512_cvttps_epi32
static inline __m512i _mm512_cvttps_epi32(__m512 floats) {
    union { __m512 in; __m256 in_half[2]; __m512i out; __m256i out_half[2]; } v = {.in = floats};
    for (int n = 0; n < 2; n++) v.out_half[n] = _mm256_cvttps_epi32(v.in_half[n]);
    return v.out;
}
#endif
#ifndef _mm512_cvtepi32_ps
static inline __m512 _mm512_cvtepi32_ps(__m512i ints) {
    union { __m512i in; __m256i in_half[2]; __m512 out; __m256 out_half[2]; } v = {.in = ints};
    for (int n = 0; n < 2; n++) v.out_half[n] = _mm256_cvtepi32_ps(v.in_half[n]);
    return v.out;
}
#endif
