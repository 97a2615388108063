// What `library.py` calls, through ctypes, which lets go of the GIL for each call. No exception gets past here.
#include <new>

#include "frame.h"

using namespace alento;

namespace {

enum Status : int { kDone, kOutOfMemory, kNotANumber };

template <class Result, class Work>
Result or_else(Result failure, const Work& work) try {
    return work();
} catch (const std::bad_alloc&) {
    return failure;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

// Null past the last one.
const Kernel* alento_kernel(size_t index) {
    const auto kernels = supported_kernels();
    return index < kernels.size() ? kernels[index] : nullptr;
}

void alento_arrange(const Kernel* kernel, const void* source, int rows, int columns, int item_bytes, void* target) {
    if (item_bytes == 1)
        arrange(*kernel, static_cast<const int8_t*>(source), rows, columns, static_cast<int8_t*>(target));
    else arrange(*kernel, static_cast<const Half*>(source), rows, columns, static_cast<Half*>(target));
}

Machine* alento_new_machine(const Kernel* kernel, int threads) {
    return or_else<Machine*>(nullptr, [&] { return new Machine{*kernel, Pool(threads)}; });
}

void alento_free_machine(Machine* machine) { delete machine; }

// A fork of `original`, or an empty cache if that is null.
Cache* alento_new_cache(const Cache* original) {
    return or_else<Cache*>(nullptr, [&] { return original ? new Cache(*original) : new Cache; });
}

void alento_free_cache(Cache* cache) { delete cache; }

int alento_run_stack(Machine* machine, const Stack* stack, Cache* cache, const float* x, float* y,
                     const float* modulation, int rows, int keep, int lookback) {
    return or_else(kOutOfMemory, [&] {
        Cache unkept(true);
        run_stack(*machine, *stack, cache ? *cache : unkept, {x, y, modulation, rows, keep, lookback});
        return kDone;
    });
}

int alento_run_frame(Machine* machine, const FrameModel* model, Cache* cache, const FrameCall* call) {
    return or_else(kOutOfMemory, [&] { return run_frame(*machine, *model, *cache, *call) ? kDone : kNotANumber; });
}

// Reads `count` floats with all the threads, as fast as this kernel can: the yardstick for a decoding step.
float alento_read(Machine* machine, const float* data, size_t count) {
    constexpr size_t kPiece = 1 << 18;
    std::atomic<float> last;
    machine->pool.run(count / kPiece, [&](int piece) { last = machine->kernel.read(data + piece * kPiece, kPiece); });
    return last;
}
}
#pragma GCC visibility pop
