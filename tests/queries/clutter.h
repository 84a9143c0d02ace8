/* A seeded random scene for queries. */
#ifndef PHYSICS_TESTS_QUERIES_CLUTTER_H
#define PHYSICS_TESTS_QUERIES_CLUTTER_H

#include "samples.h"

#include <physics/physics.h>

enum {
    CLUTTER_BODIES = 80
};

#define CLUTTER_REACH 5.0F /* m from the origin */

/* With no backend the world is detached. It has no gravity. */
phy_world *clutter_world(const phy_backend *backend);

/* Adds a body with one or two convex colliders. It is static, kinematic or dynamic. With
 * `varied`, they get random filters, and some are triggers. */
phy_body clutter_add_body(phy_world *world, bool varied);

/* Adds rough static ground: a heightfield, or the same surface as triangles. */
void clutter_add_ground(phy_world *world, phy_mesh_type type, phy_pose pose);

phy_pose clutter_pose(float reach);

#endif
