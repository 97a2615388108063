#include "frame.h"

#include <cmath>
#include <numeric>

namespace alento {
namespace {

// The same choice as `nn/sampling.py` makes. `order` and `mass` are scratch, as long as the logits.
int pick(std::span<const float> logits, const Sampler& sampler, double draw, int* order, double* mass) {
    if (std::any_of(logits.begin(), logits.end(), [](float logit) { return !(logit < INFINITY); })) return kNoToken;
    const int size = logits.size(), wanted = sampler.temperature == 0 ? 1 : sampler.top_k;
    const int count = wanted ? std::min(wanted, size) : size;
    std::iota(order, order + size, 0);
    const auto likelier = [&](int a, int b) { return logits[a] > logits[b] || (logits[a] == logits[b] && a < b); };
    std::partial_sort(order, order + count, order + size, likelier);
    if (count == 1) return order[0];
    double sum = 0;
    for (int i = 0; i < count; ++i)
        mass[i] = sum += std::exp((logits[order[i]] - logits[order[0]]) / sampler.temperature);
    double* last = std::lower_bound(mass, mass + count - 1, sampler.top_p * sum);
    return order[std::upper_bound(mass, last, draw * *last) - mass];
}

}  // namespace

void run_frames(Context& context, const FrameModel& model, std::span<const FrameRow> rows) {
    Workspace& workspace = context.workspace();
    const Workspace::Scope scope(workspace);
    const int batch = rows.size(), width = model.depth->width;
    const int marks = model.heads[0].outputs, codes = model.heads[1].outputs;
    const Rows x{workspace.take<float>(2 * batch * width), 2 * width};
    float* y = workspace.take<float>(2 * batch * width);
    const Rows logits = workspace.take_rows(batch, std::max(marks, codes));
    int* order = workspace.take<int>(batch * codes);
    double* mass = workspace.take<double>(batch * codes);
    const std::span sequences(workspace.take<Sequence>(batch), batch);

    // Runs the depth stack on the next `count` slots of each row of `x`, into `y`.
    const auto descend = [&](int count) {
        for (int row = 0; row < batch; ++row) {
            Cache& cache = context.caches()[row];
            for (int i = 0; i < count * width; ++i) x[row][i] += model.slots[cache.rows() * width + i];
            sequences[row] = {x[row], &cache, count, count};
        }
        run_stack(context, *model.depth, {sequences, y, model.depth_modulation});
    };

    for (int row = 0; row < batch; ++row) sequences[row] = rows[row].backbone;
    run_stack(context, *model.backbone, {sequences, y, model.backbone_modulation});
    if (int(context.caches().size()) < batch) context.caches().resize(batch);
    for (int row = 0; row < batch; ++row) {
        context.caches()[row].clear();
        std::copy_n(model.opening, width, std::copy_n(y + row * width, width, x[row]));
    }
    descend(2);
    context.multiply({y, 2 * width}, batch, model.heads[0], {logits});
    for (int row = 0; row < batch; ++row)
        rows[row].result[model.codebooks] = std::max_element(logits[row], logits[row] + marks) - logits[row];

    for (int book = 0; book < model.codebooks; ++book) {
        if (book) descend(1);
        context.multiply(book ? Rows{y, width} : Rows{y + width, 2 * width}, batch, model.heads[1 + book], {logits});
        context.pool.run(batch, [&](int index) {
            const FrameRow& row = rows[index];
            const std::span own(logits[index], codes);
            const float* penalties = row.penalties + book * codes;
            for (int i = 0; i < codes; ++i) own[i] = own[i] < 0 ? own[i] * penalties[i] : own[i] / penalties[i];
            const int code = pick(own, row.sampler, row.draws[book], order + index * codes, mass + index * codes);
            row.result[book] = code;
            std::copy_n(model.embeddings + (book * codes + std::max(0, code)) * width, width, x[index]);
        });
    }
}

}  // namespace alento
