/* Groups contact manifolds by material, normal and plane. A group takes the normal of its deepest point. */
#include "geometry/collision/manifold_set.h"

#include "geometry/collision/manifold_reduce.h"

/* Normals within 2 degrees can be merged. This is the square of that angle in radians. */
static const double SAME_NORMAL = 1.2e-3;

/* In metres. Parallel surfaces this close are one plane; the treads of a stair are not. */
static const double SAME_PLANE = 1e-3;

static bool can_merge(const phyi_manifold_group *group, vec normal, const phyi_manifold_point *point, uint32_t piece) {
    const double angle_squared = vec_square(vec_sub(normal, group->manifold.normal));
    if (angle_squared > SAME_NORMAL) {
        return false;
    }
    const vec offset = vec_sub(point->on_a, group->deepest.on_a);
    const double allowed = SAME_PLANE + sqrt(angle_squared * vec_square(offset));
    return fabs(vec_dot(offset, normal)) <= allowed &&
           (piece == group->piece || fabs(point->separation - group->deepest.separation) <= allowed);
}

/* A new group. In a full set it replaces the group with the greatest separation, or is NULL if all are nearer than
 * `separation`. */
static phyi_manifold_group *add_group(phyi_manifold_set *set, double separation) {
    if (set->count < set->capacity) {
        return &set->groups[set->count++];
    }
    phyi_manifold_group *farthest = NULL;
    for (uint32_t i = 0; i < set->count; i++) {
        if (set->groups[i].deepest.separation > separation) {
            farthest = &set->groups[i];
            separation = farthest->deepest.separation;
        }
    }
    return farthest;
}

void phyi_manifold_set_add(phyi_manifold_set *set, const phyi_manifold *manifold, const phy_material *material,
                           uint32_t piece) {
    if (manifold->count == 0) {
        return;
    }
    const phyi_manifold_point *deepest = phyi_manifold_deepest(manifold);
    phyi_manifold_group *group = NULL;
    for (uint32_t i = 0; i < set->count && !group; i++) {
        if (set->groups[i].material == material && can_merge(&set->groups[i], manifold->normal, deepest, piece)) {
            group = &set->groups[i];
        }
    }
    if (!group) {
        group = add_group(set, deepest->separation);
        if (!group) {
            return;
        }
        group->manifold.count = 0;
        group->material = material;
    }
    if (group->manifold.count == 0 || deepest->separation < group->deepest.separation) {
        group->manifold.normal = manifold->normal;
        group->deepest = *deepest;
        group->piece = piece;
    }
    for (uint32_t i = 0; i < manifold->count; i++) {
        if (group->manifold.count == PHYI_MANIFOLD_CAPACITY) {
            phyi_manifold_prune(&group->manifold);
        }
        phyi_manifold_point *point = &group->manifold.points[group->manifold.count++];
        *point = manifold->points[i];
        point->feature = piece > 0 ? phyi_feature_pair(piece, point->feature) : point->feature;
    }
}
