/* Vectors, quaternions and poses. Nothing here checks its arguments; rotations must have unit length. */
#ifndef PHYSICS_MATH_H
#define PHYSICS_MATH_H

#include <physics/types.h>

#include <math.h>

#define PHY_PI 3.14159265358979323846f

#ifdef __cplusplus
extern "C" {
#endif

static inline phy_vec3 phy_vec3_make(float x, float y, float z) {
    const phy_vec3 v = {x, y, z};
    return v;
}

static inline phy_vec3 phy_vec3_zero(void) {
    return phy_vec3_make(0, 0, 0);
}

static inline phy_vec3 phy_vec3_add(phy_vec3 a, phy_vec3 b) {
    return phy_vec3_make(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline phy_vec3 phy_vec3_sub(phy_vec3 a, phy_vec3 b) {
    return phy_vec3_make(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline phy_vec3 phy_vec3_negate(phy_vec3 v) {
    return phy_vec3_make(-v.x, -v.y, -v.z);
}

static inline phy_vec3 phy_vec3_scale(phy_vec3 v, float factor) {
    return phy_vec3_make(v.x * factor, v.y * factor, v.z * factor);
}

/* Component by component. */
static inline phy_vec3 phy_vec3_multiply(phy_vec3 a, phy_vec3 b) {
    return phy_vec3_make(a.x * b.x, a.y * b.y, a.z * b.z);
}

/* a + b * factor */
static inline phy_vec3 phy_vec3_add_scaled(phy_vec3 a, phy_vec3 b, float factor) {
    return phy_vec3_add(a, phy_vec3_scale(b, factor));
}

static inline phy_vec3 phy_vec3_lerp(phy_vec3 a, phy_vec3 b, float t) {
    return phy_vec3_add_scaled(a, phy_vec3_sub(b, a), t);
}

static inline float phy_vec3_dot(phy_vec3 a, phy_vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline phy_vec3 phy_vec3_cross(phy_vec3 a, phy_vec3 b) {
    return phy_vec3_make(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

static inline float phy_vec3_length(phy_vec3 v) {
    return sqrtf(phy_vec3_dot(v, v));
}

static inline float phy_vec3_distance(phy_vec3 a, phy_vec3 b) {
    return phy_vec3_length(phy_vec3_sub(a, b));
}

/* The zero vector stays zero. */
static inline phy_vec3 phy_vec3_normalize(phy_vec3 v) {
    const float length = phy_vec3_length(v);
    return length > 0 ? phy_vec3_make(v.x / length, v.y / length, v.z / length) : phy_vec3_zero();
}

static inline phy_quat phy_quat_make(float x, float y, float z, float w) {
    const phy_quat q = {x, y, z, w};
    return q;
}

static inline phy_quat phy_quat_identity(void) {
    return phy_quat_make(0, 0, 0, 1);
}

/* The axis need not have unit length. */
static inline phy_quat phy_quat_from_axis_angle(phy_vec3 axis, float angle) {
    const phy_vec3 v = phy_vec3_scale(phy_vec3_normalize(axis), sinf(0.5f * angle));
    return phy_quat_make(v.x, v.y, v.z, cosf(0.5f * angle));
}

/* A turn about the vector, by its length in radians. */
static inline phy_quat phy_quat_from_rotation_vector(phy_vec3 v) {
    return phy_quat_from_axis_angle(v, phy_vec3_length(v));
}

/* The axis times the angle, the short way round. */
static inline phy_vec3 phy_quat_to_rotation_vector(phy_quat q) {
    const phy_vec3 v = phy_vec3_make(q.x, q.y, q.z);
    const float sine = phy_vec3_length(v);
    const float factor = sine > 0 ? 2 * atan2f(sine, fabsf(q.w)) / sine : 2;
    return phy_vec3_scale(v, q.w < 0 ? -factor : factor);
}

static inline float phy_quat_dot(phy_quat a, phy_quat b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

/* The zero quaternion becomes the identity. */
static inline phy_quat phy_quat_normalize(phy_quat q) {
    const float length = sqrtf(phy_quat_dot(q, q));
    return length > 0 ? phy_quat_make(q.x / length, q.y / length, q.z / length, q.w / length) : phy_quat_identity();
}

static inline phy_quat phy_quat_inverse(phy_quat q) {
    return phy_quat_make(-q.x, -q.y, -q.z, q.w);
}

/* b, then a. */
static inline phy_quat phy_quat_multiply(phy_quat a, phy_quat b) {
    return phy_quat_make(a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y + a.y * b.w + a.z * b.x - a.x * b.z,
                         a.w * b.z + a.z * b.w + a.x * b.y - a.y * b.x, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z);
}

static inline phy_vec3 phy_quat_rotate(phy_quat q, phy_vec3 v) {
    const phy_vec3 axis = phy_vec3_make(q.x, q.y, q.z);
    const phy_vec3 t = phy_vec3_scale(phy_vec3_cross(axis, v), 2);
    return phy_vec3_add(phy_vec3_add_scaled(v, t, q.w), phy_vec3_cross(axis, t));
}

static inline phy_vec3 phy_quat_unrotate(phy_quat q, phy_vec3 v) {
    return phy_quat_rotate(phy_quat_inverse(q), v);
}

/* The least rotation that takes one unit vector to another. */
static inline phy_quat phy_quat_between(phy_vec3 from, phy_vec3 to) {
    const phy_vec3 halfway = phy_vec3_add(from, to);
    const float cosine = 0.5f * phy_vec3_dot(halfway, halfway); /* 1 + from.to, without the cancellation */
    phy_vec3 axis = phy_vec3_cross(from, halfway);
    if (cosine < 1e-10f) { /* opposite: any perpendicular axis serves */
        axis = fabsf(from.x) > fabsf(from.z) ? phy_vec3_make(-from.y, from.x, 0) : phy_vec3_make(0, -from.z, from.y);
    }
    return phy_quat_normalize(phy_quat_make(axis.x, axis.y, axis.z, cosine));
}

/* Turns from a to b at a steady rate, the short way round. */
static inline phy_quat phy_quat_slerp(phy_quat a, phy_quat b, float t) {
    const phy_vec3 turn = phy_quat_to_rotation_vector(phy_quat_multiply(b, phy_quat_inverse(a)));
    return phy_quat_normalize(phy_quat_multiply(phy_quat_from_rotation_vector(phy_vec3_scale(turn, t)), a));
}

static inline phy_pose phy_pose_make(phy_vec3 position, phy_quat rotation) {
    const phy_pose pose = {position, rotation};
    return pose;
}

/* A position with no rotation. */
static inline phy_pose phy_pose_at(float x, float y, float z) {
    return phy_pose_make(phy_vec3_make(x, y, z), phy_quat_identity());
}

static inline phy_pose phy_pose_identity(void) {
    return phy_pose_at(0, 0, 0);
}

/* From the pose's frame to its parent's. */
static inline phy_vec3 phy_pose_transform(phy_pose pose, phy_vec3 point) {
    return phy_vec3_add(pose.position, phy_quat_rotate(pose.rotation, point));
}

/* From the parent's frame to the pose's. */
static inline phy_vec3 phy_pose_untransform(phy_pose pose, phy_vec3 point) {
    return phy_quat_unrotate(pose.rotation, phy_vec3_sub(point, pose.position));
}

/* The child's pose in the frame that the parent's is given in. */
static inline phy_pose phy_pose_multiply(phy_pose parent, phy_pose child) {
    return phy_pose_make(phy_pose_transform(parent, child.position),
                         phy_quat_multiply(parent.rotation, child.rotation));
}

/* `pose` as seen from `base`, both given in one frame: the reverse of phy_pose_multiply. */
static inline phy_pose phy_pose_relative(phy_pose base, phy_pose pose) {
    return phy_pose_make(phy_pose_untransform(base, pose.position),
                         phy_quat_multiply(phy_quat_inverse(base.rotation), pose.rotation));
}

static inline phy_pose phy_pose_inverse(phy_pose pose) {
    return phy_pose_relative(pose, phy_pose_identity());
}

static inline phy_pose phy_pose_lerp(phy_pose a, phy_pose b, float t) {
    return phy_pose_make(phy_vec3_lerp(a.position, b.position, t), phy_quat_slerp(a.rotation, b.rotation, t));
}

/* Column after column, as OpenGL and glTF have it: the position is m[12], m[13], m[14]. */
typedef struct phy_mat4 {
    float m[16];
} phy_mat4;

static inline phy_mat4 phy_pose_to_matrix(phy_pose pose) {
    const phy_vec3 x = phy_quat_rotate(pose.rotation, phy_vec3_make(1, 0, 0));
    const phy_vec3 y = phy_quat_rotate(pose.rotation, phy_vec3_make(0, 1, 0));
    const phy_vec3 z = phy_quat_rotate(pose.rotation, phy_vec3_make(0, 0, 1));
    const phy_vec3 p = pose.position;
    const phy_mat4 matrix = {{x.x, x.y, x.z, 0, y.x, y.y, y.z, 0, z.x, z.y, z.z, 0, p.x, p.y, p.z, 1}};
    return matrix;
}

static inline bool phy_aabb_overlaps(phy_aabb a, phy_aabb b) {
    return a.lower.x <= b.upper.x && b.lower.x <= a.upper.x && a.lower.y <= b.upper.y && b.lower.y <= a.upper.y &&
           a.lower.z <= b.upper.z && b.lower.z <= a.upper.z;
}

static inline phy_aabb phy_aabb_union(phy_aabb a, phy_aabb b) {
    const phy_aabb box = {{a.lower.x < b.lower.x ? a.lower.x : b.lower.x, a.lower.y < b.lower.y ? a.lower.y : b.lower.y,
                           a.lower.z < b.lower.z ? a.lower.z : b.lower.z},
                          {a.upper.x > b.upper.x ? a.upper.x : b.upper.x, a.upper.y > b.upper.y ? a.upper.y : b.upper.y,
                           a.upper.z > b.upper.z ? a.upper.z : b.upper.z}};
    return box;
}

static inline phy_aabb phy_aabb_expand(phy_aabb box, float margin) {
    const phy_vec3 pad = phy_vec3_make(margin, margin, margin);
    const phy_aabb grown = {phy_vec3_sub(box.lower, pad), phy_vec3_add(box.upper, pad)};
    return grown;
}

#ifdef __cplusplus
}
#endif
#endif
