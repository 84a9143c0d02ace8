/* Builds a contact manifold in one shot, by Sutherland-Hodgman clipping. One piece's support face is the reference
 * face, and the other's, the incident face, is clipped against the side planes through its edges. Each vertex that
 * remains is a contact point, whose separation is its distance from the reference face along the normal. */
#include "geometry/collision/manifold.h"

/* A corner may stick out past a side plane by this fraction of the smaller inner radius without being clipped, so
 * that equal boxes in a stack keep their four corners and their feature ids. */
static const double OVERHANG = 2e-3;

static const uint32_t CLIPPED_EDGE = 0x80000000U; /* marks the id of an edge that clipping made */

enum {
    MAX_CLIP_VERTICES = PHYI_MANIFOLD_CAPACITY - 1
};

typedef struct clip_vertex {
    vec point;
    uint32_t id;
    uint32_t edge; /* the id of the edge to the next corner */
} clip_vertex;

typedef struct polygon {
    clip_vertex corners[MAX_CLIP_VERTICES];
    uint32_t count;
} polygon;

typedef struct clip_plane {
    vec base, outward;
    double tolerance;
    uint32_t id;
} clip_plane;

static void start_polygon(polygon *shape, const phyi_support_face *face) {
    shape->count = face->count;
    for (uint32_t i = 0; i < face->count; i++) {
        shape->corners[i] = (clip_vertex){face->corners[i], face->ids[i], face->ids[i]};
    }
}

static void append(polygon *shape, clip_vertex corner) {
    if (shape->count < MAX_CLIP_VERTICES) {
        shape->corners[shape->count++] = corner;
    }
}

/* One pass of Sutherland-Hodgman. Returns the polygon that holds the result: `shape` if the plane cuts nothing off,
 * or else `spare`. `closed` is false for a segment. */
static polygon *clip_to_plane(polygon *shape, polygon *spare, const clip_plane *plane, bool closed) {
    double beyond[MAX_CLIP_VERTICES];
    double most = -INFINITY;
    for (uint32_t i = 0; i < shape->count; i++) {
        beyond[i] = vec_height(shape->corners[i].point, plane->base, plane->outward);
        most = greater(beyond[i], most);
    }
    if (most <= plane->tolerance) {
        return shape;
    }
    spare->count = 0;
    for (uint32_t i = 0; i < shape->count; i++) {
        const uint32_t next = i + 1 == shape->count ? 0 : i + 1;
        const clip_vertex *from = &shape->corners[i];
        const bool inside = beyond[i] <= 0;
        if (inside) {
            append(spare, *from);
        }
        if (inside != (beyond[next] <= 0) && (closed || next != 0)) {
            const vec point = vec_mix(from->point, shape->corners[next].point, beyond[i] / (beyond[i] - beyond[next]));
            append(spare, (clip_vertex){point, phyi_feature_pair(from->edge, plane->id),
                                        inside ? plane->id | CLIPPED_EDGE : from->edge});
        }
    }
    return spare;
}

/* Clips the incident face to the prism that the reference face sweeps along `toward`. */
static const polygon *clip_to_side_planes(const phyi_support_face *reference, const phyi_support_face *incident,
                                          vec toward, double overhang, polygon buffers[2]) {
    polygon *shape = &buffers[0];
    start_polygon(shape, incident);
    for (uint32_t i = 0; reference->count > 2 && i < reference->count && shape->count > 0; i++) {
        const vec edge = vec_sub(reference->corners[i + 1 == reference->count ? 0 : i + 1], reference->corners[i]);
        const vec outward = vec_cross(edge, toward);
        const clip_plane plane = {reference->corners[i], outward, overhang > 0 ? overhang * vec_length(outward) : 0,
                                  reference->ids[i]};
        shape = clip_to_plane(shape, shape == buffers ? &buffers[1] : &buffers[0], &plane, incident->count > 2);
    }
    return shape;
}

typedef struct clip_context {
    const phyi_convex *a, *b;
    double inner_radius, margin;
    phyi_manifold *manifold;
} clip_context;

static void add_point(const clip_context *pair, vec core_a, double core_separation, uint32_t feature) {
    phyi_manifold *manifold = pair->manifold;
    const double separation = core_separation - pair->a->radius - pair->b->radius;
    if (separation <= pair->margin) {
        manifold->points[manifold->count++] =
            (phyi_manifold_point){vec_along(core_a, manifold->normal, pair->a->radius), separation, feature, 0};
    }
}

static void clip_to_reference_face(const clip_context *pair, const phyi_support_face *reference,
                                   const phyi_support_face *incident, bool reference_is_a) {
    const vec toward = reference_is_a ? pair->manifold->normal : vec_negate(pair->manifold->normal);
    /* Past a mesh triangle's edge its neighbour makes the contacts, so no overhang is allowed. */
    const double overhang = pair->a->kind == PHYI_TRIANGLE && reference_is_a ? 0 : OVERHANG * pair->inner_radius;
    polygon buffers[2];
    const polygon *shape = clip_to_side_planes(reference, incident, toward, overhang, buffers);
    const vec slanted = vec_scale(reference->normal, 1 / vec_dot(reference->normal, toward));
    for (uint32_t i = 0; i < shape->count; i++) {
        const clip_vertex *corner = &shape->corners[i];
        const double separation = vec_height(corner->point, reference->corners[0], slanted);
        if (reference_is_a) {
            add_point(pair, vec_along(corner->point, toward, -separation), separation, corner->id);
        } else {
            add_point(pair, corner->point, separation, ~corner->id);
        }
    }
}

/* Two nearly parallel edges touch at both ends of the interval where they overlap. */
static void clip_parallel_edges(const clip_context *pair, const phyi_support_face *face_a,
                                const phyi_support_face *face_b) {
    const vec normal = pair->manifold->normal;
    const vec edge = vec_sub(face_a->corners[1], face_a->corners[0]);
    const vec tangent = vec_along(edge, normal, -vec_dot(edge, normal));
    if (vec_square(tangent) <= 0.25 * vec_square(edge)) {
        return; /* the edge points along the normal */
    }
    polygon buffers[2];
    start_polygon(&buffers[0], face_b);
    const clip_plane first = {face_a->corners[0], vec_negate(tangent), 0, face_a->ids[0]};
    const clip_plane second = {face_a->corners[1], tangent, 0, face_a->ids[1]};
    polygon *shape = clip_to_plane(&buffers[0], &buffers[1], &first, false);
    shape = clip_to_plane(shape, shape == buffers ? &buffers[1] : &buffers[0], &second, false);
    for (uint32_t i = 0; i < shape->count; i++) {
        const vec on_b = shape->corners[i].point;
        const vec on_a =
            vec_along(face_a->corners[0], edge, vec_height(on_b, face_a->corners[0], tangent) / vec_square(tangent));
        const double separation = vec_height(on_b, on_a, normal);
        if (vec_length(vec_along(vec_sub(on_b, on_a), normal, -separation)) <=
            PHYI_PARALLEL_EDGE_DISTANCE * pair->inner_radius) {
            add_point(pair, on_a, separation, shape->corners[i].id);
        }
    }
}

/* Whether a cylinder's cap can do with half its corners. It needs them all only where something small may rest near
 * its rim. */
static bool may_be_coarse(const phyi_convex *own, const phyi_convex *other) {
    return other->inner_radius > 2 * own->half.x;
}

void phyi_clip_faces(const phyi_convex *a, const phyi_convex *b, const phyi_support_face *face_b, vec normal,
                     double margin, phyi_manifold *manifold) {
    const clip_context pair = {a, b, lesser(a->inner_radius, b->inner_radius), margin, manifold};
    phyi_support_face face_a;
    phyi_convex_support_face(a, normal, may_be_coarse(a, b), &face_a);
    manifold->normal = normal;
    manifold->count = 0;
    if (face_a.has_plane) {
        clip_to_reference_face(&pair, &face_a, face_b, true);
    } else if (face_b->has_plane) {
        clip_to_reference_face(&pair, face_b, &face_a, false);
    } else if (face_a.count == 2 && face_b->count == 2) {
        clip_parallel_edges(&pair, &face_a, face_b);
    }
}

void phyi_manifold_add_closest(const phyi_convex *a, const phyi_convex *b, const phyi_closest *closest,
                               phyi_manifold *manifold) {
    const double near_enough =
        closest->separation + PHYI_CLOSEST_POINT_TOLERANCE * lesser(a->inner_radius, b->inner_radius);
    bool found = false;
    for (uint32_t i = 0; i < manifold->count; i++) {
        /* An overhanging corner was measured to the reference plane beyond the face's edge, and may seem too deep. */
        manifold->points[i].separation = greater(manifold->points[i].separation, closest->separation);
        found = found || manifold->points[i].separation <= near_enough;
    }
    if (!found) {
        const uint32_t feature = b->kind == PHYI_POINT ? 0 : PHYI_CLOSEST_POINT_FEATURE;
        manifold->points[manifold->count++] = (phyi_manifold_point){closest->point_a, closest->separation, feature, 0};
    }
}

void phyi_build_manifold(const phyi_convex *a, const phyi_convex *b, const phyi_closest *closest, double margin,
                         phyi_manifold *manifold) {
    manifold->normal = closest->normal;
    manifold->count = 0;
    if (a->kind != PHYI_POINT && b->kind != PHYI_POINT) {
        phyi_support_face face_b;
        phyi_convex_support_face(b, vec_negate(closest->normal), may_be_coarse(b, a), &face_b);
        phyi_clip_faces(a, b, &face_b, closest->normal, margin, manifold);
    }
    phyi_manifold_add_closest(a, b, closest, manifold);
}
