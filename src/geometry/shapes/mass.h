/* The mass, centre of mass and inertia tensor of shapes, and of compounds of them. */
#ifndef PHYSICS_GEOMETRY_SHAPES_MASS_H
#define PHYSICS_GEOMETRY_SHAPES_MASS_H

#include "geometry/shapes/mass_properties.h"

#include <physics/backend/geometry.h>

/* The mass properties of a posed shape, in the frame of the pose; zero for a shape with no volume. At a density of 1
 * the mass is the volume. */
phyi_mass phyi_shape_mass(const phy_shape *shape, phy_pose pose, double density);

/* At a density of 1, in the frame of its mesh. */
phyi_mass phyi_hull_mass(const phy_hull *hull);
/* Adds a part to a total by the parallel axis theorem. The total starts zeroed. */
void phyi_mass_add(phyi_mass *total, const phyi_mass *part);

/* Finds the principal moments and the rotation R with inertia = R diag(moments) R^T. A diagonal tensor gives the
 * identity. */
void phyi_mass_principal_axes(const phyi_mass *mass, phy_vec3 *moments, phy_quat *rotation);

#endif
