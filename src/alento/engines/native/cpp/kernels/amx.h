// Rows times one block of an int8 panel, on Intel's tile registers, 16 rows at a time.
// Each block has its own scales, so its integer sums go back to the vector registers to be scaled.

constexpr int kAmxRows = 16, kAmxSteps = kBlock / 4;

#if defined(ALENTO_EMULATE)

inline void configure_tiles() {}
inline void release_tiles() {}

inline void multiply_tiles(const int8_t* rows, ByteBlock block, int32_t (*sums)[kPanel]) {
    for (int row = 0; row < kAmxRows; ++row)
        for (int column = 0; column < kPanel; ++column) {
            sums[row][column] = 0;
            for (int i = 0; i < kBlock; ++i)
                sums[row][column] +=
                    rows[row * kBlock + i] * uint8_t(block.data[i / 4 * block.step_bytes + column * 4 + i % 4]);
        }
}

#else

// Tiles 0 to 3 hold sums, tile 4 the rows, and tiles 5 and 6 take turns at the weights.
inline void configure_tiles() {
    struct alignas(64) Configuration {
        uint8_t palette, start_row, reserved[14];
        uint16_t row_bytes[16];
        uint8_t rows[16];
    };
    static constexpr Configuration kConfiguration{
        1,
        0,
        {},
        {64, 64, 64, 64, kBlock, 64, 64},
        {kAmxRows, kAmxRows, kAmxRows, kAmxRows, kAmxRows, kAmxSteps, kAmxSteps}};
    _tile_loadconfig(&kConfiguration);
}

inline void release_tiles() { _tile_release(); }

// Signed rows times unsigned weights. The instructions take their tiles' numbers as literals.
ALENTO_INLINE void multiply_tiles(const int8_t* rows, ByteBlock block, int32_t (*sums)[kPanel]) {
#define ALENTO_QUARTER(index, weights)                               \
    _tile_zero(index);                                               \
    _tile_loadd(weights, block.data + index * 64, block.step_bytes); \
    _tile_dpbsud(index, 4, weights);
    asm volatile("" ::: "memory");  // GCC's tile loads do not declare that they read memory
    _tile_loadd(4, rows, kBlock);
    ALENTO_QUARTER(0, 5)
    ALENTO_QUARTER(1, 6) ALENTO_QUARTER(2, 5) ALENTO_QUARTER(3, 6) _tile_stored(0, sums[0], sizeof *sums);
    _tile_stored(1, sums[0] + 16, sizeof *sums);
    _tile_stored(2, sums[0] + 32, sizeof *sums);
    _tile_stored(3, sums[0] + 48, sizeof *sums);
#undef ALENTO_QUARTER
}

#endif

struct ByteUnit {
    explicit ByteUnit(int rows) : uses_tiles(rows >= kAmxRows && request_amx()) {
        if (uses_tiles) configure_tiles();
    }
    ~ByteUnit() {
        if (uses_tiles) release_tiles();
    }

    ALENTO_INLINE void multiply(Left left, int rows, ByteBlock block, const Scaled<true>& output) const {
        if (rows <= kTileRows) return tiles(left, 0, rows, block.right<Streaming<ByteMath>>(), output);
        block.prefetch_later_block();
        int first = 0;
        for (; uses_tiles && first + kAmxRows <= rows; first += kAmxRows) {
            alignas(kLine) int32_t sums[kAmxRows][kPanel];
            multiply_tiles(static_cast<const int8_t*>(left.data) + first * kBlock, block, sums);
            for (int row = first; row < first + kAmxRows; ++row)
                for (int column = 0; column < kPanel; column += kLanes)
                    output.put(row, column, to_floats(load<Ints>(sums[row - first] + column) + left.offsets[row]));
        }
        tiles(left, first, rows, block.right(), output);
    }

    const bool uses_tiles;
};
