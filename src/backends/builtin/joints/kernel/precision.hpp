// The two precisions in which a bundle's matrix is kept.
//
// Floats do for most mechanisms. Heavy loads on light links, loops and rows that repeat each other need doubles. A
// vector of those holds half the lanes, so each half has a matrix of its own.
#pragma once

#include "backends/builtin/joints/kernel/wide_math.hpp"

namespace phy_builtin::joints {
namespace {

inline constexpr uint32_t half_lanes = lanes / 2;

struct FloatMatrix {
    using Entry = Real;

    Entry *matrix, *factors, *unknowns, *scratch;

    PHY_WIDE_INLINE Entry read(const Real &real) const {
        return real;
    }
};

struct DoubleMatrix {
    using Entry = double __attribute__((vector_size(sizeof(Real))));
    using Half = float __attribute__((vector_size(sizeof(Real) / 2)));

    Entry *matrix, *factors, *unknowns, *scratch;
    uint32_t half;

    PHY_WIDE_INLINE bool has_any(Mask mask) const {
        return ((bits_of(mask) >> half * half_lanes) & ((1u << half_lanes) - 1)) != 0;
    }

    // GCC would split its own conversion of a wider vector into quarters.
    PHY_WIDE_INLINE Entry read(const Real &real) const {
        Half part;
        std::memcpy(&part, reinterpret_cast<const char *>(&real) + half * sizeof part, sizeof part);
#if PHY_LANES == 16
        return _mm512_maskz_cvtps_pd(0xff, part);
#elif PHY_LANES == 8
        return _mm256_cvtps_pd(part);
#else
        return __builtin_convertvector(part, Entry);
#endif
    }

    // An entry as floats, in both halves.
    static PHY_WIDE_INLINE Real narrow(Entry entry) {
        const Half part = __builtin_convertvector(entry, Half);
#if PHY_LANES == 16
        return _mm512_maskz_broadcast_f32x8(0xffff, part);
#elif PHY_LANES == 8
        return _mm256_set_m128(part, part);
#else
        return Real{part[0], part[1], part[0], part[1]};
#endif
    }

    Mask own_lanes() const {
        Mask own = {};
        for (uint32_t lane = 0; lane < lanes; ++lane) {
            own[lane] = lane / half_lanes == half ? -1 : 0;
        }
        return own;
    }
};

} // namespace
} // namespace phy_builtin::joints
