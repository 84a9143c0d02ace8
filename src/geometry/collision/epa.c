/* The expanding polytope algorithm (EPA), which finds the penetration depth once GJK has found an overlap. It starts
 * from GJK's simplex, a polytope inside the Minkowski difference that contains the origin. Each iteration takes the
 * face closest to the origin and adds the support point along its normal. The face's distance is a lower bound on
 * the depth and the support point's is an upper one; EPA stops when they meet. */
#include "geometry/collision/gjk.h"

enum {
    MAX_VERTICES = 96, /* only near-round overlaps, such as cylinders on one axis, use them all */
    MAX_FACES = 2 * MAX_VERTICES,
    MAX_HORIZON = MAX_VERTICES
};

/* EPA's tolerance as a multiple of GJK's. It is looser because each digit on a curved surface costs vertices. */
static const double DEPTH_TOLERANCE = 10;

typedef struct face {
    vec normal;
    double distance;
    int corners[3];
} face;

typedef struct polytope {
    phyi_simplex_vertex vertices[MAX_VERTICES];
    face faces[MAX_FACES];
    int vertex_count, face_count;
} polytope;

/* The edges between the faces that a new vertex can see and those that it cannot. */
typedef struct horizon {
    int from[MAX_HORIZON], to[MAX_HORIZON];
    int count;
} horizon;

/* A unit vector at right angles to a simplex of up to three vertices. */
static vec simplex_perpendicular(const phyi_simplex *simplex) {
    const phyi_simplex_vertex *vertices = simplex->vertices;
    if (simplex->count == 3) {
        return vec_unit(vec_area(vertices[0].point, vertices[1].point, vertices[2].point));
    }
    if (simplex->count == 2) {
        return vec_unit(vec_perpendicular(vec_sub(vertices[1].point, vertices[0].point)));
    }
    return (vec){0, 1, 0};
}

/* Grows the simplex into a tetrahedron. Returns false if the origin turns out to be on the surface of the
 * difference, which means that the cores only touch; `closest` is then the result. */
static bool complete_tetrahedron(const phyi_convex *a, const phyi_convex *b, phyi_simplex *simplex, double tolerance,
                                 phyi_closest *closest) {
    closest->point_a = phyi_simplex_point_on_a(simplex);
    while (simplex->count < 4) {
        closest->normal = simplex_perpendicular(simplex);
        if (vec_height(phyi_convex_center(b), phyi_convex_center(a), closest->normal) < 0) {
            closest->normal = vec_negate(closest->normal);
        }
        const phyi_simplex_vertex vertex = phyi_minkowski_support(a, b, closest->normal);
        closest->separation = -vec_dot(vertex.point, closest->normal);
        if (closest->separation >= -2 * tolerance) {
            return false;
        }
        simplex->vertices[simplex->count++] = vertex;
    }
    return true;
}

static bool add_face(polytope *hull, int first, int second, int third) {
    const vec corner = hull->vertices[first].point;
    const vec area = vec_area(corner, hull->vertices[second].point, hull->vertices[third].point);
    const double square = vec_square(area);
    if (hull->face_count == MAX_FACES || square < 1e-200) {
        return false;
    }
    const vec normal = vec_scale(area, 1 / sqrt(square));
    hull->faces[hull->face_count++] = (face){normal, vec_dot(normal, corner), {first, second, third}};
    return true;
}

static bool start_polytope(polytope *hull, const phyi_simplex *simplex) {
    const phyi_simplex_vertex *v = simplex->vertices;
    const bool mirrored = vec_height(v[3].point, v[0].point, vec_area(v[0].point, v[1].point, v[2].point)) > 0;
    hull->vertices[0] = v[mirrored ? 1 : 0];
    hull->vertices[1] = v[mirrored ? 0 : 1];
    hull->vertices[2] = v[2];
    hull->vertices[3] = v[3];
    hull->vertex_count = 4;
    hull->face_count = 0;
    return add_face(hull, 0, 1, 2) && add_face(hull, 0, 3, 1) && add_face(hull, 1, 3, 2) && add_face(hull, 2, 3, 0);
}

/* An edge between two visible faces is added once in each direction, and cancels. What remains is the horizon. */
static bool add_horizon_edge(horizon *edges, int from, int to) {
    for (int i = 0; i < edges->count; i++) {
        if (edges->from[i] == to && edges->to[i] == from) {
            edges->count--;
            edges->from[i] = edges->from[edges->count];
            edges->to[i] = edges->to[edges->count];
            return true;
        }
    }
    if (edges->count == MAX_HORIZON) {
        return false;
    }
    edges->from[edges->count] = from;
    edges->to[edges->count++] = to;
    return true;
}

/* Replaces the faces that a new vertex can see with a fan from it to the horizon. Faces coplanar with it stay.
 * Returns false if the polytope is full or degenerate. */
static bool expand(polytope *hull, phyi_simplex_vertex vertex, double coplanar_tolerance) {
    horizon edges;
    edges.count = 0;
    bool valid = hull->vertex_count < MAX_VERTICES;
    for (int i = hull->face_count - 1; valid && i >= 0; i--) {
        const face *visible = &hull->faces[i];
        if (vec_dot(visible->normal, vertex.point) - visible->distance > coplanar_tolerance) {
            for (int k = 0; valid && k < 3; k++) {
                valid = add_horizon_edge(&edges, visible->corners[k], visible->corners[(k + 1) % 3]);
            }
            hull->faces[i] = hull->faces[--hull->face_count];
        }
    }
    if (!valid) {
        return false;
    }
    hull->vertices[hull->vertex_count] = vertex;
    for (int i = 0; valid && i < edges.count; i++) {
        valid = add_face(hull, edges.from[i], edges.to[i], hull->vertex_count);
    }
    hull->vertex_count++;
    return valid && edges.count > 0;
}

static face nearest_face(const polytope *hull) {
    int nearest = 0;
    double distance = INFINITY;
    for (int i = 0; i < hull->face_count; i++) {
        nearest = hull->faces[i].distance < distance ? i : nearest;
        distance = lesser(hull->faces[i].distance, distance);
    }
    return hull->faces[nearest];
}

/* Stores the witness point on A for the point of a face that is closest to `target`. Returns the squared distance
 * from `target` to the face. */
static double witness_point(const polytope *hull, const face *triangle, vec target, vec *on_a) {
    const phyi_simplex_vertex *v[3] = {&hull->vertices[triangle->corners[0]], &hull->vertices[triangle->corners[1]],
                                       &hull->vertices[triangle->corners[2]]};
    double weights[3];
    const vec miss = phyi_closest_on_triangle(vec_sub(v[0]->point, target), vec_sub(v[1]->point, target),
                                              vec_sub(v[2]->point, target), weights);
    *on_a = vec_along(vec_along(vec_scale(v[0]->on_a, weights[0]), v[1]->on_a, weights[1]), v[2]->on_a, weights[2]);
    return vec_square(miss);
}

/* The witness point on A. A flat side of the difference is several coplanar triangles, and the origin projects into
 * only one of them, which may not be the last that EPA took. */
static vec deepest_point(const polytope *hull, const face *last, const phyi_closest *closest, double tolerance) {
    const vec target = vec_scale(closest->normal, -closest->separation);
    vec best;
    double best_miss = witness_point(hull, last, target, &best);
    for (int i = 0; i < hull->face_count && best_miss > tolerance * tolerance; i++) {
        if (hull->faces[i].distance <= tolerance - closest->separation) {
            vec point;
            const double miss = witness_point(hull, &hull->faces[i], target, &point);
            best = miss < best_miss ? point : best;
            best_miss = lesser(miss, best_miss);
        }
    }
    return best;
}

phyi_closest phyi_epa(const phyi_convex *a, const phyi_convex *b, phyi_simplex *simplex, double tolerance) {
    phyi_closest closest = {.normal = {0, 1, 0}};
    polytope hull;
    if (!complete_tetrahedron(a, b, simplex, tolerance, &closest)) {
        return closest;
    }
    if (!start_polytope(&hull, simplex)) {
        closest.separation = -vec_dot(phyi_minkowski_support(a, b, closest.normal).point, closest.normal);
        return closest;
    }
    /* Moving by the support distance along any direction separates the cores, so the best direction so far is a
     * valid answer even if EPA stops early. */
    closest.separation = -INFINITY;
    face nearest;
    phyi_simplex_vertex vertex;
    do {
        nearest = nearest_face(&hull);
        vertex = phyi_minkowski_support(a, b, nearest.normal);
        const double separation = -vec_dot(vertex.point, nearest.normal);
        if (separation > closest.separation) {
            closest.separation = separation;
            closest.normal = nearest.normal;
        }
    } while (-closest.separation - nearest.distance > DEPTH_TOLERANCE * tolerance &&
             expand(&hull, vertex, 1e-3 * tolerance));
    closest.point_a = deepest_point(&hull, &nearest, &closest, DEPTH_TOLERANCE * tolerance);
    for (simplex->count = 0; simplex->count < 3; simplex->count++) {
        simplex->vertices[simplex->count] = hull.vertices[nearest.corners[simplex->count]];
    }
    return closest;
}
