#include "geometry/pair.h"

bool phyi_pair_init(phyi_pair *pair, const phy_shape *a, phy_pose pose_a, const phy_shape *b, phy_pose pose_b) {
    pair->swapped = b->type == PHY_PLANE || phyi_shape_is_concave(b);
    pair->a = pair->swapped ? b : a;
    pair->b = pair->swapped ? a : b;
    const rigid_frame first = frame_from(pair->swapped ? pose_b : pose_a);
    const rigid_frame second = frame_from(pair->swapped ? pose_a : pose_b);
    if (pair->a->type == PHY_MESH) {
        pair->base = first;
        pair->place_a = frame_at(vec_splat(0));
        pair->place_b = frame_relative(&first, &second);
    } else {
        pair->base = frame_at(first.origin);
        pair->place_a = (rigid_frame){first.x, first.y, first.z, {0, 0, 0}};
        pair->place_b = (rigid_frame){second.x, second.y, second.z, vec_sub(second.origin, first.origin)};
    }
    return !pair->swapped || phyi_shape_has_volume(a);
}

typedef struct piece_visitor {
    const phy_shape *shape;
    const rigid_frame *place;
    phyi_piece_fn visit;
    void *context;
} piece_visitor;

static double visit_triangle(const phyi_triangle *triangle, double limit, void *context) {
    const piece_visitor *guest = context;
    const phyi_convex piece = phyi_convex_triangle(triangle->corners, triangle->normal);
    return guest->visit(&piece, triangle->index, limit, guest->context);
}

static double visit_piece(uint32_t index, double limit, void *context) {
    const piece_visitor *guest = context;
    const phyi_convex piece = phyi_convex_piece(guest->shape, index, guest->place);
    return guest->visit(&piece, index, limit, guest->context);
}

void phyi_shape_search(const phy_shape *shape, const rigid_frame *place, const phyi_probe *probe, double limit,
                       phyi_piece_fn visit, void *context) {
    piece_visitor guest = {shape, place, visit, context};
    if (phyi_shape_is_concave(shape)) {
        phyi_mesh_search(shape->mesh, probe, limit, visit_triangle, &guest);
    } else if (phyi_convex_count(shape) > 1) {
        phyi_box_nodes_search(shape->mesh->nodes, 0, probe, limit, visit_piece, &guest);
    } else {
        visit_piece(0, limit, &guest);
    }
}

typedef struct nearest_search {
    const phyi_convex *body;
    phyi_gap gap;
    uint32_t index;
    bool any, found;
} nearest_search;

static double keep_nearer(const phyi_convex *piece, uint32_t index, double limit, void *context) {
    nearest_search *search = context;
    phyi_gap gap;
    if (phyi_convex_gap(piece, search->body, search->found ? search->gap.separation : limit, &gap)) {
        search->gap = gap;
        search->index = index;
        search->found = true;
        return search->any ? -1 : greater(gap.separation, 0);
    }
    return limit;
}

bool phyi_pair_gap(const phyi_pair *pair, double limit, bool any, phyi_gap *gap, uint32_t *triangle) {
    const bool concave = phyi_shape_is_concave(pair->a);
    nearest_search search = {.any = any};
    for (uint32_t i = 0; i < phyi_convex_count(pair->b) && !(any && search.found); i++) {
        const phyi_convex body = phyi_convex_piece(pair->b, i, &pair->place_b);
        search.body = &body;
        phyi_triangle above;
        if (concave && phyi_mesh_buries(pair->a->mesh, phyi_convex_center(&body), &above)) {
            const phyi_convex ground = phyi_convex_half_space(above.corners[0], above.normal);
            keep_nearer(&ground, above.index, limit, &search);
        } else {
            const phyi_probe probe = {phyi_convex_bounds(&body), {0, 0, 0}};
            phyi_shape_search(pair->a, &pair->place_a, &probe, search.found ? greater(search.gap.separation, 0) : limit,
                              keep_nearer, &search);
        }
    }
    *gap = search.gap;
    *triangle = concave ? search.index : 0;
    return search.found;
}
