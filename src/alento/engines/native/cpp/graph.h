// Runs a network that `recording.py` has written down as a list of instructions.
#pragma once

#include "machine.h"

namespace alento {

enum class Op : int32_t {
    input,      // number `a` of the call's
    constant,   // one row: `vectors[0]`
    steps,      // a view: all but the first `a` rows and the last `b`
    channels,   // a view: from channel `a` on
    concat,     // along the channels
    gather,     // the rows that input number `a` of the call names
    context,    // `a` rows before and `b` after; its state starts at float number `kind` of the call's
    unary,      // of Unary `kind`
    binary,     // of Binary `kind`
    normalise,  // with the gain and the bias in `vectors`
    depthwise,  // a convolution of `a` taps, with the weights and the bias in `vectors`
    product,  // a convolution of `a` taps, by `matrix`, and then Unary `kind`; with several taps its input has no gaps
};

// Its result is known by its place in the list.
struct Instruction {
    Matrix matrix;
    const float* vectors[2];
    const int32_t* inputs;
    int32_t input_count;
    Op op;
    int32_t kind, a, b;
    int32_t width;  // of the result
    int32_t slot;   // the buffer that holds the result, which results that are not alive together share
    float eps;
};

struct Graph {
    const Instruction* instructions;  // the last gives the output
    int32_t count, slots;
};

struct GraphInput {
    const void* data;  // float32 [rows, width], or int64 [rows] of indices
    int32_t rows;
};

struct GraphCall {
    const GraphInput* inputs;
    const float* state;  // null for a signal's first chunk
    float* next_state;
    bool is_last;
};

// How many rows the output has. Negative if the inputs' lengths do not fit the network, or an index is out of range.
int output_rows(Context&, const Graph&, const GraphCall&);

// For a call that `output_rows` has accepted.
void run_graph(Context&, const Graph&, const GraphCall&, float* y);

}  // namespace alento
