#include "allocation.h"

#include <new>

#if defined(__linux__)
#include <sys/mman.h>
#endif

namespace alento {

#if defined(__linux__)
constexpr size_t kLeastMapped = 256 << 10;
#endif

Memory allocate(size_t bytes) {
#if defined(__linux__)
    if (bytes >= kLeastMapped) {  // populating it in one call is cheaper than a fault for every 4 kB
        void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
        if (memory == MAP_FAILED) throw std::bad_alloc();
        return {static_cast<CacheLine*>(memory), {bytes}};
    }
#endif
    return {new CacheLine[bytes / sizeof(CacheLine)](), {bytes}};
}

void FreeMemory::operator()(CacheLine* memory) const {
#if defined(__linux__)
    if (bytes >= kLeastMapped) return void(munmap(memory, bytes));
#endif
    delete[] memory;
}

}  // namespace alento
