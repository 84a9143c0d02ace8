// Operators for the library's vectors.
#pragma once

#include <physics/math.h>

#include <algorithm>
#include <array>
#include <cmath>

inline phy_vec3 operator+(phy_vec3 a, phy_vec3 b) {
    return phy_vec3_add(a, b);
}

inline phy_vec3 operator-(phy_vec3 a, phy_vec3 b) {
    return phy_vec3_sub(a, b);
}

inline phy_vec3 operator-(phy_vec3 v) {
    return phy_vec3_negate(v);
}

inline phy_vec3 operator*(phy_vec3 v, float factor) {
    return phy_vec3_scale(v, factor);
}

inline phy_vec3 &operator+=(phy_vec3 &a, phy_vec3 b) {
    return a = a + b;
}

inline phy_vec3 &operator-=(phy_vec3 &a, phy_vec3 b) {
    return a = a - b;
}

namespace phy_builtin {

inline float dot(phy_vec3 a, phy_vec3 b) {
    return phy_vec3_dot(a, b);
}

inline phy_vec3 cross(phy_vec3 a, phy_vec3 b) {
    return phy_vec3_cross(a, b);
}

inline float length(phy_vec3 v) {
    return phy_vec3_length(v);
}

inline bool is_zero(phy_vec3 v) {
    return v.x == 0 && v.y == 0 && v.z == 0;
}

// The component that is neither the least nor the greatest.
inline float middle_of(phy_vec3 v) {
    return std::max(std::min(v.x, v.y), std::min(std::max(v.x, v.y), v.z));
}

inline phy_vec3 limit_length(phy_vec3 v, float limit) {
    const float squared = dot(v, v);
    return squared > limit * limit ? v * (limit / std::sqrt(squared)) : v;
}

// Where a rotation takes X, Y and Z.
inline std::array<phy_vec3, 3> axes_of(phy_quat q) {
    const float s = 2 / phy_quat_dot(q, q), x = q.x * s, y = q.y * s, z = q.z * s;
    return {{{1 - (q.y * y + q.z * z), q.x * y + q.w * z, q.x * z - q.w * y},
             {q.x * y - q.w * z, 1 - (q.x * x + q.z * z), q.y * z + q.w * x},
             {q.x * z + q.w * y, q.y * z - q.w * x, 1 - (q.x * x + q.y * y)}}};
}

} // namespace phy_builtin
