/* Mass properties in double precision. Meshes store them, and mass.h computes them. */
#ifndef PHYSICS_GEOMETRY_SHAPES_MASS_PROPERTIES_H
#define PHYSICS_GEOMETRY_SHAPES_MASS_PROPERTIES_H

typedef struct phyi_mass {
    double mass;
    double center[3];
    double inertia[3][3]; /* about the centre of mass */
} phyi_mass;

#endif
