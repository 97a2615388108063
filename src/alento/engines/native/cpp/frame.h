// Draws a frame of codes, as `engines/frames.py` describes it.
#pragma once

#include "stack.h"

namespace alento {

struct FrameCall {
    const float* x;          // [rows, width]
    const float* penalties;  // [codebooks, codes]
    const double* draws;     // [codebooks]
    int64_t* result;         // the codes, then the mark
    Sampler sampler;
    int32_t rows;
};

// The same choice as `engines/sampling.py` makes. Negative if the logits are not numbers.
int pick(const std::vector<float>& logits, const Sampler&, double draw);

// False if the logits were not numbers.
bool run_frame(Machine&, const FrameModel&, Cache&, const FrameCall&);

}  // namespace alento
