#if defined(__aarch64__)
#include <arm_neon.h>

#include "target.h"

#define ALENTO_INT8_DOT

#if defined(__clang__)
ALENTO_TARGET("dotprod")
#else
ALENTO_TARGET("arch=armv8.2-a+dotprod")
#endif
namespace alento {
namespace {

constexpr int kLanes = 4, kTileVectors = 4, kZeroPoint = 0;
using Floats = float __attribute__((vector_size(16)));
using Ints = int32_t __attribute__((vector_size(16)));

inline Floats splat(float x) { return vdupq_n_f32(x); }
inline Floats widen(const Half* p) { return vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(p))); }
inline void narrow(Floats x, Half* p) { vst1_u16(p, vreinterpret_u16_f16(vcvt_f16_f32(x))); }
inline Ints dot(Ints sums, Ints weights, Ints activations) {
    return vdotq_s32(sums, int8x16_t(weights), int8x16_t(activations));
}

#include "all.h"

}  // namespace

extern const Kernel kNeon = kernel_named("neon-dotprod");

}  // namespace alento
ALENTO_END_TARGET
#endif
