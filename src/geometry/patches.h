/* Gathers the contacts of many pieces into a few patches of four points. */
#ifndef PHYSICS_GEOMETRY_PATCHES_H
#define PHYSICS_GEOMETRY_PATCHES_H

#include "geometry/contact.h"

typedef struct phyi_patch {
    phyi_contact contact;
    phyi_contact_point deepest;
    const phy_material *material;
    uint32_t piece; /* of b, that the deepest point belongs to */
} phyi_patch;

typedef struct phyi_patches {
    phyi_patch patches[PHY_MAX_MANIFOLDS];
    uint32_t count, capacity;
} phyi_patches;

void phyi_patches_add(phyi_patches *set, const phyi_contact *contact, const phy_material *material, uint32_t piece);

/* The contact must have a point. */
const phyi_contact_point *phyi_contact_deepest(const phyi_contact *contact);

/* Keeps at most four points: those that span the largest area, unless others bear the load. */
void phyi_contact_reduce(phyi_contact *contact);

/* Adds the contacts of a concave mesh, as a, with a piece that is placed in the mesh's frame. */
void phyi_collide_surface(const phy_mesh *mesh, const phyi_convex *body, uint32_t piece, double margin,
                          phyi_patches *set);

#endif
