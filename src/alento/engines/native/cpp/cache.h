// A stack's keys and values, in pages. Copying a cache forks it: the copies share the pages that are full.
#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <utility>
#include <vector>

#include "allocation.h"
#include "kernel.h"

namespace alento {

class Cache {
  public:
    // A cache that serves one call only lets each block overwrite the one before.
    explicit Cache(bool one_call = false) : one_call_(one_call) {}

    int rows() const { return rows_; }
    std::byte* page(int index) const { return pages_[index]; }

    size_t page_bytes(const Stack& stack) const {
        return (one_call_ ? 1 : stack.depth) * stack.kv_heads * head_page_bytes(stack.head_dim);
    }

    // Starts again from no rows, and keeps the first page for them.
    void clear() {
        const size_t kept = dropped_ ? 0 : std::min<size_t>(1, pages_.size());
        owners_.resize(kept);
        pages_.resize(kept);
        rows_ = dropped_ = 0;
    }

    // Makes room for `count` more rows, and lets go of the pages that a window has left behind.
    void extend(const Stack& stack, int count) {
        const size_t bytes = page_bytes(stack);
        if (bytes != page_bytes_) *this = Cache(one_call_);  // it was cleared, and now serves another stack
        page_bytes_ = bytes;
        for (; stack.window && (dropped_ + 1) * kPageRows <= rows_ - stack.window; ++dropped_)
            owners_[dropped_].reset();
        if (rows_ % kPageRows && owners_.back().use_count() > 1) {
            const Page shared = std::exchange(owners_.back(), allocate(bytes));
            std::memcpy(pages_.back() = owners_.back()[0].bytes, shared.get(), bytes);
        }
        while (int(pages_.size()) < divide_up(rows_ + count, kPageRows))
            pages_.push_back(owners_.emplace_back(allocate(bytes))[0].bytes);
        rows_ += count;
    }

    HeadCache head(const Stack& stack, int block, int head) const {
        const ptrdiff_t index = (one_call_ ? 0 : block) * stack.kv_heads + head;
        return {pages_.data(), index * head_page_bytes(stack.head_dim), stack.head_dim};
    }

  private:
    using Page = std::shared_ptr<CacheLine[]>;

    bool one_call_;
    std::vector<Page> owners_;
    std::vector<std::byte*> pages_;
    size_t page_bytes_ = 0;
    int rows_ = 0, dropped_ = 0;
};

}  // namespace alento
