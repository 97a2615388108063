// What the three AVX-512 kernels share. Under ALENTO_EMULATE, older instructions stand in for VNNI and BF16.

constexpr int kLanes = 16, kTileVectors = 4;
using Floats = float __attribute__((vector_size(64)));
using Ints = int32_t __attribute__((vector_size(64)));

inline Floats splat(float x) { return _mm512_set1_ps(x); }
inline Floats widen(const int8_t* p) {
    return _mm512_cvtepi32_ps(_mm512_cvtepi8_epi32(_mm_loadu_si128((const __m128i*)p)));
}
inline Floats widen(const Half* p) { return _mm512_cvtph_ps(_mm256_loadu_si256((const __m256i*)p)); }
inline void narrow(Floats x, Half* p) {
    _mm256_storeu_si256((__m256i*)p, _mm512_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT));
}

#if defined(ALENTO_INT8_DOT)
constexpr int kZeroPoint = 128;

// In each lane, four unsigned weights times four signed activations.
inline Ints dot(Ints sums, Ints weights, Ints activations) {
#if defined(ALENTO_EMULATE)
    for (int shift = 0; shift < 32; shift += 8) sums += (weights >> shift & 255) * (activations << (24 - shift) >> 24);
    return sums;
#else
    return (Ints)_mm512_dpbusd_epi32((__m512i)sums, (__m512i)weights, (__m512i)activations);
#endif
}
#endif

#if defined(ALENTO_BF16_DOT)
// In each lane, two bf16 numbers times two others.
inline Floats dot_pairs(Floats sums, Floats a, Floats b) {
#if defined(ALENTO_EMULATE)
    return sums + Floats(Ints(a) << 16) * Floats(Ints(b) << 16) + Floats(Ints(a) & -65536) * Floats(Ints(b) & -65536);
#else
    return _mm512_dpbf16_ps(sums, (__m512bh)a, (__m512bh)b);
#endif
}

inline void narrow_to_bf16(Floats x, Half* p) {
#if defined(ALENTO_EMULATE)
    _mm256_storeu_si256((__m256i*)p, _mm512_cvtepi32_epi16(__m512i((Ints(x) + 0x7fff + (Ints(x) >> 16 & 1)) >> 16)));
#else
    _mm256_storeu_si256((__m256i*)p, (__m256i)_mm512_cvtneps_pbh(x));
#endif
}
#endif
