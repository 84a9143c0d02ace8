/* Shapes, collision detection and bounding volume trees, gathered in one header for the core. Nothing here knows a
 * world. The folders are layers, and each includes only those above it in this list:
 *
 *    tree/       bounding volume hierarchies (BVH): the dynamic AABB tree, and what it shares with meshes
 *    shapes/     primitives, hulls, triangle meshes and heightfields: bounds, mass and support functions
 *    collision/  GJK, EPA, contact manifolds, ray casts, shape casts and time of impact
 *
 * Callers pass shapes that phyi_check_shape has accepted, rotations and directions of unit length, and finite
 * numbers unless a comment allows infinity. Only the functions that return a status or a mesh can fail, and they
 * record the error with phyi_fail. All functions are reentrant. */
#ifndef PHYSICS_GEOMETRY_GEOMETRY_H
#define PHYSICS_GEOMETRY_GEOMETRY_H

#include "geometry/collision/collide.h"
#include "geometry/queries/queries.h"
#include "geometry/shapes/mass.h"
#include "geometry/shapes/mesh.h"
#include "geometry/shapes/shape.h"
#include "geometry/tree/dynamic_tree.h"

/* The subset that backends may call; <physics/backend/geometry.h> describes each. */
extern const phy_geometry_services phyi_geometry_services;

#endif
