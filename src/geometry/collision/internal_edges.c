/* Gathers the candidate triangles for a convex piece, and tests each contact against the other candidates. Nothing
 * is precomputed for the mesh: there is no table of active edges or of adjacency. */
#include "geometry/collision/internal_edges.h"

#include "geometry/collision/gjk.h"

#include <float.h>

/* Triangles within this many metres count as neighbours, which bridges cracks and T-junctions. For a small piece the
 * distance is this fraction of its inner radius, if that is less. */
static const double WELD_DISTANCE = 1e-3;
static const double WELD_FRACTION = 0.05;

/* A triangle rises above a plane only if its slope from it is more than this. A ghost collision at a smaller slope
 * bumps a body that slides at 8 m/s by at most 4 mm/s. */
static const double COPLANAR_SLOPE = 5e-4;

/* A concave edge that bends by more than 45 degrees is a real corner, as where a wall meets a floor, and is not
 * treated as internal. */
static const double CORNER_COSINE = 0.7;

/* In radians. Triangles within this of one triangle are within 45 degrees of each other. */
static const double GENTLE_SPREAD = 0.39;

/* A piece is assumed to sink into a mesh by at most this fraction of its inner radius. That bounds how far from a
 * contact an occluding triangle can be. */
static const double SUNK_FRACTION = 0.25;

void phyi_candidates_init(phyi_candidates *nearby, const phy_mesh *mesh, const phyi_convex *convex, double margin) {
    const region bounds = phyi_convex_bounds(convex);
    const region local = convex->hull ? region_from(convex->hull->bounds) : (region){{0, 0, 0}, convex->half};
    nearby->mesh = mesh;
    nearby->convex = convex;
    nearby->center = phyi_convex_center(convex);
    nearby->margin = margin;
    nearby->resolution = FLT_EPSILON * (vec_largest(vec_add(vec_abs(bounds.center), bounds.half)) + margin);
    nearby->weld_distance = lesser(WELD_DISTANCE, WELD_FRACTION * convex->inner_radius) + nearby->resolution;
    nearby->reach = region_padded(bounds, margin + nearby->weld_distance);
    nearby->local_reach = region_padded(local, convex->radius + margin + nearby->weld_distance);
    nearby->spread = 0;
    nearby->first_miss = INFINITY;
    nearby->count = 0;
    nearby->holds_all = true;
}

static bool is_outside_local_bounds(const phyi_candidates *nearby, const vec corners[3]) {
    const vec first = frame_local_point(&nearby->convex->frame, corners[0]);
    const vec second = frame_local_point(&nearby->convex->frame, corners[1]);
    const vec third = frame_local_point(&nearby->convex->frame, corners[2]);
    const region box = region_between(vec_min(vec_min(first, second), third), vec_max(vec_max(first, second), third));
    return region_gap(box, nearby->local_reach) > 0;
}

/* Returns false for a triangle that is clear of the piece, and for a sliver whose normal is rounding noise. */
static bool make_candidate(const phyi_candidates *nearby, const phyi_triangle *triangle, phyi_candidate *candidate) {
    const vec *corners = triangle->corners;
    const bool from_behind = vec_height(nearby->center, corners[0], triangle->normal) < 0;
    candidate->facing = from_behind ? vec_negate(triangle->normal) : triangle->normal;
    candidate->lowest = phyi_convex_support(nearby->convex, vec_negate(candidate->facing));
    candidate->clearance = vec_height(candidate->lowest, corners[0], candidate->facing) - nearby->convex->radius;
    if (candidate->clearance > nearby->margin + nearby->weld_distance ||
        (nearby->convex->kind != PHYI_POINT && is_outside_local_bounds(nearby, corners))) {
        return false;
    }
    candidate->triangle = *triangle;
    const vec first = vec_sub(corners[1], corners[0]);
    const vec second = vec_sub(corners[2], corners[0]);
    return vec_square(vec_cross(first, second)) >
           nearby->resolution * nearby->resolution * greater(vec_square(first), vec_square(second));
}

static double gather(const phyi_triangle *triangle, double limit, void *context) {
    phyi_candidates *nearby = context;
    phyi_candidate spare;
    phyi_candidate *candidate = nearby->count < PHYI_CANDIDATE_BATCH ? &nearby->batch[nearby->count] : &spare;
    if (make_candidate(nearby, triangle, candidate)) {
        nearby->spread = greater(vec_length(vec_sub(candidate->facing, nearby->batch[0].facing)), nearby->spread);
        const double miss = greater(greater(phyi_triangle_outside(triangle, 0, candidate->lowest),
                                            phyi_triangle_outside(triangle, 1, candidate->lowest)),
                                    phyi_triangle_outside(triangle, 2, candidate->lowest));
        if (miss < nearby->first_miss) {
            nearby->first = *candidate;
            nearby->first_miss = miss;
        }
        nearby->holds_all = candidate != &spare;
        nearby->count += nearby->holds_all;
    }
    return limit;
}

typedef struct candidate_visitor {
    phyi_candidates *nearby;
    phyi_candidate_fn visit;
    void *context;
} candidate_visitor;

static void visit_batch(const candidate_visitor *caller) {
    for (uint32_t i = 0; i < caller->nearby->count; i++) {
        if (caller->nearby->batch[i].triangle.index != caller->nearby->first.triangle.index) {
            caller->visit(&caller->nearby->batch[i], caller->context);
        }
    }
}

static double gather_in_batches(const phyi_triangle *triangle, double limit, void *context) {
    const candidate_visitor *caller = context;
    phyi_candidates *nearby = caller->nearby;
    if (nearby->count == PHYI_CANDIDATE_BATCH) {
        visit_batch(caller);
        nearby->count = 0;
    }
    nearby->count += make_candidate(nearby, triangle, &nearby->batch[nearby->count]);
    return limit;
}

void phyi_candidates_visit(phyi_candidates *nearby, phyi_candidate_fn visit, void *context) {
    candidate_visitor caller = {nearby, visit, context};
    phyi_mesh_query(nearby->mesh, nearby->reach, gather, nearby);
    if (nearby->count > 0) {
        visit(&nearby->first, context);
    }
    if (!nearby->holds_all) {
        nearby->count = 0;
        phyi_mesh_query(nearby->mesh, nearby->reach, gather_in_batches, &caller);
    }
    visit_batch(&caller);
}

bool phyi_candidates_are_gentle(const phyi_candidates *nearby) {
    return nearby->spread < GENTLE_SPREAD;
}

static double height_over(const phyi_candidate *base, vec point) {
    return vec_height(point, base->triangle.corners[0], base->facing);
}

/* Whether a corner of a triangle is above a plane, by more than rounding and COPLANAR_SLOPE account for. */
static inline bool rises(const phyi_candidates *nearby, const phyi_candidate *other, vec base, vec normal) {
    for (int i = 0; i < 3; i++) {
        const vec offset = vec_sub(other->triangle.corners[i], base);
        const double rise = vec_dot(offset, normal) - nearby->resolution;
        if (rise > 0 && rise * rise > COPLANAR_SLOPE * COPLANAR_SLOPE * vec_square(offset)) {
            return true;
        }
    }
    return false;
}

static bool rises_over(const phyi_candidates *nearby, const phyi_candidate *other, const phyi_candidate *base) {
    return rises(nearby, other, base->triangle.corners[0], base->facing);
}

/* Whether a triangle passes within the weld distance of a point, and rises from there above the plane with the given
 * normal. */
static bool rises_from(const phyi_candidates *nearby, const phyi_candidate *other, vec point, vec normal) {
    const vec *corners = other->triangle.corners;
    const region bounds = region_between(vec_min(vec_min(corners[0], corners[1]), corners[2]),
                                         vec_max(vec_max(corners[0], corners[1]), corners[2]));
    if (region_gap(bounds, (region){point, {0, 0, 0}}) > nearby->weld_distance) {
        return false;
    }
    double weights[3];
    const vec offset = phyi_closest_on_triangle(vec_sub(corners[0], point), vec_sub(corners[1], point),
                                                vec_sub(corners[2], point), weights);
    return vec_square(offset) <= nearby->weld_distance * nearby->weld_distance &&
           rises(nearby, other, vec_add(point, offset), normal);
}

/* A test of one contact against each of the other candidates. */
typedef struct neighbour_query neighbour_query;
typedef bool (*neighbour_test)(const neighbour_query *query, const phyi_candidate *other);

struct neighbour_query {
    const phyi_candidates *nearby;
    const phyi_candidate *own;
    neighbour_test test;
    vec point, normal;
    bool found;
};

static double test_triangle(const phyi_triangle *triangle, double limit, void *context) {
    neighbour_query *query = context;
    phyi_candidate other;
    query->found = triangle->index != query->own->triangle.index && make_candidate(query->nearby, triangle, &other) &&
                   query->test(query, &other);
    return query->found ? -1 : limit;
}

/* Whether the test holds for any candidate but `own`. It can hold only for those within `distance` of the point. */
static inline bool any_neighbour(const phyi_candidates *nearby, const phyi_candidate *own, neighbour_test test,
                                 vec point, vec normal, double distance) {
    neighbour_query query = {nearby, own, test, point, normal, false};
    for (uint32_t i = 0; i < nearby->count; i++) {
        if (nearby->batch[i].triangle.index != own->triangle.index && test(&query, &nearby->batch[i])) {
            return true;
        }
    }
    if (!nearby->holds_all) {
        phyi_mesh_query(nearby->mesh, (region){point, vec_splat(distance + nearby->weld_distance)}, test_triangle,
                        &query);
    }
    return query.found;
}

static inline bool makes_edge_internal(const neighbour_query *query, const phyi_candidate *other) {
    const phyi_candidates *nearby = query->nearby;
    if (fabs(height_over(other, query->point)) > nearby->weld_distance ||
        !rises(nearby, other, query->point, query->normal) || !rises_from(nearby, other, query->point, query->normal)) {
        return false;
    }
    return vec_dot(other->facing, query->own->facing) >= CORNER_COSINE || !rises_over(nearby, other, query->own) ||
           !rises_over(nearby, query->own, other);
}

bool phyi_is_internal_edge(const phyi_candidates *nearby, const phyi_candidate *own, vec point, vec normal) {
    return any_neighbour(nearby, own, makes_edge_internal, point, normal, 0);
}

/* True if the contact's own triangle is wholly behind the other, and the line from the piece's centre to the contact
 * crosses the other. */
static inline bool occludes(const neighbour_query *query, const phyi_candidate *other) {
    const phyi_candidates *nearby = query->nearby;
    const double under = -height_over(other, query->point);
    if (under < -nearby->resolution || !rises(nearby, other, query->point, query->normal) ||
        rises_over(nearby, query->own, other)) {
        return false;
    }
    const double share = under > 0 ? under / (under + height_over(other, nearby->center)) : 0;
    return rises_from(nearby, other, vec_mix(query->point, nearby->center, share), query->normal);
}

bool phyi_is_occluded(const phyi_candidates *nearby, const phyi_candidate *own, vec point, vec normal) {
    /* On gentle ground, an occluded contact that faces up pushes the same way as the one above it, and can stay. */
    const bool harmless = phyi_candidates_are_gentle(nearby) && vec_dot(normal, own->facing) > CORNER_COSINE;
    return !harmless && nearby->mesh->def.type != PHY_MESH_HEIGHTFIELD &&
           any_neighbour(nearby, own, occludes, point, normal, SUNK_FRACTION * nearby->convex->inner_radius);
}

static inline bool is_floor_over(const neighbour_query *query, const phyi_candidate *other) {
    return vec_dot(other->facing, query->own->facing) >= CORNER_COSINE &&
           height_over(other, query->point) < -query->nearby->resolution &&
           phyi_triangle_covers(&other->triangle, query->point) && rises_over(query->nearby, query->own, other);
}

bool phyi_is_under_floor(const phyi_candidates *nearby, const phyi_candidate *own, vec point) {
    return any_neighbour(nearby, own, is_floor_over, point, own->facing, nearby->margin);
}
