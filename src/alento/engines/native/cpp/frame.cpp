#include "frame.h"

#include <cmath>
#include <numeric>

namespace alento {

int pick(const std::vector<float>& logits, const Sampler& sampler, double draw) {
    if (std::any_of(logits.begin(), logits.end(), [](float logit) { return !(logit < INFINITY); })) return -1;
    const int size = logits.size(), wanted = sampler.temperature == 0 ? 1 : sampler.top_k;
    const int count = wanted ? std::min(wanted, size) : size;
    std::vector<int> order(size);
    std::iota(order.begin(), order.end(), 0);
    const auto likelier = [&](int a, int b) { return logits[a] > logits[b] || (logits[a] == logits[b] && a < b); };
    std::partial_sort(order.begin(), order.begin() + count, order.end(), likelier);
    if (count == 1) return order[0];
    std::vector<double> mass(count);
    double sum = 0;
    for (int i = 0; i < count; ++i)
        mass[i] = sum += std::exp((logits[order[i]] - logits[order[0]]) / sampler.temperature);
    const auto last = std::lower_bound(mass.begin(), mass.end() - 1, sampler.top_p * sum);
    return order[std::upper_bound(mass.begin(), last, draw * *last) - mass.begin()];
}

bool run_frame(Machine& machine, const FrameModel& model, Cache& cache, const FrameCall& call) {
    const int width = model.depth->width, codes = model.heads[1].outputs;
    std::vector<float> x(2 * width), y(2 * width), logits;
    Buffer scored(1, width);
    Cache slots;

    const auto step = [&](int rows) {
        for (int i = 0; i < rows * width; ++i) x[i] += model.slots[slots.rows() * width + i];
        run_stack(machine, *model.depth, slots, {x.data(), y.data(), model.depth_modulation, rows, rows, -1});
    };
    const auto score = [&](int row, const Matrix& head) {
        std::copy_n(&y[row * width], width, scored.from(0).data);
        logits.resize(head.outputs);
        machine.multiply(scored.from(0), 1, head, {{logits.data(), 0}});
    };

    run_stack(machine, *model.backbone, cache, {call.x, x.data(), model.backbone_modulation, call.rows, 1, -1});
    std::copy_n(model.opening, width, &x[width]);
    step(2);
    score(0, model.heads[0]);
    call.result[model.codebooks] = std::max_element(logits.begin(), logits.end()) - logits.begin();
    for (int book = 0; book < model.codebooks; ++book) {
        if (book) {
            std::copy_n(model.embeddings + ((book - 1) * codes + call.result[book - 1]) * width, width, x.data());
            step(1);
        }
        score(book ? 0 : 1, model.heads[1 + book]);
        const float* penalties = call.penalties + book * codes;
        for (int code = 0; code < codes; ++code)
            logits[code] = logits[code] < 0 ? logits[code] * penalties[code] : logits[code] / penalties[code];
        if ((call.result[book] = pick(logits, call.sampler, call.draws[book])) < 0) return false;
    }
    return true;
}

}  // namespace alento
