// The few operations that the x86 kernels are written over, on vectors of ALENTO_BITS bits.
// Under ALENTO_EMULATE, plain arithmetic stands in for every instruction that is newer than AVX2.

constexpr int kLanes = ALENTO_BITS / 32;
constexpr int kTileVectors = kLanes / 4, kPairVectors = kTileVectors;  // with 16 registers, or with 32
constexpr int kByteRows = ALENTO_BITS == 256 ? 4 : kTileRows;
using Floats = float __attribute__((vector_size(4 * kLanes)));
using Ints = int32_t __attribute__((vector_size(4 * kLanes)));
using PairSums = Ints;

inline Ints finish(PairSums sums) { return sums; }

constexpr int kInterleave = 4, kZeroPoint = 128;

// Without VNNI, two neighbouring products of bytes are first summed in 16 bits, where they must not saturate.
#if defined(ALENTO_VNNI)
constexpr bool kLimitsPairs = false;
#else
constexpr bool kLimitsPairs = true;
#endif

#if defined(ALENTO_EMULATE) && (ALENTO_BITS == 512 || defined(ALENTO_VNNI))

inline Floats widen(const Half* p) {
    Floats x;
    for (int i = 0; i < kLanes; ++i) x[i] = _cvtsh_ss(p[i]);
    return x;
}
inline PairSums dot_pairs(PairSums sums, Ints a, Ints b) {
    __m256i left[kLanes / 8], right[kLanes / 8];
    std::memcpy(left, &a, sizeof a);
    std::memcpy(right, &b, sizeof b);
    for (int i = 0; i < kLanes / 8; ++i) left[i] = _mm256_madd_epi16(left[i], right[i]);
    std::memcpy(&a, left, sizeof a);
    return sums + a;
}
inline Ints dot_quads(Ints sums, Ints weights, Ints activations) {
    using Shorts = int16_t __attribute__((vector_size(4 * kLanes)));
    sums = dot_pairs(sums, weights & 0x00ff00ff, Ints(Shorts(activations) << 8 >> 8));
    return dot_pairs(sums, weights >> 8 & 0x00ff00ff, Ints(Shorts(activations) >> 8));
}

#else

#if ALENTO_BITS == 512
#define ALENTO_X86(name) _mm512_##name
#define ALENTO_DOT(name) _mm512_##name##_epi32
using Whole = __m512i;
inline Floats widen(const Half* p) { return _mm512_cvtph_ps(_mm256_loadu_si256((const __m256i*)p)); }
#else
#define ALENTO_X86(name) _mm256_##name
#define ALENTO_DOT(name) _mm256_##name##_avx_epi32
using Whole = __m256i;
inline Floats widen(const Half* p) { return _mm256_cvtph_ps(_mm_loadu_si128((const __m128i*)p)); }
#endif

// Compilers do not always find these two instructions by themselves.
inline Floats larger(Floats a, Floats b) { return ALENTO_X86(max_ps)(a, b); }
inline Floats smaller(Floats a, Floats b) { return ALENTO_X86(min_ps)(a, b); }

// `dot_pairs` adds, in each lane, two int16 numbers times two others. `dot_quads` adds four unsigned weights times
// four signed activations.
#if defined(ALENTO_VNNI)

inline PairSums dot_pairs(PairSums sums, Ints a, Ints b) {
    return Ints(ALENTO_DOT(dpwssd)(Whole(sums), Whole(a), Whole(b)));
}
inline Ints dot_quads(Ints sums, Ints weights, Ints activations) {
    return Ints(ALENTO_DOT(dpbusd)(Whole(sums), Whole(weights), Whole(activations)));
}

#else  // In assembly, because given the intrinsics GCC reorders the additions and then runs out of registers.

inline PairSums dot_pairs(PairSums sums, Ints a, Ints b) {
    Ints products;
    asm("vpmaddwd %3, %2, %1\n\tvpaddd %1, %0, %0" : "+v"(sums), "=&v"(products) : "v"(a), "v"(b));
    return sums;
}
inline Ints dot_quads(Ints sums, Ints weights, Ints activations) {
    static constexpr Ints kOnes = Ints{} + 0x10001;
    Ints products;
    asm("vpmaddubsw %3, %2, %1\n\tvpmaddwd %4, %1, %1\n\tvpaddd %1, %0, %0"
        : "+v"(sums), "=&v"(products)
        : "v"(weights), "v"(activations), "v"(kOnes));
    return sums;
}

#endif
#endif
