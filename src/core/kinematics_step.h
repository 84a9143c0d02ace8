/* The stages of a step that concern kinematic bodies and riders, in their order. */
#ifndef PHYSICS_CORE_KINEMATICS_STEP_H
#define PHYSICS_CORE_KINEMATICS_STEP_H

#include "core/world.h"

/* Fills world->moves, and gives those bodies their velocities. If the step then fails, the plan is abandoned. */
void phyi_kinematics_plan(phy_world *world, int steps_left);
void phyi_kinematics_undo(phy_world *world);

/* Appends to world->arrivals the bodies of world->moves, and then the other riders that move. It leaves the store as it
 * is. False if there is no memory. */
bool phyi_kinematics_add_new_states(phy_world *world, const phy_step_output *output);

/* Once the store has the arrivals, brings the nodes there too. */
void phyi_kinematics_move_nodes(phy_world *world, const phy_step_output *output);

#endif
