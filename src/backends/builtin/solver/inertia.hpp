// Inverse inertia in world axes.
#pragma once

#include "backends/builtin/solver/solver_body.hpp"
#include "backends/builtin/vectors.hpp"

namespace phy_builtin {

inline phy_vec3 operator*(const Symmetric &m, phy_vec3 v) {
    return {m.xx * v.x + m.xy * v.y + m.xz * v.z, m.xy * v.x + m.yy * v.y + m.yz * v.z,
            m.xz * v.x + m.yz * v.y + m.zz * v.z};
}

// m + weight * v v^T
inline Symmetric add_outer_product(const Symmetric &m, phy_vec3 v, float weight) {
    const phy_vec3 w = v * weight;
    return {m.xx + w.x * v.x, m.yy + w.y * v.y, m.zz + w.z * v.z, m.xy + w.x * v.y, m.xz + w.x * v.z, m.yz + w.y * v.z};
}

// A lock is a constraint, so it takes the Schur complement: merely zeroing the row would leave the other axes as light
// as if the locked one still gave way.
inline Symmetric lock_axis(const Symmetric &m, phy_vec3 axis) {
    const phy_vec3 column = m * axis;
    const float pivot = dot(column, axis);
    const Symmetric r = pivot > 1e-6f * (m.xx + m.yy + m.zz) ? add_outer_product(m, column, -1 / pivot) : m;
    const phy_vec3 keep = phy_vec3{1, 1, 1} - axis;
    return {r.xx * keep.x,          r.yy * keep.y,          r.zz * keep.z,
            r.xy * keep.x * keep.y, r.xz * keep.x * keep.z, r.yz * keep.y * keep.z};
}

// `principal` turns the principal axes into the world's; `locks` holds PHY_LOCK_* bits.
inline Symmetric world_inverse_inertia(phy_quat principal, phy_vec3 inverse_moments, uint32_t locks) {
    const std::array<phy_vec3, 3> axes = axes_of(principal);
    Symmetric m = add_outer_product({}, axes[0], inverse_moments.x);
    m = add_outer_product(m, axes[1], inverse_moments.y);
    m = add_outer_product(m, axes[2], inverse_moments.z);
    if ((locks & PHY_LOCK_RX) != 0) {
        m = lock_axis(m, {1, 0, 0});
    }
    if ((locks & PHY_LOCK_RY) != 0) {
        m = lock_axis(m, {0, 1, 0});
    }
    if ((locks & PHY_LOCK_RZ) != 0) {
        m = lock_axis(m, {0, 0, 1});
    }
    return m;
}

// That of a dynamic body whose frame has this rotation.
inline Symmetric world_inverse_inertia(phy_quat rotation, const Forcing &forcing, uint32_t locks) {
    const phy_vec3 moments = forcing.moments;
    return world_inverse_inertia(phy_quat_multiply(rotation, forcing.principal),
                                 phy_vec3{1 / moments.x, 1 / moments.y, 1 / moments.z}, locks);
}

} // namespace phy_builtin
