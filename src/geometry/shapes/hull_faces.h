/* Merges a hull's nearly coplanar faces for contacts. */
#ifndef PHYSICS_GEOMETRY_SHAPES_HULL_FACES_H
#define PHYSICS_GEOMETRY_SHAPES_HULL_FACES_H

#include "geometry/shapes/mesh_data.h"

/* Fills the `contact_faces` and `contact_corners` of a hull that is otherwise complete. */
phy_status phyi_hull_merge_faces(phy_mesh *mesh, phy_hull *hull, double inner_radius);

#endif
