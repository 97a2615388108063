// Arithmetic on single vectors and single rows.

constexpr int kLine = 64;  // bytes in a cache line

template <class Vector = Floats>
inline Vector load(const void* p) {
    Vector x;
    std::memcpy(&x, p, sizeof x);
    return x;
}

inline void store(Floats x, float* p) { std::memcpy(p, &x, sizeof x); }
inline Floats larger(Floats a, Floats b) { return a > b ? a : b; }
inline Floats magnitude(Floats x) { return Floats(Ints(x) & 0x7fffffff); }

// Into the second-level cache. The address may lie past the end of the data, since it is never read.
inline void prefetch(const void* p, ptrdiff_t ahead, int bytes) {
    for (int at = 0; at < bytes; at += kLine) __builtin_prefetch((const void*)(uintptr_t(p) + ahead + at), 0, 2);
}

// Folds the lanes in halves, which takes fewer steps in a row than going along them.
template <class Combine>
inline float reduce(Floats x, Combine combine) {
    float lanes[kLanes];
    store(x, lanes);
    ALENTO_UNROLL
    for (int half = kLanes / 2; half; half /= 2) {
        ALENTO_UNROLL
        for (int i = 0; i < half; ++i) lanes[i] = combine(lanes[i], lanes[i + half]);
    }
    return lanes[0];
}

inline float total(Floats x) {
    return reduce(x, [](float a, float b) { return a + b; });
}
inline float largest(Floats x) {
    return reduce(x, [](float a, float b) { return a > b ? a : b; });
}

constexpr float kLog2E = 1.44269504f;
constexpr float kRounder = 12582912.0f;  // 1.5 * 2^23: adding it leaves the nearest integer in the low bits

// 2^x for x below 127, to about 4e-6. Far below zero it gives a tiny number, but never a slow subnormal one.
inline Floats exp2(Floats x) {
    x = larger(splat(-60), x);
    const Floats shifted = x + kRounder, f = x - (shifted - kRounder);
    const Floats power =
        1 + f * (0.69314718f + f * (0.24022212f + f * (0.05550411f + f * (0.00967077f + f * 0.00133953f))));
    return power * Floats((Ints(shifted) + 127) << 23);
}

inline Floats times_sigmoid(Floats x, Floats of) { return x / (1 + exp2(-larger(splat(-60), of * kLog2E))); }
inline Floats gelu_tanh(Floats x) { return times_sigmoid(x, x * (1.59576912f + 0.07135482f * x * x)); }

// With formula 7.1.26 of Abramowitz and Stegun for the error function.
inline Floats gelu(Floats x) {
    const Floats t = 1 / (1 + 0.23164189f * magnitude(x));
    const Floats series =
        t * (0.25482959f + t * (-0.28449674f + t * (1.42141374f + t * (-1.45315203f + t * 1.06140543f))));
    return larger(Floats{}, x) - 0.5f * magnitude(x) * series * exp2(x * x * (-0.5f * kLog2E));
}

void normalise(const float* x, float* y, int size, const Norm& norm) {
    const int whole = size / kLanes * kLanes;
    float mean = 0, squares = 0;
    if (norm.bias) {
        Floats sums{};
        for (int i = 0; i < whole; i += kLanes) sums += load(x + i);
        for (int i = whole; i < size; ++i) mean += x[i];
        mean = (mean + total(sums)) / size;
    }
    Floats sums{};
    for (int i = 0; i < whole; i += kLanes) sums += (load(x + i) - mean) * (load(x + i) - mean);
    for (int i = whole; i < size; ++i) squares += (x[i] - mean) * (x[i] - mean);
    const float factor = 1 / __builtin_sqrtf((squares + total(sums)) / size + norm.eps);
    for (int i = 0; i < whole; i += kLanes)
        store((load(x + i) - mean) * factor * load(norm.gain + i) + (norm.bias ? load(norm.bias + i) : Floats{}),
              y + i);
    for (int i = whole; i < size; ++i) y[i] = (x[i] - mean) * factor * norm.gain[i] + (norm.bias ? norm.bias[i] : 0);
}

template <int kStep>
inline void rotate_pairs(float* __restrict a, float* __restrict b, int pairs, const float* cos, const float* sin) {
    for (int i = 0; i < pairs; ++i) {
        const float real = a[i * kStep], imaginary = b[i * kStep];
        a[i * kStep] = real * cos[i] - imaginary * sin[i];
        b[i * kStep] = real * sin[i] + imaginary * cos[i];
    }
}

void rotate(float* head, int size, const float* cos, const float* sin, bool adjacent_pairs) {
    if (adjacent_pairs) rotate_pairs<2>(head, head + 1, size / 2, cos, sin);
    else rotate_pairs<1>(head, head + size / 2, size / 2, cos, sin);
}

constexpr int kReadAhead = 2048;  // bytes by which a stream from memory is asked for before its use

float read(const float* data, size_t count) {
    Floats sums[4] = {};
    for (size_t at = 0; at + 4 * kLanes <= count; at += 4 * kLanes) {
        prefetch(data + at, kReadAhead, sizeof sums);
        ALENTO_UNROLL
        for (int v = 0; v < 4; ++v) sums[v] += load(data + at + v * kLanes);
    }
    return total(sums[0] + sums[1] + sums[2] + sums[3]);
}
