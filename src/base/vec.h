/* Vectors in double precision, passed by value. */
#ifndef PHYSICS_BASE_VEC_H
#define PHYSICS_BASE_VEC_H

#include <physics/types.h>

#include <math.h>

typedef struct vec {
    double x, y, z;
} vec;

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

static inline vec vec_from(phy_vec3 v) {
    return (vec){v.x, v.y, v.z};
}

static inline phy_vec3 vec_rounded(vec v) {
    return (phy_vec3){(float)v.x, (float)v.y, (float)v.z};
}

static inline vec vec_add(vec a, vec b) {
    return (vec){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline vec vec_sub(vec a, vec b) {
    return (vec){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline vec vec_scale(vec v, double factor) {
    return (vec){v.x * factor, v.y * factor, v.z * factor};
}

static inline vec vec_negate(vec v) {
    return (vec){-v.x, -v.y, -v.z};
}

/* from + direction * amount */
static inline vec vec_along(vec from, vec direction, double amount) {
    return vec_add(from, vec_scale(direction, amount));
}

static inline double vec_dot(vec a, vec b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vec vec_cross(vec a, vec b) {
    return (vec){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double vec_square(vec v) {
    return vec_dot(v, v);
}

static inline double vec_length(vec v) {
    return sqrt(vec_square(v));
}

/* The normal of an anticlockwise triangle, with twice its area for a length. */
static inline vec vec_area(vec a, vec b, vec c) {
    return vec_cross(vec_sub(b, a), vec_sub(c, a));
}

#endif
