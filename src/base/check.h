/* Argument checks. Each returns whether the value is valid, and if not records the field, the value and the rule with
 * phyi_fail. */
#ifndef PHYSICS_BASE_CHECK_H
#define PHYSICS_BASE_CHECK_H

#include "base/defs.h"
#include "base/fail.h"
#include "base/values.h"

/* Records PHY_ERROR_INVALID, and is false. */
#define PHYI_REFUSE(...) (phyi_fail(PHY_ERROR_INVALID, __VA_ARGS__), false)

bool phyi_check_number(const char *field, float value);
bool phyi_check_not_negative(const char *field, float value);
bool phyi_check_positive(const char *field, float value);
/* These two may be infinite. The first may be 0, too. */
bool phyi_check_limit(const char *field, float value);
bool phyi_check_positive_limit(const char *field, float value);
bool phyi_check_range(const char *field, float value, float least, float most);
bool phyi_check_elapsed(double seconds);
bool phyi_check_vector(const char *field, phy_vec3 value);
bool phyi_check_scale(const char *field, phy_vec3 value);
bool phyi_check_enum(const char *field, int value, int last);
bool phyi_check_box(const char *field, phy_aabb box); /* it may be infinite */

/* These three also normalise. */
bool phyi_check_direction(const char *field, phy_vec3 *direction);
bool phyi_check_rotation(const char *field, phy_quat *rotation);
bool phyi_check_pose(const char *field, phy_pose *pose);

bool phyi_check_name(const char *name);
bool phyi_check_shape(const phy_shape *shape);

/* A caller's array to fill. */
bool phyi_check_list(const void *out, size_t capacity);

/* Copies a caller's def over `full`, which holds the defaults. `maker` is the function that it should come from. */
bool phyi_read_def(void *full, size_t full_size, const void *given, const char *maker);

#endif
