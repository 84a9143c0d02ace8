/* Quaternions, rigid frames and spatial vectors in MuJoCo's double precision, passed by value. The load and store
 * functions convert to and from MuJoCo's flat arrays. */
#ifndef PHYSICS_BACKENDS_MUJOCO_ALGEBRA_H
#define PHYSICS_BACKENDS_MUJOCO_ALGEBRA_H

#include "base/vec.h"

/* In MuJoCo's order. */
typedef struct pmj_quat {
    double w;
    vec v;
} pmj_quat;

typedef struct pmj_frame {
    vec position;
    pmj_quat rotation;
} pmj_frame;

/* A twist (linear and angular velocity) or a wrench (force and torque). */
typedef struct pmj_spatial {
    vec linear, angular;
} pmj_spatial;

#define PMJ_ZERO ((vec){0, 0, 0})
#define PMJ_NO_ROTATION ((pmj_quat){1, {0, 0, 0}})
#define PMJ_IDENTITY ((pmj_frame){{0, 0, 0}, {1, {0, 0, 0}}})

static inline vec vec_load(const double *values) {
    return (vec){values[0], values[1], values[2]};
}

static inline void vec_store(double *values, vec a) {
    values[0] = a.x;
    values[1] = a.y;
    values[2] = a.z;
}

/* The unit vector along axis 0, 1 or 2. */
static inline vec vec_axis(int axis) {
    return (vec){axis == 0, axis == 1, axis == 2};
}

static inline vec vec_multiply(vec a, vec b) {
    return (vec){a.x * b.x, a.y * b.y, a.z * b.z};
}

/* A matrix, given by its rows, times a. */
static inline vec vec_dots(const vec rows[3], vec a) {
    return (vec){vec_dot(rows[0], a), vec_dot(rows[1], a), vec_dot(rows[2], a)};
}

/* The part of a that is perpendicular to a unit vector. */
static inline vec vec_reject(vec a, vec unit) {
    return vec_along(a, unit, -vec_dot(a, unit));
}

static inline vec vec_limit(vec a, double length) {
    return vec_dot(a, a) > length * length ? vec_scale(a, length / vec_length(a)) : a;
}

/* a, but with the components of `held` on the axes whose bits are set in `locks`, X's being the lowest. */
static inline vec vec_keep_locked(vec a, vec held, uint32_t locks) {
    return (vec){locks & 1 ? held.x : a.x, locks & 2 ? held.y : a.y, locks & 4 ? held.z : a.z};
}

/* A unit vector that is perpendicular to the given one. */
static inline vec vec_tangent(vec unit) {
    const vec across = vec_reject(vec_axis(fabs(unit.x) < 0.6 ? 0 : 1), unit);
    return vec_scale(across, 1 / vec_length(across));
}

static inline pmj_quat quat_load(const double *values) {
    return (pmj_quat){values[0], vec_load(values + 1)};
}

static inline void quat_store(double *values, pmj_quat q) {
    values[0] = q.w;
    vec_store(values + 1, q.v);
}

static inline pmj_quat quat_inverse(pmj_quat q) {
    return (pmj_quat){q.w, vec_scale(q.v, -1)};
}

static inline pmj_quat quat_multiply(pmj_quat a, pmj_quat b) {
    const vec sum = vec_add(vec_scale(b.v, a.w), vec_scale(a.v, b.w));
    return (pmj_quat){a.w * b.w - vec_dot(a.v, b.v), vec_add(sum, vec_cross(a.v, b.v))};
}

static inline vec quat_rotate(pmj_quat q, vec a) {
    const vec twice = vec_scale(vec_cross(q.v, a), 2);
    return vec_add(vec_along(a, twice, q.w), vec_cross(q.v, twice));
}

static inline vec quat_unrotate(pmj_quat q, vec a) {
    return quat_rotate(quat_inverse(q), a);
}

/* The exponential map: the rotation about a vector's direction by its length in radians. */
static inline pmj_quat quat_from_rotation_vector(vec turn) {
    const double angle = vec_length(turn);
    return angle > 0 ? (pmj_quat){cos(angle / 2), vec_scale(turn, sin(angle / 2) / angle)} : PMJ_NO_ROTATION;
}

/* The rotation vector, in world axes, of the shortest rotation from `from` to `to`. */
static inline vec quat_rotation_vector_between(pmj_quat from, pmj_quat to) {
    const pmj_quat change = quat_multiply(to, quat_inverse(from));
    const double sine = vec_length(change.v);
    return sine > 0 ? vec_scale(change.v, copysign(2 * atan2(sine, fabs(change.w)) / sine, change.w)) : PMJ_ZERO;
}

static inline vec frame_apply(pmj_frame frame, vec point) {
    return vec_add(frame.position, quat_rotate(frame.rotation, point));
}

static inline pmj_frame frame_multiply(pmj_frame a, pmj_frame b) {
    return (pmj_frame){frame_apply(a, b.position), quat_multiply(a.rotation, b.rotation)};
}

static inline pmj_frame frame_inverse(pmj_frame frame) {
    const pmj_quat rotation = quat_inverse(frame.rotation);
    return (pmj_frame){quat_rotate(rotation, vec_scale(frame.position, -1)), rotation};
}

/* Where a frame is after moving for a time, turning about its own origin. */
static inline pmj_frame frame_advance(pmj_frame frame, pmj_spatial velocity, double time) {
    return (pmj_frame){vec_along(frame.position, velocity.linear, time),
                       quat_multiply(quat_from_rotation_vector(vec_scale(velocity.angular, time)), frame.rotation)};
}

/* The velocity with which frame_advance would take one frame to another. */
static inline pmj_spatial frame_velocity_between(pmj_frame from, pmj_frame to, double time) {
    return (pmj_spatial){vec_scale(vec_sub(to.position, from.position), 1 / time),
                         vec_scale(quat_rotation_vector_between(from.rotation, to.rotation), 1 / time)};
}

/* MuJoCo stores the angular half first. */
static inline pmj_spatial spatial_load(const double *values) {
    return (pmj_spatial){vec_load(values + 3), vec_load(values)};
}

static inline pmj_spatial spatial_along(pmj_spatial a, pmj_spatial b, double factor) {
    return (pmj_spatial){vec_along(a.linear, b.linear, factor), vec_along(a.angular, b.angular, factor)};
}

static inline double spatial_dot(pmj_spatial a, pmj_spatial b) {
    return vec_dot(a.linear, b.linear) + vec_dot(a.angular, b.angular);
}

/* The velocity of the point that is `offset` from the one whose velocity is given. */
static inline vec velocity_at(pmj_spatial velocity, vec offset) {
    return vec_add(velocity.linear, vec_cross(velocity.angular, offset));
}

/* A force and torque that act `offset` from some point, restated about that point. */
static inline pmj_spatial wrench_from(pmj_spatial wrench, vec offset) {
    return (pmj_spatial){wrench.linear, vec_add(wrench.angular, vec_cross(offset, wrench.linear))};
}

/* A quaternion of floats is of unit length only to their precision. */
static inline pmj_quat quat_from(phy_quat q) {
    const vec v = {q.x, q.y, q.z};
    const double scale = 1 / sqrt((double)q.w * q.w + vec_dot(v, v));
    return (pmj_quat){q.w * scale, vec_scale(v, scale)};
}

static inline phy_quat quat_rounded(pmj_quat q) {
    return (phy_quat){(float)q.v.x, (float)q.v.y, (float)q.v.z, (float)q.w};
}

static inline pmj_frame frame_from(phy_pose pose) {
    return (pmj_frame){vec_from(pose.position), quat_from(pose.rotation)};
}

/* Measured from a nearby origin, a pose keeps its precision in floats. */
static inline phy_pose frame_rounded(pmj_frame frame, vec origin) {
    return (phy_pose){vec_rounded(vec_sub(frame.position, origin)), quat_rounded(frame.rotation)};
}

#endif
