// Memory that is kept from call to call, so that a step allocates nothing.
#pragma once

#include <vector>

#include "allocation.h"
#include "kernel.h"

namespace alento {

// Hands out uninitialised arrays, which last until the scope that they were taken in ends.
class Workspace {
  public:
    class Scope {
      public:
        explicit Scope(Workspace& workspace) : workspace_(workspace), used_(workspace.used_) {}
        Scope(const Scope&) = delete;
        ~Scope() { workspace_.used_ = used_; }

      private:
        Workspace& workspace_;
        size_t used_;
    };

    // The nth array of a call reuses the memory of the nth array of the calls before.
    template <class T>
    T* take(size_t count) {
        if (used_ == arrays_.size()) arrays_.emplace_back();
        Array& array = arrays_[used_++];
        if (const size_t lines = count * sizeof(T) / sizeof(CacheLine) + 1; lines > array.lines) {
            array = {};
            array = {allocate(lines * sizeof(CacheLine)), lines};
        }
        return reinterpret_cast<T*>(array.memory.get());
    }

    // The extra line keeps rows from lying a power of two apart, where they would evict each other.
    Rows take_rows(int rows, int width) {
        const ptrdiff_t stride = round_up(width, 16) + 16;
        return {take<float>(rows * stride), stride};
    }

    // Lets go of the large arrays that a long offline call has left.
    void trim() {
        constexpr size_t kKeptLines = (1 << 20) / sizeof(CacheLine);
        for (Array& array : arrays_)
            if (array.lines > kKeptLines) array = {};
    }

  private:
    struct Array {
        Memory memory;
        size_t lines = 0;
    };

    std::vector<Array> arrays_;
    size_t used_ = 0;
};

}  // namespace alento
