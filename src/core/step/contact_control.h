/* Contact control: the core's side of phy_contact_control. A backend asks in the middle of its step, and this asks the
 * game, checks the answer and keeps it, so that the game hears of each pair once. */
#ifndef PHYSICS_CORE_STEP_CONTACT_CONTROL_H
#define PHYSICS_CORE_STEP_CONTACT_CONTROL_H

#include "core/scene/world.h"

/* Steps the backend with the world locked, and the game's contact callbacks within its reach. */
phy_status phyi_step_with_control(phy_world *world, const phy_step_input *input, phy_step_output *output);

#endif
