/* The signed distance between two convex pieces. A half-space against anything, and a point against anything but a
 * hull, have closed forms. Other pairs go to GJK, and on to EPA if their cores overlap. */
#include "geometry/collision/convex_distance.h"
#include "geometry/collision/gjk.h"

/* GJK's tolerance, as a fraction of the smaller inner radius. */
static const double GJK_TOLERANCE = 1e-7;

/* In metres. Two points nearer than this give no direction. */
static const double SAME_PLACE = 1e-12;

/* The result for a point outside a core, given the closest point of that core's surface. */
static phyi_closest from_outside(vec surface, vec point, vec fallback_normal) {
    const vec offset = vec_sub(point, surface);
    const double distance = vec_length(offset);
    return (phyi_closest){distance > SAME_PLACE ? vec_scale(offset, 1 / distance) : fallback_normal, surface, distance};
}

static phyi_closest from_inside(vec point, vec normal, double separation) {
    return (phyi_closest){normal, vec_along(point, normal, -separation), separation};
}

static phyi_closest box_point_distance(vec half, vec point) {
    const vec beyond = vec_sub(vec_abs(point), half);
    const double most = vec_largest(beyond);
    vec normal = {0, 0, copysign(1, point.z)};
    if (beyond.y == most) {
        normal = (vec){0, copysign(1, point.y), 0};
    } else if (beyond.x == most) {
        normal = (vec){copysign(1, point.x), 0, 0};
    }
    return most > 0 ? from_outside(vec_min(vec_max(point, vec_negate(half)), half), point, normal)
                    : from_inside(point, normal, most);
}

/* In the plane through its axis and the point, a cylinder is a rectangle. */
static phyi_closest cylinder_point_distance(vec half, vec point) {
    const vec outward = vec_unit_or((vec){point.x, 0, point.z}, (vec){1, 0, 0});
    const rigid_frame section = {outward, {0, 1, 0}, {0, 0, 0}, {0, 0, 0}};
    const phyi_closest closest =
        box_point_distance((vec){half.x, half.y, INFINITY}, frame_local_direction(&section, point));
    return (phyi_closest){frame_direction(&section, closest.normal), frame_direction(&section, closest.point_a),
                          closest.separation};
}

static phyi_closest point_distance(const phyi_convex *a, vec point) {
    const rigid_frame *frame = &a->frame;
    if (a->kind == PHYI_TRIANGLE) {
        double weights[3];
        const vec offset = phyi_closest_on_triangle(vec_sub(a->corners[0], point), vec_sub(a->corners[1], point),
                                                    vec_sub(a->corners[2], point), weights);
        return from_outside(vec_add(point, offset), point, frame->y);
    }
    if (a->kind == PHYI_POINT) {
        return from_outside(frame->origin, point, (vec){0, 1, 0});
    }
    if (a->kind == PHYI_SEGMENT) {
        const double along = clamped(vec_height(point, frame->origin, frame->y), -a->half.y, a->half.y);
        return from_outside(vec_along(frame->origin, frame->y, along), point, frame->x);
    }
    const vec local = frame_local_point(frame, point);
    const phyi_closest closest =
        a->kind == PHYI_BOX ? box_point_distance(a->half, local) : cylinder_point_distance(a->half, local);
    return (phyi_closest){frame_direction(frame, closest.normal), frame_point(frame, closest.point_a),
                          closest.separation};
}

bool phyi_needs_gjk(const phyi_convex *a, const phyi_convex *b) {
    const bool has_point = a->kind == PHYI_POINT || b->kind == PHYI_POINT;
    return a->kind != PHYI_HALF_SPACE && (!has_point || a->kind == PHYI_HULL || b->kind == PHYI_HULL);
}

bool phyi_convex_distance(const phyi_convex *a, const phyi_convex *b, double max_separation, phyi_closest *closest) {
    if (phyi_needs_gjk(a, b)) {
        const phyi_gjk_input input = phyi_gjk_input_of(a, b, max_separation, GJK_TOLERANCE);
        phyi_simplex simplex;
        if (!phyi_gjk_epa(&input, &simplex, closest)) {
            return false;
        }
    } else if (a->kind == PHYI_HALF_SPACE) {
        const vec lowest = phyi_convex_support(b, vec_negate(a->frame.y));
        *closest = from_inside(lowest, a->frame.y, vec_height(lowest, a->frame.origin, a->frame.y));
    } else if (b->kind == PHYI_POINT) {
        *closest = point_distance(a, b->frame.origin);
    } else {
        const phyi_closest reverse = point_distance(b, a->frame.origin);
        *closest = (phyi_closest){vec_negate(reverse.normal), a->frame.origin, reverse.separation};
    }
    phyi_add_convex_radii(a, b, closest);
    return closest->separation <= max_separation;
}
