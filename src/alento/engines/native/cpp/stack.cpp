#include "stack.h"

#include <cmath>
#include <cstring>
#include <new>

namespace alento {
namespace {

// One call's pass through the blocks.
class Pass {
  public:
    Pass(Machine& machine, const Stack& stack, Cache& cache, const StackCall& call)
        : machine_(machine),
          kernel_(machine.kernel),
          stack_(stack),
          cache_(cache),
          call_(call),
          start_(cache.rows()),
          x_(call.rows, stack.width),
          normed_(call.rows, stack.width),
          qkv_(call.rows, stack.blocks[0].qkv.outputs),
          attended_(call.rows, stack.heads * stack.head_dim),
          hidden_(call.rows, stack.blocks[0].down.inputs),
          turns_(call.rows, stack.head_dim) {}

    void run() {
        cache_.extend(stack_, call_.rows);
        enter();
        for (int index = 0; index < stack_.depth; ++index) {
            const Block& block = stack_.blocks[index];
            // In the last block, rows that the caller does not want only give their keys and values.
            const int first = index + 1 < stack_.depth ? 0 : call_.rows - call_.keep, rows = call_.rows - first;
            normed_product(0, 2 * index, block.qkv, {qkv_.from(0)});
            remember(index);
            if (!rows) return;
            attend(index, first);
            machine_.multiply(attended_.from(first), rows, block.out, residual(first, 2 * index));
            normed_product(first, 2 * index + 1, block.up, {hidden_.from(first), stack_.activation});
            machine_.multiply(hidden_.from(first), rows, block.down, residual(first, 2 * index + 1));
        }
        leave();
    }

  private:
    // Each branch has a gain, a bias and a scale.
    const float* vector(int branch, int which) const { return call_.modulation + (3 * branch + which) * stack_.width; }
    Norm norm(int branch) const {
        return {vector(branch, 0), stack_.layer_norm ? vector(branch, 1) : nullptr, stack_.eps};
    }
    Destination residual(int first, int branch) { return {x_.from(first), Activation::none, vector(branch, 2)}; }
    float* head(int row, int index) { return qkv_.from(0)[row] + index * stack_.head_dim; }

    void normed_product(int first, int branch, const Matrix& w, const Destination& to) {
        const Rows x = x_.from(first), normed = normed_.from(first);
        const Norm how = norm(branch);
        machine_.multiply(
            normed, call_.rows - first, [&](int row) { kernel_.normalise(x[row], normed[row], stack_.width, how); }, w,
            to);
    }

    void enter() {
        const Matrix& entry = stack_.entry;
        const int width = entry.weights ? entry.inputs : stack_.width, pairs = stack_.head_dim / 2;
        Buffer given(entry.weights ? call_.rows : 0, width);
        const Rows x = entry.weights ? given.from(0) : x_.from(0), turns = turns_.from(0);
        machine_.for_each_row(call_.rows, [&](int row) {
            std::memcpy(x[row], call_.x + ptrdiff_t(row) * width, width * sizeof(float));
            for (int pair = 0; pair < pairs && stack_.frequencies; ++pair) {
                const float angle = float(start_ + row) * stack_.frequencies[pair];
                turns[row][pair] = std::cos(angle);
                turns[row][pairs + pair] = std::sin(angle);
            }
        });
        if (entry.weights) machine_.multiply(x, call_.rows, entry, {x_.from(0)});
    }

    void leave() {
        const Rows x = x_.from(call_.rows - call_.keep);
        const auto finish = [&](int row) {
            if (stack_.ends_in_norm) kernel_.normalise(x[row], x[row], stack_.width, norm(2 * stack_.depth));
        };
        if (stack_.head.weights)
            return machine_.multiply(x, call_.keep, finish, stack_.head, {{call_.y, stack_.head.outputs}});
        machine_.for_each_row(call_.keep, [&](int row) {
            finish(row);
            std::memcpy(call_.y + ptrdiff_t(row) * stack_.width, x[row], stack_.width * sizeof(float));
        });
    }

    void position(float* head, int row, const float* gain) {
        const float* turns = turns_.from(0)[row];
        if (gain) kernel_.normalise(head, head, stack_.head_dim, {gain, nullptr, stack_.eps});
        if (stack_.frequencies)
            kernel_.rotate(head, stack_.head_dim, turns, turns + stack_.head_dim / 2, stack_.adjacent_pairs);
    }

    void remember(int block) {
        machine_.pool.run(stack_.kv_heads, [&](int kv) {
            for (int row = 0; row < call_.rows; ++row) {
                float* key = head(row, stack_.heads + kv);
                position(key, row, stack_.blocks[block].k_norm);
                kernel_.remember(cache_.head(stack_, block, kv), start_ + row, key,
                                 head(row, stack_.heads + stack_.kv_heads + kv));
            }
        });
    }

    // The query heads that share keys and values go through them together.
    void attend(int block, int first_row) {
        const int group = stack_.heads / stack_.kv_heads, queries = (call_.rows - first_row) * group;
        const int strips = divide_up(queries, kQueryRows);
        std::atomic<bool> out_of_memory = false;
        machine_.pool.run(stack_.kv_heads * strips, [&](int index) {
            const int kv = index / strips, first = index % strips * kQueryRows,
                      count = std::min(kQueryRows, queries - first);
            Query strip[kQueryRows];
            for (int i = 0; i < count; ++i) {
                const int row = first_row + (first + i) / group, which = kv * group + (first + i) % group;
                position(head(row, which), row, stack_.blocks[block].q_norm);
                strip[i] = {head(row, which), attended_.from(0)[row] + which * stack_.head_dim, first_key(row),
                            end_key(row)};
            }
            const int keys = strip[count - 1].end_key - strip[0].first_key;
            if (float* room = scratch(count * attention_scratch(keys, stack_.head_dim)))
                kernel_.attend(cache_.head(stack_, block, kv), strip, count, room);
            else out_of_memory = true;
        });
        if (out_of_memory) throw std::bad_alloc();
    }

    int end_key(int row) const { return start_ + (stack_.causal ? row + 1 : call_.rows); }

    int first_key(int row) const {
        if (stack_.window) return std::max(0, end_key(row) - stack_.window);
        return call_.lookback < 0 ? 0 : std::max(0, start_ - call_.lookback);
    }

    // This thread's own, kept between calls. Null if there is no memory for it.
    static float* scratch(int floats) try {
        thread_local int size = 0;
        thread_local Buffer room(0, 0);
        if (floats > size) {
            room = Buffer(1, 2 * floats);
            size = 2 * floats;
        }
        return room.from(0).data;
    } catch (const std::bad_alloc&) {
        return nullptr;
    }

    Machine& machine_;
    const Kernel& kernel_;
    const Stack& stack_;
    Cache& cache_;
    const StackCall& call_;
    const int start_;  // the position of the call's first row
    Buffer x_, normed_, qkv_, attended_, hidden_;
    Buffer turns_;  // each row's cosines, then its sines
};

}  // namespace

void run_stack(Machine& machine, const Stack& stack, Cache& cache, const StackCall& call) {
    if (call.rows) Pass(machine, stack, cache, call).run();
}

}  // namespace alento
