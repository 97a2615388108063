// A whole kernel, written once over the vector types and the few operations that the including file defines.

#include "vectors.h"
#include "elementwise.h"
#include "tile.h"
#if defined(ALENTO_MATRIX_UNIT)
#include ALENTO_MATRIX_UNIT
#else
#include "bytes.h"
#endif
#include "product.h"
#include "attention.h"
#include "peak.h"

constexpr Kernel kernel_named(const char* name) {
    return {name,     kPanel,          kInterleave, kZeroPoint, normalise,
            unary,    binary,          depthwise,   rotate,     quantise,
            multiply, store_key_value, attend,      read,       multiply_in_registers};
}
