// Attention for a few queries at a time, so that the scores held are a strip of the matrix and never all of it.

#if defined(ALENTO_BF16_DOT)
struct Cached {
    using Stored = Half;
    static constexpr int kDepth = 2;
    static Floats fetch(const Half* p) { return load(p); }
    static Floats add_product(Floats c, Floats a, Floats b) { return dot_pairs(c, a, b); }
    static void keep(Floats x, Half* p) { narrow_to_bf16(x, p); }
    static void put_left(Floats x, float* row, int at) { narrow_to_bf16(x, reinterpret_cast<Half*>(row) + at); }
};
#else
struct Cached : AsHalf {
    static void keep(Floats x, Half* p) { narrow(x, p); }
    static void put_left(Floats x, float* row, int at) { store(x, row + at); }
};
#endif

// Where an entry of a product's right side lies, given its step of the sum and its column.
constexpr int place(int step, int column, int columns) {
    return (step / Cached::kDepth * columns + column) * Cached::kDepth + step % Cached::kDepth;
}

void remember(const HeadCache& cache, int position, const float* key, const float* value) {
    const int dim = cache.head_dim, row = position % kPageRows;
    Half* keys = cache.pages[position / kPageRows] + cache.offset;
    Half* values = keys + dim * kPageRows;
    for (int first = 0; first < dim; first += kLanes) {
        Half narrowed[2][kLanes];
        Cached::keep(load(key + first), narrowed[0]);
        Cached::keep(load(value + first), narrowed[1]);
        for (int i = 0; i < kLanes; ++i) keys[place(first + i, row, kPageRows)] = narrowed[0][i];
        for (int i = 0; i < kLanes; ++i) values[place(row, first + i, dim)] = narrowed[1][i];
    }
}

// Turns `size` scores, in powers of two, into weights, with none outside [first, end). Returns their sum.
float weigh(float* scores, int size, int first, int end) {
    std::fill(scores, scores + first, -INFINITY);
    std::fill(scores + end, scores + size, -INFINITY);
    Floats peaks[2] = {splat(-INFINITY), splat(-INFINITY)}, sums{};
    for (int i = 0; i < size; i += 2 * kLanes)
        for (int v = 0; v < 2; ++v) peaks[v] = larger(peaks[v], load(scores + i + v * kLanes));
    const float peak = largest(larger(peaks[0], peaks[1]));
    for (int i = 0; i < size; i += kLanes) {
        const Floats score = load(scores + i), weights = score == -INFINITY ? Floats{} : exp2(score - peak);
        sums += weights;
        Cached::put_left(weights, scores, i);
    }
    return total(sums);
}

void attend(const HeadCache& cache, const Query* queries, int count, float* scratch) {
    const int dim = cache.head_dim, half_page = dim * kPageRows, end_key = queries[count - 1].end_key;
    const int first_page = queries[0].first_key / kPageRows, pages = divide_up(end_key, kPageRows) - first_page;
    const int origin = first_page * kPageRows, keys = pages * kPageRows;
    const Rows scaled{scratch, dim}, results{scaled[count], dim}, scores{results[count], keys + 16};
    const int bytes_per_tile = round_up(divide_up(half_page * sizeof(Half), divide_up(count, kTileRows)), kLine);

    // All the keys are read, page by page, and then all the values.
    const auto part = [&](int index) {
        return cache.pages[first_page + index % pages] + cache.offset + index / pages * half_page;
    };
    const auto fetch_next = [&](int index, int row) {
        if (index + 1 < 2 * pages) prefetch(part(index + 1), row / kTileRows * bytes_per_tile, bytes_per_tile);
    };

    const float scale = kLog2E / __builtin_sqrtf(dim);
    for (int row = 0; row < count; ++row)
        for (int i = 0; i < dim; i += kLanes) Cached::put_left(load(queries[row].vector + i) * scale, scaled[row], i);
    for (int page = 0; page < pages; ++page)
        for (int row = 0; row < count; row += kTileRows) {
            fetch_next(page, row);
            const Rows out{scores[row] + page * kPageRows, scores.stride};
            tiles<Cached>({scaled[row], dim}, count - row, {part(page), kPageRows, dim / Cached::kDepth}, kPageRows,
                          out, false);
        }

    float sums[kQueryRows];
    for (int row = 0; row < count; ++row)
        sums[row] = weigh(scores[row], keys, queries[row].first_key - origin, queries[row].end_key - origin);

    for (int page = 0; page < pages; ++page) {
        const int steps = divide_up(std::min(kPageRows, end_key - origin - page * kPageRows), Cached::kDepth);
        for (int row = 0; row < count; row += kTileRows) {
            fetch_next(pages + page, row);
            const Rows weights{scores[row] + page * kPageRows / Cached::kDepth, scores.stride};
            tiles<Cached>(weights, count - row, {part(pages + page), dim, steps}, dim, {results[row], dim}, page > 0);
        }
    }
    for (int row = 0; row < count; ++row)
        for (int i = 0; i < dim; i += kLanes) store(load(results[row] + i) * (1 / sums[row]), queries[row].result + i);
}
