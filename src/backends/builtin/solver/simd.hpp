// The instruction sets that the solvers' kernels are compiled for.
//
// A kernel's file first includes every header that it shares with other code, and only then switches its set on, so no
// inline function that the linker might share is compiled for that set.
#pragma once

#include <physics/builtin.h>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>

// Windows is left out because GCC does not align its stack there for wide vectors.
#if defined(__x86_64__) && !defined(_WIN32)
#define PHY_BUILTIN_AVX
#endif

#ifdef __SSE2__
#include <immintrin.h>
#endif

#define PHY_PRAGMA(text) _Pragma(#text)
#ifdef __clang__
#define PHY_BEGIN_TARGET(set) PHY_PRAGMA(clang attribute push(__attribute__((target(set))), apply_to = function))
#define PHY_END_TARGET PHY_PRAGMA(clang attribute pop)
#else
#define PHY_BEGIN_TARGET(set) PHY_PRAGMA(GCC push_options) PHY_PRAGMA(GCC target(set))
#define PHY_END_TARGET PHY_PRAGMA(GCC pop_options)
#endif

namespace phy_builtin {

// 16 with AVX-512, 8 with AVX2, and otherwise 4.
inline uint32_t most_lanes([[maybe_unused]] phy_builtin_simd simd) {
#ifdef PHY_BUILTIN_AVX
    if (simd == PHY_BUILTIN_SIMD_BEST && __builtin_cpu_supports("avx2")) {
        const bool wider = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                           __builtin_cpu_supports("avx512vl");
        return wider ? 16 : 8;
    }
#endif
    return 4;
}

} // namespace phy_builtin
