#include "kernel.h"

#if defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

namespace alento {

#if defined(__x86_64__)

extern const Kernel kAvx2, kAvx512, kAvx512Vnni, kAvx512VnniBf16;

std::vector<const Kernel*> supported_kernels() {
#if defined(ALENTO_EMULATE)  // tests run these kernels on any AVX-512 CPU, with three instructions written out
    const bool vnni = true, bf16 = true;
#else
    const bool vnni = __builtin_cpu_supports("avx512vnni"), bf16 = __builtin_cpu_supports("avx512bf16");
#endif
    const bool avx512 =
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    std::vector<const Kernel*> kernels;
    if (avx512 && vnni && bf16) kernels.push_back(&kAvx512VnniBf16);
    if (avx512 && vnni) kernels.push_back(&kAvx512Vnni);
    if (avx512) kernels.push_back(&kAvx512);
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) kernels.push_back(&kAvx2);
    return kernels;
}

#elif defined(__aarch64__) && (defined(__linux__) || defined(__APPLE__))

extern const Kernel kNeon;

std::vector<const Kernel*> supported_kernels() {
#if defined(__linux__)
    if (!(getauxval(AT_HWCAP) & HWCAP_ASIMDDP)) return {};
#endif
    return {&kNeon};  // every Apple silicon Mac has the dot product
}

#else

std::vector<const Kernel*> supported_kernels() { return {}; }

#endif

namespace {

template <class T>
void to_panels(const T* source, int rows, int columns, int panel, int interleave, int zero_point, T* target) {
    for (int first = 0; first < rows; first += panel)
        for (int column = 0; column < columns; column += interleave)
            for (int row = first; row < first + panel; ++row)
                for (int next = 0; next < interleave; ++next)
                    *target++ = T(source[ptrdiff_t(row) * columns + column + next] + zero_point);
}

}  // namespace

void arrange(const Kernel& kernel, const int8_t* source, int rows, int columns, int8_t* target) {
    to_panels(source, rows, columns, kernel.panel, kernel.interleave, kernel.zero_point, target);
}

void arrange(const Kernel& kernel, const Half* source, int rows, int columns, Half* target) {
    to_panels(source, rows, columns, kernel.panel, 1, 0, target);
}

}  // namespace alento
