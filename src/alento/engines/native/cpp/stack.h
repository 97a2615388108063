// Runs a transformer stack, as `engines/stack.py` describes it.
#pragma once

#include "cache.h"
#include "machine.h"

namespace alento {

struct StackCall {
    const float* x;           // [rows, input width]
    float* y;                 // [keep, output width]
    const float* modulation;  // [2 * depth + 1, 3, width]
    int rows, keep;
    int lookback;  // negative: all of the cache
};

void run_stack(Machine&, const Stack&, Cache&, const StackCall&);

}  // namespace alento
