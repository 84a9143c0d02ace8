/* The depth of an overlap, by the expanding polytope search: a polyhedron inside the cores' difference grows outward at
 * its face nearest to the origin, until that face is part of the difference's own surface. */
#include "geometry/simplex.h"

enum {
    MAX_VERTICES = 96, /* only near-round overlaps, such as cylinders on one axis, use them all */
    MAX_FACES = 2 * MAX_VERTICES,
    MAX_RIM = MAX_VERTICES
};

/* Depth is settled at this multiple of the distance search's tolerance: each digit on a curved side costs vertices. */
static const double DEPTH_TOLERANCE = 10;

typedef struct face {
    vec normal;
    double distance;
    int corners[3];
} face;

typedef struct polytope {
    phyi_difference vertices[MAX_VERTICES];
    face faces[MAX_FACES];
    int vertex_count, face_count;
} polytope;

typedef struct rim {
    int from[MAX_RIM], to[MAX_RIM];
    int count;
} rim;

/* A unit vector at right angles to a simplex of up to three vertices. */
static vec away_from(const phyi_simplex *simplex) {
    const phyi_difference *vertices = simplex->vertices;
    if (simplex->count == 3) {
        return vec_unit(vec_area(vertices[0].point, vertices[1].point, vertices[2].point));
    }
    if (simplex->count == 2) {
        return vec_unit(vec_perpendicular(vec_sub(vertices[1].point, vertices[0].point)));
    }
    return (vec){0, 1, 0};
}

/* Makes the simplex a tetrahedron. If the origin turns out to be on the surface, gives the normal there instead. */
static bool inflate(const phyi_convex *a, const phyi_convex *b, phyi_simplex *simplex, double tolerance,
                    phyi_gap *gap) {
    gap->point_a = phyi_simplex_point_on_a(simplex);
    while (simplex->count < 4) {
        gap->normal = away_from(simplex);
        if (vec_height(phyi_convex_center(b), phyi_convex_center(a), gap->normal) < 0) {
            gap->normal = vec_negate(gap->normal);
        }
        const phyi_difference vertex = phyi_difference_support(a, b, gap->normal);
        gap->separation = -vec_dot(vertex.point, gap->normal);
        if (gap->separation >= -2 * tolerance) {
            return false;
        }
        simplex->vertices[simplex->count++] = vertex;
    }
    return true;
}

static bool add_face(polytope *shape, int first, int second, int third) {
    const vec corner = shape->vertices[first].point;
    const vec area = vec_area(corner, shape->vertices[second].point, shape->vertices[third].point);
    const double square = vec_square(area);
    if (shape->face_count == MAX_FACES || square < 1e-200) {
        return false;
    }
    const vec normal = vec_scale(area, 1 / sqrt(square));
    shape->faces[shape->face_count++] = (face){normal, vec_dot(normal, corner), {first, second, third}};
    return true;
}

static bool start_polytope(polytope *shape, const phyi_simplex *simplex) {
    const phyi_difference *v = simplex->vertices;
    const bool mirrored = vec_height(v[3].point, v[0].point, vec_area(v[0].point, v[1].point, v[2].point)) > 0;
    shape->vertices[0] = v[mirrored ? 1 : 0];
    shape->vertices[1] = v[mirrored ? 0 : 1];
    shape->vertices[2] = v[2];
    shape->vertices[3] = v[3];
    shape->vertex_count = 4;
    shape->face_count = 0;
    return add_face(shape, 0, 1, 2) && add_face(shape, 0, 3, 1) && add_face(shape, 1, 3, 2) && add_face(shape, 2, 3, 0);
}

/* An edge between two removed faces comes once each way, and cancels. */
static bool toggle_edge(rim *hole, int from, int to) {
    for (int i = 0; i < hole->count; i++) {
        if (hole->from[i] == to && hole->to[i] == from) {
            hole->count--;
            hole->from[i] = hole->from[hole->count];
            hole->to[i] = hole->to[hole->count];
            return true;
        }
    }
    if (hole->count == MAX_RIM) {
        return false;
    }
    hole->from[hole->count] = from;
    hole->to[hole->count++] = to;
    return true;
}

/* Replaces the faces that see a new vertex with a fan from it. Faces that it is level with stay. */
static bool expand(polytope *shape, phyi_difference vertex, double level) {
    rim hole;
    hole.count = 0;
    bool intact = shape->vertex_count < MAX_VERTICES;
    for (int i = shape->face_count - 1; intact && i >= 0; i--) {
        const face *seen = &shape->faces[i];
        if (vec_dot(seen->normal, vertex.point) - seen->distance > level) {
            for (int k = 0; intact && k < 3; k++) {
                intact = toggle_edge(&hole, seen->corners[k], seen->corners[(k + 1) % 3]);
            }
            shape->faces[i] = shape->faces[--shape->face_count];
        }
    }
    if (!intact) {
        return false;
    }
    shape->vertices[shape->vertex_count] = vertex;
    for (int i = 0; intact && i < hole.count; i++) {
        intact = add_face(shape, hole.from[i], hole.to[i], shape->vertex_count);
    }
    shape->vertex_count++;
    return intact && hole.count > 0;
}

static face nearest_face(const polytope *shape) {
    int nearest = 0;
    double distance = INFINITY;
    for (int i = 0; i < shape->face_count; i++) {
        nearest = shape->faces[i].distance < distance ? i : nearest;
        distance = lesser(shape->faces[i].distance, distance);
    }
    return shape->faces[nearest];
}

/* The point of A under the point of a face that is nearest to `target`. Returns how far that is, squared. */
static double point_under(const polytope *shape, const face *side, vec target, vec *on_a) {
    const phyi_difference *v[3] = {&shape->vertices[side->corners[0]], &shape->vertices[side->corners[1]],
                                   &shape->vertices[side->corners[2]]};
    double weights[3];
    const vec miss = phyi_triangle_nearest(vec_sub(v[0]->point, target), vec_sub(v[1]->point, target),
                                           vec_sub(v[2]->point, target), weights);
    *on_a = vec_along(vec_along(vec_scale(v[0]->on_a, weights[0]), v[1]->on_a, weights[1]), v[2]->on_a, weights[2]);
    return vec_square(miss);
}

/* A flat side is split into several faces at one distance, and only one of them lies over the origin. */
static vec deepest_point(const polytope *shape, const face *last, const phyi_gap *gap, double tolerance) {
    const vec target = vec_scale(gap->normal, -gap->separation);
    vec best;
    double best_miss = point_under(shape, last, target, &best);
    for (int i = 0; i < shape->face_count && best_miss > tolerance * tolerance; i++) {
        if (shape->faces[i].distance <= tolerance - gap->separation) {
            vec point;
            const double miss = point_under(shape, &shape->faces[i], target, &point);
            best = miss < best_miss ? point : best;
            best_miss = lesser(miss, best_miss);
        }
    }
    return best;
}

phyi_gap phyi_core_depth(const phyi_convex *a, const phyi_convex *b, phyi_simplex *simplex, double tolerance) {
    phyi_gap gap = {.normal = {0, 1, 0}};
    polytope shape;
    if (!inflate(a, b, simplex, tolerance, &gap)) {
        return gap;
    }
    if (!start_polytope(&shape, simplex)) {
        gap.separation = -vec_dot(phyi_difference_support(a, b, gap.normal).point, gap.normal);
        return gap;
    }
    /* Every direction tried is a true way out, so the best of them stands even if the search is cut short. */
    gap.separation = -INFINITY;
    face nearest;
    phyi_difference vertex;
    do {
        nearest = nearest_face(&shape);
        vertex = phyi_difference_support(a, b, nearest.normal);
        const double separation = -vec_dot(vertex.point, nearest.normal);
        if (separation > gap.separation) {
            gap.separation = separation;
            gap.normal = nearest.normal;
        }
    } while (-gap.separation - nearest.distance > DEPTH_TOLERANCE * tolerance &&
             expand(&shape, vertex, 1e-3 * tolerance));
    gap.point_a = deepest_point(&shape, &nearest, &gap, DEPTH_TOLERANCE * tolerance);
    for (simplex->count = 0; simplex->count < 3; simplex->count++) {
        simplex->vertices[simplex->count] = shape.vertices[nearest.corners[simplex->count]];
    }
    return gap;
}
