#if defined(__x86_64__)
#include "target.h"

#define ALENTO_BITS 512
#define ALENTO_VNNI

ALENTO_TARGET("avx512f,avx512bw,avx512dq,avx512vl,fma,f16c,avx512vnni")
namespace alento {
namespace {

#include "x86.h"
#include "all.h"

}  // namespace

extern const Kernel kAvx512Vnni = kernel_named("avx512-vnni");

}  // namespace alento
ALENTO_END_TARGET
#endif
