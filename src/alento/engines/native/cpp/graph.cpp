#include "graph.h"

#include <cstring>
#include <span>

namespace alento {
namespace {

struct Tensor : Rows {
    int rows, width;

    // A tensor of one row is broadcast.
    Elements elements(int row) const { return {(*this)[rows == 1 ? 0 : row], width == 1}; }
};

void copy(float* to, const float* from, int count) { std::memcpy(to, from, count * sizeof(float)); }

class Execution {
  public:
    Execution(Context& context, const Graph& graph, const GraphCall& call)
        : context_(context),
          kernel_(context.kernel),
          call_(call),
          instructions_(graph.instructions, graph.count),
          scope_(context.workspace()),
          tensors_(context.workspace().take<Tensor>(graph.count)),
          slots_(graph.slots) {}

    // Works out every result's rows. Returns the output's, or a negative number.
    int measure() {
        int rows = 0;
        for (size_t index = 0; index < instructions_.size() && rows >= 0; ++index) {
            const Instruction& instruction = instructions_[index];
            rows = rows_of(instruction);
            tensors_[index] = {{nullptr, instruction.width}, rows, instruction.width};
        }
        return rows;
    }

    void run(float* y) {
        Workspace& workspace = context_.workspace();
        const std::span sizes(workspace.take<size_t>(slots_), slots_);
        const std::span buffers(workspace.take<float*>(slots_), slots_);
        std::fill(sizes.begin(), sizes.end(), 0);
        for (size_t index = 0; index < instructions_.size(); ++index)
            if (const int slot = instructions_[index].slot; slot >= 0)
                sizes[slot] = std::max(sizes[slot], size_t(tensors_[index].rows) * tensors_[index].width);
        for (int slot = 0; slot < slots_; ++slot) buffers[slot] = workspace.take<float>(sizes[slot]);
        for (size_t index = 0; index < instructions_.size(); ++index) {
            const Instruction& instruction = instructions_[index];
            if (instruction.slot >= 0) tensors_[index].data = buffers[instruction.slot];
            execute(instruction, tensors_[index]);
        }
        const Tensor& output = tensors_[instructions_.size() - 1];
        for (int row = 0; row < output.rows; ++row) copy(y + ptrdiff_t(row) * output.width, output[row], output.width);
    }

  private:
    const Tensor& input(const Instruction& instruction, int index = 0) const {
        return tensors_[instruction.inputs[index]];
    }

    std::span<const int64_t> indices(const Instruction& instruction) const {
        const GraphInput& given = call_.inputs[instruction.a];
        return {static_cast<const int64_t*>(given.data), size_t(given.rows)};
    }

    int rows_before(const Instruction& context) const { return context.a + (call_.state ? context.b : 0); }

    int rows_of(const Instruction& instruction) const {
        if (instruction.op == Op::input) return call_.inputs[instruction.a].rows;
        if (instruction.op == Op::constant) return 1;
        const int rows = input(instruction).rows;
        switch (instruction.op) {
            case Op::steps:
                return rows - instruction.a - instruction.b;
            case Op::concat:
                for (int i = 1; i < instruction.input_count; ++i)
                    if (input(instruction, i).rows != rows) return -1;
                return rows;
            case Op::gather:
                for (const int64_t index : indices(instruction))
                    if (index < 0 || index >= rows) return -1;
                return indices(instruction).size();
            case Op::context: {
                const int joined = rows_before(instruction) + rows + (call_.is_last ? instruction.b : 0);
                return joined < instruction.a + instruction.b ? -1 : joined;
            }
            case Op::binary: {
                const int other = input(instruction, 1).rows;
                return rows == 1 ? other : other == 1 || other == rows ? rows : -1;
            }
            case Op::depthwise:
            case Op::product:
                return rows + 1 - instruction.a;
            default:
                return rows;
        }
    }

    void execute(const Instruction& instruction, Tensor& y) {
        if (instruction.op == Op::input || instruction.op == Op::constant) {  // nothing writes to either
            const void* data = instruction.op == Op::input ? call_.inputs[instruction.a].data : instruction.vectors[0];
            y.data = static_cast<float*>(const_cast<void*>(data));
            return;
        }
        const Tensor& x = input(instruction);
        const float *first = instruction.vectors[0], *second = instruction.vectors[1];
        const auto each_row = [&](const auto& task) { context_.for_each_row(y.rows, y.width, task); };
        switch (instruction.op) {
            case Op::steps:
                static_cast<Rows&>(y) = x.from(instruction.a);
                return;
            case Op::channels:
                static_cast<Rows&>(y) = {x.data + instruction.a, x.stride};
                return;
            case Op::concat:
                return each_row([&](int row) {
                    for (int i = 0, at = 0; i < instruction.input_count; at += input(instruction, i++).width)
                        copy(y[row] + at, input(instruction, i)[row], input(instruction, i).width);
                });
            case Op::gather:
                return each_row([&](int row) { copy(y[row], x[indices(instruction)[row]], y.width); });
            case Op::context:
                return add_context(instruction, x, y);
            case Op::unary:
                return each_row([&](int row) { kernel_.unary(Unary(instruction.kind), x[row], y[row], y.width); });
            case Op::binary:
                return each_row([&](int row) {
                    const Elements a = x.elements(row), b = input(instruction, 1).elements(row);
                    kernel_.binary(Binary(instruction.kind), a, b, y[row], y.width);
                });
            case Op::normalise:
                return each_row(
                    [&](int row) { kernel_.normalise(x[row], y[row], y.width, {first, second, instruction.eps}); });
            case Op::depthwise:
                return each_row(
                    [&](int row) { kernel_.depthwise(x.from(row), first, instruction.a, second, y[row], y.width); });
            default:  // With no gaps between its rows, a window of `x` is one long row.
                return context_.multiply(x, y.rows, instruction.matrix, {y, Unary(instruction.kind)});
        }
    }

    void add_context(const Instruction& instruction, const Tensor& x, const Tensor& y) {
        const int before = rows_before(instruction), held = instruction.a + instruction.b;
        if (call_.state) copy(y[0], call_.state + instruction.kind, held * y.width);
        else std::fill(y[0], y[before], 0.f);
        context_.for_each_row(x.rows, y.width, [&](int row) { copy(y[before + row], x[row], y.width); });
        std::fill(y[before + x.rows], y[y.rows], 0.f);
        copy(call_.next_state + instruction.kind, y[y.rows - held], held * y.width);
    }

    Context& context_;
    const Kernel& kernel_;
    const GraphCall& call_;
    const std::span<const Instruction> instructions_;
    const Workspace::Scope scope_;
    Tensor* const tensors_;
    const int slots_;
};

}  // namespace

int output_rows(Context& context, const Graph& graph, const GraphCall& call) {
    return Execution(context, graph, call).measure();
}

void run_graph(Context& context, const Graph& graph, const GraphCall& call, float* y) {
    Execution execution(context, graph, call);
    execution.measure();
    execution.run(y);
}

}  // namespace alento
