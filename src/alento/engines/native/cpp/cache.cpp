#include "cache.h"

#include <mutex>

namespace alento {
namespace {

// The pages that were freed last. The lock is only ever tried, so that a forked child cannot wait on it for ever.
class FreePages {
  public:
    CacheLine* take(size_t bytes) {
        const std::unique_lock guard(lock_, std::try_to_lock);
        for (int i = guard ? count_ - 1 : -1; i >= 0; --i)
            if (pages_[i].bytes == bytes) return remove(i);
        return nullptr;
    }

    void keep(CacheLine* memory, size_t bytes) {
        const std::unique_lock guard(lock_, std::try_to_lock);
        if (!guard) return delete[] memory;
        while (count_ == kMaxCount || (count_ && total_bytes_ + bytes > kMaxBytes)) delete[] remove(0);
        pages_[count_++] = {memory, bytes};
        total_bytes_ += bytes;
    }

  private:
    static constexpr int kMaxCount = 64;
    static constexpr size_t kMaxBytes = 48 << 20;  // about what 10 s of a stream takes

    struct Page {
        CacheLine* memory;
        size_t bytes;
    };

    CacheLine* remove(int index) {
        const Page page = pages_[index];
        std::copy(pages_ + index + 1, pages_ + count_, pages_ + index);
        --count_;
        total_bytes_ -= page.bytes;
        return page.memory;
    }

    std::mutex lock_;
    Page pages_[kMaxCount]{};
    int count_ = 0;
    size_t total_bytes_ = 0;
} free_pages;

}  // namespace

std::shared_ptr<CacheLine[]> new_page(size_t bytes) {
    CacheLine* memory = free_pages.take(bytes);
    if (!memory) memory = new CacheLine[bytes / sizeof(CacheLine)];
    std::memset(memory, 0, bytes);
    return {memory, [bytes](CacheLine* page) { free_pages.keep(page, bytes); }};
}

}  // namespace alento
