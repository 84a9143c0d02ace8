/* Gathers the contacts of many pieces into a few patches of four points. */
#ifndef PHYSICS_GEOMETRY_COLLISION_MANIFOLD_SET_H
#define PHYSICS_GEOMETRY_COLLISION_MANIFOLD_SET_H

#include "geometry/collision/manifold.h"

typedef struct phyi_manifold_group {
    phyi_manifold manifold;
    phyi_manifold_point deepest;
    const phy_material *material;
    uint32_t piece; /* of b, that the deepest point belongs to */
} phyi_manifold_group;

typedef struct phyi_manifold_set {
    phyi_manifold_group groups[PHY_MAX_MANIFOLDS];
    uint32_t count, capacity;
} phyi_manifold_set;

void phyi_manifold_set_add(phyi_manifold_set *set, const phyi_manifold *manifold, const phy_material *material,
                           uint32_t piece);

#endif
