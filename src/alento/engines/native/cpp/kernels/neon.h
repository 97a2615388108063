// The few operations that the ARM kernels are written over.

constexpr int kLanes = 4, kTileVectors = 4, kPairVectors = 2, kByteRows = kTileRows, kZeroPoint = 0;
constexpr bool kLimitsPairs = false;
using Floats = float __attribute__((vector_size(16)));
using Ints = int32_t __attribute__((vector_size(16)));

// NEON has no dot product of int16 pairs, so the two halves of each pair are summed apart until the end.
struct PairSums {
    int32x4_t low, high;
};

inline Ints finish(PairSums sums) { return vpaddq_s32(sums.low, sums.high); }
inline Floats widen(const Half* p) { return vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(p))); }
inline PairSums dot_pairs(PairSums sums, Ints a, Ints b) {
    const int16x8_t left = int16x8_t(a), right = int16x8_t(b);
    return {vmlal_s16(sums.low, vget_low_s16(left), vget_low_s16(right)), vmlal_high_s16(sums.high, left, right)};
}
inline Ints dot_quads(Ints sums, Ints weights, Ints activations) {
    return vdotq_s32(sums, int8x16_t(weights), int8x16_t(activations));
}
