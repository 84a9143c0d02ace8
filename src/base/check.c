#include "base/check.h"

#include <physics/node.h>

#include <string.h>

bool phyi_check_number(const char *field, float value) {
    return phyi_is_number(value) ||
           PHYI_REFUSE("%s is %g; it must be finite and at most 1e12 in size", field, (double)value);
}

bool phyi_check_not_negative(const char *field, float value) {
    return phyi_check_number(field, value) &&
           (value >= 0 || PHYI_REFUSE("%s is %g; it must not be negative", field, (double)value));
}

bool phyi_check_positive(const char *field, float value) {
    return phyi_check_number(field, value) &&
           (value > 0 || PHYI_REFUSE("%s is %g; it must be positive", field, (double)value));
}

bool phyi_check_limit(const char *field, float value) {
    return value == INFINITY || phyi_check_not_negative(field, value);
}

bool phyi_check_positive_limit(const char *field, float value) {
    return value == INFINITY || phyi_check_positive(field, value);
}

bool phyi_check_range(const char *field, float value, float least, float most) {
    return (value >= least && value <= most) ||
           PHYI_REFUSE("%s is %g; it must be from %g to %g", field, (double)value, (double)least, (double)most);
}

bool phyi_check_elapsed(double seconds) {
    return (seconds >= 0 && seconds <= (double)PHYI_LARGEST) ||
           PHYI_REFUSE("elapsed is %g; it must be from 0 to 1e12 seconds", seconds);
}

bool phyi_check_vector(const char *field, phy_vec3 value) {
    return phyi_is_vector(value) || PHYI_REFUSE("%s is (%g, %g, %g); it must be finite and at most 1e12 in size", field,
                                                (double)value.x, (double)value.y, (double)value.z);
}

bool phyi_check_scale(const char *field, phy_vec3 value) {
    const float least = 1 / PHYI_LARGEST;
    return phyi_check_vector(field, value) &&
           ((value.x >= least && value.y >= least && value.z >= least) ||
            PHYI_REFUSE("%s is (%g, %g, %g); it must be positive, and at least 1e-12", field, (double)value.x,
                        (double)value.y, (double)value.z));
}

bool phyi_check_enum(const char *field, int value, int last) {
    return (value >= 0 && value <= last) || PHYI_REFUSE("%s is %d; it must be from 0 to %d", field, value, last);
}

/* In double, since the square of a short vector's length underflows a float. */
static double length_of(phy_quat q) {
    const double x = q.x, y = q.y, z = q.z, w = q.w;
    return sqrt(x * x + y * y + z * z + w * w);
}

/* Leaves alone what has unit length to a float's precision, so that a read gives back exactly what was written. */
static phy_quat normalized(phy_quat q, double length) {
    return fabs(length - 1) < 2e-7 ? q
                                   : phy_quat_make((float)((double)q.x / length), (float)((double)q.y / length),
                                                   (float)((double)q.z / length), (float)((double)q.w / length));
}

bool phyi_check_direction(const char *field, phy_vec3 *direction) {
    if (!phyi_check_vector(field, *direction)) {
        return false;
    }
    if (phyi_is_zero(*direction)) {
        return PHYI_REFUSE("%s is (0, 0, 0); a direction must have a length", field);
    }
    const phy_quat padded = phy_quat_make(direction->x, direction->y, direction->z, 0);
    const phy_quat unit = normalized(padded, length_of(padded));
    *direction = phy_vec3_make(unit.x, unit.y, unit.z);
    return true;
}

bool phyi_check_rotation(const char *field, phy_quat *rotation) {
    const phy_quat q = *rotation;
    const double length = length_of(q);
    if (!(length > 0 && length <= (double)PHYI_LARGEST)) {
        return PHYI_REFUSE(
            "%s has the rotation (%g, %g, %g, %g); a quaternion must be finite and not zero, such as (0, 0, 0, 1)",
            field, (double)q.x, (double)q.y, (double)q.z, (double)q.w);
    }
    *rotation = normalized(q, length);
    return true;
}

bool phyi_check_pose(const char *field, phy_pose *pose) {
    const phy_vec3 p = pose->position;
    if (!phyi_is_vector(p)) {
        return PHYI_REFUSE("%s has the position (%g, %g, %g); it must be finite and at most 1e12 in size", field,
                           (double)p.x, (double)p.y, (double)p.z);
    }
    return phyi_check_rotation(field, &pose->rotation);
}

bool phyi_check_box(const char *field, phy_aabb box) {
    const phy_vec3 a = box.lower, b = box.upper;
    return (a.x <= b.x && a.y <= b.y && a.z <= b.z) ||
           PHYI_REFUSE("%s runs from (%g, %g, %g) to (%g, %g, %g); its lower corner must not be above its upper one",
                       field, (double)a.x, (double)a.y, (double)a.z, (double)b.x, (double)b.y, (double)b.z);
}

bool phyi_check_name(const char *name) {
    if (name && strlen(name) > PHY_MAX_NAME_LENGTH) {
        phyi_fail(PHY_ERROR_LIMIT, "the name has %zu bytes; the limit is %d", strlen(name), PHY_MAX_NAME_LENGTH);
        return false;
    }
    return true;
}

static bool check_size(const phy_shape *shape, const char *field, float value) {
    const float least = 1e-6f; /* m. The inertia of anything smaller underflows a float. */
    return (value >= least && value <= PHYI_LARGEST) ||
           PHYI_REFUSE("the %s's %s is %g; it must be positive and finite, from %g to %g m",
                       phy_shape_type_name(shape->type), field, (double)value, (double)least, (double)PHYI_LARGEST);
}

bool phyi_check_shape(const phy_shape *shape) {
    switch (shape->type) {
    case PHY_SPHERE:
    case PHY_CIRCLE:
        return check_size(shape, "radius", shape->radius);
    case PHY_BOX:
    case PHY_RECTANGLE:
        return check_size(shape, "half_extents.x", shape->half_extents.x) &&
               check_size(shape, "half_extents.y", shape->half_extents.y) &&
               (shape->type == PHY_RECTANGLE || check_size(shape, "half_extents.z", shape->half_extents.z));
    case PHY_CAPSULE:
    case PHY_CYLINDER:
        return check_size(shape, "radius", shape->radius) && check_size(shape, "half_height", shape->half_height);
    case PHY_PLANE:
        return true;
    case PHY_MESH:
        return shape->mesh || PHYI_REFUSE("the shape's mesh is NULL; check that the mesh was created");
    default:
        return PHYI_REFUSE("the shape's type is %d; it must be a phy_shape_type", (int)shape->type);
    }
}

bool phyi_check_list(const void *out, size_t capacity) {
    return out || capacity == 0 || PHYI_REFUSE("the list to fill is NULL, but its capacity is %zu", capacity);
}

bool phyi_read_def(void *full, size_t full_size, const void *given, const char *maker) {
    if (!given) {
        return PHYI_REFUSE("the def is NULL; start from %s", maker);
    }
    if (phyi_copy_def(full, full_size, given)) {
        return true;
    }
    const uint32_t size = phyi_def_size(given);
    return size > full_size
               ? PHYI_REFUSE(
                     "the def's size is %u, and this library knows %zu; it is not from %s, or is from newer headers",
                     size, full_size, maker)
               : PHYI_REFUSE("the def's size is %u; start from %s", size, maker);
}
