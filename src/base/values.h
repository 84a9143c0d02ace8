/* The range of numbers that the library takes, and exact comparisons. */
#ifndef PHYSICS_BASE_VALUES_H
#define PHYSICS_BASE_VALUES_H

#include <physics/backend/scene.h>

#define PHYI_LARGEST 1e12f

static inline bool phyi_is_number(float value) {
    return fabsf(value) <= PHYI_LARGEST;
}

static inline bool phyi_is_vector(phy_vec3 v) {
    return phyi_is_number(v.x) && phyi_is_number(v.y) && phyi_is_number(v.z);
}

static inline bool phyi_is_zero(phy_vec3 v) {
    return v.x == 0 && v.y == 0 && v.z == 0;
}

static inline bool phyi_same_vector(phy_vec3 a, phy_vec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static inline bool phyi_same_rotation(phy_quat a, phy_quat b) {
    return a.x == b.x && a.y == b.y && a.z == b.z && a.w == b.w;
}

static inline bool phyi_same_pose(phy_pose a, phy_pose b) {
    return phyi_same_vector(a.position, b.position) && phyi_same_rotation(a.rotation, b.rotation);
}

static inline phy_vec3 phyi_unscale(phy_vec3 v, phy_vec3 scale) {
    return phy_vec3_make(v.x / scale.x, v.y / scale.y, v.z / scale.z);
}

/* The same direction, and at most this long. */
static inline phy_vec3 phyi_clamp_length(phy_vec3 v, float limit) {
    const float length = phy_vec3_length(v);
    return length > limit ? phy_vec3_scale(v, limit / length) : v;
}

/* Whether a pose is in range, with a rotation of unit length. */
static inline bool phyi_is_pose(phy_pose pose) {
    return phyi_is_vector(pose.position) && fabsf(phy_quat_dot(pose.rotation, pose.rotation) - 1) < 1e-3f;
}

static inline bool phyi_is_state(const phy_body_state *state) {
    return phyi_is_pose(state->pose) && phyi_is_vector(state->linear_velocity) &&
           phyi_is_vector(state->angular_velocity);
}

/* The rotation vector from one rotation to another, which is exactly zero if they are equal. */
static inline phy_vec3 phyi_turn_between(phy_quat from, phy_quat to) {
    return phyi_same_rotation(from, to) ? phy_vec3_zero()
                                        : phy_quat_to_rotation_vector(phy_quat_multiply(to, phy_quat_inverse(from)));
}

#endif
