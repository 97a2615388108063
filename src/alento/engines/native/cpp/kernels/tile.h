// C += A B on tiles that fit in registers: the inner loop of every floating-point product.

constexpr int kTileRows = 6;

// How B is stored. Each 32-bit word of A, and each lane of B, holds `kDepth` steps of the sum.
struct AsFloat {
    using Stored = float;
    static constexpr int kDepth = 1;
    static Floats fetch(const float* p) { return load(p); }
    static Floats add_product(Floats c, Floats a, Floats b) { return c + a * b; }
};

struct AsHalf : AsFloat {
    using Stored = Half;
    static Floats fetch(const Half* p) { return widen(p); }
};

// B's rows are `stride` lanes apart.
template <class B>
struct Factor {
    const typename B::Stored* data;
    int stride, steps;
};

template <class B, int kRows, int kVectors>
inline void tile(Rows a, Factor<B> b, Rows c, bool add) {
    Floats sums[kRows][kVectors];
    ALENTO_UNROLL
    for (int r = 0; r < kRows; ++r) {
        ALENTO_UNROLL
        for (int v = 0; v < kVectors; ++v) sums[r][v] = add ? load(c[r] + v * kLanes) : Floats{};
    }
    for (int step = 0; step < b.steps; ++step, b.data += b.stride * B::kDepth) {
        Floats right[kVectors];
        ALENTO_UNROLL
        for (int v = 0; v < kVectors; ++v) right[v] = B::fetch(b.data + v * kLanes * B::kDepth);
        ALENTO_UNROLL
        for (int r = 0; r < kRows; ++r) {
            const Floats left = splat(a[r][step]);
            ALENTO_UNROLL
            for (int v = 0; v < kVectors; ++v) sums[r][v] = B::add_product(sums[r][v], left, right[v]);
        }
    }
    ALENTO_UNROLL
    for (int r = 0; r < kRows; ++r) {
        ALENTO_UNROLL
        for (int v = 0; v < kVectors; ++v) store(sums[r][v], c[r] + v * kLanes);
    }
}

// Up to kRows rows, and any number of columns that fills whole vectors.
template <class B, int kRows = kTileRows, int kVectors = kTileVectors>
void tiles(Rows a, int rows, Factor<B> b, int columns, Rows c, bool add) {
    if constexpr (kRows > 1)
        if (rows < kRows) return tiles<B, kRows - 1, kVectors>(a, rows, b, columns, c, add);
    for (constexpr int width = kVectors * kLanes; columns >= width; columns -= width) {
        tile<B, kRows, kVectors>(a, b, c, add);
        b.data += width * B::kDepth;
        c.data += width;
    }
    if constexpr (kVectors > 1)
        if (columns) tiles<B, kRows, kVectors / 2>(a, rows, b, columns, c, add);
}
