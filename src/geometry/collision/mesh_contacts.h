/* Mesh contacts. */
#ifndef PHYSICS_GEOMETRY_COLLISION_MESH_CONTACTS_H
#define PHYSICS_GEOMETRY_COLLISION_MESH_CONTACTS_H

#include "geometry/collision/manifold_set.h"

/* Adds the contacts of a concave mesh, as a, with a piece that is placed in the mesh's frame. */
void phyi_collide_mesh(const phy_mesh *mesh, const phyi_convex *convex, uint32_t piece, double margin,
                       phyi_manifold_set *set);

#endif
