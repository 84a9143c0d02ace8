/* Checks of a caller's values. Each returns whether the value is good, and if not records the field, the value and the
 * rule with phyi_fail. */
#ifndef PHYSICS_CORE_CHECK_H
#define PHYSICS_CORE_CHECK_H

#include "fail.h"

#include <physics/backend/scene.h>

#define PHYI_LARGEST 1e12f

/* Records PHY_ERROR_INVALID, and is false. */
#define PHYI_REFUSE(...) (phyi_fail(PHY_ERROR_INVALID, __VA_ARGS__), false)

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

/* Whether a pose is fit for the store: in range, with a rotation of unit length. */
static inline bool phyi_is_pose(phy_pose pose) {
    return phyi_is_vector(pose.position) && fabsf(phy_quat_dot(pose.rotation, pose.rotation) - 1) < 1e-3f;
}

static inline bool phyi_is_state(const phy_body_state *state) {
    return phyi_is_pose(state->pose) && phyi_is_vector(state->linear_velocity) &&
           phyi_is_vector(state->angular_velocity);
}

bool phyi_check_number(const char *field, float value);
bool phyi_check_not_negative(const char *field, float value);
bool phyi_check_positive(const char *field, float value);
/* Not negative, and may be infinite. */
bool phyi_check_limit(const char *field, float value);
bool phyi_check_vector(const char *field, phy_vec3 value);
bool phyi_check_scale(const char *field, phy_vec3 value);
bool phyi_check_enum(const char *field, int value, int last);

/* These three also normalise. */
bool phyi_check_direction(const char *field, phy_vec3 *direction);
bool phyi_check_rotation(const char *field, phy_quat *rotation);
bool phyi_check_pose(const char *field, phy_pose *pose);

bool phyi_check_name(const char *name);

/* Copies a caller's def over `full`, which holds the defaults. `maker` is the function that it should come from. */
bool phyi_read_def(void *full, size_t full_size, const void *given, const char *maker);

/* Fills a caller's struct of `size` bytes from a full one. Both start with their size. */
void phyi_write_def(void *out, size_t size, const void *full, size_t full_size);

#endif
