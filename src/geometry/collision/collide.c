/* The entry to the narrow phase, which picks the method for a pair of shapes.
 *
 * - A sphere or capsule against another or against a box usually has a closed form: closed_form.c.
 * - Other convex pairs get a normal from GJK or EPA (convex_distance.c), points from clipping their support faces
 *   (manifold.c), and are reduced to four points (manifold_reduce.c).
 * - Hull sets and concave meshes are collided piece by piece (mesh_contacts.c, for triangles), and the results
 *   merged into a few manifolds (manifold_set.c).
 *
 * Points that are apart by up to `margin` are kept, with a positive separation. A solver uses them as speculative
 * contacts, which limit how far the pair may close in a step. */
#include "geometry/collision/collide.h"
#include "geometry/collision/closed_form.h"
#include "geometry/collision/manifold_reduce.h"
#include "geometry/collision/manifold_set.h"
#include "geometry/collision/mesh_contacts.h"
#include "geometry/collision/planar_overlap.h"
#include "geometry/collision/shape_pair.h"

/* Converts a manifold from the pair's frame and order to the caller's. */
static void write_manifold(const phyi_pair *pair, const phyi_manifold *manifold, const phy_material *material,
                           phy_manifold *out) {
    const vec normal = frame_direction(&pair->base, manifold->normal);
    *out = (phy_manifold){.normal = vec_rounded(pair->swapped ? vec_negate(normal) : normal),
                          .point_count = manifold->count,
                          .material = material};
    for (uint32_t i = 0; i < manifold->count; i++) {
        const phyi_manifold_point *point = &manifold->points[i];
        const vec position = vec_along(frame_point(&pair->base, point->on_a), normal, point->separation / 2);
        out->points[i] =
            (phy_manifold_point){vec_rounded(position), (float)point->separation, point->feature, point->triangle};
    }
}

typedef struct piece_search {
    const phyi_convex *convex;
    uint32_t piece;
    double margin;
    const vec *axis; /* along which the shapes cannot move, or NULL */
    phyi_manifold_set *set;
} piece_search;

static double add_piece(const phyi_convex *piece, uint32_t index, double limit, void *context) {
    const piece_search *search = context;
    phyi_closest closest;
    if (phyi_convex_distance(piece, search->convex, search->margin, &closest)) {
        phyi_manifold manifold;
        if (search->axis && closest.separation < 0 && piece->kind != PHYI_HALF_SPACE) {
            phyi_build_planar_manifold(piece, search->convex, *search->axis, search->margin, &manifold);
        } else {
            phyi_build_manifold(piece, search->convex, &closest, search->margin, &manifold);
        }
        for (uint32_t i = 0; index > 0 && i < manifold.count; i++) {
            manifold.points[i].feature = phyi_feature_pair(manifold.points[i].feature, index);
        }
        phyi_manifold_set_add(search->set, &manifold, NULL, search->piece);
    }
    return limit;
}

/* For any pair, piece by piece. */
static uint32_t collide_many(const phyi_pair *pair, double margin, const vec *axis, phy_manifold *manifolds,
                             uint32_t capacity) {
    phyi_manifold_set set;
    set.count = 0;
    set.capacity = capacity < PHY_MAX_MANIFOLDS ? capacity : PHY_MAX_MANIFOLDS;
    for (uint32_t i = 0; i < phyi_convex_count(pair->b); i++) {
        const phyi_convex convex = phyi_convex_piece(pair->b, i, &pair->frame_b);
        if (phyi_shape_is_concave(pair->a)) {
            phyi_collide_mesh(pair->a->mesh, &convex, i, margin, &set);
        } else {
            const phyi_probe probe = {phyi_convex_bounds(&convex), {0, 0, 0}};
            piece_search search = {&convex, i, margin, axis, &set};
            phyi_shape_search(pair->a, &pair->frame_a, &probe, margin, add_piece, &search);
        }
    }
    for (uint32_t i = 0; i < set.count; i++) {
        phyi_manifold_reduce(&set.groups[i].manifold);
        write_manifold(pair, &set.groups[i].manifold, set.groups[i].material, &manifolds[i]);
    }
    return set.count;
}

uint32_t phyi_collide_again(const phy_shape *a, const phy_pose *pose_a, const phy_shape *b, const phy_pose *pose_b,
                            float margin, phy_contact_hint *hint, phy_manifold *manifolds, uint32_t capacity) {
    if (capacity == 0) {
        return 0;
    }
    if (phyi_collide_closed_form(a, pose_a, b, pose_b, margin, manifolds)) {
        return manifolds->point_count > 0;
    }
    phyi_pair pair;
    if (!phyi_pair_init(&pair, a, *pose_a, b, *pose_b)) {
        return 0;
    }
    if (phyi_convex_count(pair.a) != 1 || phyi_convex_count(pair.b) != 1) {
        return collide_many(&pair, margin, NULL, manifolds, capacity);
    }
    const phyi_convex first = phyi_convex_piece(pair.a, 0, &pair.frame_a);
    const phyi_convex second = phyi_convex_piece(pair.b, 0, &pair.frame_b);
    phyi_closest closest;
    if (!(hint ? phyi_convex_distance_warm(&first, &second, margin, hint, &closest)
               : phyi_convex_distance(&first, &second, margin, &closest))) {
        return 0;
    }
    phyi_manifold manifold;
    phyi_build_manifold(&first, &second, &closest, margin, &manifold);
    if (manifold.count > PHY_MANIFOLD_POINTS) {
        phyi_manifold_reduce(&manifold);
    }
    write_manifold(&pair, &manifold, NULL, manifolds);
    return 1;
}

uint32_t phyi_collide(const phy_shape *a, phy_pose pose_a, const phy_shape *b, phy_pose pose_b, float margin,
                      phy_manifold *manifolds, uint32_t capacity) {
    return phyi_collide_again(a, &pose_a, b, &pose_b, margin, NULL, manifolds, capacity);
}

uint32_t phyi_collide_in_plane(const phy_shape *a, phy_pose pose_a, const phy_shape *b, phy_pose pose_b, float margin,
                               phy_manifold *manifolds, uint32_t capacity) {
    phyi_pair pair;
    if (!phyi_pair_init(&pair, a, pose_a, b, pose_b)) {
        return 0;
    }
    const vec axis = frame_local_direction(&pair.base, (vec){0, 0, 1});
    return collide_many(&pair, margin, &axis, manifolds, capacity);
}
