// Lets one file use an instruction set that the rest of the library does not assume.
// The standard headers come first, so that nothing of theirs is compiled for it and then shared.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>

#include "../kernel.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#define ALENTO_PRAGMA(text) _Pragma(#text)
#define ALENTO_UNROLL ALENTO_PRAGMA(GCC unroll 8)

#if defined(__clang__)
#define ALENTO_TARGET(features) \
    ALENTO_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define ALENTO_END_TARGET ALENTO_PRAGMA(clang attribute pop)
#else
#define ALENTO_TARGET(features) ALENTO_PRAGMA(GCC push_options) ALENTO_PRAGMA(GCC target(features))
#define ALENTO_END_TARGET ALENTO_PRAGMA(GCC pop_options)
#endif
