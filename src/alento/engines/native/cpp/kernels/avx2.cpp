#if defined(__x86_64__)
#include "target.h"

ALENTO_TARGET("avx2,fma,f16c")
namespace alento {
namespace {

constexpr int kLanes = 8, kTileVectors = 2;  // with 16 registers
using Floats = float __attribute__((vector_size(32)));
using Ints = int32_t __attribute__((vector_size(32)));

inline Floats splat(float x) { return _mm256_set1_ps(x); }
inline Floats widen(const int8_t* p) {
    return _mm256_cvtepi32_ps(_mm256_cvtepi8_epi32(_mm_loadl_epi64((const __m128i*)p)));
}
inline Floats widen(const Half* p) { return _mm256_cvtph_ps(_mm_loadu_si128((const __m128i*)p)); }
inline void narrow(Floats x, Half* p) { _mm_storeu_si128((__m128i*)p, _mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT)); }

#include "all.h"

}  // namespace

extern const Kernel kAvx2 = kernel_named("avx2");

}  // namespace alento
ALENTO_END_TARGET
#endif
