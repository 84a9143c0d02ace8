/* The mass, centre of mass and inertia tensor of shapes, and of compounds of them. */
#ifndef PHYSICS_GEOMETRY_SHAPES_MASS_H
#define PHYSICS_GEOMETRY_SHAPES_MASS_H

#include <physics/backend/geometry.h>

typedef struct phyi_mass {
    double mass;
    double center[3];
    double inertia[3][3]; /* about the centre of mass */
} phyi_mass;

/* The mass properties of a posed shape, in the frame of the pose; zero for a shape with no volume. At a density of 1
 * the mass is the volume. */
phyi_mass phyi_shape_mass(const phy_shape *shape, phy_pose pose, double density);

/* Adds a part to a total by the parallel axis theorem. The total starts zeroed. */
void phyi_mass_add(phyi_mass *total, const phyi_mass *part);

/* Finds the principal moments and the rotation R with inertia = R diag(moments) R^T. A diagonal tensor gives the
 * identity. */
void phyi_mass_principal_axes(const phyi_mass *mass, phy_vec3 *moments, phy_quat *rotation);

#endif
