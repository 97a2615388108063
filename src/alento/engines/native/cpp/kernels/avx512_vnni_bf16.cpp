#if defined(__x86_64__)
#include "target.h"

#define ALENTO_INT8_DOT
#define ALENTO_BF16_DOT

ALENTO_TARGET("avx512f,avx512bw,avx512dq,avx512vl,fma,f16c,avx512vnni,avx512bf16")
namespace alento {
namespace {

#include "avx512.h"
#include "all.h"

}  // namespace

extern const Kernel kAvx512VnniBf16 = kernel_named("avx512-vnni-bf16");

}  // namespace alento
ALENTO_END_TARGET
#endif
