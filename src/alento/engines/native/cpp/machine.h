// A kernel and the threads that run it: whole products, shared out panel by panel.
#pragma once

#include <algorithm>
#include <vector>

#include "kernel.h"
#include "pool.h"

namespace alento {

// Rows of zeros, each starting on a cache line and long enough to be the left side of a product.
class Buffer {
  public:
    // The extra line keeps rows from lying a power of two apart, where they would evict each other.
    Buffer(int rows, int width) : stride_(round_up(width, kBlock) + 16), lines_(rows * stride_ / 16) {}

    Rows from(int row) { return {lines_.data()->values + row * stride_, stride_}; }

  private:
    struct alignas(64) Line {
        float values[16];
    };

    ptrdiff_t stride_;
    std::vector<Line> lines_;
};

struct Machine {
    const Kernel& kernel;
    Pool pool;

    template <class Task>
    void for_each_row(int rows, const Task& task) {
        constexpr int kRowsPerTask = 16;
        pool.run(divide_up(rows, kRowsPerTask), [&](int index) {
            for (int row = index * kRowsPerTask; row < std::min(rows, (index + 1) * kRowsPerTask); ++row) task(row);
        });
    }

    // `x` times `w`, where `x` lies in a Buffer. `fill(row)` is called first, to write that row of `x`.
    template <class Fill>
    void multiply(Rows x, int rows, const Fill& fill, const Matrix& w, const Destination& to) {
        const int blocks = divide_up(w.inputs, kBlock);
        const size_t quantised = w.scales && kernel.quantise ? size_t(rows) * blocks : 0;
        std::vector<int8_t> codes(quantised * kBlock);
        std::vector<float> scales(quantised);
        std::vector<int32_t> offsets(quantised);
        const Operand operand{x, codes.data(), scales.data(), offsets.data(), blocks};
        for_each_row(rows, [&](int row) {
            fill(row);
            if (quantised) kernel.quantise(operand, row);
        });
        const int panels = divide_up(w.outputs, kernel.panel), bands = divide_up(rows, kProductRows);
        const int band_rows = bands ? std::min(kProductRows, round_up(divide_up(rows, bands), 6)) : 1;
        // A few rows only wait for memory, which is fastest when each thread reads one unbroken stretch.
        const int shares = rows <= kFewRows ? std::min(panels, pool.threads()) : panels;
        pool.run(shares * divide_up(rows, band_rows), [&](int index) {
            const int first = index / shares * band_rows, share = index % shares;
            for (int panel = panels * share / shares; panel < panels * (share + 1) / shares; ++panel)
                kernel.multiply(operand, first, std::min(band_rows, rows - first), w, panel, to);
        });
    }

    void multiply(Rows x, int rows, const Matrix& w, const Destination& to) {
        multiply(x, rows, [](int) {}, w, to);
    }
};

}  // namespace alento
