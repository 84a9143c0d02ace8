/* The distance between two convex pieces: closed forms for a point, and otherwise the Gilbert-Johnson-Keerthi search,
 * which walks a simplex of the cores' difference toward the origin. */
#include "simplex.h"

enum {
    MAX_ITERATIONS = 48 /* polyhedra end in under ten; a rim gains a digit in about two */
};

/* Shares of the thinner piece, and of the coordinates, below which a distance is settled. */
static const double THICKNESS_TOLERANCE = 1e-7;
static const double ROUNDING_TOLERANCE = 1e-12;

static vec segment_nearest(vec a, vec b, double *weight_a, double *weight_b) {
    const vec edge = vec_sub(b, a);
    const double along = -vec_dot(a, edge);
    const double square = vec_square(edge);
    *weight_b = along <= 0 ? 0 : lesser(along / square, 1);
    *weight_a = 1 - *weight_b;
    return vec_along(a, edge, *weight_b);
}

vec phyi_triangle_nearest(vec a, vec b, vec c, double weights[3]) {
    const vec corners[3] = {a, b, c};
    const vec normal = vec_area(a, b, c);
    const double areas[3] = {vec_dot(vec_cross(b, vec_sub(c, b)), normal), vec_dot(vec_cross(c, vec_sub(a, c)), normal),
                             vec_dot(vec_cross(a, vec_sub(b, a)), normal)};
    if (areas[0] > 0 && areas[1] > 0 && areas[2] > 0) {
        const double inverse = 1 / (areas[0] + areas[1] + areas[2]);
        for (int i = 0; i < 3; i++) {
            weights[i] = areas[i] * inverse;
        }
        return vec_scale(normal, vec_dot(a, normal) / vec_square(normal));
    }
    /* The nearest point is on an edge that has the origin outside it. */
    vec nearest = vec_splat(INFINITY);
    weights[0] = weights[1] = weights[2] = 0;
    for (int opposite = 0; opposite < 3; opposite++) {
        if (areas[opposite] > 0) {
            continue;
        }
        const int from = (opposite + 1) % 3;
        const int to = (opposite + 2) % 3;
        double from_weight = 0;
        double to_weight = 0;
        const vec point = segment_nearest(corners[from], corners[to], &from_weight, &to_weight);
        if (vec_square(point) < vec_square(nearest)) {
            nearest = point;
            weights[opposite] = 0;
            weights[from] = from_weight;
            weights[to] = to_weight;
        }
    }
    return nearest;
}

/* Only the three faces at the newest vertex, the last, can be nearer than the one before it. */
static vec tetrahedron_nearest(phyi_simplex *simplex) {
    const vec apex = simplex->vertices[3].point;
    vec nearest = vec_splat(INFINITY);
    for (int opposite = 0; opposite < 3; opposite++) {
        const int from = (opposite + 1) % 3;
        const int to = (opposite + 2) % 3;
        const vec b = simplex->vertices[from].point;
        const vec c = simplex->vertices[to].point;
        const vec normal = vec_area(apex, b, c);
        if (vec_dot(apex, normal) * vec_height(simplex->vertices[opposite].point, apex, normal) < 0) {
            continue;
        }
        double weights[3];
        const vec point = phyi_triangle_nearest(apex, b, c, weights);
        if (vec_square(point) < vec_square(nearest)) {
            nearest = point;
            simplex->weights[opposite] = 0;
            simplex->weights[3] = weights[0];
            simplex->weights[from] = weights[1];
            simplex->weights[to] = weights[2];
        }
    }
    if (isinf(nearest.x)) {
        simplex->weights[0] = simplex->weights[1] = simplex->weights[2] = simplex->weights[3] = 0.25;
        return vec_splat(0);
    }
    return nearest;
}

/* Finds the point nearest to the origin, and drops the vertices that have no weight in it. */
static vec simplex_reduce(phyi_simplex *simplex) {
    phyi_difference *vertices = simplex->vertices;
    vec nearest;
    if (simplex->count == 2) {
        nearest = segment_nearest(vertices[0].point, vertices[1].point, &simplex->weights[0], &simplex->weights[1]);
    } else if (simplex->count == 3) {
        nearest = phyi_triangle_nearest(vertices[0].point, vertices[1].point, vertices[2].point, simplex->weights);
    } else {
        nearest = tetrahedron_nearest(simplex);
    }
    int kept = 0;
    for (int i = 0; i < simplex->count; i++) {
        if (simplex->weights[i] > 0) {
            vertices[kept] = vertices[i];
            simplex->weights[kept++] = simplex->weights[i];
        }
    }
    simplex->count = kept;
    return nearest;
}

static vec simplex_point_on_a(const phyi_simplex *simplex) {
    vec point = {0, 0, 0};
    for (int i = 0; i < simplex->count; i++) {
        point = vec_along(point, simplex->vertices[i].on_a, simplex->weights[i]);
    }
    return point;
}

static bool search_gap(const phyi_convex *a, const phyi_convex *b, double max_separation, phyi_gap *gap) {
    const vec center_a = phyi_convex_center(a);
    const vec offset = vec_sub(phyi_convex_center(b), center_a);
    const double tolerance =
        THICKNESS_TOLERANCE * lesser(a->thickness, b->thickness) +
        ROUNDING_TOLERANCE * (vec_largest(vec_abs(offset)) + vec_largest(vec_abs(center_a)) + 1e-6);
    phyi_simplex simplex;
    simplex.vertices[0] = phyi_difference_support(a, b, offset);
    simplex.weights[0] = 1;
    simplex.count = 1;
    vec nearest = simplex.vertices[0].point;
    double distance = vec_length(nearest);
    gap->separation = -INFINITY;
    for (int iteration = 0; iteration < MAX_ITERATIONS && distance > tolerance; iteration++) {
        const vec normal = vec_scale(nearest, -1 / distance);
        const phyi_difference vertex = phyi_difference_support(a, b, normal);
        const double separation = -vec_dot(vertex.point, normal); /* a lower bound, as the distance is an upper one */
        if (separation > max_separation) {
            return false;
        }
        if (separation > gap->separation) {
            gap->separation = separation;
            gap->normal = normal;
        }
        if (distance - gap->separation <= tolerance) {
            break;
        }
        simplex.vertices[simplex.count++] = vertex;
        nearest = simplex_reduce(&simplex);
        const double previous = distance;
        distance = vec_length(nearest);
        if (distance >= previous) {
            break;
        }
    }
    if (distance <= tolerance || gap->separation < 0) {
        *gap = phyi_core_depth(a, b, &simplex, tolerance);
    } else {
        gap->point_a = simplex_point_on_a(&simplex);
    }
    return true;
}

/* The gap from a point on a surface to a point outside it. */
static phyi_gap gap_between(vec surface, vec point, vec fallback_normal) {
    const vec offset = vec_sub(point, surface);
    const double distance = vec_length(offset);
    return (phyi_gap){distance > ROUNDING_TOLERANCE ? vec_scale(offset, 1 / distance) : fallback_normal, surface,
                      distance};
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

bool phyi_convex_gap(const phyi_convex *a, const phyi_convex *b, double max_separation, phyi_gap *gap) {
    const double radii = a->radius + b->radius;
    if (a->kind == PHYI_HALF_SPACE) {
        const vec lowest = phyi_convex_support(b, vec_negate(a->place.y));
        *gap = gap_inside(lowest, a->place.y, vec_height(lowest, a->place.origin, a->place.y));
    } else if (b->kind == PHYI_POINT && a->kind != PHYI_HULL) {
        *gap = point_gap(a, b->place.origin);
    } else if (a->kind == PHYI_POINT && b->kind != PHYI_HULL) {
        const phyi_gap reverse = point_gap(b, a->place.origin);
        *gap = (phyi_gap){vec_negate(reverse.normal), a->place.origin, reverse.separation};
    } else if (!search_gap(a, b, max_separation + radii, gap)) {
        return false;
    }
    gap->point_a = vec_along(gap->point_a, gap->normal, a->radius);
    gap->separation -= radii;
    return gap->separation <= max_separation;
}
