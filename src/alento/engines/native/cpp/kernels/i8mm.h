// Rows times one block of an int8 panel, with ARM's instruction that multiplies two rows by two outputs, 8 inputs deep.

struct ByteUnit {
    explicit ByteUnit(int /* rows */) {}

    ALENTO_INLINE void multiply(Left left, int rows, ByteBlock block, const Scaled<true>& output) const {
        block.prefetch_later_block();
        int row = 0;
        for (; row + 2 < rows; row += 4) row_pairs<2>(static_cast<const int8_t*>(left.data), row, rows, block, output);
        if (row < rows) row_pairs<1>(static_cast<const int8_t*>(left.data), row, rows, block, output);
    }

    // A last row with no partner is paired with itself.
    template <int kPairs>
    static ALENTO_INLINE void row_pairs(const int8_t* codes, int first, int rows, ByteBlock block,
                                        const Scaled<true>& output) {
        int32x4_t sums[kPairs][kPanel / 2] = {};
        for (int input = 0; input < kBlock; input += 8, block.data += block.step_bytes) {
            ALENTO_UNROLL
            for (int pair = 0; pair < kPairs; ++pair) {
                const int upper = first + 2 * pair, lower = std::min(upper + 1, rows - 1);
                const int8x16_t both =
                    vcombine_s8(vld1_s8(codes + upper * kBlock + input), vld1_s8(codes + lower * kBlock + input));
                ALENTO_UNROLL
                for (int v = 0; v < kPanel / 2; ++v)
                    sums[pair][v] = vmmlaq_s32(sums[pair][v], both, vld1q_s8(block.data + 16 * v));
            }
        }
        ALENTO_UNROLL
        for (int pair = 0; pair < kPairs; ++pair) {
            ALENTO_UNROLL
            for (int v = 0; v < kPanelVectors; ++v) {
                const int upper = first + 2 * pair;
                const int64x2_t a = int64x2_t(sums[pair][2 * v]), b = int64x2_t(sums[pair][2 * v + 1]);
                output.put(upper, v * kLanes, to_floats(Ints(vzip1q_s64(a, b))));
                if (upper + 1 < rows) output.put(upper + 1, v * kLanes, to_floats(Ints(vzip2q_s64(a, b))));
            }
        }
    }
};
