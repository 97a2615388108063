#if defined(__x86_64__)
#include "target.h"

ALENTO_TARGET("avx512f,avx512bw,avx512dq,avx512vl,fma,f16c")
namespace alento {
namespace {

#include "avx512.h"
#include "all.h"

}  // namespace

extern const Kernel kAvx512 = kernel_named("avx512");

}  // namespace alento
ALENTO_END_TARGET
#endif
