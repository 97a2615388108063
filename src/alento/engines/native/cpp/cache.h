// A stack's keys and values, in pages. Copying a cache forks it: the copies share the pages that are full.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "kernel.h"

namespace alento {

class Cache {
  public:
    // A cache that serves one call only lets each block overwrite the one before.
    explicit Cache(bool one_call = false) : one_call_(one_call) {}

    int rows() const { return rows_; }

    // Makes room for `count` more rows, and lets go of the pages that a window has left behind.
    void extend(const Stack& stack, int count) {
        const size_t lines =
            (one_call_ ? 1 : stack.depth) * stack.kv_heads * head_size(stack) * sizeof(Half) / sizeof(Line);
        for (; stack.window && (dropped_ + 1) * kPageRows <= rows_ - stack.window; ++dropped_)
            owners_[dropped_].reset();
        if (rows_ % kPageRows && owners_.back().use_count() > 1) {
            const Page shared = std::move(owners_.back());
            owners_.pop_back();
            pages_.pop_back();
            add(std::make_shared<std::vector<Line>>(*shared));
        }
        while (int(pages_.size()) < divide_up(rows_ + count, kPageRows))
            add(std::make_shared<std::vector<Line>>(lines));
        rows_ += count;
    }

    HeadCache head(const Stack& stack, int block, int head) const {
        return {pages_.data(), ptrdiff_t((one_call_ ? 0 : block) * stack.kv_heads + head) * head_size(stack),
                stack.head_dim};
    }

  private:
    struct alignas(64) Line {
        Half values[32];
    };
    using Page = std::shared_ptr<std::vector<Line>>;

    static ptrdiff_t head_size(const Stack& stack) { return 2 * stack.head_dim * kPageRows; }

    void add(Page page) {
        pages_.push_back(page->data()->values);
        owners_.push_back(std::move(page));
    }

    bool one_call_;
    std::vector<Page> owners_;
    std::vector<Half*> pages_;
    int rows_ = 0, dropped_ = 0;
};

}  // namespace alento
