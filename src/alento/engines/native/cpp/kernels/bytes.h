// Rows times one block of an int8 panel, on vector registers.

struct ByteUnit {
    explicit ByteUnit(int /* rows */) {}

    ALENTO_INLINE void multiply(Left left, int rows, ByteBlock block, const Scaled<true>& output) const {
        if (rows <= kByteRows) return tiles(left, 0, rows, block.right<Streaming<ByteMath>>(), output);
        block.prefetch_later_block();
        tiles(left, 0, rows, block.right(), output);
    }
};
