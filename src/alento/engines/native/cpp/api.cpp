// What `library.py` calls, through ctypes, which lets go of the GIL for each call. No exception gets past here.
#include <new>

#include "frame.h"
#include "graph.h"

using namespace alento;

namespace {

constexpr int kOutOfMemory = -2;  // other results are not negative, or -1 for inputs that do not fit

template <class Result, class Work>
Result or_else(Result failure, const Work& work) try {
    return work();
} catch (const std::bad_alloc&) {
    return failure;
}

template <class Work>
int on(Machine* machine, const Work& work) {
    return or_else(kOutOfMemory, [&] {
        Context context(*machine);
        if constexpr (std::is_void_v<decltype(work(context))>) return work(context), 0;
        else return work(context);
    });
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int alento_abi_version() { return kAbiVersion; }

// Null past the last one.
const Kernel* alento_kernel(size_t index) {
    const auto kernels = supported_kernels();
    return index < kernels.size() ? kernels[index] : nullptr;
}

Machine* alento_new_machine(const Kernel* kernel, int threads) {
    return or_else<Machine*>(nullptr, [&] { return new Machine{*kernel, Pool(threads)}; });
}

void alento_free_machine(Machine* machine) { delete machine; }

// A fork of `original`, or an empty cache if that is null.
Cache* alento_new_cache(const Cache* original, bool one_call) {
    return or_else<Cache*>(nullptr, [&] { return original ? new Cache(*original) : new Cache(one_call); });
}

void alento_free_cache(Cache* cache) { delete cache; }

// Saving a cache, and restoring one by extending it and then filling its pages, are for stacks with no window.
int alento_cache_rows(const Cache* cache) { return cache->rows(); }
size_t alento_page_bytes(const Cache* cache, const Stack* stack) { return cache->page_bytes(*stack); }
void* alento_cache_page(const Cache* cache, int index) { return cache->page(index); }
int alento_extend_cache(Cache* cache, const Stack* stack, int rows) {
    return or_else(kOutOfMemory, [&] { return cache->extend(*stack, rows), 0; });
}

int alento_run_stack(Machine* machine, const Stack* stack, const Sequence* sequences, size_t count, float* y,
                     const float* modulation, int lookback) {
    return on(machine,
              [&](Context& context) { run_stack(context, *stack, {{sequences, count}, y, modulation, lookback}); });
}

int alento_run_frames(Machine* machine, const FrameModel* model, const FrameRow* rows, size_t count) {
    return on(machine, [&](Context& context) { run_frames(context, *model, {rows, count}); });
}

int alento_output_rows(Machine* machine, const Graph* graph, const GraphCall* call) {
    return on(machine, [&](Context& context) { return output_rows(context, *graph, *call); });
}

int alento_run_graph(Machine* machine, const Graph* graph, const GraphCall* call, float* y) {
    return on(machine, [&](Context& context) { run_graph(context, *graph, *call, y); });
}

// The rest is for the benchmark.
void alento_counters(Machine* machine, Counters* counters) {
    const std::lock_guard guard(machine->lock);
    *counters = machine->counters;
}

// Reads up to `count` floats with all the threads, as fast as this kernel can, and returns how many.
size_t alento_read(Machine* machine, const float* data, size_t count) {
    constexpr size_t kPiece = (1 << 20) + 512;  // not a power of two, or its streams would evict each other
    std::atomic<float> last;
    machine->pool.run(count / kPiece, [&](int piece) { last = machine->kernel.read(data + piece * kPiece, kPiece); });
    return count / kPiece * kPiece;
}

// Multiplies in registers with all the threads, and returns how many multiply-adds that was.
int64_t alento_multiply_in_registers(Machine* machine, Format format, int pieces) {
    std::atomic<int64_t> total = 0;
    machine->pool.run(pieces, [&](int) { total += machine->kernel.multiply_in_registers(format, 10'000); });
    return total;
}
}
#pragma GCC visibility pop
