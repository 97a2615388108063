// Rows times one panel of a matrix, with the bias, the activation and the residual done while the sums are hot.

constexpr int kPanelVectors = 4, kPanel = kPanelVectors * kLanes;

using Sums = float[kPanel];

template <class T>
inline const T* panel_of(const void* weights, const Operand& x, int panel, int per_block = kBlock) {
    return static_cast<const T*>(weights) + ptrdiff_t(panel) * x.blocks * per_block * kPanel;
}

// For many rows: a slice of the panel is widened once, into the first-level cache, and every row passes over it.
template <class T>
void widened_product(const Operand& x, int first_row, int rows, const T* weights, const Half* scales, Sums* sums) {
    constexpr int kSliceBlocks = 2, kSliceBytes = kSliceBlocks * kBlock * kPanel * sizeof(T);
    alignas(kLine) float slice[kSliceBlocks * kBlock * kPanel];
    const int bytes_per_tile = round_up(divide_up(kSliceBytes, divide_up(rows, kTileRows)), kLine);
    for (int block = 0; block < x.blocks; block += kSliceBlocks) {
        const int blocks = std::min(kSliceBlocks, x.blocks - block);
        float* wide = slice;
        for (int b = block; b < block + blocks; ++b) {
            Floats scale[kPanelVectors];
            ALENTO_UNROLL
            for (int v = 0; v < kPanelVectors; ++v)
                scale[v] = scales ? widen(scales + b * kPanel + v * kLanes) : splat(1);
            for (int input = 0; input < kBlock; ++input, weights += kPanel, wide += kPanel) {
                ALENTO_UNROLL
                for (int v = 0; v < kPanelVectors; ++v)
                    store(widen(weights + v * kLanes) * scale[v], wide + v * kLanes);
            }
        }
        for (int row = 0; row < rows; row += kTileRows) {
            prefetch(weights, row / kTileRows * bytes_per_tile, bytes_per_tile);  // the next slice, a little at a time
            const Rows left{x.floats[first_row + row] + block * kBlock, x.floats.stride};
            tiles<AsFloat>(left, rows - row, {slice, kPanel, blocks * kBlock}, kPanel, {sums[row], kPanel}, block > 0);
        }
    }
}

#if defined(ALENTO_INT8_DOT)

void quantise(const Operand& x, int row) {
    using Bytes = int8_t __attribute__((vector_size(kLanes)));
    for (int block = 0; block < x.blocks; ++block) {
        const float* values = x.floats[row] + block * kBlock;
        const ptrdiff_t at = ptrdiff_t(row) * x.blocks + block;
        Floats peak = splat(1e-30f), sum{};
        for (int i = 0; i < kBlock; i += kLanes) peak = larger(peak, magnitude(load(values + i)));
        const float scale = largest(peak) / 127, inverse = 1 / scale;
        for (int i = 0; i < kBlock; i += kLanes) {
            const Floats shifted = load(values + i) * inverse + kRounder;
            const Bytes codes = __builtin_convertvector(Ints(shifted), Bytes);
            std::memcpy(x.codes + at * kBlock + i, &codes, sizeof codes);
            sum += shifted - kRounder;
        }
        const float code_sum = total(sum);
        const bool is_number = code_sum == code_sum;  // if not, the scale carries that on to the result
        x.scales[at] = is_number ? scale : code_sum;
        x.offsets[at] = is_number ? -kZeroPoint * int32_t(code_sum) : 0;
    }
}

// Up to kRows rows times kVectors vectors of the panel, each block summed in integers and then scaled.
template <int kRows, int kVectors>
void int8_tile(const Operand& x, int row, int rows, const int8_t* weights, const Half* scales, float* out, bool cold) {
    if constexpr (kRows > 1)
        if (rows < kRows) return int8_tile<kRows - 1, kVectors>(x, row, rows, weights, scales, out, cold);
    Floats sums[kRows][kVectors] = {};
    for (int block = 0; block < x.blocks; ++block, scales += kPanel) {
        const ptrdiff_t at = ptrdiff_t(row) * x.blocks + block;
        if (cold) prefetch(scales, kReadAhead / kBlock * sizeof(Half), kPanel * sizeof(Half));
        Ints dots[kRows][kVectors];
        ALENTO_UNROLL
        for (int r = 0; r < kRows; ++r) {
            ALENTO_UNROLL
            for (int v = 0; v < kVectors; ++v) dots[r][v] = Ints{} + x.offsets[at + r * x.blocks];
        }
#pragma GCC unroll 1  // unrolled, the prefetches come in bursts, and reading is slower
        for (int input = 0; input < kBlock; input += 4, weights += 4 * kPanel) {
            if (cold) prefetch(weights, kReadAhead, 4 * kPanel);
            ALENTO_UNROLL
            for (int r = 0; r < kRows; ++r) {
                const Ints four = Ints{} + load<int32_t>(x.codes + (at + r * x.blocks) * kBlock + input);
                ALENTO_UNROLL
                for (int v = 0; v < kVectors; ++v)
                    dots[r][v] = dot(dots[r][v], load<Ints>(weights + 4 * v * kLanes), four);
            }
        }
        ALENTO_UNROLL
        for (int r = 0; r < kRows; ++r) {
            ALENTO_UNROLL
            for (int v = 0; v < kVectors; ++v)
                sums[r][v] += __builtin_convertvector(dots[r][v], Floats) *
                              (widen(scales + v * kLanes) * x.scales[at + r * x.blocks]);
        }
    }
    ALENTO_UNROLL
    for (int r = 0; r < kRows; ++r) {
        ALENTO_UNROLL
        for (int v = 0; v < kVectors; ++v) store(sums[r][v], out + r * kPanel + v * kLanes);
    }
}

void int8_product(const Operand& x, int first_row, int rows, const int8_t* weights, const Half* scales, Sums* sums) {
    if (rows <= kFewRows) return int8_tile<kFewRows, kPanelVectors>(x, first_row, rows, weights, scales, sums[0], true);
    for (int column = 0; column < kPanel; column += 2 * kLanes)
        for (int row = 0; row < rows; row += kTileRows)
            int8_tile<kTileRows, 2>(x, first_row + row, rows - row, weights + 4 * column, scales + column,
                                    sums[row] + column, row + column == 0);
}

#else  // With no integer dot product, multiplying bytes is no faster than widening them, and is less exact.

void int8_row(const float* x, int blocks, const int8_t* weights, const Half* scales, float* out) {
    Floats sums[kPanelVectors] = {};
    for (int block = 0; block < blocks; ++block, scales += kPanel) {
        prefetch(scales, kReadAhead / kBlock * sizeof(Half), kPanel * sizeof(Half));
        Floats dots[kPanelVectors] = {};
        ALENTO_UNROLL
        for (int input = 0; input < kBlock; ++input, ++x, weights += kPanel) {
            prefetch(weights, kReadAhead, kPanel);
            ALENTO_UNROLL
            for (int v = 0; v < kPanelVectors; ++v) dots[v] += widen(weights + v * kLanes) * splat(*x);
        }
        ALENTO_UNROLL
        for (int v = 0; v < kPanelVectors; ++v) sums[v] += dots[v] * widen(scales + v * kLanes);
    }
    ALENTO_UNROLL
    for (int v = 0; v < kPanelVectors; ++v) store(sums[v], out + v * kLanes);
}

void int8_product(const Operand& x, int first_row, int rows, const int8_t* weights, const Half* scales, Sums* sums) {
    if (rows > kFewRows) return widened_product(x, first_row, rows, weights, scales, sums);
    for (int row = 0; row < rows; ++row) int8_row(x.floats[first_row + row], x.blocks, weights, scales, sums[row]);
}

#endif

void deliver(float* __restrict sums, const Matrix& w, int panel, const Destination& to, int row) {
    const bool gated = to.activation == Activation::swiglu;
    for (int i = 0; i < kPanel && w.bias; i += kLanes)
        store(load(sums + i) + load(w.bias + panel * kPanel + i), sums + i);
    const int width = gated ? kPanel / 2 : kPanel, first = panel * width;
    for (int i = 0; i < width && to.activation != Activation::none; i += kLanes) {
        const Floats x = load(sums + i);
        if (gated) store(times_sigmoid(x, x) * load(sums + width + i), sums + i);
        else store(to.activation == Activation::gelu ? gelu(x) : gelu_tanh(x), sums + i);
    }
    const int count = std::min(width, (gated ? w.outputs / 2 : w.outputs) - first);
    float* __restrict out = to.rows[row] + first;
    if (!to.scale) std::memcpy(out, sums, count * sizeof(float));
    else
        for (int i = 0; i < count; ++i) out[i] += sums[i] * to.scale[first + i];
}

void multiply(const Operand& x, int first_row, int rows, const Matrix& w, int panel, const Destination& to) {
    alignas(kLine) Sums sums[kProductRows];
    if (w.scales)
        int8_product(x, first_row, rows, panel_of<int8_t>(w.weights, x, panel), panel_of<Half>(w.scales, x, panel, 1),
                     sums);
    else widened_product(x, first_row, rows, panel_of<Half>(w.weights, x, panel), nullptr, sums);
    for (int row = 0; row < rows; ++row) deliver(sums[row], w, panel, to, first_row + row);
}
