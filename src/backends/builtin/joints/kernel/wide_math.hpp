// Angles, quaternions and matrices on SIMD lanes, beyond solver/wide.hpp. Like it, this is private to the including
// file.
#pragma once

#include "backends/builtin/joints/kernel.hpp"
#include "backends/builtin/solver/wide.hpp"

namespace phy_builtin::joints {
namespace {

using Real = Wide;
using Vector = Wide3;

using phy_builtin::max, phy_builtin::operator*, phy_builtin::operator-;

inline constexpr Real infinite = INFINITY - Real{};

inline Real select(Mask mask, Real yes, Real no) {
    return mask ? yes : no;
}

inline Real max(Real a, float b) {
    return max(a, splat(b));
}

inline Real clamp(Real value, Real lower, Real upper) {
    return min(max(value, lower), upper);
}

// 1 or -1.
inline Real sign(Real value) {
    return select(value < 0, splat(-1), splat(1));
}

// The angle of the point (x, y), neither being negative, to within 2e-7. The arctangent's series is taken about the
// nearest multiple of 45 degrees.
inline Real quadrant_angle(Real y, Real x) {
    const Real small = min(x, y), large = max(max(x, y), 1e-30f);
    const Mask diagonal = small > 0.41421356f * large;
    const Real t = select(diagonal, small - large, small) / select(diagonal, small + large, large);
    const Real s = select(abs(t) > 1e-6f, t * t, Real{});
    const Real tail = 1.0f / 9 - s * (1.0f / 11 - s * (1.0f / 13));
    const Real series = t * (1 - s * (1.0f / 3 - s * (1.0f / 5 - s * (1.0f / 7 - s * tail))));
    const Real angle = select(diagonal, series + PHY_PI / 4, series);
    return select(y > x, PHY_PI / 2 - angle, angle);
}

// The nearest whole number of turns, in radians.
inline Real nearest_turns(Real angle) {
    const float rounder = 12582912; // 1.5 * 2^23: adding it leaves no fraction
    return ((angle * (0.5f / PHY_PI) + rounder) - rounder) * (2 * PHY_PI);
}

// The same direction, within half a turn of 0.
inline Real wrap(Real angle) {
    return angle - nearest_turns(angle);
}

inline void set_lane(Vector &v, uint32_t lane, phy_vec3 value) {
    v.x[lane] = value.x;
    v.y[lane] = value.y;
    v.z[lane] = value.z;
}

inline phy_vec3 lane_of(const Vector &v, uint32_t lane) {
    return {v.x[lane], v.y[lane], v.z[lane]};
}

inline Vector operator-(const Vector &v) {
    return {-v.x, -v.y, -v.z};
}

inline void operator+=(Vector &a, const Vector &b) {
    a = a + b;
}

inline Real length(const Vector &v) {
    return sqrt(dot(v, v));
}

inline Vector select(Mask mask, const Vector &yes, const Vector &no) {
    return {select(mask, yes.x, no.x), select(mask, yes.y, no.y), select(mask, yes.z, no.z)};
}

inline Vector max(const Vector &a, const Vector &b) {
    return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)};
}

// A 3 x 3 matrix, by its columns.
struct Basis {
    Vector x, y, z;
};

inline Vector operator*(const Basis &m, const Vector &v) {
    return m.x * v.x + m.y * v.y + m.z * v.z;
}

// The transpose times a vector.
inline Vector project(const Basis &m, const Vector &v) {
    return {dot(m.x, v), dot(m.y, v), dot(m.z, v)};
}

using Rotation = Wide4;

inline void set_lane(Rotation &q, uint32_t lane, phy_quat value) {
    set_lane(q.v, lane, {value.x, value.y, value.z});
    q.w[lane] = value.w;
}

inline phy_quat lane_of(const Rotation &q, uint32_t lane) {
    return {q.v.x[lane], q.v.y[lane], q.v.z[lane], q.w[lane]};
}

// b, then a.
inline Rotation operator*(const Rotation &a, const Rotation &b) {
    return {b.v * a.w + a.v * b.w + cross(a.v, b.v), a.w * b.w - dot(a.v, b.v)};
}

inline Rotation inverse(const Rotation &q) {
    return {-q.v, q.w};
}

inline Rotation normalize(const Rotation &q) {
    const Real scale = 1 / sqrt(dot(q.v, q.v) + q.w * q.w);
    return {q.v * scale, q.w * scale};
}

inline Basis basis_of(const Rotation &q) {
    const Vector twice = q.v + q.v, square = twice * q.v, spin = twice * q.w;
    const Real xy = twice.x * q.v.y, xz = twice.x * q.v.z, yz = twice.y * q.v.z;
    return {{1 - (square.y + square.z), xy + spin.z, xz - spin.y},
            {xy - spin.z, 1 - (square.x + square.z), yz + spin.x},
            {xz + spin.y, yz - spin.x, 1 - (square.x + square.y)}};
}

// A record for each lane, whose floats are moved four at a time from an offset in bytes.
template <typename Float>
struct Records {
    Float *starts[lanes];

    template <typename Record>
    void set(uint32_t lane, Record *record) {
        starts[lane] = reinterpret_cast<Float *>(record);
    }

    PHY_WIDE_INLINE Wide4 read(size_t offset) const {
        return gather(starts, float_index(offset));
    }

    PHY_WIDE_INLINE void write(size_t offset, const Wide4 &values) const {
        scatter(starts, float_index(offset), values);
    }
};

} // namespace
} // namespace phy_builtin::joints
