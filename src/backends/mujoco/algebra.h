/* Vectors, rotations and frames in MuJoCo's double precision, passed by value. */
#ifndef PMJ_ALGEBRA_H
#define PMJ_ALGEBRA_H

#include <math.h>

#include <physics/types.h>

typedef struct pmj_vec {
    double x, y, z;
} pmj_vec;

/* In MuJoCo's order. */
typedef struct pmj_quat {
    double w;
    pmj_vec v;
} pmj_quat;

typedef struct pmj_frame {
    pmj_vec position;
    pmj_quat rotation;
} pmj_frame;

/* A velocity and a spin, or a force and a torque. */
typedef struct pmj_spatial {
    pmj_vec linear, angular;
} pmj_spatial;

#define PMJ_ZERO ((pmj_vec){0, 0, 0})
#define PMJ_NO_ROTATION ((pmj_quat){1, {0, 0, 0}})
#define PMJ_IDENTITY ((pmj_frame){{0, 0, 0}, {1, {0, 0, 0}}})

/* Unlike fmin and fmax, these compile to one instruction. */
static inline double lesser(double a, double b) {
    return a < b ? a : b;
}

static inline double greater(double a, double b) {
    return a > b ? a : b;
}

static inline double clamped(double value, double lower, double upper) {
    return lesser(greater(value, lower), upper);
}

static inline pmj_vec vec_load(const double *values) {
    return (pmj_vec){values[0], values[1], values[2]};
}

static inline void vec_store(double *values, pmj_vec a) {
    values[0] = a.x;
    values[1] = a.y;
    values[2] = a.z;
}

/* The unit vector along axis 0, 1 or 2. */
static inline pmj_vec vec_axis(int axis) {
    return (pmj_vec){axis == 0, axis == 1, axis == 2};
}

static inline pmj_vec vec_add(pmj_vec a, pmj_vec b) {
    return (pmj_vec){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline pmj_vec vec_sub(pmj_vec a, pmj_vec b) {
    return (pmj_vec){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline pmj_vec vec_scale(pmj_vec a, double factor) {
    return (pmj_vec){a.x * factor, a.y * factor, a.z * factor};
}

/* a + b * factor */
static inline pmj_vec vec_add_scaled(pmj_vec a, pmj_vec b, double factor) {
    return vec_add(a, vec_scale(b, factor));
}

static inline pmj_vec vec_multiply(pmj_vec a, pmj_vec b) {
    return (pmj_vec){a.x * b.x, a.y * b.y, a.z * b.z};
}

static inline double vec_dot(pmj_vec a, pmj_vec b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline pmj_vec vec_cross(pmj_vec a, pmj_vec b) {
    return (pmj_vec){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double vec_length(pmj_vec a) {
    return sqrt(vec_dot(a, a));
}

/* The part of a that is square to a unit vector. */
static inline pmj_vec vec_reject(pmj_vec a, pmj_vec unit) {
    return vec_add_scaled(a, unit, -vec_dot(a, unit));
}

static inline pmj_vec vec_limit(pmj_vec a, double length) {
    return vec_dot(a, a) > length * length ? vec_scale(a, length / vec_length(a)) : a;
}

/* a, but with the components of `held` on the axes whose bits are set in `locks`, X's being the lowest. */
static inline pmj_vec vec_keep_locked(pmj_vec a, pmj_vec held, uint32_t locks) {
    return (pmj_vec){locks & 1 ? held.x : a.x, locks & 2 ? held.y : a.y, locks & 4 ? held.z : a.z};
}

/* A unit vector that is square to the given one. */
static inline pmj_vec vec_tangent(pmj_vec unit) {
    const pmj_vec across = vec_reject(vec_axis(fabs(unit.x) < 0.6 ? 0 : 1), unit);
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
    const pmj_vec sum = vec_add(vec_scale(b.v, a.w), vec_scale(a.v, b.w));
    return (pmj_quat){a.w * b.w - vec_dot(a.v, b.v), vec_add(sum, vec_cross(a.v, b.v))};
}

static inline pmj_vec quat_rotate(pmj_quat q, pmj_vec a) {
    const pmj_vec twice = vec_scale(vec_cross(q.v, a), 2);
    return vec_add(vec_add_scaled(a, twice, q.w), vec_cross(q.v, twice));
}

static inline pmj_vec quat_unrotate(pmj_quat q, pmj_vec a) {
    return quat_rotate(quat_inverse(q), a);
}

/* The rotation about a vector by its length. */
static inline pmj_quat quat_from_turn(pmj_vec turn) {
    const double angle = vec_length(turn);
    return angle > 0 ? (pmj_quat){cos(angle / 2), vec_scale(turn, sin(angle / 2) / angle)} : PMJ_NO_ROTATION;
}

static inline pmj_vec frame_apply(pmj_frame frame, pmj_vec point) {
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
    return (pmj_frame){vec_add_scaled(frame.position, velocity.linear, time),
                       quat_multiply(quat_from_turn(vec_scale(velocity.angular, time)), frame.rotation)};
}

/* MuJoCo stores the angular half first. */
static inline pmj_spatial spatial_load(const double *values) {
    return (pmj_spatial){vec_load(values + 3), vec_load(values)};
}

static inline pmj_spatial spatial_add_scaled(pmj_spatial a, pmj_spatial b, double factor) {
    return (pmj_spatial){vec_add_scaled(a.linear, b.linear, factor), vec_add_scaled(a.angular, b.angular, factor)};
}

static inline double spatial_dot(pmj_spatial a, pmj_spatial b) {
    return vec_dot(a.linear, b.linear) + vec_dot(a.angular, b.angular);
}

/* The velocity of the point that is `offset` from the one whose velocity is given. */
static inline pmj_vec velocity_at(pmj_spatial velocity, pmj_vec offset) {
    return vec_add(velocity.linear, vec_cross(velocity.angular, offset));
}

/* A force and torque that act `offset` from some point, restated about that point. */
static inline pmj_spatial wrench_from(pmj_spatial wrench, pmj_vec offset) {
    return (pmj_spatial){wrench.linear, vec_add(wrench.angular, vec_cross(offset, wrench.linear))};
}

static inline pmj_vec vec_widen(phy_vec3 a) {
    return (pmj_vec){a.x, a.y, a.z};
}

static inline phy_vec3 vec_narrow(pmj_vec a) {
    return (phy_vec3){(float)a.x, (float)a.y, (float)a.z};
}

/* A quaternion of floats is of unit length only to their precision. */
static inline pmj_quat quat_widen(phy_quat q) {
    const pmj_vec v = {q.x, q.y, q.z};
    const double scale = 1 / sqrt((double)q.w * q.w + vec_dot(v, v));
    return (pmj_quat){q.w * scale, vec_scale(v, scale)};
}

static inline phy_quat quat_narrow(pmj_quat q) {
    return (phy_quat){(float)q.v.x, (float)q.v.y, (float)q.v.z, (float)q.w};
}

static inline pmj_frame frame_widen(phy_pose pose) {
    return (pmj_frame){vec_widen(pose.position), quat_widen(pose.rotation)};
}

/* Measured from a nearby origin, a pose keeps its precision in floats. */
static inline phy_pose frame_narrow(pmj_frame frame, pmj_vec origin) {
    return (phy_pose){vec_narrow(vec_sub(frame.position, origin)), quat_narrow(frame.rotation)};
}

#endif
