// Draws a frame of codes for each row of a batch, as `engines/frames.py` describes it.
#pragma once

#include "stack.h"

namespace alento {

constexpr int kNoToken = -1;  // what is drawn from logits that are not numbers

struct FrameRow {
    Sequence backbone;       // which keeps one row
    const float* penalties;  // [codebooks, codes]
    const double* draws;     // [codebooks]
    int64_t* result;         // the codes, then the mark
    Sampler sampler;
};

void run_frames(Context&, const FrameModel&, std::span<const FrameRow>);

}  // namespace alento
