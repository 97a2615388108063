#if defined(__aarch64__)
#include "target.h"

#define ALENTO_MATRIX_UNIT "i8mm.h"

#if defined(__clang__)
ALENTO_TARGET("dotprod,i8mm")
#else
ALENTO_TARGET("arch=armv8.2-a+dotprod+i8mm")
#endif
namespace alento {
namespace {

constexpr int kInterleave = 8;

#include "neon.h"
#include "all.h"

}  // namespace

extern const Kernel kNeonI8mm = kernel_named("neon-i8mm");

}  // namespace alento
ALENTO_END_TARGET
#endif
