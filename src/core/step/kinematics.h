/* Moving kinematic bodies, and the attached bodies: the static and kinematic ones under a moving body in the scene
 * graph.
 *
 * Poses are planned in world->trial_frames, and reach the store only once the step cannot fail. A dynamic parent's pose
 * is first predicted from its velocities, so that the backend can move its kinematic children and let them push. After
 * the solve they are put where the parent really went. */
#ifndef PHYSICS_CORE_STEP_KINEMATICS_H
#define PHYSICS_CORE_STEP_KINEMATICS_H

#include "core/scene/world.h"

/* Before the solve: fills world->moves, and gives those bodies the velocities that take them there. */
void phyi_kinematics_plan(phy_world *world, int steps_left);

/* Reverts the plan, after a failed step. */
void phyi_kinematics_undo(phy_world *world);

/* After the solve: appends to world->new_states the bodies of world->moves, then the other attached bodies that moved.
 * It leaves the store as it is. False if there is no memory. */
bool phyi_kinematics_add_new_states(phy_world *world, const phy_step_output *output);

/* Once the store has the new states: moves the nodes to match. */
void phyi_kinematics_move_nodes(phy_world *world, const phy_step_output *output);

#endif
