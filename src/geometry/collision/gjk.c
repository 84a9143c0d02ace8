/* The Gilbert-Johnson-Keerthi (GJK) distance algorithm. It keeps a simplex of points of the Minkowski difference,
 * whose closest point to the origin is v. Each iteration adds the support point w in the direction -v, and drops the
 * vertices that the new v does not need. The distance d is bounded on both sides, and GJK stops when the bounds
 * meet:
 *
 *    v . w / |v|  <=  d  <=  |v| */
#include "geometry/collision/gjk.h"

enum {
    MAX_ITERATIONS = 48 /* polyhedra need under ten; on a curved surface each digit takes about two */
};

static vec closest_on_segment(vec a, vec b, double *weight_a, double *weight_b) {
    const vec edge = vec_sub(b, a);
    const double along = -vec_dot(a, edge);
    const double square = vec_square(edge);
    *weight_b = along <= 0 ? 0 : lesser(along / square, 1);
    *weight_a = 1 - *weight_b;
    return vec_along(a, edge, *weight_b);
}

vec phyi_closest_on_triangle(vec a, vec b, vec c, double weights[3]) {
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
    /* The origin projects outside the triangle, so the closest point is on an edge that faces it. */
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
        const vec point = closest_on_segment(corners[from], corners[to], &from_weight, &to_weight);
        if (vec_square(point) < vec_square(nearest)) {
            nearest = point;
            weights[opposite] = 0;
            weights[from] = from_weight;
            weights[to] = to_weight;
        }
    }
    return nearest;
}

/* Only the three faces that share the newest vertex, the last, can be closer than the previous simplex. */
static vec closest_on_tetrahedron(phyi_simplex *simplex) {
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
        const vec point = phyi_closest_on_triangle(apex, b, c, weights);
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

vec phyi_simplex_reduce(phyi_simplex *simplex) {
    phyi_simplex_vertex *vertices = simplex->vertices;
    vec nearest;
    if (simplex->count == 1) {
        nearest = vertices[0].point;
        simplex->weights[0] = 1;
    } else if (simplex->count == 2) {
        nearest = closest_on_segment(vertices[0].point, vertices[1].point, &simplex->weights[0], &simplex->weights[1]);
    } else if (simplex->count == 3) {
        nearest = phyi_closest_on_triangle(vertices[0].point, vertices[1].point, vertices[2].point, simplex->weights);
    } else {
        nearest = closest_on_tetrahedron(simplex);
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

phyi_gjk_status phyi_gjk(const phyi_gjk_input *input, phyi_simplex *simplex, phyi_closest *closest) {
    const double tolerance = input->tolerance;
    vec nearest = phyi_simplex_reduce(simplex);
    double distance = vec_length(nearest);
    closest->separation = -INFINITY;
    for (int iteration = 0; iteration < MAX_ITERATIONS && distance > tolerance; iteration++) {
        const vec normal = vec_scale(nearest, -1 / distance);
        const phyi_simplex_vertex vertex = phyi_minkowski_support(input->a, input->b, normal);
        const double separation = -vec_dot(vertex.point, normal); /* the lower bound; `distance` is the upper */
        if (separation > closest->separation) {
            closest->separation = separation;
            closest->normal = normal;
        }
        if (separation > input->max_separation) {
            return PHYI_GJK_TOO_FAR;
        }
        if (distance - closest->separation <= tolerance) {
            break;
        }
        simplex->vertices[simplex->count++] = vertex;
        nearest = phyi_simplex_reduce(simplex);
        const double previous = distance;
        distance = vec_length(nearest);
        if (distance >= previous) {
            break;
        }
    }
    closest->point_a = phyi_simplex_point_on_a(simplex);
    return distance > tolerance && closest->separation >= 0 ? PHYI_GJK_SEPARATED : PHYI_GJK_OVERLAPPING;
}

bool phyi_gjk_epa(const phyi_gjk_input *input, phyi_simplex *simplex, phyi_closest *closest) {
    const vec offset = vec_sub(phyi_convex_center(input->b), phyi_convex_center(input->a));
    simplex->vertices[0] = phyi_minkowski_support(input->a, input->b, offset);
    simplex->count = 1;
    const phyi_gjk_status status = phyi_gjk(input, simplex, closest);
    if (status == PHYI_GJK_OVERLAPPING) {
        *closest = phyi_epa(input->a, input->b, simplex, input->tolerance);
    }
    return status != PHYI_GJK_TOO_FAR;
}
