// Runs a transformer stack, as `nn/transformer.py` describes it, on a batch of sequences.
#pragma once

#include <span>

#include "machine.h"

namespace alento {

struct Sequence {
    const float* x;  // [rows, input width]
    Cache* cache;
    int32_t rows;  // at least 1
    int32_t keep;  // how many of its last rows give an output
};

struct StackCall {
    std::span<const Sequence> sequences;
    float* y;                 // [all the kept rows, output width]
    const float* modulation;  // [2 * depth + 1, 3, width]
    int lookback = -1;        // negative: all of the cache
};

// One pass over the weights serves all the sequences.
void run_stack(Context&, const Stack&, const StackCall&);

}  // namespace alento
