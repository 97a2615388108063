// Arithmetic on single rows, of any length.

template <Unary kKind>
ALENTO_INLINE Floats apply(Floats x) {
    if constexpr (kKind == Unary::cos) return sine(x, 0.5f);
    if constexpr (kKind == Unary::exp) return exp2(smaller(splat(126), x * kLog2E));
    if constexpr (kKind == Unary::gelu) return gelu(x);
    if constexpr (kKind == Unary::gelu_tanh) return times_sigmoid(x, x * (1.59576912f + 0.07135482f * x * x));
    if constexpr (kKind == Unary::leaky_relu) return larger(x * 0.1f, x);
    if constexpr (kKind == Unary::mish) return mish(x);
    if constexpr (kKind == Unary::sigmoid) return times_sigmoid(splat(1), x);
    if constexpr (kKind == Unary::silu) return times_sigmoid(x, x);
    if constexpr (kKind == Unary::sin) return sine(x, 0);
    if constexpr (kKind == Unary::tanh) return times_sigmoid(splat(2), x + x) - 1;
    return x;
}

template <Unary kKind>
void unary_row(const float* x, float* y, int size) {
    int i = 0;
    for (; i + kLanes <= size; i += kLanes) store(apply<kKind>(load(x + i)), y + i);
    if (i < size) store_some(apply<kKind>(load_some(x + i, size - i)), y + i, size - i);
}

void unary(Unary kind, const float* x, float* y, int size) {
    using enum Unary;
    static constexpr void (*kRows[])(const float*, float*, int) = {
        unary_row<none>,      unary_row<cos>,        unary_row<exp>,  unary_row<gelu>,
        unary_row<gelu_tanh>, unary_row<leaky_relu>, unary_row<mish>, unary_row<sigmoid>,
        unary_row<silu>,      unary_row<sin>,        unary_row<tanh>};
    kRows[int(kind)](x, y, size);
}

// The minimum and the maximum keep a NaN of `a`.
template <Binary kKind>
ALENTO_INLINE Floats combine(Floats a, Floats b) {
    if constexpr (kKind == Binary::add) return a + b;
    if constexpr (kKind == Binary::sub) return a - b;
    if constexpr (kKind == Binary::mul) return a * b;
    if constexpr (kKind == Binary::div) return a / b;
    return kKind == Binary::min ? smaller(b, a) : larger(b, a);
}

ALENTO_INLINE Floats elements_at(Elements x, int at, int count) {
    return x.is_scalar ? splat(*x.data) : count == kLanes ? load(x.data + at) : load_some(x.data + at, count);
}

template <Binary kKind>
void binary_row(Elements a, Elements b, float* y, int size) {
    int i = 0;
    for (; i + kLanes <= size; i += kLanes)
        store(combine<kKind>(elements_at(a, i, kLanes), elements_at(b, i, kLanes)), y + i);
    if (const int rest = size - i)
        store_some(combine<kKind>(elements_at(a, i, rest), elements_at(b, i, rest)), y + i, rest);
}

void binary(Binary kind, Elements a, Elements b, float* y, int size) {
    using enum Binary;
    static constexpr void (*kRows[])(Elements, Elements, float*, int) = {
        binary_row<add>, binary_row<sub>, binary_row<mul>, binary_row<div>, binary_row<min>, binary_row<max>};
    kRows[int(kind)](a, b, y, size);
}

// One output row, from `taps` rows of `x`. `weights` is [taps, size].
void depthwise(Rows x, const float* weights, int taps, const float* bias, float* y, int size) {
    int i = 0;
    for (; i + kLanes <= size; i += kLanes) {
        Floats sums = load(bias + i);
        for (int tap = 0; tap < taps; ++tap) sums += load(x[tap] + i) * load(weights + tap * size + i);
        store(sums, y + i);
    }
    for (; i < size; ++i) {
        y[i] = bias[i];
        for (int tap = 0; tap < taps; ++tap) y[i] += x[tap][i] * weights[tap * size + i];
    }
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
    const int pairs = size / 2;
    int i = 0;
    for (; !adjacent_pairs && i + kLanes <= pairs; i += kLanes) {
        const Floats real = load(head + i), imaginary = load(head + pairs + i);
        store(real * load(cos + i) - imaginary * load(sin + i), head + i);
        store(real * load(sin + i) + imaginary * load(cos + i), head + pairs + i);
    }
    if (adjacent_pairs) rotate_pairs<2>(head, head + 1, pairs, cos, sin);
    else if (i < pairs) rotate_pairs<1>(head + i, head + pairs + i, pairs - i, cos + i, sin + i);
}
