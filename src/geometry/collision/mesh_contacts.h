/* Contact manifolds between a convex piece and a triangle mesh or heightfield, free of ghost collisions. */
#ifndef PHYSICS_GEOMETRY_COLLISION_MESH_CONTACTS_H
#define PHYSICS_GEOMETRY_COLLISION_MESH_CONTACTS_H

#include "geometry/collision/manifold_set.h"

/* Adds the manifolds to `set`. The mesh is shape a, and the piece must be given in the mesh's frame. `piece` is its
 * index within shape b. */
void phyi_collide_mesh(const phy_mesh *mesh, const phyi_convex *convex, uint32_t piece, double margin,
                       phyi_manifold_set *set);

#endif
