/* Symmetric 3 by 3 matrices, and vectors of six: a body's velocity, or a force with its torque. */
#ifndef PHYSICS_KIT_TENSOR_H
#define PHYSICS_KIT_TENSOR_H

#include "base/frame.h"

typedef struct tensor {
    vec diagonal; /* xx, yy, zz */
    vec across;   /* yz, zx, xy */
} tensor;

typedef struct spatial {
    vec linear, angular;
} spatial;

/* The reverse of frame_relative. */
static inline rigid_frame frame_multiply(const rigid_frame *parent, const rigid_frame *child) {
    return (rigid_frame){frame_direction(parent, child->x), frame_direction(parent, child->y),
                         frame_direction(parent, child->z), frame_point(parent, child->origin)};
}

/* Component by component. */
static inline vec vec_times(vec a, vec b) {
    return (vec){a.x * b.x, a.y * b.y, a.z * b.z};
}

static inline double vec_sum(vec v) {
    return v.x + v.y + v.z;
}

static inline tensor tensor_uniform(double value) {
    return (tensor){vec_splat(value), {0, 0, 0}};
}

/* v v^T */
static inline tensor tensor_outer(vec v) {
    return (tensor){vec_times(v, v), {v.y * v.z, v.z * v.x, v.x * v.y}};
}

static inline tensor tensor_add(tensor a, tensor b) {
    return (tensor){vec_add(a.diagonal, b.diagonal), vec_add(a.across, b.across)};
}

static inline tensor tensor_scale(tensor t, double factor) {
    return (tensor){vec_scale(t.diagonal, factor), vec_scale(t.across, factor)};
}

/* a + b * factor */
static inline tensor tensor_along(tensor a, tensor b, double factor) {
    return tensor_add(a, tensor_scale(b, factor));
}

static inline double tensor_trace(tensor t) {
    return vec_sum(t.diagonal);
}

static inline vec tensor_apply(tensor t, vec v) {
    return (vec){t.diagonal.x * v.x + t.across.z * v.y + t.across.y * v.z,
                 t.across.z * v.x + t.diagonal.y * v.y + t.across.x * v.z,
                 t.across.y * v.x + t.across.x * v.y + t.diagonal.z * v.z};
}

/* v^T t v */
static inline double tensor_form(tensor t, vec v) {
    return vec_dot(v, tensor_apply(t, v));
}

/* From a frame's axes to its parent's: R t R^T. */
static inline tensor tensor_turn(const rigid_frame *f, tensor t) {
    const vec x = {f->x.x, f->y.x, f->z.x}, y = {f->x.y, f->y.y, f->z.y}, z = {f->x.z, f->y.z, f->z.z};
    const vec tx = tensor_apply(t, x), ty = tensor_apply(t, y), tz = tensor_apply(t, z);
    return (tensor){{vec_dot(x, tx), vec_dot(y, ty), vec_dot(z, tz)}, {vec_dot(y, tz), vec_dot(z, tx), vec_dot(x, ty)}};
}

/* a + b * factor */
static inline spatial spatial_along(spatial a, spatial b, double factor) {
    return (spatial){vec_along(a.linear, b.linear, factor), vec_along(a.angular, b.angular, factor)};
}

static inline spatial spatial_times(spatial a, spatial b) {
    return (spatial){vec_times(a.linear, b.linear), vec_times(a.angular, b.angular)};
}

static inline double spatial_dot(spatial a, spatial b) {
    return vec_dot(a.linear, b.linear) + vec_dot(a.angular, b.angular);
}

/* A force at an arm from the centre of mass. */
static inline spatial spatial_force_at(vec force, vec arm) {
    return (spatial){force, vec_cross(arm, force)};
}

static inline vec spatial_velocity_at(spatial velocity, vec arm) {
    return vec_add(velocity.linear, vec_cross(velocity.angular, arm));
}

#endif
