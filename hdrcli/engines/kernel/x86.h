/* The x86 intrinsics, real or emulated. */
#ifdef EMULATE_X86
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>
#define FOR_PROCESSORS_WITH(features)
#else
#include <immintrin.h>
#define FOR_PROCESSORS_WITH(features) __attribute__((target(features)))
#endif
