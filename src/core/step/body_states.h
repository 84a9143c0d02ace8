/* Writing a step's poses and velocities to the store, in a way that can be undone. */
#ifndef PHYSICS_CORE_STEP_BODY_STATES_H
#define PHYSICS_CORE_STEP_BODY_STATES_H

#include "core/scene/world.h"

/* Fills world->new_states with the backend's moved bodies, then the kinematic and attached ones. False if there is no
 * memory. */
bool phyi_states_gather(phy_world *world, const phy_step_output *output);

/* Swaps world->new_states with the store's. A second swap undoes the first. */
void phyi_states_swap(phy_world *world);

/* After the swap, keeps the old poses for interpolation and lists the bodies as moved. */
void phyi_states_record_history(phy_world *world);

#endif
