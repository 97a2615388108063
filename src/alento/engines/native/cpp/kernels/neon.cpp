#if defined(__aarch64__)
#include "target.h"

#if defined(__clang__)
ALENTO_TARGET("dotprod")
#else
ALENTO_TARGET("arch=armv8.2-a+dotprod")
#endif
namespace alento {
namespace {

constexpr int kInterleave = 4;

#include "neon.h"
#include "all.h"

}  // namespace

extern const Kernel kNeon = kernel_named("neon-dotprod");

}  // namespace alento
ALENTO_END_TARGET
#endif
