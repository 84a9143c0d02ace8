// Conversions between the library's vectors and Bullet's.
#pragma once

#include <physics/math.h>

#include <LinearMath/btTransformUtil.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace phy_bullet {

inline btVector3 to_bullet(phy_vec3 v) {
    return {v.x, v.y, v.z};
}

inline btTransform to_bullet(const phy_pose &pose) {
    const phy_quat q = pose.rotation;
    return btTransform(btQuaternion(q.x, q.y, q.z, q.w), to_bullet(pose.position));
}

inline phy_vec3 from_bullet(const btVector3 &v) {
    return {v.x(), v.y(), v.z()};
}

inline phy_pose from_bullet(const btTransform &transform) {
    const btQuaternion q = transform.getRotation().normalized();
    return {from_bullet(transform.getOrigin()), {q.x(), q.y(), q.z(), q.w()}};
}

inline btVector3 zero() {
    return {0, 0, 0};
}

inline btVector3 splat(float value) {
    return {value, value, value};
}

inline btVector3 unit_or(const btVector3 &v, const btVector3 &fallback) {
    const float length = v.length();
    return length > 1e-12f ? v / length : fallback;
}

inline btVector3 capped(const btVector3 &v, float most) {
    return v.length2() > most * most ? v * (most / v.length()) : v;
}

// Bullet's integrator, in as many parts as keep it from clamping the turn to 45 degrees.
inline btTransform advanced(btTransform transform, const btVector3 &linear, const btVector3 &angular, float seconds) {
    const btVector3 origin = transform.getOrigin() + linear * seconds;
    const float turn = angular.length() * seconds;
    const int parts = turn > 0 ? static_cast<int>(std::min(std::ceil(turn / 0.75f), 64.0f)) : 0;
    for (int part = 0; part < parts; part++) {
        const btTransform from = transform;
        btTransformUtil::integrateTransform(from, zero(), angular, seconds / static_cast<float>(parts), transform);
    }
    transform.setOrigin(origin);
    return transform;
}

} // namespace phy_bullet
