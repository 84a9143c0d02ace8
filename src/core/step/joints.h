/* What a step does to joints after the solve: counting turns, storing reactions, and breaking. */
#ifndef PHYSICS_CORE_STEP_JOINTS_H
#define PHYSICS_CORE_STEP_JOINTS_H

#include "core/scene/world.h"

/* Updates the unwrapped angles of revolute joints. world->new_states must hold the states from before the step. */
void phyi_joints_count_turns(phy_world *world);

/* Stores the reactions, and destroys the joints whose break thresholds they pass. Needs room for an event for each. */
void phyi_joints_break_overloaded(phy_world *world, const phy_step_output *output);

#endif
