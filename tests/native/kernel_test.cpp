// Holds every kernel that this CPU can run against plain double-precision loops, at awkward sizes.
// It needs no Python, so it also runs under sanitizers and emulators. Prints each kernel's name as it passes.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <random>
#include <thread>

#include "frame.h"

using namespace alento;
using Numbers = std::vector<double>;

namespace {

std::mt19937 random_bits(1);

std::vector<float> random_floats(size_t count, float mean = 0, float deviation = 1) {
    std::vector<float> values(count);
    for (float& value : values) value = std::normal_distribution(mean, deviation)(random_bits);
    return values;
}

void expect_snr(const char* what, const Numbers& exact, const std::vector<float>& ours, double least) {
    double signal = 0, noise = 1e-30;
    for (size_t i = 0; i < exact.size(); ++i)
        signal += exact[i] * exact[i], noise += std::pow(exact[i] - ours.at(i), 2);
    const double snr = 10 * std::log10(signal / noise);
    if (snr >= least) return;
    std::printf("FAILED: %s is at %.1f dB, under %.0f\n", what, snr, least);
    std::exit(1);
}

// Random stored weights, and the numbers that they stand for.
struct Linear {
    Linear(const Kernel& kernel, int inputs, int outputs, bool int8) {
        const int rows = round_up(outputs, kernel.panel), blocks = divide_up(inputs, kBlock), columns = blocks * kBlock;
        const auto random_half = [](int exponent, double& value) {
            const int sign = random_bits() % 2, fraction = random_bits() % 1024;
            value = (1 - 2 * sign) * std::ldexp(1 + fraction / 1024.0, exponent);
            return Half(sign << 15 | (exponent + 15) << 10 | fraction);
        };
        std::vector<int8_t> plain_codes(rows * columns);
        std::vector<Half> plain_halves(int8 ? rows * blocks : rows * columns);
        weights.assign(rows, Numbers(columns));
        double scale = 0;
        for (int at = 0; at < rows * columns; ++at) {
            double& weight = weights[at / columns][at % columns];
            if (!int8) plain_halves[at] = random_half(-4, weight);
            if (int8 && at % kBlock == 0) plain_halves[at / kBlock] = random_half(-10, scale);
            if (int8) weight = scale * (plain_codes[at] = int(random_bits() % 255) - 127);
        }
        codes.resize(plain_codes.size()), halves.resize(plain_halves.size()), bias = random_floats(rows);
        arrange(kernel, plain_codes.data(), rows, columns, codes.data());
        arrange(kernel, plain_halves.data(), rows, plain_halves.size() / rows, halves.data());
        matrix = {int8 ? (void*)codes.data() : halves.data(), int8 ? halves.data() : nullptr, bias.data(), inputs,
                  outputs};
    }

    double output(const float* x, int index) const {
        double sum = bias[index];
        for (int i = 0; i < matrix.inputs; ++i) sum += weights[index][i] * x[i];
        return sum;
    }

    std::vector<Numbers> weights;
    std::vector<int8_t> codes;
    std::vector<Half> halves;
    std::vector<float> bias;
    Matrix matrix;
};

void test_product(Machine& machine, int rows, int inputs, int outputs, bool int8, Activation activation) {
    const bool gated = activation == Activation::swiglu, adds = activation == Activation::none;
    const int half = machine.kernel.panel / 2;
    const Linear w(machine.kernel, inputs, gated ? 2 * outputs : outputs, int8);
    const std::vector<float> x = random_floats(rows * inputs), scale = random_floats(outputs);
    std::vector<float> y = random_floats(rows * outputs);
    Numbers expected;
    for (int row = 0; row < rows; ++row)
        for (int i = 0; i < outputs; ++i) {
            const int index = gated ? i / half * 2 * half + i % half : i;
            const double v = w.output(&x[row * inputs], index);
            if (adds) expected.push_back(y[row * outputs + i] + v * scale[i]);
            else if (gated) expected.push_back(v / (1 + std::exp(-v)) * w.output(&x[row * inputs], index + half));
            else if (activation == Activation::gelu) expected.push_back(v / 2 * (1 + std::erf(v / std::sqrt(2))));
            else expected.push_back(v / 2 * (1 + std::tanh(0.7978845608 * (v + 0.044715 * v * v * v))));
        }
    Buffer left(rows, inputs);
    const auto fill = [&](int row) { std::copy_n(&x[row * inputs], inputs, left.from(row).data); };
    machine.multiply(left.from(0), rows, fill, w.matrix,
                     {{y.data(), outputs}, activation, adds ? scale.data() : nullptr});
    expect_snr("a product", expected, y, int8 && machine.kernel.quantise ? 36 : 95);
}

void test_norm_and_rotation(const Kernel& kernel, int size, bool centred) {
    const auto x = random_floats(size, 3), gain = random_floats(size), bias = random_floats(size);
    double mean = 0, squares = 0;
    for (float value : x) mean += centred ? value / size : 0;
    for (float value : x) squares += std::pow(value - mean, 2) / size;
    Numbers expected(size);
    for (int i = 0; i < size; ++i)
        expected[i] = (x[i] - mean) / std::sqrt(squares + 0.01) * gain[i] + centred * bias[i];
    std::vector<float> y(size);
    kernel.normalise(x.data(), y.data(), size, {gain.data(), centred ? bias.data() : nullptr, 0.01f});
    expect_snr("a norm", expected, y, 100);

    const bool adjacent = centred;
    const float *cos = gain.data(), *sin = bias.data();
    for (int pair = 0; pair < size / 2; ++pair) {
        const int a = adjacent ? 2 * pair : pair, b = adjacent ? a + 1 : a + size / 2;
        expected[a] = y[a] * cos[pair] - y[b] * sin[pair], expected[b] = y[a] * sin[pair] + y[b] * cos[pair];
    }
    kernel.rotate(y.data(), size, cos, sin, adjacent);
    expect_snr("a rotation", expected, y, 100);
}

// The last `count` of `rows` rows each see `window` keys, up to their own.
void test_attention(const Kernel& kernel, int dim, int rows, int count, int window) {
    Stack shape{};
    shape.depth = shape.kv_heads = 2, shape.head_dim = dim;
    Cache cache;
    cache.extend(shape, rows);
    const auto q = random_floats(rows * dim), k = random_floats(rows * dim), v = random_floats(rows * dim);
    for (int row = 0; row < rows; ++row) kernel.remember(cache.head(shape, 1, 1), row, &k[row * dim], &v[row * dim]);
    std::vector<float> y(count * dim);
    std::vector<Query> queries;
    Numbers expected(y.size());
    for (int i = 0, row = rows - count; i < count; ++i, ++row) {
        queries.push_back({&q[row * dim], &y[i * dim], std::max(0, row + 1 - window), row + 1});
        double sum = 0;
        for (int key = queries[i].first_key; key <= row; ++key) {
            double score = 0;
            for (int d = 0; d < dim; ++d) score += q[row * dim + d] * k[key * dim + d] / std::sqrt(dim);
            for (int d = 0; d < dim; ++d) expected[i * dim + d] += std::exp(score) * v[key * dim + d];
            sum += std::exp(score);
        }
        for (int d = 0; d < dim; ++d) expected[i * dim + d] /= sum;
    }
    std::vector<float> scratch(count * attention_scratch(rows - queries[0].first_key, dim));
    kernel.attend(cache.head(shape, 1, 1), queries.data(), count, scratch.data());
    expect_snr("attention", expected, y, 42);
}

// Callers at the same time, on forks of one cache, get exactly what one thread gets alone.
void test_threads(Machine& shared) {
    constexpr int kWidth = 40, kCodes = 70, kRows = 75;
    std::deque<Linear> maps;
    const auto map = [&](int inputs, int outputs) {
        return maps.emplace_back(shared.kernel, inputs, outputs, true).matrix;
    };
    const Block blocks[] = {{map(kWidth, 96), map(64, kWidth), map(kWidth, 100), map(50, kWidth), nullptr, nullptr}};
    const auto vectors = random_floats(9 * kWidth, 0.5, 0.1), x = random_floats(2 * kCodes * kWidth);
    const Stack stack{blocks, x.data(),           {},    {},   1,     kWidth, 4,   1, 16,
                      9,      Activation::swiglu, 1e-5f, true, false, false,  true};
    const Matrix heads[] = {map(kWidth, 5), map(kWidth, kCodes), map(kWidth, kCodes)};
    const FrameModel model{&stack, &stack, vectors.data(), vectors.data(), heads, x.data(), x.data(), x.data(), 2};
    const std::vector<float> penalties(2 * kCodes, 1.1f);
    const double draws[] = {0.3, 0.9};

    const auto frames = [&](Machine& machine, Cache& cache, int count, int rows) {
        std::vector<int64_t> results(3 * count);
        for (int i = 0; i < count; ++i)
            run_frame(machine, model, cache,
                      {&x[i * kWidth], penalties.data(), draws, &results[3 * i], {1, 0.9, 20}, rows});
        return results;
    };
    Machine alone{shared.kernel, Pool(1)};
    Cache prefix;
    frames(shared, prefix, 1, kRows);
    Cache first = prefix;
    const auto expected = frames(alone, first, 60, 1);
    std::vector<int64_t> results[3];
    std::vector<std::thread> callers;
    for (auto& result : results)
        callers.emplace_back([&, fork = prefix]() mutable { result = frames(shared, fork, 60, 1); });
    for (auto& caller : callers) caller.join();
    for (auto& result : results)
        expect_snr("threads", {expected.begin(), expected.end()}, {result.begin(), result.end()}, 200);
}

}  // namespace

int main() {
    for (const Kernel* kernel : supported_kernels()) {
        Machine machine{*kernel, Pool(3)};
        for (int rows : {1, 2, 3, 4, 5, 13, 200})
            for (auto activation : {Activation::none, Activation::gelu, Activation::gelu_tanh, Activation::swiglu})
                for (bool int8 : {true, false}) {
                    test_product(machine, rows, 97, 131, int8, activation);
                    test_product(machine, rows, 5, 64, int8, activation);
                }
        for (int size : {6, 16, 70, 514})
            for (bool centred : {true, false}) test_norm_and_rotation(*kernel, size, centred);
        for (int dim : {16, 48, 64, 96})
            for (int rows : {1, 63, 64, 65, 201})
                for (int count : {1, 7, kQueryRows})
                    for (int window : {2, 70, 1000}) test_attention(*kernel, dim, rows, std::min(count, rows), window);
        test_threads(machine);
        std::printf("%s\n", kernel->name);
    }
}
