// Operators for the library's vectors, and their conversion to and from Bullet's.
#pragma once

#include <physics/math.h>

#include <LinearMath/btTransform.h>

#include <algorithm>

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

namespace phy_bullet {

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

inline btVector3 to_bullet(phy_vec3 v) {
    return {v.x, v.y, v.z};
}

inline btQuaternion to_bullet(phy_quat q) {
    return {q.x, q.y, q.z, q.w};
}

inline btTransform to_bullet(phy_pose pose) {
    return btTransform(to_bullet(pose.rotation), to_bullet(pose.position));
}

inline phy_vec3 from_bullet(const btVector3 &v) {
    return {v.x(), v.y(), v.z()};
}

} // namespace phy_bullet
