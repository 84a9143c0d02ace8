/* How edits change a kinematic body's mode (phyi_kinematic_mode). step/kinematics.h then moves the body. */
#ifndef PHYSICS_CORE_SCENE_KINEMATIC_H
#define PHYSICS_CORE_SCENE_KINEMATIC_H

#include "core/scene/world.h"

/* Makes a kinematic body keep its present velocities, and drops any target. Any other body is put PHYI_AT_REST. */
void phyi_kinematic_keep_velocity(phy_world *world, uint32_t body);

/* Makes its node's world pose the body's target. A target of its own ends its given velocities; a move of an ancestor
 * does not. */
void phyi_kinematic_follow_node(phy_world *world, uint32_t body, bool is_own_target);

/* Keeps its velocities, and also follows its node if an ancestor has moved that away from it. */
void phyi_kinematic_resume(phy_world *world, uint32_t body);

/* Sets a kinematic body's velocities back to the given ones, without what following a target added. */
void phyi_kinematic_drop_target(phyi_store *store, uint32_t body);

/* In a 2D world, a kinematic body's target must lie in its plane. Records why not. */
bool phyi_kinematic_can_reach(const phyi_store *store, uint32_t body, phy_pose target);

#endif
