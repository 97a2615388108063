#if defined(__x86_64__)
#include "target.h"

#define ALENTO_BITS 256
#define ALENTO_VNNI

ALENTO_TARGET("avx2,fma,f16c,avxvnni")
namespace alento {
namespace {

#include "x86.h"
#include "all.h"

}  // namespace

extern const Kernel kAvxVnni = kernel_named("avx-vnni");

}  // namespace alento
ALENTO_END_TARGET
#endif
