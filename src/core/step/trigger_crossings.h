/* Bodies that pass through a trigger within one step, which a test of the step's end would not see. A collider that
 * moves by more than its inner radius is swept, by time of impact, against the triggers or solids along its way. */
#ifndef PHYSICS_CORE_STEP_TRIGGER_CROSSINGS_H
#define PHYSICS_CORE_STEP_TRIGGER_CROSSINGS_H

#include "core/scene/world.h"

/* Fills the world's sorted `crossings`, once `new_states` holds the states from before the step. The list may also hold
 * bodies that were inside at an end of the step. False if there is no memory. */
bool phyi_triggers_find_crossings(phy_world *world);

#endif
