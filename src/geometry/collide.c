/* Contact manifolds between any two shapes. */
#include "geometry/pair.h"
#include "geometry/patches.h"
#include "geometry/rounds.h"

static void write_manifold(const phyi_pair *pair, const phyi_contact *contact, const phy_material *material,
                           phy_manifold *manifold) {
    const vec normal = frame_direction(&pair->base, contact->normal);
    *manifold = (phy_manifold){.normal = vec_rounded(pair->swapped ? vec_negate(normal) : normal),
                               .point_count = contact->count,
                               .material = material};
    for (uint32_t i = 0; i < contact->count; i++) {
        const phyi_contact_point *point = &contact->points[i];
        const vec position = vec_along(frame_point(&pair->base, point->on_a), normal, point->separation / 2);
        manifold->points[i] =
            (phy_manifold_point){vec_rounded(position), (float)point->separation, point->feature, point->triangle};
    }
}

typedef struct piece_search {
    const phyi_convex *body;
    uint32_t piece;
    double margin;
    phyi_patches *patches;
} piece_search;

static double add_piece(const phyi_convex *piece, uint32_t index, double limit, void *context) {
    const piece_search *search = context;
    phyi_gap gap;
    if (phyi_convex_gap(piece, search->body, search->margin, &gap)) {
        phyi_contact contact;
        phyi_contact_across(piece, search->body, &gap, search->margin, &contact);
        for (uint32_t i = 0; index > 0 && i < contact.count; i++) {
            contact.points[i].feature = phyi_feature_pair(contact.points[i].feature, index);
        }
        phyi_patches_add(search->patches, &contact, NULL, search->piece);
    }
    return limit;
}

static uint32_t collide_many(const phyi_pair *pair, double margin, phy_manifold *manifolds, uint32_t capacity) {
    phyi_patches set;
    set.count = 0;
    set.capacity = capacity < PHY_MAX_MANIFOLDS ? capacity : PHY_MAX_MANIFOLDS;
    for (uint32_t i = 0; i < phyi_convex_count(pair->b); i++) {
        const phyi_convex body = phyi_convex_piece(pair->b, i, &pair->place_b);
        if (phyi_shape_is_concave(pair->a)) {
            phyi_collide_surface(pair->a->mesh, &body, i, margin, &set);
        } else {
            const phyi_probe probe = {phyi_convex_bounds(&body), {0, 0, 0}};
            piece_search search = {&body, i, margin, &set};
            phyi_shape_search(pair->a, &pair->place_a, &probe, margin, add_piece, &search);
        }
    }
    for (uint32_t i = 0; i < set.count; i++) {
        phyi_contact_reduce(&set.patches[i].contact);
        write_manifold(pair, &set.patches[i].contact, set.patches[i].material, &manifolds[i]);
    }
    return set.count;
}

uint32_t phyi_collide_again(const phy_shape *a, const phy_pose *pose_a, const phy_shape *b, const phy_pose *pose_b,
                            float margin, phy_contact_hint *hint, phy_manifold *manifolds, uint32_t capacity) {
    if (capacity == 0) {
        return 0;
    }
    if (phyi_collide_rounds(a, pose_a, b, pose_b, margin, manifolds)) {
        return manifolds->point_count > 0;
    }
    phyi_pair pair;
    if (!phyi_pair_init(&pair, a, *pose_a, b, *pose_b)) {
        return 0;
    }
    if (phyi_convex_count(pair.a) != 1 || phyi_convex_count(pair.b) != 1) {
        return collide_many(&pair, margin, manifolds, capacity);
    }
    const phyi_convex first = phyi_convex_piece(pair.a, 0, &pair.place_a);
    const phyi_convex second = phyi_convex_piece(pair.b, 0, &pair.place_b);
    phyi_gap gap;
    if (!(hint ? phyi_convex_track(&first, &second, margin, hint, &gap)
               : phyi_convex_gap(&first, &second, margin, &gap))) {
        return 0;
    }
    phyi_contact contact;
    phyi_contact_across(&first, &second, &gap, margin, &contact);
    if (contact.count > PHY_MANIFOLD_POINTS) {
        phyi_contact_reduce(&contact);
    }
    write_manifold(&pair, &contact, NULL, manifolds);
    return 1;
}

uint32_t phyi_collide(const phy_shape *a, phy_pose pose_a, const phy_shape *b, phy_pose pose_b, float margin,
                      phy_manifold *manifolds, uint32_t capacity) {
    return phyi_collide_again(a, &pose_a, b, &pose_b, margin, NULL, manifolds, capacity);
}
