/* Merges the manifolds of many convex pieces, such as the triangles under a box, into a few. Those with the same
 * material, nearly the same normal and the same plane form one group, which becomes one phy_manifold. */
#ifndef PHYSICS_GEOMETRY_COLLISION_MANIFOLD_SET_H
#define PHYSICS_GEOMETRY_COLLISION_MANIFOLD_SET_H

#include "geometry/collision/manifold.h"

typedef struct phyi_manifold_group {
    phyi_manifold manifold;
    phyi_manifold_point deepest;
    const phy_material *material;
    uint32_t piece; /* the piece of shape b that the deepest point belongs to */
} phyi_manifold_group;

typedef struct phyi_manifold_set {
    phyi_manifold_group groups[PHY_MAX_MANIFOLDS];
    uint32_t count, capacity;
} phyi_manifold_set;

/* Adds a manifold's points to a group that matches, or starts a new group. A full set keeps its deepest groups. */
void phyi_manifold_set_add(phyi_manifold_set *set, const phyi_manifold *manifold, const phy_material *material,
                           uint32_t piece);

#endif
