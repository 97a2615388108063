// A whole kernel, written once over the vector type and the few operations that the including file defines.

#include "vectors.h"
#include "tile.h"
#include "product.h"
#include "attention.h"

constexpr Kernel kernel_named(const char* name) {
#if defined(ALENTO_INT8_DOT)
    return {name, kPanel, 4, kZeroPoint, normalise, quantise, multiply, rotate, remember, attend, read};
#else
    return {name, kPanel, 1, 0, normalise, nullptr, multiply, rotate, remember, attend, read};
#endif
}
