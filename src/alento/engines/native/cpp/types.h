// The descriptions that Python hands over. `structures.py` mirrors them field by field.
#pragma once

#include <cstdint>

namespace alento {

using Half = uint16_t;  // the bits of an f16, or of a bf16 where a kernel keeps its cache in that

constexpr int kBlock = 32;  // inputs that share an int8 scale

// A linear map. Its outputs come in panels of `Kernel::panel`, and each panel is laid out input by input, so
// that a product reads it front to back. Both sizes are padded with zeros, to panels and to blocks.
struct Matrix {
    const void* weights;  // int8 if there are scales, else f16; null if the map is absent
    const Half* scales;   // [panels, blocks, panel]
    const float* bias;    // or null
    int32_t inputs, outputs;
};

struct Block {
    Matrix qkv, out, up, down;     // under SwiGLU each panel of `up` is half gates, then their values
    const float *q_norm, *k_norm;  // [head_dim], or null
};

enum class Activation : int32_t { none, gelu, gelu_tanh, swiglu };

struct Stack {
    const Block* blocks;
    const float* frequencies;  // [head_dim / 2] for RoPE, or null
    Matrix entry, head;
    int32_t depth, width, heads, kv_heads, head_dim;
    int32_t window;  // 0: none
    Activation activation;
    float eps;
    bool causal, layer_norm, adjacent_pairs, ends_in_norm;
};

struct Sampler {
    double temperature, top_p;
    int32_t top_k;
};

struct FrameModel {
    const Stack *backbone, *depth;
    const float *backbone_modulation, *depth_modulation;
    const Matrix* heads;      // the marks', then each codebook's
    const float* slots;       // [codebooks + 1, width]
    const float* opening;     // [width]
    const float* embeddings;  // [codebooks, codes, width]
    int32_t codebooks;
};

constexpr int divide_up(int count, int size) { return (count + size - 1) / size; }
constexpr int round_up(int count, int size) { return divide_up(count, size) * size; }

}  // namespace alento
