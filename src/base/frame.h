/* Rigid frames and boxes in double precision, and the vector helpers that geometry needs beyond vec.h. In floats,
 * the normal between a 1 cm shape and a 100 m one that are a micrometre apart is noise, and scalar doubles cost the
 * same. */
#ifndef PHYSICS_BASE_FRAME_H
#define PHYSICS_BASE_FRAME_H

#include "base/vec.h"

#include <physics/math.h>

/* A rigid transform: the columns of its rotation matrix, and its translation. */
typedef struct rigid_frame {
    vec x, y, z, origin;
} rigid_frame;

static inline vec vec_splat(double value) {
    return (vec){value, value, value};
}

static inline vec vec_mix(vec a, vec b, double share_of_b) {
    return vec_along(a, vec_sub(b, a), share_of_b);
}

static inline vec vec_min(vec a, vec b) {
    return (vec){lesser(a.x, b.x), lesser(a.y, b.y), lesser(a.z, b.z)};
}

static inline vec vec_max(vec a, vec b) {
    return (vec){greater(a.x, b.x), greater(a.y, b.y), greater(a.z, b.z)};
}

static inline vec vec_abs(vec v) {
    return (vec){fabs(v.x), fabs(v.y), fabs(v.z)};
}

static inline double vec_largest(vec v) {
    return greater(v.x, greater(v.y, v.z));
}

/* The signed distance of `point` from the plane through `base`, times the length of `normal`. */
static inline double vec_height(vec point, vec base, vec normal) {
    return vec_dot(vec_sub(point, base), normal);
}

/* The direction of v, or `fallback` if it has none. */
static inline vec vec_unit_or(vec v, vec fallback) {
    const double square = vec_square(v);
    return square > 1e-200 ? vec_scale(v, 1 / sqrt(square)) : fallback;
}

static inline vec vec_unit(vec v) {
    return vec_unit_or(v, (vec){0, 1, 0});
}

/* Some vector at right angles to v, and of about its length. */
static inline vec vec_perpendicular(vec v) {
    return fabs(v.x) > fabs(v.z) ? (vec){-v.y, v.x, 0} : (vec){0, -v.z, v.y};
}

static inline rigid_frame frame_of_rotation(vec axis_part, double w, vec origin) {
    const double x = axis_part.x;
    const double y = axis_part.y;
    const double z = axis_part.z;
    const double s = 2 / (vec_square(axis_part) + w * w); /* also takes out a float quaternion's rounding */
    return (rigid_frame){{1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)},
                         {s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w)},
                         {s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y)},
                         origin};
}

static inline rigid_frame frame_from(phy_pose pose) {
    const phy_quat q = pose.rotation;
    return frame_of_rotation((vec){q.x, q.y, q.z}, q.w, vec_from(pose.position));
}

static inline rigid_frame frame_at(vec origin) {
    return (rigid_frame){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, origin};
}

static inline vec frame_direction(const rigid_frame *f, vec local) {
    return vec_along(vec_along(vec_scale(f->x, local.x), f->y, local.y), f->z, local.z);
}

static inline vec frame_point(const rigid_frame *f, vec local) {
    return vec_add(f->origin, frame_direction(f, local));
}

static inline vec frame_local_direction(const rigid_frame *f, vec direction) {
    return (vec){vec_dot(f->x, direction), vec_dot(f->y, direction), vec_dot(f->z, direction)};
}

static inline vec frame_local_point(const rigid_frame *f, vec point) {
    return frame_local_direction(f, vec_sub(point, f->origin));
}

/* `other` in the coordinates of `base`: inverse(base) * other. */
static inline rigid_frame frame_relative(const rigid_frame *base, const rigid_frame *other) {
    return (rigid_frame){frame_local_direction(base, other->x), frame_local_direction(base, other->y),
                         frame_local_direction(base, other->z), frame_local_point(base, other->origin)};
}

/* An axis-aligned box, by its centre and half extents. */
typedef struct region {
    vec center, half;
} region;

static inline region region_between(vec lower, vec upper) {
    return (region){vec_scale(vec_add(lower, upper), 0.5), vec_scale(vec_sub(upper, lower), 0.5)};
}

static inline region region_from(phy_aabb box) {
    return region_between(vec_from(box.lower), vec_from(box.upper));
}

static inline region region_padded(region box, double padding) {
    return (region){box.center, vec_add(box.half, vec_splat(padding))};
}

/* The axis-aligned box around a transformed one. */
static inline region region_placed(const rigid_frame *f, region local) {
    const rigid_frame spread = {vec_abs(f->x), vec_abs(f->y), vec_abs(f->z), {0, 0, 0}};
    return (region){frame_point(f, local.center), frame_direction(&spread, local.half)};
}

/* A lower bound on the distance between two boxes; negative in overlap. */
static inline double region_gap(region a, region b) {
    return vec_largest(vec_sub(vec_abs(vec_sub(a.center, b.center)), vec_add(a.half, b.half)));
}

/* Rounding is monotonic, so boxes that overlap in doubles still overlap or touch in floats. */
static inline phy_aabb region_rounded(region box) {
    return (phy_aabb){vec_rounded(vec_sub(box.center, box.half)), vec_rounded(vec_add(box.center, box.half))};
}

#endif
