/* The distance between two convex pieces: closed forms for a point or a half-space, and otherwise a search. */
#include "geometry/simplex.h"

/* The share of the thinner piece below which a distance is settled. */
static const double THICKNESS_TOLERANCE = 1e-7;

/* m: two points nearer than this give no direction. */
static const double SAME_PLACE = 1e-12;

/* The gap from a point on a surface to a point outside it. */
static phyi_gap gap_between(vec surface, vec point, vec fallback_normal) {
    const vec offset = vec_sub(point, surface);
    const double distance = vec_length(offset);
    return (phyi_gap){distance > SAME_PLACE ? vec_scale(offset, 1 / distance) : fallback_normal, surface, distance};
}

static phyi_gap gap_inside(vec point, vec normal, double separation) {
    return (phyi_gap){normal, vec_along(point, normal, -separation), separation};
}

static phyi_gap box_gap(vec half, vec point) {
    const vec beyond = vec_sub(vec_abs(point), half);
    const double most = vec_largest(beyond);
    vec normal = {0, 0, copysign(1, point.z)};
    if (beyond.y == most) {
        normal = (vec){0, copysign(1, point.y), 0};
    } else if (beyond.x == most) {
        normal = (vec){copysign(1, point.x), 0, 0};
    }
    return most > 0 ? gap_between(vec_min(vec_max(point, vec_negate(half)), half), point, normal)
                    : gap_inside(point, normal, most);
}

/* In the plane through its axis and the point, a cylinder is a box. */
static phyi_gap cylinder_gap(vec half, vec point) {
    const vec outward = vec_unit_or((vec){point.x, 0, point.z}, (vec){1, 0, 0});
    const rigid_frame section = {outward, {0, 1, 0}, {0, 0, 0}, {0, 0, 0}};
    const phyi_gap gap = box_gap((vec){half.x, half.y, INFINITY}, frame_local_direction(&section, point));
    return (phyi_gap){frame_direction(&section, gap.normal), frame_direction(&section, gap.point_a), gap.separation};
}

static phyi_gap point_gap(const phyi_convex *a, vec point) {
    const rigid_frame *place = &a->place;
    if (a->kind == PHYI_TRIANGLE) {
        double weights[3];
        const vec offset = phyi_triangle_nearest(vec_sub(a->corners[0], point), vec_sub(a->corners[1], point),
                                                 vec_sub(a->corners[2], point), weights);
        return gap_between(vec_add(point, offset), point, place->y);
    }
    if (a->kind == PHYI_POINT) {
        return gap_between(place->origin, point, (vec){0, 1, 0});
    }
    if (a->kind == PHYI_SEGMENT) {
        const double along = clamped(vec_height(point, place->origin, place->y), -a->half.y, a->half.y);
        return gap_between(vec_along(place->origin, place->y, along), point, place->x);
    }
    const vec local = frame_local_point(place, point);
    const phyi_gap gap = a->kind == PHYI_BOX ? box_gap(a->half, local) : cylinder_gap(a->half, local);
    return (phyi_gap){frame_direction(place, gap.normal), frame_point(place, gap.point_a), gap.separation};
}

bool phyi_gap_needs_search(const phyi_convex *a, const phyi_convex *b) {
    const bool has_point = a->kind == PHYI_POINT || b->kind == PHYI_POINT;
    return a->kind != PHYI_HALF_SPACE && (!has_point || a->kind == PHYI_HULL || b->kind == PHYI_HULL);
}

bool phyi_convex_gap(const phyi_convex *a, const phyi_convex *b, double max_separation, phyi_gap *gap) {
    if (phyi_gap_needs_search(a, b)) {
        const phyi_search search = phyi_search_between(a, b, max_separation, THICKNESS_TOLERANCE);
        phyi_simplex simplex;
        if (!phyi_search_afresh(&search, &simplex, gap)) {
            return false;
        }
    } else if (a->kind == PHYI_HALF_SPACE) {
        const vec lowest = phyi_convex_support(b, vec_negate(a->place.y));
        *gap = gap_inside(lowest, a->place.y, vec_height(lowest, a->place.origin, a->place.y));
    } else if (b->kind == PHYI_POINT) {
        *gap = point_gap(a, b->place.origin);
    } else {
        const phyi_gap reverse = point_gap(b, a->place.origin);
        *gap = (phyi_gap){vec_negate(reverse.normal), a->place.origin, reverse.separation};
    }
    phyi_gap_add_radii(a, b, gap);
    return gap->separation <= max_separation;
}
