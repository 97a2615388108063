// The arithmetic that is compiled once for each instruction set. No function here knows about threads.
#pragma once

#include <cstddef>
#include <vector>

#include "types.h"

namespace alento {

constexpr int kPageRows = 64;      // keys and values are kept in pages of so many rows
constexpr int kFewRows = 2;        // up to here a product only waits for its weights
constexpr int kProductRows = 192;  // the most that one call of `multiply` takes
constexpr int kQueryRows = 36;     // the most that one call of `attend` takes

struct Rows {
    float* data;
    ptrdiff_t stride;

    float* operator[](int row) const { return data + row * stride; }
};

// The left side of a product, with zeros up to a whole block. The int8 form is for kernels that use it.
struct Operand {
    Rows floats;
    int8_t* codes;     // [rows, blocks * kBlock]
    float* scales;     // [rows, blocks]
    int32_t* offsets;  // [rows, blocks]: what cancels the weights' zero point
    int blocks;
};

// What becomes of a product: it is activated, then stored; or, given a scale, scaled and added.
struct Destination {
    Rows rows;
    Activation activation = Activation::none;
    const float* scale = nullptr;
};

struct Norm {
    const float *gain, *bias;  // an RMS norm has no bias
    float eps;
};

struct Query {
    const float* vector;
    float* result;
    int first_key, end_key;
};

// One head's cache. In each page its keys, [head_dim, kPageRows], are followed by its values, [kPageRows, head_dim].
struct HeadCache {
    Half* const* pages;
    ptrdiff_t offset;  // of this head in a page
    int head_dim;
};

struct Kernel {
    const char* name;
    int panel;       // outputs in a matrix's panel
    int interleave;  // int8 weights of one output that lie together: 4 for integer dot products, else 1
    int zero_point;  // added to int8 weights, where the dot product wants them unsigned

    void (*normalise)(const float* x, float* y, int size, const Norm&);
    void (*quantise)(const Operand&, int row);  // null if products take floats
    void (*multiply)(const Operand&, int first_row, int rows, const Matrix&, int panel, const Destination&);
    void (*rotate)(float* head, int size, const float* cos, const float* sin, bool adjacent_pairs);
    void (*remember)(const HeadCache&, int position, const float* key, const float* value);
    // `scratch` holds `count` rows of `attention_scratch` floats. The queries' ranges never move backwards.
    void (*attend)(const HeadCache&, const Query*, int count, float* scratch);
    float (*read)(const float* data, size_t count);  // a sum, for measuring how fast memory can be read
};

constexpr int attention_scratch(int keys, int head_dim) {
    return round_up(keys, kPageRows) + kPageRows + 2 * head_dim + 16;
}

// Those that this CPU can run, fastest first.
std::vector<const Kernel*> supported_kernels();

// Lays out the row-major `source`, [rows, columns] and padded already, as `Matrix::weights` or `Matrix::scales`.
void arrange(const Kernel&, const int8_t* source, int rows, int columns, int8_t* target);
void arrange(const Kernel&, const Half* source, int rows, int columns, Half* target);

}  // namespace alento
