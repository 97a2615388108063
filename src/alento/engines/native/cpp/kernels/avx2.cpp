#if defined(__x86_64__)
#include "target.h"

#define ALENTO_BITS 256

ALENTO_TARGET("avx2,fma,f16c")
namespace alento {
namespace {

#include "x86.h"
#include "all.h"

}  // namespace

extern const Kernel kAvx2 = kernel_named("avx2");

}  // namespace alento
ALENTO_END_TARGET
#endif
