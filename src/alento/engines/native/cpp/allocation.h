// Large arrays, which come straight from the system. On the heap, the threads that free them would keep them.
#pragma once

#include <cstddef>
#include <memory>

namespace alento {

struct alignas(64) CacheLine {
    std::byte bytes[64];
};

struct FreeMemory {
    size_t bytes;
    void operator()(CacheLine*) const;
};

using Memory = std::unique_ptr<CacheLine[], FreeMemory>;

// Zeroed. `bytes` is a multiple of 64.
Memory allocate(size_t bytes);

}  // namespace alento
