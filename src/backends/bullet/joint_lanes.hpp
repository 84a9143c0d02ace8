// Arithmetic on four mechanisms at once, one in each lane.
#pragma once

#include <physics/math.h>

#include <cmath>
#include <cstdint>

namespace phy_bullet::joints {

constexpr uint32_t lane_count = 4;

using Real = float __attribute__((vector_size(16)));
using Mask = int32_t __attribute__((vector_size(16))); // a lane is all ones or all zeros

inline Real splat(float value) {
    return Real{value, value, value, value};
}

inline Real select(Mask mask, Real yes, Real no) {
    return mask ? yes : no;
}

inline bool any(Mask mask) {
    using Halves = uint64_t __attribute__((vector_size(16)));
    const Halves halves = reinterpret_cast<Halves>(mask);
    return (halves[0] | halves[1]) != 0;
}

inline Real min(Real a, Real b) {
    return a < b ? a : b;
}

inline Real max(Real a, Real b) {
    return a > b ? a : b;
}

inline Real max(Real a, float b) {
    return max(a, splat(b));
}

inline Real clamp(Real value, Real lower, Real upper) {
    return min(max(value, lower), upper);
}

inline Real abs(Real value) {
    return max(value, -value);
}

inline Real sqrt(Real value) {
    return Real{std::sqrt(value[0]), std::sqrt(value[1]), std::sqrt(value[2]), std::sqrt(value[3])};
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

// The same direction, within half a turn of 0.
inline Real wrap(Real angle) {
    const float rounder = 12582912; // 1.5 * 2^23: adding it leaves no fraction
    return angle - ((angle * (0.5f / PHY_PI) + rounder) - rounder) * (2 * PHY_PI);
}

struct Vector {
    Real x, y, z;

    void set(uint32_t lane, phy_vec3 v) {
        x[lane] = v.x;
        y[lane] = v.y;
        z[lane] = v.z;
    }

    phy_vec3 get(uint32_t lane) const {
        return {x[lane], y[lane], z[lane]};
    }
};

inline Vector gather(const phy_vec3 &a, const phy_vec3 &b, const phy_vec3 &c, const phy_vec3 &d) {
    return {Real{a.x, b.x, c.x, d.x}, Real{a.y, b.y, c.y, d.y}, Real{a.z, b.z, c.z, d.z}};
}

inline Vector operator+(const Vector &a, const Vector &b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}

inline Vector operator-(const Vector &a, const Vector &b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
}

inline Vector operator-(const Vector &v) {
    return {-v.x, -v.y, -v.z};
}

inline Vector operator*(const Vector &v, Real factor) {
    return {v.x * factor, v.y * factor, v.z * factor};
}

// Component by component.
inline Vector operator*(const Vector &a, const Vector &b) {
    return {a.x * b.x, a.y * b.y, a.z * b.z};
}

inline void operator+=(Vector &a, const Vector &b) {
    a = a + b;
}

inline Real dot(const Vector &a, const Vector &b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

inline Vector cross(const Vector &a, const Vector &b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

inline Real length(const Vector &v) {
    return sqrt(dot(v, v));
}

inline Vector select(Mask mask, const Vector &yes, const Vector &no) {
    return {select(mask, yes.x, no.x), select(mask, yes.y, no.y), select(mask, yes.z, no.z)};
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

struct Rotation {
    Vector v;
    Real w;

    void set(uint32_t lane, phy_quat q) {
        v.set(lane, {q.x, q.y, q.z});
        w[lane] = q.w;
    }

    phy_quat get(uint32_t lane) const {
        return {v.x[lane], v.y[lane], v.z[lane], w[lane]};
    }
};

inline Rotation gather(const phy_quat &a, const phy_quat &b, const phy_quat &c, const phy_quat &d) {
    return {{Real{a.x, b.x, c.x, d.x}, Real{a.y, b.y, c.y, d.y}, Real{a.z, b.z, c.z, d.z}}, Real{a.w, b.w, c.w, d.w}};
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

} // namespace phy_bullet::joints
