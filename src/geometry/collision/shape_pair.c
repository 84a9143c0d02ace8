/* Orders a pair of shapes, presents hulls and triangles alike as convex pieces, and finds the closest pair of pieces
 * by branch and bound over a mesh's BVH. */
#include "geometry/collision/shape_pair.h"
#include "geometry/shapes/shape.h"

bool phyi_pair_init(phyi_pair *pair, const phy_shape *a, phy_pose pose_a, const phy_shape *b, phy_pose pose_b) {
    pair->swapped = b->type == PHY_PLANE || phyi_shape_is_concave(b);
    pair->a = pair->swapped ? b : a;
    pair->b = pair->swapped ? a : b;
    const rigid_frame first = frame_from(pair->swapped ? pose_b : pose_a);
    const rigid_frame second = frame_from(pair->swapped ? pose_a : pose_b);
    if (pair->a->type == PHY_MESH) {
        pair->base = first;
        pair->frame_a = frame_at(vec_splat(0));
        pair->frame_b = frame_relative(&first, &second);
    } else {
        pair->base = frame_at(first.origin);
        pair->frame_a = (rigid_frame){first.x, first.y, first.z, {0, 0, 0}};
        pair->frame_b = (rigid_frame){second.x, second.y, second.z, vec_sub(second.origin, first.origin)};
    }
    return !pair->swapped || phyi_shape_has_volume(a);
}

typedef struct piece_visitor {
    const phy_shape *shape;
    const rigid_frame *frame;
    phyi_piece_fn visit;
    void *context;
} piece_visitor;

static double visit_triangle(const phyi_triangle *triangle, double limit, void *context) {
    const piece_visitor *caller = context;
    const phyi_convex piece = phyi_convex_triangle(triangle->corners, triangle->normal);
    return caller->visit(&piece, triangle->index, limit, caller->context);
}

static double visit_piece(uint32_t index, double limit, void *context) {
    const piece_visitor *caller = context;
    const phyi_convex piece = phyi_convex_piece(caller->shape, index, caller->frame);
    return caller->visit(&piece, index, limit, caller->context);
}

void phyi_shape_search(const phy_shape *shape, const rigid_frame *frame, const phyi_probe *probe, double limit,
                       phyi_piece_fn visit, void *context) {
    piece_visitor caller = {shape, frame, visit, context};
    if (phyi_shape_is_concave(shape)) {
        phyi_mesh_search(shape->mesh, probe, limit, visit_triangle, &caller);
    } else if (phyi_convex_count(shape) > 1) {
        phyi_bvh_search(shape->mesh->nodes, 0, probe, limit, visit_piece, &caller);
    } else {
        visit_piece(0, limit, &caller);
    }
}

typedef struct nearest_search {
    const phyi_convex *convex;
    phyi_closest closest;
    uint32_t index;
    bool any, found;
} nearest_search;

static double keep_nearer(const phyi_convex *piece, uint32_t index, double limit, void *context) {
    nearest_search *search = context;
    phyi_closest closest;
    if (phyi_convex_distance(piece, search->convex, search->found ? search->closest.separation : limit, &closest)) {
        search->closest = closest;
        search->index = index;
        search->found = true;
        return search->any ? -1 : greater(closest.separation, 0);
    }
    return limit;
}

bool phyi_pair_distance(const phyi_pair *pair, double limit, bool any, phyi_closest *closest, uint32_t *triangle) {
    const bool concave = phyi_shape_is_concave(pair->a);
    nearest_search search = {.any = any};
    for (uint32_t i = 0; i < phyi_convex_count(pair->b) && !(any && search.found); i++) {
        const phyi_convex convex = phyi_convex_piece(pair->b, i, &pair->frame_b);
        search.convex = &convex;
        phyi_triangle above;
        if (concave && phyi_is_under_heightfield(pair->a->mesh, phyi_convex_center(&convex), &above)) {
            const phyi_convex ground = phyi_convex_half_space(above.corners[0], above.normal);
            keep_nearer(&ground, above.index, limit, &search);
        } else {
            const phyi_probe probe = {phyi_convex_bounds(&convex), {0, 0, 0}};
            phyi_shape_search(pair->a, &pair->frame_a, &probe,
                              search.found ? greater(search.closest.separation, 0) : limit, keep_nearer, &search);
        }
    }
    *closest = search.closest;
    *triangle = concave ? search.index : 0;
    return search.found;
}
