#ifndef MUJOCO_TESTS_BAR_H
#define MUJOCO_TESTS_BAR_H

#include "scene.h"

/* A bar that reaches nearly from one point to the other, and does not sleep. */
static inline phy_body add_bar(phy_world *world, phy_vec3 from, phy_vec3 to, float mass) {
    const float length = phy_vec3_distance(from, to);
    return ADD(world, .shape = box(0.45f * length, 0.1f * length, 0.06f * length), .mass = mass,
               .at = phy_vec3_lerp(from, to, 0.5f), .restless = true,
               .turn = phy_quat_between(X_AXIS, phy_vec3_normalize(phy_vec3_sub(to, from))));
}

#endif
